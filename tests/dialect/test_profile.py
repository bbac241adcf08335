"""The `dialect` setting, what `target` shows, and the files of the databases."""

import pytest

TABLE = "{{ config(materialized='table') }} "


def test_an_unknown_dialect_is_rejected(project):
    project.write_profile(dialect="snowflak")
    result = project.run_command("parse", exit_code=2)
    assert result.contains("does not support `dialect: snowflak`")
    assert result.contains("did you mean 'snowflake'")


@pytest.mark.parametrize(
    ("query", "is_suggested"),
    [
        ("select iff(true, 1, 2) as n", True),
        ("select 1::number as n", True),
        ("select 1 as n from (select 1 as j) where j:a.b = 1", True),
        ("select datediff(hour, now(), now()) as n", True),
        ("select f.value from (select [1] as a), lateral flatten(input => a) f", True),
        ("select no_such_function(1) as n", False),
        ("select missing_column::int as n", False),
    ],
)
def test_plain_duckdb_suggests_the_setting_for_snowflake_sql(project, query, is_suggested):
    project.write_profile(dialect="duckdb")
    project.write_files({"models/one.sql": query})
    assert project.run_command("run", exit_code=1).contains("dialect: snowflake") == is_suggested


def test_templates_see_snowflake(project):
    project.write_profile(database="analytics", schema="dev", role="reporter")
    project.write_files(
        {
            "models/parent.sql": TABLE
            + "select 1 as id, 'a' as \"Label\", [1] as items, 1.5::float as ratio",
            "macros/report.sql": """
            {% macro report() %}
              {{ print([target.type, target.database, target.role, ref('parent') | string]) }}
              {{ print(adapter.get_relation('analytics', 'dev', 'parent').identifier) }}
              {% for column in adapter.get_columns_in_relation(ref('parent')) %}
                {{ print(column.name ~ '=' ~ column.data_type) }}
              {% endfor %}
              {% set rows = run_query('select id::int as n, items, current_role() as r from parent') %}
              {{ print(rows.column_names ~ ' ' ~ rows[0].values()) }}
            {% endmacro %}""",
        }
    )
    project.run_command("run")
    result = project.run_command("run-operation report")
    for line in [
        "['snowflake', 'analytics', 'reporter', 'analytics.dev.parent']\nPARENT\n",
        "ID=NUMBER(38,0)\nLabel=character varying(16777216)\nITEMS=ARRAY\nRATIO=FLOAT\n",
        "('N', 'ITEMS', 'R') (1, '[1]', 'REPORTER')",
    ]:
        assert line in result.output
    assert project.fetch_rows("select id::int from warehouse.dev.parent") == [(1,)]


def test_each_database_is_a_file_and_hooks_can_write_another(project):
    project.write_files(
        {
            "dbt_project.yml": "name: shop\nprofile: shop\n"
            "on-run-start: create table if not exists ops.public.log (entry varchar)",
            "models/landed.sql": "{{ config(materialized='table', database='raw') }} select 7 as id",
            "models/passed.sql": "select * from {{ ref('landed') }}",
            "models/kept.sql": """
            {{ config(materialized='incremental', database='marts',
                      pre_hook="insert into ops.public.log values ('before')",
                      post_hook="insert into ops.public.log select max(id) from {{ this }}") }}
            select * from {{ ref('passed') }}""",
        }
    )
    project.run_command("run")
    project.run_command("run -s kept")
    assert sorted(path.name for path in project.root.glob("warehouse.databases/*.duckdb")) == [
        "marts.duckdb",
        "ops.duckdb",
        "raw.duckdb",
    ]
    assert project.fetch_value("select count(*) from marts.main.kept") == 2
    assert project.fetch_rows("from ops.public.log") == [("before",), ("7",)] * 2


def test_a_database_name_cannot_leave_the_directory(project):
    create = 'create table "../a b".public.t as select 5 as n'
    project.run_command(["run-operation", "--sql", create])
    assert [path.name for path in project.root.glob("warehouse.databases/*.duckdb")] == [
        "%2e%2e%2fa%20b.duckdb"
    ]
    result = project.run_command(["show", "--inline", 'select n * 111 as n from "../a b".public.t'])
    assert result.contains("555")
    project.run_command(["run-operation", "--sql", 'drop database "../a b"'])
    assert not list(project.root.glob("warehouse.databases/*"))
    result = project.run_command(["run-operation", "--sql", "drop database warehouse"], exit_code=1)
    assert result.contains("the profile names it")


def test_a_file_name_need_not_be_an_identifier(project):
    project.write_profile(path="2nd-try.duckdb")
    project.write_files({"models/one.sql": TABLE + "select 41 + 1 as n"})
    project.run_command("run")
    assert project.run_command(["show", "--inline", "select * from {{ ref('one') }}"]).contains(
        "42"
    )


def test_settings_without_a_local_meaning_are_accepted(project):
    project.write_files(
        {
            "models/clustered.sql": """
            {{ config(materialized='table', transient=false, cluster_by=['to_date(at)'], query_tag='t',
                      snowflake_warehouse='large', copy_grants=true, grants={'select': ['reporter']},
                      persist_docs={'relation': true, 'columns': true},
                      pre_hook="alter session set query_tag = 'x'; use warehouse large",
                      post_hook='grant select on {{ this }} to role reporter') }}
            select '2025-01-02 03:04'::timestamp as at""",
            "models/dynamic.sql": """
            {{ config(materialized='dynamic_table', target_lag='1 minute', snowflake_warehouse='w') }}
            select iff(true, {{ var('n') }}, 0) as n from {{ ref('clustered') }}""",
            "models/secured.sql": "{{ config(secure=true) }} select * from {{ ref('dynamic') }}",
            "models/schema.yml": """
            models: [{name: clustered, description: "it's a \\\\ b", columns: [{name: at, description: when}]}]""",
        }
    )
    for number in (1, 2):
        project.run_command(f"run --vars 'n: {number}'")
        assert project.fetch_rows("select n::int from secured") == [(number,)]
    assert project.fetch_rows(
        "select table_name, comment from duckdb_tables() where table_name not like '\\_%' escape '\\' order by 1"
    ) == [("CLUSTERED", "it's a \\ b"), ("DYNAMIC", None)]


def test_an_unchanged_model_is_reused_under_another_database_name(project):
    project.write_profile(database="analytics")
    project.execute_sql("create table EVENTS as select 1 as ID, '{\"n\": 4}' as BODY")
    project.write_files(
        {
            "models/totals.sql": TABLE
            + "select id, sum(parse_json(body):n::int / 2) as n from events group by id"
        }
    )
    project.run_command("run")
    assert project.run_command("run").contains("[reused")
    project.execute_sql("insert into EVENTS from EVENTS")
    assert not project.run_command("run").contains("[reused")
    assert project.fetch_rows("select n::int from totals") == [(4,)]
