"""SQL that DuckDB accepts and Snowflake rejects or reads differently."""

import json

import pytest

from snowflake.test_models import render_model


def test_a_unit_test_has_semi_structured_fixtures(project):
    rows = [{"id": 1, "tags": ["a", "b"]}, {"id": 2}]
    unit_test = {
        "name": "counts_tags",
        "model": "b",
        "given": [{"input": "ref('a')", "rows": rows}],
        "expect": {"rows": [{"id": 1, "tag_count": 2}]},
    }
    project.write_files(
        {
            "models/a.sql": "select 0 as id, [1]::variant as tags",
            "models/b.sql": "select id, array_size(tags) as tag_count from {{ ref('a') }} where id = 1",
            "models/b.yml": json.dumps({"unit_tests": [unit_test]}),
        }
    )
    project.run_command("build")
    assert project.read_statuses()["unit_test.shop.b.counts_tags"] == "pass"


def test_a_lengthened_column_keeps_its_collation(project):
    project.execute_sql(
        "create table a (code varchar(2) collate 'en-ci'); insert into a values ('ab')"
    )
    project.write_files(
        {"models/a.sql": render_model("select 'abcd' as code", materialized="incremental")}
    )
    project.run_command("run")
    assert project.warehouse.fetch_column_types("a") == {"code": "VARCHAR(4) COLLATE 'en-ci'"}


@pytest.mark.parametrize("strategy", ["merge", "delete+insert"])
def test_plan_counts_rows_under_several_incremental_predicates(project, strategy):
    project.execute_sql("create table a (id integer); insert into a values (1), (9)")
    config = {
        "materialized": "incremental",
        "incremental_strategy": strategy,
        "unique_key": "id",
        "incremental_predicates": ["DBT_INTERNAL_DEST.id > 0", "DBT_INTERNAL_DEST.id < 5"],
    }
    project.write_files(
        {"models/a.sql": render_model("select 1 as id union all select 9", **config)}
    )
    assert project.run_command("plan --rows").contains("1 inserted, 1 updated")
    assert project.run_command("run").contains("1 inserted, 1 updated")


def test_a_model_does_not_read_itself_through_a_longer_name(project):
    project.write_files(
        {
            "models/orders_base.sql": "select 1 as id",
            "models/orders.sql": render_model(
                "select * from {{ ref('orders_base') }}", materialized="incremental"
            ),
        }
    )
    project.run_command("run")
    assert not project.run_command("verify").contains("reads its own table")


def test_a_slash_comment_may_precede_the_semicolon(project):
    project.write_files(
        {"models/a.sql": render_model("select 1 as id // it's one\n;", materialized="table")}
    )
    project.run_command("run")
    assert project.fetch_rows("select * from a") == [(1,)]


def test_a_predicate_may_contain_an_escaped_quote(project):
    project.execute_sql("create table a as select 1 as id, 'old' as note")
    config = {
        "materialized": "incremental",
        "incremental_strategy": "delete+insert",
        "unique_key": "id",
        "incremental_predicates": [r"'it\'s' <> DBT_INTERNAL_DEST.note"],
    }
    project.write_files({"models/a.sql": render_model("select 1 as id, 'new' as note", **config)})
    project.run_command("run")
    assert project.fetch_rows("select * from a") == [(1, "new")]
