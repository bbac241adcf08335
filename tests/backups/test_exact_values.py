"""Collations, unions, unusual types and column names in `backup`, `restore` and `history`."""

import json
from decimal import Decimal

import pytest

from backups.test_snapshot_merge import TIMESTAMP, configure_snapshot, fetch_versions, run_snapshot
from backups.test_types import MODEL, transfer_backup
from contract.collation import create_case_insensitive_type
from support.columns import get_helper_names


@pytest.fixture(params=["duckdb", "postgres"])
def collating_project(request, create_project):
    return create_project(request.param)


def test_a_collation_is_restored_and_hides_no_difference(collating_project):
    project = collating_project
    text = create_case_insensitive_type(project)
    project.write_files(MODEL)
    project.execute_sql(
        f"create table kept (id int, name {text}); insert into kept values (1, 'mcdonald')"
    )
    project.run_command("backup --to vault -s kept")
    project.execute_sql("update kept set name = 'McDonald'")
    assert project.run_command("restore --from vault", exit_code=1).contains(
        "1 row that the backup lacks"
    )
    project.run_command("restore --from vault --replace")
    assert project.fetch_rows("select name from kept where name = 'MCDONALD'") == [("mcdonald",)]


def test_variants_of_a_collated_key_share_one_history(collating_project):
    project = collating_project
    text = create_case_insensitive_type(project)
    configure_snapshot(project, TIMESTAMP)
    project.execute_sql(f"create table raw_members (id {text}, tier text, changed_at timestamp)")

    def record_version(key, tier, month):
        project.execute_sql("delete from raw_members")
        project.execute_sql(
            f"insert into raw_members values ('{key}', '{tier}', '2026-0{month}-01')"
        )
        project.run_command("snapshot")

    record_version("ann", "a", 1)
    record_version("ANN", "b", 2)
    project.run_command("backup --to vault")
    project.execute_sql("drop table members")
    record_version("Ann", "c", 3)
    project.run_command("restore --from vault")
    assert fetch_versions(project) == [
        ("ann", "a", 1, 2),
        ("ANN", "b", 2, 3),
        ("Ann", "c", 3, None),
    ]
    project.run_command("verify")
    history = json.loads(project.run_command("history members --key aNN --output json").output)
    assert ["tier" in version["changed"] for version in history["versions"]] == [False, True, True]
    join = "drumlin.join_as_of(ref('members'), 'm', on='m.id = v.id', at='v.day')"
    visits = "(select 'aNn' as id, timestamp '2026-02-15' as day) as v"
    project.write_files({"models/tiers.sql": f"select tier from {visits} {{{{ {join} }}}}"})
    project.run_command("run")
    assert project.fetch_rows("select * from tiers") == [("b",)]


def test_union_members_with_equal_text_differ(create_project):
    project = create_project("duckdb")
    configure_snapshot(project, TIMESTAMP)
    project.write_files(MODEL)
    project.execute_sql("""
        create table raw_members (id union(n int, s text), tier text, changed_at timestamp);
        insert into raw_members values (union_value(n := 1), 'a', '2026-01-01');
        insert into raw_members values (union_value(s := '1'), 'b', '2026-02-01');
        create table kept as select id from raw_members where tier = 'a'""")
    project.run_command("snapshot")
    project.run_command("verify -s members")
    history = json.loads(project.run_command("history members --key 1 --output json").output)
    assert [version["changed"] for version in history["versions"]] == [[], []]
    project.run_command("backup --to vault -s kept members")
    project.execute_sql("update kept set id = union_value(s := '1'); drop table members")
    assert project.run_command("restore --from vault", exit_code=1).contains(
        "1 row that the backup lacks"
    )
    assert project.fetch_rows("select union_tag(id) from members order by tier") == [("n",), ("s",)]


