"""Views that depend on what a run replaces."""

from contextlib import closing

import pytest

TABLE = "{{ config(materialized='table') }}"
INCREMENTAL = "{{ config(materialized='incremental', on_schema_change='sync_all_columns') }}"
DROP_DEPENDENTS = "{{ config(meta={'drop_dependents': true}) }}"
VIEW_METADATA = """
    select relname, reloptions, coalesce(relacl, acldefault('r', relowner))::text,
      obj_description(oid), col_description(oid, 1),
      (select count(*) from pg_index where indrelid = oid)
    from pg_class where relname in ('report', 'summary', 'stored') order by 1"""


def add_views(project):
    project.execute_sql(
        """create view report with (security_barrier) as select id, amount from base;
        create view summary as select sum(amount) as total from report;
        grant select on report to analyst with grant option; grant select (total) on summary to public;
        comment on view report is 'It''s kept'; comment on column summary.total is 'All'"""
    )


@pytest.mark.parametrize("config", [TABLE, "", "{{ config(materialized='materialized_view') }}"])
@pytest.mark.parametrize("amount", ["7", "7.0"], ids=["same types", "other types"])
def test_a_rebuild_keeps_views_and_their_metadata(project, config, amount):
    project.write_files({"models/base.sql": TABLE + "select 1 as id, 5 as amount"})
    project.run_command("run")
    add_views(project)
    before = project.fetch_rows(VIEW_METADATA)
    project.execute_sql("alter default privileges grant select on tables to auditor")
    project.write_files({"models/base.sql": config + f"select 1 as id, {amount} as amount"})
    project.run_command("run")
    assert project.fetch_rows("select * from summary") == [(7,)]
    assert project.fetch_rows(VIEW_METADATA) == before


def test_a_materialized_view_is_filled_again_and_keeps_its_index(project):
    project.write_files(
        {"models/base.sql": TABLE + "select 1 as id, {{ var('amount') }} as amount"}
    )
    project.run_command("run --vars 'amount: 5'")
    add_views(project)
    project.execute_sql(
        "create materialized view stored as select id, total from base, summary;"
        "create unique index on stored (id)"
    )
    before = project.fetch_rows(VIEW_METADATA)
    project.run_command("run --vars 'amount: 6'")
    assert project.fetch_rows("select * from stored") == [(1, 6)]
    assert project.fetch_rows(VIEW_METADATA) == before


def test_columns_are_widened_and_dropped_under_a_view(project):
    project.write_files(
        {"models/base.sql": INCREMENTAL + "select 1 as id, 5 as amount, 0 as spare"}
    )
    project.run_command("run")
    add_views(project)
    project.write_files({"models/base.sql": INCREMENTAL + "select 2 as id, 0.25 as amount"})
    assert project.run_command("run").contains("widened amount")
    assert project.fetch_rows("select * from summary") == [(5.25,)]


def test_drop_dependents_drops_only_the_views_that_no_longer_compile(project):
    project.write_files({"models/base.sql": TABLE + "select 1 as id, 5 as amount"})
    project.run_command("run")
    add_views(project)
    project.execute_sql("create view ids as select id from base")
    project.write_files({"models/base.sql": TABLE + DROP_DEPENDENTS + "select 2 as id"})
    result = project.run_command("run")
    assert result.contains("drops the view main.report") and result.contains(
        "drops the view main.summary"
    )
    assert "create view main.report" in project.read_file("logs/dbt.log")
    assert project.fetch_rows("select * from ids") == [(2,)]


def test_a_failed_rebuild_leaves_the_views_on_the_old_table(project):
    project.write_files({"models/base.sql": TABLE + "select 1 as id, 5 as amount"})
    project.run_command("run")
    add_views(project)
    failing = "{{ config(materialized='table', post_hook='select 1 / 0') }}"
    project.write_files({"models/base.sql": failing + "select 2 as id"})
    project.run_command("run", exit_code=1)
    assert project.fetch_rows("select * from summary") == [(5,)]


def test_another_roles_view_is_never_recreated_under_the_current_role(project):
    project.write_files({"models/base.sql": TABLE + "select 1 as id"})
    project.run_command("run")
    project.execute_sql("grant all on schema main to analyst")
    with closing(project.warehouse.open_connection("analyst")) as analyst:
        analyst.cursor().execute("create view theirs as select * from base")
    project.write_files({"models/base.sql": TABLE + "select 2 as id"})
    assert "view main.theirs" in project.run_command("plan", exit_code=[0, 1]).output
    assert project.run_command("run", exit_code=1).contains(
        "main.theirs (it belongs to another role)"
    )
    assert project.fetch_value("select to_regclass('theirs')") == "theirs"
    project.write_files({"models/base.sql": TABLE + DROP_DEPENDENTS + "select 1 as id"})
    assert project.run_command("run").contains("main.theirs: it belongs to another role")
    assert project.fetch_value("select to_regclass('theirs')") is None
