"""Snowflake's types, named as DESCRIBE names them, and the DuckDB types that store them."""

import re

from server.text import make_compilation_error

MAX_VARCHAR_LENGTH = 16777216
TEXT = f"VARCHAR({MAX_VARCHAR_LENGTH})"
INTEGER = "NUMBER(38,0)"
ALIASES = {
    "NUMBER": "DECIMAL DEC NUMERIC INT INTEGER BIGINT SMALLINT TINYINT BYTEINT",
    "FLOAT": "FLOAT4 FLOAT8 DOUBLE DOUBLEPRECISION REAL",
    "VARCHAR": "STRING TEXT CHAR CHARACTER CHARACTERVARYING NVARCHAR",
    "TIMESTAMP_NTZ": "TIMESTAMP DATETIME TIMESTAMPNTZ TIMESTAMPWITHOUTTIMEZONE",
    "TIMESTAMP_TZ": "TIMESTAMPTZ TIMESTAMPWITHTIMEZONE",
    "TIMESTAMP_LTZ": "TIMESTAMPLTZ",
    "BINARY": "VARBINARY",
}
BASES = {alias: base for base, aliases in ALIASES.items() for alias in aliases.split()}
STORED_AS = {
    "FLOAT": "DOUBLE",
    "VARCHAR": "VARCHAR",
    "BOOLEAN": "BOOLEAN",
    "DATE": "DATE",
    "TIME": "TIME",
    "TIMESTAMP_NTZ": "TIMESTAMP",
    "TIMESTAMP_TZ": "TIMESTAMP WITH TIME ZONE",
    "TIMESTAMP_LTZ": "TIMESTAMP WITH TIME ZONE",
    "BINARY": "BLOB",
    "VARIANT": "JSON",
    "OBJECT": "JSON",
    "ARRAY": "JSON",
}


def parse_type(type_name):
    """`NUMBER(10,2)` as ("NUMBER", [10, 2])."""
    base, _, sizes = type_name.partition("(")
    return base, [int(size) for size in re.findall(r"\d+", sizes)]


def normalize_type(name_text):
    """The type that a declaration names."""
    name, sizes = parse_type("".join(name_text.upper().split()))
    base = BASES.get(name, name)
    if base == "NUMBER" and (sizes or [0])[0] <= 38:
        return f"NUMBER({(sizes or [38])[0]},{sizes[1] if len(sizes) > 1 else 0})"
    if base == "VECTOR":
        return f"VECTOR({'INT' if 'INT' in name_text.upper() else 'FLOAT'}, {sizes[0]})"
    if base not in STORED_AS:
        raise make_compilation_error(f"Unsupported data type '{name_text}'.", 2040, "42601")
    default = {"VARCHAR": MAX_VARCHAR_LENGTH, "BINARY": 8388608}.get(
        base, 9 * base.startswith("TIME")
    )
    return f"{base}({(sizes or [default])[0]})" if default else base


def get_storage_type(type_name):
    base, sizes = parse_type(type_name)
    if base == "VECTOR":
        return f"{'INTEGER' if 'INT' in type_name else 'FLOAT'}[{sizes[0]}]"
    if base != "NUMBER":
        return STORED_AS[base]
    if sizes[1] > 0:
        return f"DECIMAL({sizes[0]},{sizes[1]})"
    return "BIGINT" if sizes[0] <= 18 else "HUGEINT"


def convert_duckdb_type(type_name):
    if re.fullmatch(r"(FLOAT|INTEGER)\[\d+\]", type_name):
        return normalize_type(f"VECTOR({type_name})")
    if type_name.endswith("]") or type_name.startswith("STRUCT"):
        return "ARRAY" if type_name.endswith("]") else "OBJECT"
    if type_name.endswith("INT") or type_name == "INTEGER":
        return INTEGER
    others = {"JSON": "VARIANT", "BLOB": "BINARY", "UUID": "TEXT", "TIMESTAMP_NS": "TIMESTAMP"}
    return normalize_type(others.get(type_name, type_name))


def render_size_check(type_name, value):
    """The condition that a value is within the type's size, where DuckDB's type has none."""
    base, sizes = parse_type(type_name)
    if base == "VARCHAR" and sizes[0] < MAX_VARCHAR_LENGTH:
        return f"length({value}) <= {sizes[0]}"
    if base == "NUMBER" and sizes[1] == 0 and sizes[0] < 38:
        return f"abs({value}) < {10 ** sizes[0]}"
    return None


def find_common_type(left, right):
    """The type of a union of `left` and `right`, if it can be determined."""
    if left is None or right is None or parse_type(left)[0] != parse_type(right)[0]:
        return None
    (base, left_sizes), (_, right_sizes) = parse_type(left), parse_type(right)
    if base != "NUMBER":
        return left if left_sizes >= right_sizes else right
    scale = max(left_sizes[1], right_sizes[1])
    return f"NUMBER({min(38, max(left_sizes[0] - left_sizes[1], right_sizes[0] - right_sizes[1]) + scale)},{scale})"
