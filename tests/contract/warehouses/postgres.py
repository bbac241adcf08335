"""PostgreSQL, on the server that tools/postgres.py runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from contract.warehouses import WarehouseDescriptor
from support.postgres import Postgres
from tools.postgres import Server, run_server

PRELUDE_SQL = Path(__file__).with_name("postgres_prelude.sql").read_text(encoding="utf-8")
NOCASE_COLLATION_SQL = (
    "create collation nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
)
CASE_REWRITES = {
    r"create or replace table (\S+)": r"drop table if exists \1 cascade; create table \1",
    r"(::|as |\w )double\b(?! precision)": r"\1double precision",
    r": float\b": ": real",
    r"(\(|except all |as )from (?=\w)": r"\1select * from ",
    r"unnest\(\[": "unnest(array[",
    r"\.rowid\b": ".ctid",
    r"\(describe ([\w.]+)\)": r"like_duckdb.describe('\1')",
    r"information_schema\.": "like_duckdb.",
    r"column_name\[1\]": "left(column_name, 1)",
    r"list\((\w+) (order by \w+)\)": r"'[' || string_agg(\1::text, ', ' \2) || ']'",
}
EXCLUSIONS = {
    "incremental/cluster_by_orders_the_rows": "only DuckDB sorts by cluster_by",
    "incremental/compile_shows_filter_once_table_exists": "it expects DuckDB's database name",
    "incremental/new_struct_field_is_kept": "it needs DuckDB's struct type",
    "incremental/snowflakes_dateadd_points_to_the_macro": "it expects DuckDB's error for dateadd",
    "load/file_names_stay_text": "it queries with DuckDB's EXCLUDE",
    "load/json_lines_keep_strings_and_nesting": "it expects DuckDB's spacing of JSON",
    "load/later_files_are_checked_against_stored_types": "it queries with DuckDB's EXCLUDE",
    "load/parquet_keeps_its_types": "it writes its Parquet files with DuckDB's COPY",
    "plan/a_deferred_parent_with_old_logic_is_stale": "its profiles.yml selects DuckDB",
    "plan/backup_overwrites_other_target": "its profiles.yml selects DuckDB",
    "refresh/untracked_inputs_prevent_reuse": "it needs DuckDB's read_csv and macros",
    "snapshots/name_is_free_once_the_table_is_dropped": (
        "HISTORY and history are different quoted names"
    ),
    "snapshots/schema_follows_naming_macro_and_target_schema_does_not": (
        "its profiles.yml selects DuckDB"
    ),
    "snapshots/source_column_changes_letter_case": "BERTH and berth are different quoted names",
}


@contextmanager
def start_server() -> Iterator[Server]:
    with run_server() as server:
        for role in ("builder", "analyst", "auditor"):
            server.add_role(role)
        yield server


@contextmanager
def create_database(server: Server, _root: Path) -> Iterator[Postgres]:
    database = Postgres(server)
    try:
        yield database
    finally:
        database.drop_database()


DESCRIPTOR = WarehouseDescriptor(
    create_database=create_database,
    start_server=start_server,
    case_prelude_sql=PRELUDE_SQL + NOCASE_COLLATION_SQL,
    case_rewrites=CASE_REWRITES,
    nocase_collation_sql=NOCASE_COLLATION_SQL,
    exclusions=EXCLUSIONS,
)
