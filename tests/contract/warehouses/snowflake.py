"""Snowflake, on the emulator of tests/snowflake or the account of DRUMLIN_SNOWFLAKE_PROFILE."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from contract.warehouses import WarehouseDescriptor
from snowflake.account import ACCOUNT_PROFILE, Client, Emulator, Snowflake, read_account_profile

TYPES = {"VARCHAR": "TEXT", "DOUBLE": "FLOAT", "JSON": "VARIANT", "TIMESTAMP": "TIMESTAMP_NTZ"}
CASE_REWRITES = {
    r"(\(|except all |as )from (?=\w)": r"\1select * from ",
    r"from \(describe (?:\w+\.)?(\w+)\)(.*)": lambda found: (
        f"from (select column_name, data_type as column_type, ordinal_position "
        f"from information_schema.columns where table_name = '{found[1]}'){found[2]} order by ordinal_position"
    ),
    r"column_name\[1\]": "left(column_name, 1)",
    r"\b(INTEGER|BIGINT|HUGEINT)\]": "NUMBER]",
    r"\b(VARCHAR|DOUBLE|JSON|TIMESTAMP)\]": lambda found: TYPES[found[1]] + "]",
    r"(table_name|table_schema|column_name) (=|in|like|not like)": r"lower(\1) \2",
    r"alter table (\w+) alter (?:column )?(\w+) (?:set data )?type ([^;\n]+)": (
        r"create or replace table \1 as select * replace (cast(\2 as \3) as \2) from \1"
    ),
    r"'placed' as status": "'placed'::varchar as status",
    r"'2' as n from": "'2'::varchar as n from",
    r'select code, "group", "Unit Price", flag': 'select "code", "group", "Unit Price", "flag"',
    r"list\((\w+) (order by \w+)\)": r"'[' || listagg(\1, ', ') within group (\2) || ']'",
    r"to_days\(i::int\)": "to_days(i)",
    r"\[Shelf Name\]": "[shelf name]",
    r'from "warehouse"."main"."scans"': "from DRUMLIN_TEST_",
    r"partition_by=": "meta={'overwrite': 'partitions'}, partition_by=",
    r"query: select (table_name|column_name)\b": r"query: select lower(\1)",
}
EXCLUSIONS = {
    "change_capture/failed_node_rolls_its_rename_back": (
        "without transactional DDL, a rename commits at once"
    ),
    "incremental/cluster_by_orders_the_rows": (
        "it has a cluster_by expression that only DuckDB ignores"
    ),
    "incremental/delete_insert_replaces_all_rows_of_a_key": (
        "it needs delete+insert as the default strategy"
    ),
    "incremental/merge_options_of_dbt_duckdb": "the options are specific to dbt-duckdb",
    "incremental/microbatch_moved_row_is_stored_once": (
        "a microbatch ignores unique_key, as in dbt"
    ),
    "incremental/new_struct_field_is_kept": "it needs DuckDB's struct type",
    "incremental/null_keys_match_makes_null_a_key": (
        "it needs delete+insert as the default strategy"
    ),
    "incremental/snowflakes_dateadd_points_to_the_macro": "it expects DuckDB's error for dateadd",
    "incremental/text_fits_a_time_type_that_represents_it_exactly": (
        "it expects nanoseconds to be rejected, but Snowflake stores them"
    ),
    "load/later_files_are_checked_against_stored_types": (
        "an integer widens to a decimal, which stores the value that the case expects to fail"
    ),
    "load/parquet_keeps_its_types": "it writes its Parquet files with DuckDB's COPY",
    "plan/a_deferred_parent_with_old_logic_is_stale": "its profiles.yml selects DuckDB",
    "plan/backup_overwrites_other_target": "its profiles.yml selects DuckDB",
    "plan/verify_compares_collated_text_exactly": (
        "the emulator stores collations but does not compare by them"
    ),
    "refresh/untracked_inputs_prevent_reuse": "it needs DuckDB's read_csv and macros",
    "test_incremental_tests::test_appended_rows_are_checked": (
        "its catalog says when a table changed, but not which rows"
    ),
    "seeds/declared_types_never_round": "it needs a 4-byte float, and FLOAT is a double",
    "seeds/surprising_types_are_explained": "it needs a 4-byte float, and FLOAT is a double",
    "snapshots/failed_post_hook_leaves_history": (
        "without transactional DDL, a post-hook runs after the commit"
    ),
    "snapshots/schema_follows_naming_macro_and_target_schema_does_not": (
        "its profiles.yml selects DuckDB"
    ),
    "snapshots/source_column_changes_letter_case": "the column's name is already in upper case",
    "test_key_collations": "the emulator stores collations but does not compare by them",
    "test_maintenance": "its queries and checks are written for DuckDB and PostgreSQL",
    "test_maintenance_histories": "its queries are written for DuckDB and PostgreSQL",
    "test_query_shapes": "its generator needs uuid, interval and array columns",
    "test_repair_safety::test_a_microbatch_is_rebuilt_with_the_latest_change_of_each_key": (
        "a microbatch ignores unique_key, as in dbt"
    ),
    "test_verify_collations": "the emulator stores collations but does not compare by them",
}


@dataclass(frozen=True)
class Server:
    client: Client
    emulator: Emulator | None  # None on a real account


@contextmanager
def start_server() -> Iterator[Server]:
    with ExitStack() as processes:
        emulator = None if ACCOUNT_PROFILE else Emulator()
        if emulator:
            processes.enter_context(emulator.process)
        client = Client(emulator.get_profile() if emulator else read_account_profile())
        processes.enter_context(client.process)
        yield Server(client, emulator)


@contextmanager
def create_database(server: Server, _root: Path) -> Iterator[Snowflake]:
    database = Snowflake(server.client)
    try:
        yield database
    finally:
        database.drop_database()


DESCRIPTOR = WarehouseDescriptor(
    create_database=create_database,
    start_server=start_server,
    case_rewrites=CASE_REWRITES,
    history_table_stride=1 if os.environ.get("DRUMLIN_THOROUGH") else 4,
    exclusions=EXCLUSIONS,
)
