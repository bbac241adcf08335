"""The settings of dbt-snowflake that no other test covers. See tests/settings/inventory.yml."""

import pytest

from snowflake.test_models import render_model
from support.inventory import check_rejection, list_rejected_entries

DYNAMIC = {"materialized": "dynamic_table", "snowflake_warehouse": "usual", "target_lag": "1 hour"}
TABLE = {"materialized": "table"}


@pytest.mark.parametrize(("section", "name"), list_rejected_entries("snowflake"))
def test_a_rejected_setting_is_reported(project, emulator, section, name):
    check_rejection(project, section, name)


@pytest.mark.parametrize(
    ("config", "clause"),
    [
        (TABLE | {"change_tracking": True}, "change_tracking = true"),
        (TABLE | {"copy_tags": True}, "copy tags"),
        (TABLE | {"table_tag": "owner = 'sales'"}, r"with tag \(owner = 'sales'\)"),
        (TABLE | {"row_access_policy": "mine on (id)"}, r"with row access policy mine on \(id\)"),
        (DYNAMIC | {"immutable_where": "id < 0"}, r"immutable where \(id < 0\)"),
        (DYNAMIC | {"initialize": "on_schedule"}, "initialize = ON_SCHEDULE"),
        (DYNAMIC | {"refresh_warehouse": "large"}, " warehouse = large"),
        (DYNAMIC | {"snowflake_initialization_warehouse": "large"}, "tion_warehouse = large"),
    ],
)
def test_a_config_reaches_the_create_statement(project, emulator, config, clause):
    project.write_files({"models/a.sql": render_model(**config)})
    project.run_command("run", exit_code=(0, 1))  # The tag and the policy do not exist.
    assert emulator.fetch_statements(rf"create [\s\S]*{clause}")


def test_a_flag_makes_dynamic_tables_transient(project, emulator):
    flags = "flags: {snowflake_default_transient_dynamic_tables: true}"
    project.write_files(
        {
            "models/a.sql": render_model(**DYNAMIC),
            "dbt_project.yml": project.read_file("dbt_project.yml") + flags,
        }
    )
    project.run_command("run")
    assert emulator.fetch_statements("create or replace transient dynamic table")


@pytest.mark.parametrize("switch", ["retry_all", "retry_on_database_errors"])
def test_a_failed_login_is_retried(project, emulator, switch):
    project.write_profile(password="wrong", connect_retries=2, connect_timeout=0, **{switch: True})
    project.run_command("run-operation --sql 'select 1'", exit_code=(1, 2))
    assert len(emulator.fetch_log("login")) == 3
