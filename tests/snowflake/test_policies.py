"""A policy filters or masks what a role reads, so a copy of those rows is not the table's."""

import pytest

from snowflake.test_models import render_model

MASK = "create masking policy mask as (v varchar) returns varchar -> '***';"
POLICIES = {
    "row access": """create row access policy low_ids as (v integer) returns boolean -> v < 2;
        alter table {table} add row access policy low_ids on (id)""",
    "masking": MASK + "alter table {table} modify column email set masking policy mask",
    "tag": MASK
    + """create tag pii; alter tag pii set masking policy mask;
        alter table {table} modify column email set tag pii = 'email'""",
}
# A role with no privilege on a policy finds it only in the table's DDL.
CASES = [(name, "builder") for name in POLICIES] + [("row access", "security")]
ROWS = "select 1 as id, 'a@x'::varchar as email union all select 2, 'b@x'"


def attach_policy(project, client, table, policy, owner_role="builder"):
    setup = f"use schema {project.warehouse.database}.main; use role {owner_role};"
    client.execute_sql(setup + POLICIES[policy].format(table=table), "policies")


@pytest.mark.parametrize(("policy", "owner_role"), CASES)
def test_a_table_with_a_policy_is_not_copied_to_widen_it(
    project, emulator, client, policy, owner_role
):
    project.execute_sql(f"create table a as {ROWS}")
    attach_policy(project, client, "a", policy, owner_role)
    project.write_files(
        {
            "models/a.sql": render_model(
                "select 0.5 as id, 'c@x' as email", materialized="incremental"
            )
        }
    )
    assert project.run_command("run", exit_code=1).contains(
        "requires a copy of the table, but the table has a"
    )
    assert emulator.fetch_statements("swap with") == []
    assert project.warehouse.list_tables() == {"a"}


def test_a_table_whose_policies_cannot_be_listed_is_not_copied(project, emulator):
    project.execute_sql("create table a as select 1 as id")
    project.write_files(
        {"models/a.sql": render_model("select 0.5 as id", materialized="incremental")}
    )
    emulator.inject_fault("deny", "policy_references")
    result = project.run_command("run --no-reuse", exit_code=1)
    assert result.contains("policy that this role may not list")


@pytest.mark.parametrize("policy", POLICIES)
def test_a_table_with_a_policy_is_not_saved_restored_or_repaired(project, emulator, client, policy):
    project.write_files(
        {"models/a.sql": render_model(ROWS, materialized="incremental", unique_key="id")}
    )
    project.run_command("run")
    project.run_command("backup --to saved -s a")
    attach_policy(project, client, "a", policy)
    assert project.run_command("backup --to saved -s a", exit_code=1).contains("cannot back up")
    assert project.run_command("restore --from saved -s a --replace", exit_code=1).contains(
        "cannot restore into"
    )
    assert project.run_command("verify -s a --repair", exit_code=1).contains("cannot repair")
    assert emulator.fetch_statements(r"^(insert into|update|delete from|merge into) \S*\.a\b") == []


def test_an_exempt_role_can_back_up_a_table_with_a_policy(project, emulator, client):
    config = {"materialized": "incremental", "meta": {"policy_exempt": True}}
    project.write_files({"models/a.sql": render_model(ROWS, **config)})
    project.run_command("run")
    project.execute_sql("""create row access policy builders as (v integer) returns boolean
        -> current_role() = 'BUILDER'; alter table a add row access policy builders on (id)""")
    assert project.run_command("backup --to saved -s a").contains("2 rows")
