"""Projects that build although a query names a column that its parent's SQL lacks."""

import pytest

from contract.test_check import get_error_codes, get_gap_names, run_check

TABLE = "{{ config(materialized='table') }}"
READER = {"models/reader.sql": "select added from {{ ref('parent') }}"}
ADD_COLUMN = "alter table {{ this }} add column added int"


def render_materialization(query):
    return f"""{{% materialization custom, default %}}
    {{% call statement('main') %}} create or replace table {{{{ this }}}} as {query} {{% endcall %}}
    {{% do adapter.commit() %}} {{{{ return({{'relations': [this]}}) }}}} {{% endmaterialization %}}"""


PROJECTS = {
    "post_hook": {
        "models/parent.sql": f"{{{{ config(materialized='table', post_hook='{ADD_COLUMN}') }}}} from raw"
    },
    "hook_macro": {
        "macros/m.sql": f"{{% macro widen() %}} {ADD_COLUMN} {{% endmacro %}}",
        "models/parent.sql": "{{ config(materialized='table', post_hook='{{ widen() }}') }} from raw",
    },
    "start_hook": {
        "dbt_project.yml": "name: shop\nprofile: shop\non-run-start: alter table raw add added int",
        "models/parent.sql": "select * from raw",
    },
    "materialization": {
        "macros/m.sql": render_materialization(
            "select *, 1 as added from ({{ sql | replace('__FILTER__', 'true') }})"
        ),
        "models/parent.sql": "{{ config(materialized='custom') }} from raw where __FILTER__",
    },
    "query_of_parent": {
        "models/kinds.sql": f"{TABLE} select 'added' as kind",
        "models/parent.sql": """{% set rows = run_query('from ' ~ ref('kinds')) %}
            select id {% for row in rows if execute %}, 1 as {{ row[0] }} {% endfor %} from raw""",
    },
    "source_of_seed": {
        "seeds/raw_seed.csv": "added\n1\n",
        "models/sources.yml": "sources: [{name: main, tables: [{name: raw_seed}]}]",
        "models/parent.sql": "-- {{ ref('raw_seed') }}\nfrom {{ source('main', 'raw_seed') }}",
    },
    "build_only_branch": {
        "models/parent.sql": "select id {{ ', 1 as added' if flags.WHICH == 'build' }} from raw"
    },
    "unused_settings": {
        "dbt_project.yml": "name: shop\nprofile: shop\nmodels: {+unique_key: k, +event_time: t}",
        "models/parent.sql": "{{ config(materialized='incremental', incremental_strategy='append') }}"
        " select 1 as added",
    },
    "unreachable_branch": {
        "models/parent.sql": "{{ config(materialized='incremental', full_refresh=true) }}"
        " select 1 as added {% if is_incremental() %} where absent {% endif %}"
    },
    "snapshot_meta_column": {
        "snapshots/parent.sql": "{% snapshot parent %}{{ config(unique_key='id', strategy='check',"
        " check_cols='all', hard_deletes='new_record',"
        " snapshot_meta_column_names={'dbt_is_deleted': 'added'}) }} from raw {% endsnapshot %}"
    },
}


@pytest.fixture(autouse=True)
def create_source(project):
    project.execute_sql(
        "create table raw as select 1 as id, 2 as amount;"
        "create table kinds as select 'old' as kind; create table raw_seed (old int)"
    )


@pytest.mark.parametrize("name", PROJECTS)
def test_a_project_that_builds_has_no_error(project, name):
    project.write_files(READER | PROJECTS[name])
    assert run_check(project)["errors"] == []
    assert run_check(project, "--offline")["errors"] == []
    project.run_command("build")


def test_a_hook_that_only_adds_a_constraint_hides_no_error(project):
    config = "materialized='table', post_hook='alter table {{ this }} add primary key (id)'"
    project.write_files(READER | {"models/parent.sql": f"{{{{ config({config}) }}}} from raw"})
    assert get_error_codes(run_check(project)) == {"reader": "unknown_column"}


def test_a_column_that_the_table_keeps_is_known_until_a_full_refresh(project):
    config = "{{ config(materialized='incremental', on_schema_change='append_new_columns') }}"
    project.write_files(READER | {"models/parent.sql": f"{config} select id, 1 as added from raw"})
    project.run_command("run")
    project.write_files({"models/parent.sql": f"{config} select id from raw"})
    assert run_check(project)["errors"] == []
    project.run_command("run")
    assert get_error_codes(run_check(project, "--full-refresh")) == {"reader": "unknown_column"}
    project.run_command("run --full-refresh", exit_code=1)


def test_a_deferred_parent_has_the_columns_of_its_saved_relation(project):
    project.write_files(READER | {"models/parent.sql": f"{TABLE} select 1 as added"})
    project.run_command("run --target-path saved")
    project.write_profile(schema="review")
    project.write_files({"models/parent.sql": f"{TABLE} select 1 as renamed"})
    assert run_check(project, "-s reader --defer --state saved")["errors"] == []
    project.run_command("run -s reader --defer --state saved")
    assert get_error_codes(run_check(project, "-s reader")) == {"reader": "unknown_column"}


def test_the_children_of_a_python_model_are_analysed_in_part(project):
    project.write_files(READER | {"models/parent.py": "def model(dbt, session):\n    return 1\n"})
    document = run_check(project)
    assert (document["errors"], get_gap_names(document)) == ([], {"parent", "reader"})


def test_an_external_source_has_the_columns_of_its_file(project):
    project.write_files(
        {
            "fees.csv": "fee,city\n1,a\n",
            "models/sources.yml": "sources: [{name: files, meta: {external_location: './{name}.csv'},"
            " tables: [{name: fees}]}]",
            "models/valid.sql": "select fees.fee from {{ source('files', 'fees') }}",
            "models/virtual.sql": "select filename from {{ source('files', 'fees') }}",
            "models/typo.sql": "select citty from {{ source('files', 'fees') }}",
        }
    )
    assert get_error_codes(run_check(project)) == {"typo": "unknown_column"}
    assert project.run_command("lineage valid.fee").contains("fees.fee")
    project.run_command("run --exclude typo")


def test_a_source_view_has_the_current_columns_of_its_table(project):
    project.execute_sql("create view raw_view as from raw; alter table raw add column added int")
    project.write_files({"models/m.sql": "select added, absent from main.raw_view"})
    [error] = run_check(project)["errors"]
    assert "absent" in error["message"]


def test_a_template_cannot_write_and_its_query_hides_no_misspelling(project):
    project.write_files(
        {
            "models/writer.sql": "{% do run_query('delete from raw') %} select absent from raw",
            "models/reader.sql": "{% do run_query('from ' ~ ref('kinds')) %} select amuont from raw",
            "models/kinds.sql": "select 1 as kind",
        }
    )
    document = run_check(project)
    assert get_error_codes(document) == {"reader": "unknown_column"}
    assert "writer" in get_gap_names(document)
    assert project.fetch_value("select count(*) from raw") == 1
