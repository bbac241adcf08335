"""Reuse by the last change time of each table."""

import pytest

from snowflake.test_policies import POLICIES, ROWS, attach_policy

COPY = "{{ config(materialized='table') }} select email from raw"


def test_unchanged_nodes_need_no_statement_of_their_own(project, emulator):
    project.execute_sql(f"create table raw as {ROWS}")
    project.write_files(
        {"models/sources.yml": "sources: [{name: main, tables: [{name: raw}]}]"}
        | {
            f"models/copy_{index}.sql": COPY.replace("raw", "{{ source('main', 'raw') }}")
            for index in range(20)
        }
    )
    project.run_command("run")
    emulator.send_control(reset=True)
    project.run_command("run")
    assert set(project.read_refresh_kinds().values()) == {"reused"}
    assert len(emulator.fetch_statements()) < 20


def test_a_statement_that_commits_after_a_run_is_seen(project, client):
    project.execute_sql(f"create table raw as {ROWS}")
    project.write_files({"models/copied.sql": COPY})
    table = f"{project.warehouse.database}.main.raw"
    client.execute_sql(f"begin; insert into {table} values (3, 'c@x')", "writer")
    project.run_command("run")
    client.execute_sql("commit", "writer")
    project.run_command("run")
    assert project.fetch_value("select count(*) from copied") == 3


@pytest.mark.parametrize("policy", POLICIES)
def test_a_reader_of_a_table_with_a_policy_is_not_reused(project, emulator, client, policy):
    project.execute_sql(f"create table raw as {ROWS}")
    attach_policy(project, client, "raw", policy)
    project.write_files({"models/copied.sql": COPY})
    project.run_command("run")
    project.run_command("run")
    [result] = project.read_results()
    assert "has an access policy" in result["adapter_response"]["refresh_reason"]
