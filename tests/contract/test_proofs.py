"""A data test passes only on the table as it is now."""

import yaml

INCREMENTAL = "{{ config(materialized='incremental', unique_key=%r) }}"


def declare_tests(columns):
    """`columns` maps each model to its tested column."""
    models = [
        {"name": model, "columns": [{"name": column, "data_tests": ["unique", "not_null"]}]}
        for model, column in columns.items()
    ]
    return {"models/schema.yml": yaml.safe_dump({"models": models})}


def test_the_first_build_resolves_tested_names_as_later_builds_do(project):
    names = ["id", "Id", "user", "null", "true", "order", "current_date"]
    columns = {f"model_{index}": name for index, name in enumerate(names)}
    project.write_files(declare_tests(columns))
    for model, name in columns.items():
        query = f'select 1 as "{name}" union all select 2'
        project.write_files({f"models/{model}.sql": INCREMENTAL % name + query})
    project.run_command("build", exit_code=1)
    first_statuses = project.read_statuses()
    project.run_command("build", exit_code=1)
    assert first_statuses == project.read_statuses()


def test_a_query_in_another_model_invalidates_the_key_check(project):
    project.write_profile(threads=1)
    project.write_files(
        declare_tests({"a": "id"})
        | {
            "models/a.sql": INCREMENTAL % "id" + "select 1 as id",
            "models/b.sql": "{% do run_query('with one as (select 1) insert into a select * from one') %}"
            "select 1 as id",
        }
    )
    assert project.run_command("build", exit_code=1).contains("FAIL 1 unique_a_id")


def test_a_write_between_two_tests_invalidates_their_shared_scan(project):
    project.write_profile(threads=1)
    project.execute_sql("create table a as select 1 as id")
    column = {"name": "id", "data_tests": ["not_null", "other", "unique"]}
    source = {"name": "main", "tables": [{"name": "a", "columns": [column]}]}
    project.write_files(
        {
            "models/sources.yml": yaml.safe_dump({"sources": [source]}),
            # This test runs between the other two.
            "macros/other.sql": "{% test other(model, column_name) %}"
            "{% do run_query('insert into a values (1)') %}select 1 where false{% endtest %}",
        }
    )
    assert project.run_command("test", exit_code=1).contains("FAIL 1 source_unique_main_a_id")
