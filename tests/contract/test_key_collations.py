"""Keys are compared under the collation of the stored column."""

import pytest

from contract.collation import create_nocase_collation

STRATEGIES = {
    "merge": "incremental_strategy='merge', unique_key='code'",
    "delete+insert": "incremental_strategy='delete+insert', unique_key='code'",
    "insert_overwrite": "incremental_strategy='insert_overwrite', partition_by='code'",
}


@pytest.fixture
def nocase(project):
    """The name of a collation that ignores letter case."""
    return create_nocase_collation(project)


def write_model(project, config):
    text = f"{{{{ config(materialized='incremental', {config}) }}}} select * from raw"
    project.write_files({"models/codes.sql": text})


def replace_source(project, collation, rows):
    column_type = f"varchar collate {collation}" if collation else "varchar"
    project.execute_sql(
        f"drop table if exists raw; create table raw (code {column_type}, version integer);"
        f"insert into raw values {rows}"
    )


def test_keys_that_the_stored_collation_equates_are_duplicates(project, nocase):
    write_model(project, STRATEGIES["merge"])
    replace_source(project, nocase, "('a', 1)")
    project.run_command("run")
    replace_source(project, None, "('b', 2), ('B', 3)")
    assert project.run_command("run", exit_code=1).contains("repeats")

    write_model(project, STRATEGIES["merge"] + ", meta={'keep_latest_by': 'version'}")
    project.run_command("run")
    assert project.fetch_rows("select * from codes order by version") == [("a", 1), ("B", 3)]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_collation_of_the_batch_does_not_replace_other_keys(project, nocase, strategy):
    write_model(project, STRATEGIES[strategy])
    replace_source(project, None, "('a', 1), ('A', 2)")
    project.run_command("run")
    replace_source(project, nocase, "('a', 3)")
    project.run_command("run")
    assert project.fetch_rows("select * from codes order by version") == [("A", 2), ("a", 3)]


def test_keep_latest_by_rejects_tied_rows_that_differ_only_in_case(project, nocase):
    write_model(project, "unique_key='version', meta={'keep_latest_by': 'version'}")
    replace_source(project, nocase, "('a', 1), ('A', 1)")
    assert project.run_command("run", exit_code=1).contains("differ but tie")


def test_keep_latest_by_accepts_a_json_column(project):
    write_model(project, "unique_key='id', meta={'keep_latest_by': 'version'}")
    project.execute_sql(
        "create table raw (id integer, version integer, body json);"
        "insert into raw values (1, 1, '[1]'), (1, 2, '[2]'), (1, 2, '[2]')"
    )
    project.run_command("run")
    assert project.warehouse.fetch_text_rows("select * from codes") == [("1", "2", "[2]")]
