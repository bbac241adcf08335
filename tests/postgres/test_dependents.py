"""A rebuild is rejected if it would drop an object outside the project, and `plan` predicts it."""

import json

import pytest

TABLE = "{{ config(materialized='table') }}"
INCREMENTAL = "{{ config(materialized='incremental', on_schema_change='sync_all_columns') }}"
MATERIALIZED_VIEW = "{{ config(materialized='materialized_view') }}"
DROP_DEPENDENTS = "{{ config(meta={'drop_dependents': true}) }}"
OLD_QUERY = "select 1 as id, 5 as amount"
TRIGGER_FUNCTION = "create function f() returns trigger language plpgsql as 'begin return new; end'"
# By description: the SQL that creates a dependent which no rebuild can keep.
DEPENDENTS = {
    "table constraint fk on main.other": "alter table base add primary key (id);"
    " create table other (id int constraint fk references base)",
    "function main.total()": "create function total() returns bigint"
    " begin atomic select sum(amount) from base; end",
    "function main.label(main.base)": "create function label(base) returns int return 1",
    "policy p on main.other": "create table other (id int);"
    " create policy p on other using (id in (select id from base))",
    "table main.child": "create table child () inherits (base)",
    "table column main.other.item": "create table other (item base[])",
    "rule r on main.other": "create table other (id int);"
    " create rule r as on insert to other do also insert into base values (new.id)",
    "policy p on main.base": "create policy p on base using (true)",
    "trigger t on main.base": f"{TRIGGER_FUNCTION};"
    " create trigger t before insert on base for each row execute function f()",
    "function main.label(main.stored)": "create materialized view stored as table base;"
    " create function label(stored) returns int return 1",
}
SWAP_MATERIALIZATION = """
{% materialization swap, default %}
  {% set old = load_relation(this) %}
  {% set backup = make_backup_relation(this, 'table') %}
  {% do adapter.rename_relation(old, backup) if var('backup') else adapter.drop_relation(old) %}
  {% call statement('main') %}{{ create_table_as(false, this, sql) }}{% endcall %}
  {% do adapter.commit() %}
  {% do adapter.drop_relation(backup) %}
  {{ return({'relations': [this]}) }}
{% endmaterialization %}"""


def build_base_model(project, config=TABLE):
    project.write_files({"models/base.sql": config + OLD_QUERY})
    project.run_command("run")


def predict_rejection(project, flags=""):
    output = project.run_command(f"plan --output json {flags}", exit_code=[0, 1]).output
    return "".join(node["refusal"] or "" for node in json.loads(output)["nodes"])


def assert_rebuild_rejected(project, description, flags=""):
    assert description in predict_rejection(project, flags)
    result = project.run_command(f"run {flags}", exit_code=1)
    assert result.contains(description) and result.contains("drop_dependents")
    assert project.fetch_rows("select id, amount from base") == [(1, 5)]


@pytest.mark.parametrize("description", DEPENDENTS)
def test_each_kind_of_dependent_is_protected(project, description):
    build_base_model(project)
    project.execute_sql(DEPENDENTS[description])
    project.write_files({"models/base.sql": TABLE + "select 2 as id, 6 as amount"})
    assert_rebuild_rejected(project, description)
    project.write_files(
        {"models/base.sql": TABLE + DROP_DEPENDENTS + "select 2 as id, 6 as amount"}
    )
    assert predict_rejection(project) == ""
    assert project.run_command("run").contains(f"drops the {description}")


@pytest.mark.parametrize(
    ("config", "flags"),
    [
        (TABLE, ""),
        ("", ""),
        (INCREMENTAL, ""),
        (INCREMENTAL, "--full-refresh"),
        (MATERIALIZED_VIEW, "--full-refresh"),
    ],
)
def test_a_view_that_reads_a_removed_column_is_protected(project, config, flags):
    project.write_files({"models/middle.sql": "select id, amount from {{ ref('base') }}"})
    build_base_model(project, config)
    project.execute_sql("create schema bi; create view bi.report as select amount from middle")
    project.write_files({"models/base.sql": config + "select 2 as id"})
    assert_rebuild_rejected(project, "view bi.report", f"-s base {flags}")
    assert project.fetch_rows("table bi.report") == [(5,)]


