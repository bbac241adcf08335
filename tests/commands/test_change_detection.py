"""How changes to a DuckDB file are detected: its checksums, its seal and its stored state."""

import shutil
import subprocess
import sys

import pytest

from support import Project

TABLE = "{{ config(materialized='table', meta={'refresh_mode': 'full'}) }}"
STATE = "_drumlin._drumlin_records"
# Pairs of row sets that a weak checksum confuses.
SIMILAR_ROWS = {
    "columns": ("(1, 2)", "(2, 1)"),
    "rows": ("(1, 3), (2, 4)", "(1, 4), (2, 3)"),
    "pairs": ("(1), (1), (2), (2)", "(3), (3), (4), (4)"),
    "nulls": ("(null::int, 0)", "(0, null::int)"),
    "empty_text": ("('')", "(null::varchar)"),
    "split_text": ("('ab', 'c')", "('a', 'bc')"),
    "long_text": ("('0123456a0123456b0123')", "('0123456b0123456a0123')"),
    "zero": ("(0.0::double)", "('-0.0'::double)"),
    "wide_integer": ("(0::hugeint)", "(-1::hugeint)"),
    "months": ("(interval 1 month)", "(interval 30 day)"),
    "collation": ("('a' collate nocase)", "('A' collate nocase)"),
    "added_collation": ("('a')", "('a' collate nocase)"),
    "scale": ("(1.0::decimal(9, 1))", "(0.10::decimal(9, 2))"),
    "lists": ("([null::varchar])", "(['NULL'])"),
    "structs": ("({'a': null::int})", "(null::struct(a int))"),
}


def count_scans(project: Project, arguments: str = "run") -> int:
    """The number of checksums that a command computes from the whole table `raw`."""
    result = project.run_command(f"{arguments} --debug")
    return result.output.count('"main"."raw" as _drumlin_rows')


@pytest.fixture
def built(project: Project) -> Project:
    project.execute_sql("create table raw as select 1 as id")
    project.write_files({"models/copied.sql": TABLE + "select id from raw"})
    project.run_command("run")
    return project


def test_checksums_distinguish_similar_rows(project: Project) -> None:
    project.write_files(
        {f"models/copied_{name}.sql": TABLE + f"from t_{name}" for name in SIMILAR_ROWS}
    )
    for version, expected in [(0, "full"), (0, "reused"), (1, "full")]:
        project.execute_sql(
            ";".join(
                f"create or replace table t_{name} as from (values {versions[version]})"
                for name, versions in SIMILAR_ROWS.items()
            )
        )
        project.run_command("run")
        assert project.read_refresh_kinds() == {f"copied_{name}": expected for name in SIMILAR_ROWS}


def test_a_sealed_file_is_neither_scanned_nor_written(built: Project) -> None:
    built.fetch_rows("from raw")
    content = (built.root / "warehouse.duckdb").read_bytes()
    assert count_scans(built) == 0
    assert (built.root / "warehouse.duckdb").read_bytes() == content
    built.execute_sql("create table unrelated as select 1")
    assert [count_scans(built), count_scans(built)] == [1, 0]
    shutil.rmtree(built.root / "target")
    assert count_scans(built) == 1
    assert built.read_refresh_kinds() == {"copied": "reused"}


