"""Results as the drivers read them: Arrow for a query, and JSON for everything else."""

from base64 import b64decode, b64encode

import pyarrow as pa
import pyarrow.compute as pc
from fakesnow import arrow, statement_type

from server import datatypes

WIRE_NAMES = {"NUMBER": "fixed", "FLOAT": "real", "VARCHAR": "text"}


def describe_column(name, type_name):
    base, sizes = datatypes.parse_type(type_name)
    length = sizes[0] if base in ("VARCHAR", "BINARY") else None
    precision, scale = sizes if base == "NUMBER" else (0, sizes[0] if "TIME" in base else 0)
    return {
        "name": name,
        "type": WIRE_NAMES.get(base, base.lower()),
        "nullable": True,
        "length": length,
        "byteLength": length,
        "precision": precision,
        "scale": scale,
    }


def make_listing(names, rows, kind=statement_type.SHOW, numbers=()):
    return {
        "rowtype": [
            describe_column(n, datatypes.INTEGER if n in numbers else datatypes.TEXT) for n in names
        ],
        "rowset": [[None if cell is None else str(cell) for cell in row] for row in rows],
        "total": len(rows),
        "returned": len(rows),
        "queryResultFormat": "json",
        "statementTypeId": kind,
    }


def make_status_result(text="Statement executed successfully."):
    return make_listing(["status"], [[text]], statement_type.DDL)


def make_count_result(kind, **counts):
    names = [f"number of {name.replace('_', ' ')}" for name in counts]
    return make_listing(names, [list(counts.values())], kind, names)


def encode_time(values, base, scale, offset_minutes):
    """Encodes a TIME or TIMESTAMP column as Snowflake does at precision `scale`.

    A TIME, an NTZ or LTZ up to precision 7, and a TZ up to 3 count 10^-`scale` seconds. The others
    have seconds and nanoseconds apart.
    """
    microseconds = values.cast(pa.int64()).to_pylist()
    is_null = values.is_null()
    if base == "TIME" or scale <= (3 if base == "TIMESTAMP_TZ" else 7):
        ticks = [
            (microsecond_count or 0) * 10**scale // 10**6 for microsecond_count in microseconds
        ]
        if base != "TIMESTAMP_TZ":
            integers = pa.array(ticks, "int32" if base == "TIME" and scale <= 4 else "int64")
            return pc.if_else(is_null, None, integers)
        fields = {"epoch": pa.array(ticks, "int64")}
    else:
        fields = {
            "epoch": pa.array(
                [(microsecond_count or 0) // 10**6 for microsecond_count in microseconds], "int64"
            ),
            "fraction": pa.array(
                [(microsecond_count or 0) % 10**6 * 1000 for microsecond_count in microseconds],
                "int32",
            ),
        }
    if base == "TIMESTAMP_TZ":
        fields["timezone"] = pa.array([1440 + offset_minutes] * len(values), "int32")
    return pa.StructArray.from_arrays(fields.values(), list(fields), mask=is_null)


def encode_table(described, table, offset_minutes):
    arrays, fields = [], []
    for column, chunked in zip(described, table.columns, strict=True):
        values, base = chunked.combine_chunks(), column["type"].upper()
        metadata = {
            "logicalType": base,
            "precision": column["precision"] or 38,
            "scale": column["scale"],
            "charLength": column["length"] or 0,
        }
        if base.startswith("TIME"):
            values = encode_time(values, base, column["scale"], offset_minutes)
            metadata["byteLength"] = 16 if values.type.num_fields == 3 else 8
        arrays.append(values)
        metadata = {key: str(value) for key, value in metadata.items()}
        fields.append(pa.field(column["name"], values.type, metadata=metadata))
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))


def make_query_result(columns, table=None, offset_minutes=0):
    described = [describe_column(column.name, column.type) for column in columns]
    encoded = arrow.to_ipc(encode_table(described, table, offset_minutes)) if table else b""
    return {
        "rowtype": described,
        "rowsetBase64": b64encode(encoded).decode(),
        "total": len(table or []),
        "returned": len(table or []),
        "queryResultFormat": "arrow",
        "statementTypeId": statement_type.SELECT,
    }


def split_result(result, url, is_truncated):
    """Leaves the first row of a query's `result` inline, and returns the chunk with the others.

    A truncated chunk ends between two record batches, before its last row.
    """
    table = pa.ipc.open_stream(b64decode(result["rowsetBase64"])).read_all()
    result["rowsetBase64"] = b64encode(arrow.to_ipc(table[:1])).decode()
    chunk = bytes(arrow.to_ipc(table[1:-1] if is_truncated else table[1:]))
    sizes = {"rowCount": len(table) - 1, "uncompressedSize": len(chunk), "compressedSize": 1}
    result["chunks"] = [{"url": url} | sizes]
    return chunk[:-8] if is_truncated else chunk  # The last 8 bytes mark the end of the stream.