def test_plan_distinguishes_compatible_from_incompatible_types(project):
    build_base_model(project)
    project.execute_sql("create materialized view total as select sum(amount) from base")
    project.write_files({"models/base.sql": TABLE + "select 1 as id, 'five' as amount"})
    assert_rebuild_rejected(project, "materialized view main.total")
    project.write_files({"models/base.sql": TABLE + "select 5.5 as amount"})
    assert predict_rejection(project) == ""
    project.run_command("run")
    assert project.fetch_rows("table total") == [(5.5,)]


def test_the_projects_own_objects_are_not_protected(project):
    hooks = "['alter table {{ this }} add primary key (id)', 'create policy p on {{ this }}']"
    foreign_key = "alter table {{ this }} add foreign key (id) references base"
    project.write_files(
        {
            "models/reader.sql": "select * from {{ ref('base') }}",
            "models/child.sql": f"{TABLE}{{{{ config(post_hook='{foreign_key}') }}}}"
            " select id from {{ ref('base') }}",
        }
    )
    config = f"{TABLE}{{{{ config(post_hook={hooks}) }}}}"
    build_base_model(project, config)
    project.write_files({"models/base.sql": config + "select 2 as id"})
    assert predict_rejection(project) == ""
    project.run_command("run")
    assert project.fetch_rows("table reader union all table child") == [(2,), (2,)]


def test_a_tables_own_parts_are_not_dependents(project):
    project.execute_sql(
        """create table base (id serial primary key, parent int references base check (parent > 0),
          twice int generated always as (id * 2) stored, note text) partition by range (id);
        create table part partition of base default; create statistics s on id, parent from base"""
    )
    build_base_model(project)
    assert project.fetch_rows("table base") == [(1, 5)]


@pytest.mark.parametrize("backup", [True, False])
def test_a_custom_materialization_cannot_drop_a_view(project, backup):
    build_base_model(project)
    project.execute_sql("create view report as table base")
    project.write_files(
        {
            "macros/swap.sql": SWAP_MATERIALIZATION,
            "models/base.sql": "{{ config(materialized='swap') }} select 2 as id",
        }
    )
    assert project.run_command(f"run --vars 'backup: {backup}'", exit_code=1).contains(
        "view main.report"
    )
    assert project.fetch_rows("table base union all table report") == [(1, 5), (1, 5)]


def test_an_operation_can_drop_dependents_explicitly(project):
    build_base_model(project)
    project.execute_sql("create view report as table base")
    project.write_files(
        {"macros/m.sql": "{% macro m() %}{% do adapter.drop_relation(ref('base')) %}{% endmacro %}"}
    )
    project.run_command("run-operation m")
    assert project.fetch_value("select to_regclass('report')") is None


def test_a_seed_cannot_drop_a_view(project):
    project.write_files({"seeds/base.csv": "id,amount\n1,5\n"})
    project.run_command("seed")
    project.execute_sql("create view report as table base")
    project.write_files({"seeds/base.csv": "id\n2\n"})
    assert "view main.report" in predict_rejection(project)
    assert project.run_command("seed", exit_code=1).contains("view main.report")
    assert project.fetch_rows("table report") == [(1, 5)]


@pytest.mark.parametrize("action", ["cascade", "set null"])
def test_reloading_a_seed_cannot_change_referencing_rows(project, action):
    project.write_files({"seeds/base.csv": "id\n1\n"})
    project.run_command("seed")
    project.execute_sql(
        f"""alter table base add primary key (id);
        create table other (id int references base on delete {action}); insert into other values (1)"""
    )
    assert "other_id_fkey" in predict_rejection(project)
    assert project.run_command("seed", exit_code=1).contains("other_id_fkey of other")
    assert project.fetch_rows("table other") == [(1,)]


def test_a_view_of_stored_failures_is_kept(project):
    project.write_files({"tests/bad.sql": "select {{ var('id') }} as id"})
    project.run_command("test --store-failures --vars 'id: 1'", exit_code=1)
    project.execute_sql("create view report as table main_dbt_test__audit.bad")
    project.run_command("test --store-failures --vars 'id: 2'", exit_code=1)
    assert project.fetch_rows("table report") == [(2,)]
