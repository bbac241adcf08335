"""Stale logic behind a materialized view."""

from contract.test_stale_logic import KEYED, find_stale_tables, get_printed_command


def test_a_materialized_view_keeps_its_logic_through_a_refresh(project):
    view = "{{ config(materialized='materialized_view') }} select 1 as id"
    project.write_files(
        {"models/stg.sql": view, "models/fct.sql": KEYED + "select * from {{ ref('stg') }}"}
    )
    project.run_command("run")
    project.write_files({"models/stg.sql": view.replace("1", "2")})
    assert project.run_command("plan").contains("stg: refresh")
    project.run_command("run")
    project.run_command(get_printed_command(project.run_command("run -s fct --full-refresh")))
    assert project.fetch_rows("select id from fct") == [(2,)]
    assert find_stale_tables(project) == {}