def test_columns_named_like_helper_columns(project):
    names = [*get_helper_names(), "_as_of_m_1", "_as_of_m_start", "_as_of_m_next"]
    extra = "".join(f", 7 as {name}" for name in names)
    configure_snapshot(project, TIMESTAMP | {"hard_deletes": "invalidate"})
    run_snapshot(project, [(1, "a", 1), (2, "same", 1)], extra)
    run_snapshot(project, [(1, "b", 2), (2, "same", 1)], extra)
    project.run_command("backup --to vault")
    project.execute_sql("drop table members")
    run_snapshot(project, [(1, "c", 3), (2, "same", 1)], extra)
    project.run_command("restore --from vault")
    expected = [(1, "a", 1, 2), (1, "b", 2, 3), (1, "c", 3, None), (2, "same", 1, None)]
    assert fetch_versions(project) == expected

    project.execute_sql("update members set dbt_valid_to = null where tier = 'a'")
    project.run_command("verify --repair")
    assert fetch_versions(project) == expected
    assert project.fetch_rows(f"select distinct {', '.join(names)} from members") == [
        (7,) * len(names)
    ]
    history = json.loads(project.run_command("history members --output json").output)["versions"]
    assert [len(version["changed"]) for version in history] == [0, 2, 2, 0]

    join = "drumlin.join_as_of(ref('members'), 'm', on='m.id = v.id', at='v.seen')"
    visits = "(select 1 as id, cast('2026-02-15' as date) as seen, 0 as _as_of_m_place) as v"
    project.write_files({"models/tiers.sql": f"select tier from {visits} {{{{ {join} }}}}"})
    project.run_command("run")
    assert project.fetch_rows("select * from tiers") == [("b",)]


def test_numerics_with_a_negative_or_an_oversized_scale(create_project):
    postgres, duckdb = create_project("postgres"), create_project("duckdb")
    postgres.write_files(MODEL)
    postgres.execute_sql("""
        create table kept (id int, large numeric(5,-2), small numeric(3,5), list numeric(5,-2)[]);
        insert into kept values (1, 1234500, 0.00123, '{100}'), (2, 0, 0, null)""")
    expected = [(1, 1234500, Decimal("0.00123")), (2, 0, 0)]
    transfer_backup(postgres, duckdb)
    postgres.execute_sql("drop table kept")
    postgres.run_command("restore --from vault")
    for project in (postgres, duckdb):
        assert project.fetch_rows("select id, large, small from kept order by id") == expected
    assert postgres.fetch_value("select list from kept where id = 1") == [100]


@pytest.mark.parametrize("source_kind", ["duckdb", "postgres"])
def test_duplicate_json_keys_survive_a_restore(create_project, source_kind):
    source, destination = create_project(source_kind), create_project("postgres")
    document = '[{"b": {"a": 1, "a": 2}}]'
    source.write_files(MODEL)
    source.execute_sql(f"""create table kept as
        select cast('{document}' as json) as repeated, cast('[{{"a": 1}}, {{"a": 1}}]' as json) as plain""")
    transfer_backup(source, destination)
    assert destination.fetch_value("select cast(repeated as text) from kept") == document
    expected_type = "jsonb" if source_kind == "duckdb" else "json"
    assert (
        destination.fetch_value("select cast(pg_typeof(plain) as text) from kept") == expected_type
    )


@pytest.mark.parametrize("log_format", ["debug", "json"])
def test_row_values_reach_the_console_and_not_the_log_file(create_project, log_format):
    project = create_project("duckdb")
    configure_snapshot(project, TIMESTAMP | {"unique_key": "tier"})
    incremental = (
        "{{ config(materialized='incremental', incremental_strategy='merge', unique_key='tier') }}"
    )
    project.write_files({"models/tiers.sql": f"{incremental} select * from raw_members"})
    run_snapshot(project, [(1, 'private"one', 1)])
    project.run_command("run")

    def assert_console_only(command, exit_code):
        result = project.run_command(
            f"{command} --log-format-file {log_format}", exit_code=exit_code
        )
        assert result.contains("private")
        assert "private" not in project.read_file("logs/dbt.log")

    assert_console_only("history members", 0)
    assert_console_only("history members --output json", 0)
    assert_console_only("show -s tiers", 0)
    project.write_files({"seeds/names.csv": "name\nprivate three\n"})
    assert_console_only("seed --show", 0)
    project.execute_sql("""
        update tiers set id = 2; insert into members select * from members;
        insert into raw_members values (3, 'private two', null)""")
    assert_console_only("verify -s members", 1)
    assert_console_only("verify -s tiers", 1)
    assert_console_only("verify -s tiers --repair", 0)
    project.execute_sql("insert into raw_members select * from raw_members")
    assert_console_only("verify -s tiers", 1)
    assert_console_only("plan -s tiers --rows", 0)
    project.write_files(
        {"models/tiers.sql": f"{incremental} select cast(tier as int) as tier from raw_members"}
    )
    assert_console_only("verify -s tiers", 1)
    assert_console_only("show -s tiers", 2)
