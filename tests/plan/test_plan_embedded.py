"""What `drumlin plan` does only on DuckDB."""

from contract.test_plan import (
    get_column_changes,
    get_row_counts,
    render_incremental_model,
    render_snapshot,
    run_plan,
)


def test_an_absent_database_file_is_not_created(project):
    project.write_files({"models/fct.sql": render_incremental_model(query="select 1 as id")})
    assert get_row_counts(run_plan(project, "--rows")) == {"fct": (1, 0, 0)}
    project.run_command("ls -s logic:stale")
    assert not list(project.root.glob("*.duckdb*"))


def test_each_row_goes_to_its_first_merge_clause(project):
    clauses = {
        "when_matched": [
            {"action": "delete", "condition": "DBT_INTERNAL_SOURCE.fare = 0"},
            {"action": "update"},
        ],
        "when_not_matched": [{"action": "insert"}, {"action": "delete", "by": "source"}],
    }
    settings = f"incremental_strategy='merge', unique_key='id', merge_clauses={clauses}"
    project.write_files({"models/fct.sql": render_incremental_model(settings, "select * from raw")})
    project.execute_sql("create table raw as select i as id, 1 as fare from range(5) t(i)")
    project.run_command("run")
    project.execute_sql(
        "create or replace table raw as select i as id, i - 2 as fare from range(2, 8) t(i)"
    )
    assert get_row_counts(run_plan(project, "--rows")) == {"fct": (3, 2, 3)}
    project.run_command("run")
    assert project.fetch_value("select count(*) from fct") == 5


def test_a_large_selection_is_checked_like_a_small_one(project):
    project.execute_sql("create table raw as select 1 as id, 'a' as kind")
    project.write_files({"models/m0.sql": "select id, lower(kind) as kind from raw"})
    for number in range(1, 50):
        query = f"select id, lower(kind) as kind from {{{{ ref('m{number - 1}') }}}}"
        project.write_files({f"models/m{number}.sql": query})
    last = "{{ ref('m49') }}"
    project.write_files(
        {"models/fct.sql": render_incremental_model(query=f"select id * 2 as id from {last}")}
    )
    project.run_command("run")
    project.execute_sql("create or replace table raw as select 1.5 as id, 'a' as kind")
    project.write_files(
        {
            "models/counted.sql": f"select kind, count(*) as n from {last} group by kind",
            "models/ungrouped.sql": "select n, count(*) as m from {{ ref('counted') }} group by kind",
            "models/mistyped.sql": f"select id, lower(id) as kind from {last}",
        }
    )
    for flags in ("", "--rows"):
        nodes = run_plan(project, flags)
        assert get_column_changes(nodes["fct"]) == [("widen", "id")]
        assert {name for name in nodes if nodes[name]["refusal"]} == {"ungrouped", "mistyped"}
        assert not any(node["not_known"] for node in nodes.values())


def test_columns_are_known_below_unbuilt_snapshots_and_introspective_templates(project):
    listing = "adapter.get_columns_in_relation(ref('fares')) | map(attribute='name') | join(', ')"
    project.write_files(
        {
            "models/stg.sql": "select 1 as id",
            "snapshots/fares.sql": render_snapshot("fares", ""),
            "models/listed.sql": f"select {{{{ {listing} }}}} from {{{{ ref('fares') }}}}",
            "models/valid.sql": "select id from {{ ref('listed') }} where dbt_valid_to is null",
            "models/typo.sql": "select dbt_valid_too from {{ ref('listed') }}",
        }
    )
    nodes = run_plan(project)
    assert {name for name in nodes if nodes[name]["refusal"] or nodes[name]["not_known"]} == {
        "typo"
    }
    assert "dbt_valid_too" in nodes["typo"]["refusal"]


def test_a_template_that_queries_an_unchanged_view_is_checked(project):
    query = "{% do run_query('from ' ~ ref('stg')) %} select COLUMN as n from {{ ref('stg') }}"
    project.write_files(
        {"models/stg.sql": "select 1 as id", "models/m.sql": query.replace("COLUMN", "id")}
    )
    project.run_command("run")
    project.write_files({"models/m.sql": query.replace("COLUMN", "absent")})
    assert "absent" in run_plan(project)["m"]["refusal"]


def test_rows_finds_an_expression_that_fails_and_counts_a_pivot(project):
    project.execute_sql("create table raw as select 1 as id, 'a' as kind")
    table = "{{ config(materialized='table') }}"
    project.write_files(
        {
            "models/bad_cast.sql": f"{table} select cast(kind as int) as kind from raw",
            "models/wide.sql": f"{table} pivot raw on kind using count(*)",
            "models/narrow.sql": f"{table} select a from {{{{ ref('wide') }}}}",
        }
    )
    nodes = run_plan(project, "--rows")
    assert "Conversion Error" in nodes["bad_cast"]["refusal"]
    assert get_row_counts(nodes) == {"wide": (1, 0, 0), "narrow": (1, 0, 0)}


def test_a_query_that_needs_a_stored_parent_causes_no_false_failure(project):
    project.write_files(
        {
            "models/parent.sql": "{{ config(materialized='table') }} select 1 as id",
            "models/by_rowid.sql": "select rowid as number from {{ ref('parent') }}",
            "models/by_name.sql": "select * from query_table('{{ ref('parent') }}')",
        }
    )
    for _ in range(2):
        assert not any(node["refusal"] for node in run_plan(project, "--rows").values())
        project.run_command("run")


def test_objects_that_hooks_define_cause_no_false_failure(project):
    hook = "create macro twice(n) as 2 * n"
    project.write_files(
        {
            "dbt_project.yml": f"name: shop\nprofile: shop\non-run-start: '{hook}'",
            "models/doubled.sql": "select twice(1) as n",
            "models/typo.sql": "select twise(1) as n",
        }
    )
    assert [name for name, node in run_plan(project).items() if node["refusal"]] == ["typo"]


def test_a_temporary_table_gives_no_access_to_a_stored_one(project):
    project.execute_sql("create table raw as select 1 as id")
    statements = [
        "drop table if exists raw; create temp table raw (id int)",
        "create temp table raw (id int); drop table if exists raw; delete from raw",
        "create temp table t as with gone as (delete from raw returning id) select * from gone",
    ]
    for index, statement in enumerate(statements):
        project.write_files(
            {f"models/m{index}.sql": f"{{% do run_query('{statement}') %}} select 1 as id"}
        )
    assert all("did not run" in node["not_known"][0] for node in run_plan(project).values())
    assert project.fetch_rows("from raw") == [(1,)]
