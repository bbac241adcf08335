"""Tables that DuckDB will not simply replace or alter: those with foreign keys or indexes."""

import pytest
import yaml

KEYS = """
    select table_name, referenced_table from duckdb_constraints()
    where constraint_type = 'FOREIGN KEY' order by all
"""
PARENTS = {
    "customers": [],
    "orders": ["customers"],
    "visits": ["customers"],
    "refunds": ["orders", "customers"],
}
ALL_KEYS = sorted((name, parent) for name, parents in PARENTS.items() for parent in parents)


def make_properties(name, parents):
    keys = [
        {"type": "foreign_key", "columns": ["id"], "to": f"ref('{parent}')", "to_columns": ["id"]}
        for parent in parents
    ]
    return {
        "name": name,
        "config": {"contract": {"enforced": True}},
        "columns": [{"name": "id", "data_type": "int", "constraints": [{"type": "primary_key"}]}],
        "constraints": keys,
    }


def render_model(materialized="table", extra_config=""):
    return f"{{{{ config(materialized='{materialized}'{extra_config}) }}}} select {{{{ var('id', 1) }}}} as id"


@pytest.fixture
def shop(project):
    project.write_profile(threads=4)
    project.write_files({f"models/{name}.sql": render_model() for name in PARENTS})
    models = [make_properties(name, parents) for name, parents in PARENTS.items()]
    project.write_files({"models/schema.yml": yaml.safe_dump({"models": models})})
    project.run_command("run")
    return project


def test_tables_joined_by_foreign_keys_are_rebuilt(shop):
    assert shop.run_command("run --vars 'id: 2'").contains("main.orders has no constraints until")
    assert [shop.fetch_value(f"from {name}") for name in PARENTS] == [2, 2, 2, 2]
    assert shop.fetch_rows(KEYS) == ALL_KEYS


def test_a_table_that_would_stay_without_its_key_stops_the_rebuild(shop):
    assert shop.run_command("run --exclude visits --vars 'id: 2'", exit_code=1).contains(
        "select visits too"
    )
    assert [shop.fetch_value(f"from {name}") for name in PARENTS] == [1, 1, 1, 1]
    assert shop.fetch_rows(KEYS) == ALL_KEYS


def test_an_incremental_model_with_a_foreign_key_needs_a_full_refresh(shop):
    shop.write_files(
        {"models/visits.sql": render_model("incremental", ", on_schema_change='fail'")}
    )
    assert shop.run_command("run --no-reuse", exit_code=1).contains("--full-refresh")
    shop.run_command("run --full-refresh")
    assert shop.fetch_rows(KEYS) == ALL_KEYS


def test_a_table_of_no_model_keeps_its_foreign_key(shop):
    shop.execute_sql("create table notes (id int references customers (id))")
    assert shop.run_command("run --no-reuse", exit_code=1).contains("main.notes")
    assert ("notes", "customers") in shop.fetch_rows(KEYS)


def test_a_failure_loses_no_rows(shop):
    shop.write_files(
        {"models/customers.sql": render_model(extra_config=", post_hook='select missing'")}
    )
    shop.run_command("run --vars 'id: 2'", exit_code=1)
    assert shop.fetch_rows(KEYS) == ALL_KEYS
    shop.write_files(
        {
            "models/customers.sql": render_model(),
            "models/orders.sql": render_model() + " from missing",
        }
    )
    shop.run_command("run --vars 'id: 2'", exit_code=1)
    assert [shop.fetch_value(f"from {name}") for name in PARENTS] == [2, 1, 2, 1]


def run_indexed_model(project, columns, exit_code=0):
    config = """{{ config(materialized='incremental', unique_key='id',
        on_schema_change='sync_all_columns',
        indexes=[{'columns': ['id'], 'unique': true}, {'columns': ['code']}]) }}"""
    project.write_files({"models/items.sql": f"{config} select {columns}"})
    return project.run_command("run", exit_code=exit_code)


def fetch_indexes(project):
    return project.fetch_rows("select expressions, is_unique from duckdb_indexes() order by all")


def test_columns_change_under_indexes(project):
    run_indexed_model(project, "'x' as early, 1 as id, 10 as code")
    project.execute_sql(
        "alter table items add column late int default 5; comment on table items is 'All'"
    )
    project.execute_sql("comment on column items.id is 'Key'")
    before = fetch_indexes(project)
    run_indexed_model(project, "5000000000 as id, 2.5 as code, 6 as late")
    assert project.fetch_rows("from items order by id") == [(1, 10, 5), (5000000000, 2.5, 6)]
    assert fetch_indexes(project) == before and len(before) == 2
    assert (
        project.fetch_value("select comment from duckdb_tables() where table_name = 'items'")
        == "All"
    )
    assert project.fetch_rows(
        "select comment, column_default from duckdb_columns() "
        "where table_name = 'items' and column_name <> 'code' order by column_index"
    ) == [("Key", None), (None, "5")]


def test_an_index_is_dropped_with_its_column(project):
    run_indexed_model(project, "1 as id, 10 as code")
    assert run_indexed_model(project, "1 as id").contains("dropped the index on (code)")
    assert project.fetch_rows("from items") == [(1,)]
    assert fetch_indexes(project) == [("[id]", True)]


def test_a_failed_change_keeps_the_indexes(project):
    run_indexed_model(project, "'x' as early, 1 as id, 10 as code")
    before = fetch_indexes(project)
    project.write_files(
        {"dbt_project.yml": "name: shop\nprofile: shop\nmodels: {+post-hook: select oops}"}
    )
    run_indexed_model(project, "2 as id, 20 as code", exit_code=1)
    assert project.fetch_rows("from items") == [("x", 1, 10)]
    assert fetch_indexes(project) == before
