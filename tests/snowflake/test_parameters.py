"""Accounts and sessions whose parameters are not the defaults."""

from datetime import datetime

import pytest

from snowflake.test_models import render_model


def test_hooks_commit_although_the_account_disables_autocommit(project, emulator):
    emulator.send_control(parameters={"AUTOCOMMIT": False})
    project.execute_sql("create table audit (id integer)")
    project.write_files({"models/a.sql": render_model(post_hook="insert into audit values (1)")})
    project.run_command("run")
    assert project.fetch_rows("select * from audit") == [(1,)]


def test_result_column_names_may_be_in_upper_case(project, emulator):
    emulator.send_control(parameters={"QUOTED_IDENTIFIERS_IGNORE_CASE": True})
    project.write_files(
        {
            "models/a.sql": render_model(
                materialized="incremental", unique_key="id", grants={"select": ["reader"]}
            ),
            "models/b.sql": render_model(
                materialized="dynamic_table", snowflake_warehouse="usual", target_lag="1 hour"
            ),
        }
    )
    project.run_command("run")
    assert project.run_command("run").contains("0 inserted, 1 updated")


@pytest.mark.parametrize("setting", ["timezone = 'Asia/Tokyo'", "autocommit = false"])
def test_a_hooks_session_parameter_does_not_reach_the_next_node(project, emulator, setting):
    name = setting.split()[0]
    read_value = f"""run_query("show parameters like '{name}' in session")[0][1] if execute"""
    query = f"select '{{{{ {read_value} }}}}' as setting"
    project.write_files(
        {
            "models/a.sql": render_model(query, post_hook=f"alter session set {setting}"),
            "models/b.sql": render_model(query + " from {{ ref('a') }}"),
        }
    )
    project.run_command("run --threads 1")
    assert project.fetch_rows("select * from b") == project.fetch_rows("select * from a")


def test_each_node_logs_in_unless_connections_are_reused(project, emulator):
    project.write_files({f"models/{name}.sql": render_model() for name in "abcd"})
    project.run_command("run --threads 1")
    login_count = len(emulator.fetch_log("login"))
    project.write_profile(reuse_connections=False)
    project.run_command("run --threads 1 --no-reuse")
    assert login_count <= 2
    assert len(emulator.fetch_log("login")) - login_count >= 4


@pytest.mark.parametrize("type_name", ["timestamp_tz", "varchar"])
def test_a_utc_value_fits_an_ntz_column_in_any_session_zone(project, emulator, type_name):
    project.execute_sql("create table a as select '2026-01-01'::timestamp_ntz as loaded_at")
    query = f"select '2026-03-01 10:00:00+00:00'::{type_name} as loaded_at"
    project.write_files({"models/a.sql": render_model(query, materialized="incremental")})
    emulator.send_control(parameters={"TIMEZONE": "America/Los_Angeles"})
    project.run_command("run")
    assert project.fetch_value("select max(loaded_at) from a") == datetime(2026, 3, 1, 10)


def test_another_offset_does_not_fit_an_ntz_column(project, emulator):
    project.execute_sql("create table a as select '2026-01-01'::timestamp_ntz as loaded_at")
    query = "select '2026-03-01 10:00:00+02:00'::timestamp_tz as loaded_at"
    project.write_files({"models/a.sql": render_model(query, materialized="incremental")})
    emulator.send_control(
        parameters={"TIMEZONE": "America/Los_Angeles", "TEST_OFFSET_MINUTES": 120}
    )
    assert project.run_command("run", exit_code=1).contains("loaded_at")
    assert project.fetch_value("select count(*) from a") == 1


@pytest.mark.parametrize("time_column", [None, "current_timestamp()"])
def test_snapshots_and_seeds_ignore_the_accounts_timestamp_formats(project, emulator, time_column):
    formats = ("TIMESTAMP_INPUT_FORMAT", "TIMESTAMP_OUTPUT_FORMAT")
    emulator.send_control(parameters=dict.fromkeys(formats, "DD/MM/YYYY HH24:MI"))
    query = render_model(
        "select * from {{ ref('a') }}", unique_key="id", strategy="check", check_cols="all"
    )
    project.write_files(
        {"snapshots/history.sql": f"{{% snapshot history %}}{query}{{% endsnapshot %}}"}
    )
    if time_column:
        project.write_files(
            {"macros/clock.sql": f"{{% macro snapshot_get_time() %}}{time_column}{{% endmacro %}}"}
        )
    for day in (1, 2):
        project.write_files({"seeds/a.csv": f"id,seen_at\n1,2026-03-0{day} 10:00:00\n"})
        project.run_command("build")
    rows = project.fetch_rows(
        "select seen_at, dbt_valid_from, dbt_valid_to from history order by 1"
    )
    assert [row[0] for row in rows] == [datetime(2026, 3, day, 10) for day in (1, 2)]
    assert rows[0][1] < rows[0][2] == rows[1][1]
