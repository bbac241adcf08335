"""Compares the tables that two tools built."""

from collections.abc import Collection
from pathlib import Path

from tools.tpch_data import connect

SNAPSHOT_TIME_COLUMNS = ("dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to")
RELATIONS = """
    select table_schema, table_name, table_type, list(column_name order by ordinal_position)
    from information_schema.tables join information_schema.columns
        using (table_catalog, table_schema, table_name)
    where not starts_with(lower(table_name), '_drumlin_')
    group by all"""

type Tables = dict[str, tuple[object, ...]]


def quote_identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def read_tables(database: Path, unstable: Collection[str]) -> Tables:
    """Each relation's kind and columns, and each table's row count and a hash of its rows' text.

    For an unstable column, such as a run timestamp, only the positions of nulls are hashed.
    """
    if not database.exists():
        return {}
    tables: Tables = {}
    with connect(database) as db:
        for schema, name, kind, columns in db.execute(RELATIONS).fetchall():
            cells = ", ".join(
                quote_identifier(column) + (" is null" if column in unstable else "::varchar")
                for column in columns
            )
            query = f"select count(*), sum(hash({cells})) from {quote_identifier(schema)}.{quote_identifier(name)}"
            rows = None if kind == "VIEW" else db.execute(query).fetchall()
            tables[f"{schema}.{name}"] = (kind, columns, rows)
    return tables


def find_differing_tables(baseline: Tables, peer: Tables) -> list[str]:
    return sorted(
        name for name in baseline.keys() | peer.keys() if baseline.get(name) != peer.get(name)
    )
