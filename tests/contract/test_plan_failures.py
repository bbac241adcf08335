"""`plan` reports "would fail" for the nodes that then fail to build, on every warehouse."""

import pytest

from contract.test_plan import render_incremental_model, render_snapshot, run_plan

RAW = "{{ target.schema }}.raw"
TABLE = "{{ config(materialized='table') }}"


def assert_predicts_failures(project, flags, expected):
    nodes = run_plan(project, flags)
    unknowns = {name: node["not_known"] for name, node in nodes.items() if node["not_known"]}
    assert {name for name, node in nodes.items() if node["refusal"]} == expected, str(unknowns)
    project.run_command("build", exit_code=int(bool(expected)))
    statuses = project.read_statuses()
    assert {name.split(".")[-1] for name in statuses if statuses[name] == "error"} == expected


@pytest.mark.parametrize("flags", ["", "--rows"])
def test_a_rejected_query_would_fail(project, flags):
    project.execute_sql("create table raw (id int); insert into raw values (1)")
    project.write_files(
        {
            "seeds/fees.csv": "fee\n1\n",
            "models/stg.sql": f"select id from {RAW}",
            "models/qualified.sql": "select stg.id from {{ ref('stg') }} where stg.id > 0",
            "models/as_view.sql": "select absent from {{ ref('stg') }}",
            "models/as_table.sql": f"{TABLE} select * from {RAW}_absent",
            "models/as_incremental.sql": render_incremental_model(query="select id from where"),
            "models/below_seed.sql": "select absent from {{ ref('fees') }}",
            "models/below_failure.sql": "select absent from {{ ref('as_view') }}",
            "snapshots/as_snapshot.sql": render_snapshot("as_snapshot", "").replace("*", "absent"),
        }
    )
    expected = {"as_view", "as_table", "as_incremental", "below_seed", "as_snapshot"}
    assert_predicts_failures(project, flags, expected)


@pytest.mark.parametrize("flags", ["", "--rows"])
def test_columns_are_checked_as_the_build_will_leave_them(project, flags):
    project.execute_sql(
        "create table raw (id int, old int, tip int); insert into raw values (1, 2, 3)"
    )
    project.write_files(
        {
            "seeds/fees.csv": "fee\n1\n",
            "models/stg.sql": f"select id, old from {RAW}",
            "models/synced.sql": render_incremental_model("on_schema_change='sync_all_columns'"),
            "snapshots/versions.sql": render_snapshot("versions", ""),
        }
    )
    project.run_command("build")
    hook = "create table {{ target.schema }}.lookup as select 1 as id"
    listing = "adapter.get_columns_in_relation(ref('stg')) | map(attribute='name') | join(', ')"
    project.write_files(
        {
            "seeds/fees.csv": "fee,tip\n1,2\n",
            "models/stg.sql": f"select id, tip from {RAW}",
            "models/removed.sql": "select old from {{ ref('synced') }}",
            "models/listed.sql": f"select {{{{ {listing} }}}} from {{{{ ref('stg') }}}}",
            "models/hooked.sql": f'{{{{ config(pre_hook="{hook}") }}}} select id from {{{{ target.schema }}}}.lookup',
        }
    )
    for parent in ("fees", "stg", "synced", "versions"):
        project.write_files(
            {f"models/tip_of_{parent}.sql": f"{TABLE} select tip from {{{{ ref('{parent}') }}}}"}
        )
    assert_predicts_failures(project, flags, {"removed"})


def test_a_version_pointer_over_history_would_fail(project):
    project.execute_sql(
        "create table visits (id int, dbt_scd_id text); insert into visits values (1, 'a')"
    )
    project.write_files(
        {
            "models/visits_v1.sql": "select 1 as id",
            "models/schema.yml": "models: [{name: visits, versions: [{v: 1}],"
            " config: {latest_version_pointer: {enabled: true}}}]",
        }
    )
    [node] = run_plan(project, "").values()
    assert "may hold history" in node["refusal"]
    project.execute_sql("drop table visits")
    assert project.run_command("plan").contains("would be a view of this version")