def test_a_commit_that_is_only_in_the_log_is_seen(built: Project) -> None:
    script = (
        "import duckdb, os; connection = duckdb.connect('warehouse.duckdb');"
        "connection.execute('update raw set id = 2'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=built.root, check=True)
    assert (built.root / "warehouse.duckdb.wal").exists()
    built.run_command("run")
    assert built.fetch_rows("from copied") == [(2,)]


def test_a_restored_file_that_diverged_is_not_taken_for_the_sealed_one(built: Project) -> None:
    database, backup = built.root / "warehouse.duckdb", built.root / "backup"
    shutil.copy(database, backup)
    built.run_command("run --full-refresh")
    shutil.copy(backup, database)
    built.execute_sql("update raw set id = 2")
    built.run_command("run")
    assert built.fetch_rows("from copied") == [(2,)]


@pytest.mark.parametrize("command", ["run-operation change", "run --no-reuse -s writer"])
def test_a_command_that_tracks_nothing_breaks_the_seal(built: Project, command: str) -> None:
    built.write_files(
        {
            "macros/change.sql": "{% macro change() %}"
            "{% do run_query('update raw set id = 2') %}{% endmacro %}",
            "models/writer.sql": "{{ change() }} select 1 as id",
        }
    )
    built.run_command(command)
    built.run_command("run -s copied")
    assert built.fetch_rows("from copied") == [(2,)]


def test_an_end_hook_that_writes_an_input_is_seen(built: Project) -> None:
    hook = "on-run-end: ['update raw set id = id + 1']\n"
    built.write_files({"dbt_project.yml": built.read_file("dbt_project.yml") + hook})
    for expected in (1, 2, 3):
        built.run_command("run")
        assert built.fetch_rows("from copied") == [(expected,)]


def test_loaded_rows_need_no_scan(project: Project) -> None:
    project.write_files(
        {
            "models/sources.yml": "sources: [{name: main, tables: "
            "[{name: raw, config: {meta: {load: {files: 'landing/*.csv'}}}}]}]",
            "landing/1.csv": "id\n1\n",
            "tests/positive.sql": "from {{ source('main', 'raw') }} where id < 0",
        }
    )
    project.run_command("load")
    project.run_command("test")
    project.write_files({"landing/2.csv": "id\n2\n"})
    assert [count_scans(project, "load"), count_scans(project, "test")] == [0, 0]
    assert project.read_refresh_kinds() == {"positive": "full"}
    project.execute_sql("create table unrelated as select 1")
    assert count_scans(project, "test") == 1
    assert project.read_refresh_kinds() == {"positive": "reused"}


@pytest.mark.parametrize(
    "damage", ["drop schema _drumlin cascade", f"update {STATE} set detail = '{{\"logic\": 1'"]
)
def test_lost_state_costs_one_rebuild(built: Project, damage: str) -> None:
    built.execute_sql(damage)
    for expected in ("full", "reused"):
        built.run_command("run")
        assert built.read_refresh_kinds() == {"copied": expected}


def test_the_state_of_a_removed_node_is_deleted(built: Project) -> None:
    record_count = built.fetch_value(f"select count(*) from {STATE}")
    for name in ("second", "third"):
        next((built.root / "models").glob("*.sql")).rename(built.root / f"models/{name}.sql")
        built.run_command("run")
    assert built.fetch_value(f"select count(*) from {STATE}") == record_count


def test_settings_macros_and_attached_databases_are_dependencies(project: Project) -> None:
    project.write_files(
        {
            "models/zoned.sql": TABLE + "select hour(timestamptz '2026-01-01 12:00:00+00') as n",
            "models/shadowed.sql": TABLE + "select abs(-1) as n",
            "models/attached.sql": TABLE + "select n from other.main.t",
        }
    )
    for number, zone in enumerate(["UTC", "Etc/GMT-1"]):
        project.write_profile(
            settings={"TimeZone": zone}, attach=[{"path": "other.duckdb", "alias": "other"}]
        )
        project.execute_sql(
            f"attach '{project.root}/other.duckdb'; create or replace table other.t as select {number} as n"
        )
        project.run_command("run")
    project.execute_sql("create macro abs(x) as 7")
    project.run_command("run")
    assert project.fetch_rows("select (from zoned), (from shadowed), (from attached)") == [
        (13, 7, 1)
    ]


def test_a_large_incremental_table_is_reused_only_while_the_file_is_sealed(
    project: Project,
) -> None:
    columns = ", ".join(f"0 as c{index}" for index in range(20))
    project.write_files(
        {
            "models/large.sql": "{{ config(materialized='incremental') }}"
            f"select range as id, {columns} from range(500000)"
            "{% if is_incremental() %} where id > (select max(id) from {{ this }}){% endif %}",
            "tests/positive.sql": "from {{ ref('large') }} where id < 0",
        }
    )
    for expected in ("full", "incremental", "reused"):
        project.run_command("build")
        assert project.read_refresh_kinds()["large"] == expected
    project.execute_sql("update large set c0 = 1 where id = 0")
    project.run_command("build")
    assert project.read_refresh_kinds() == {"large": "incremental", "positive": "reused"}


def test_a_changed_collation_inside_a_list_is_not_missed(project):
    project.write_files(
        {
            "models/groups.sql": "{{ config(materialized='table') }} "
            "select count(*) as total from main.tags group by names[1]"
        }
    )
    for collation, expected in [("", [(1,), (1,)]), ("collate nocase", [(2,)])]:
        project.execute_sql(
            f"create or replace table tags as select [k {collation}] as names "
            "from (values ('a'), ('A')) as letters(k)"
        )
        project.run_command("run")
        assert project.fetch_rows("from groups") == expected
