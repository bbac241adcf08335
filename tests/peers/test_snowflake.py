"""Real dbt-snowflake and drumlin, on the same test server."""

import re

import pytest

from bench import wide
from bench.tables import SNAPSHOT_TIME_COLUMNS
from history import pipelines
from history.sources import BASE_COLUMNS, History, store_state
from snowflake.account import Snowflake
from snowflake.conftest import client, emulator, warehouse  # noqa: F401
from support import Project
from tools.peers import OFFLINE_ENVIRONMENT, PEER_DIRECTORY, install_peer


@pytest.fixture
def projects(project, client, emulator, tmp_path_factory):
    """drumlin's project and dbt's, each with a database."""
    install_peer("dbt-snowflake")
    dbt_warehouse = Snowflake(client)
    yield (
        project,
        Project(
            tmp_path_factory.mktemp("dbt"), PEER_DIRECTORY / "dbt-snowflake/bin/dbt", dbt_warehouse
        ),
    )
    dbt_warehouse.drop_database()


def use_target_schema(project):
    project.execute_sql(f"use schema {project.warehouse.database}.main")


def fetch_contents(project, unstable=()):
    """Each relation's kind, its columns with their types, and its rows."""
    use_target_schema(project)
    found = {}
    for schema, name, kind in project.fetch_rows(
        "select table_schema, table_name, table_type from information_schema.tables"
    ):
        if not name.startswith("_DRUMLIN"):
            types = project.warehouse.fetch_column_types(f"{schema}.{name}")
            cells = ", ".join(f"{c} is null" if c in unstable else c for c in types)
            rows = project.fetch_rows(f"select {cells} from {schema}.{name}")
            found[schema, name] = kind, list(types.items()), sorted(rows, key=repr)
    return found


def test_the_strategies_and_snapshots_leave_the_same_tables(projects):
    files = pipelines.generate_incremental_models()[0] | pipelines.generate_snapshots()[0]
    # dbt-snowflake replaces every row, whatever the partitions.
    files = {name: text for name, text in files.items() if "partitioned" not in name}
    # It also overwrites by position, so there the column order must not change.
    for name in [name for name in files if "overwritten" in name]:
        files[name] = files[name].replace("select *", f"select {', '.join(BASE_COLUMNS)}")
    for state in History(1, has_edge_cases=False).generate_states(3):
        for project in projects:
            use_target_schema(project)
            project.write_files(files)
            store_state(project, state)
            window = "--event-time-start 2025-03-01 --event-time-end 2025-03-03"
            project.run_command(
                f"build {window}", env=OFFLINE_ENVIRONMENT | {"CLOCK": state.current_time}
            )
        assert fetch_contents(projects[0]) == fetch_contents(projects[1])


def test_a_second_build_of_200_models_takes_half_the_statements(projects, emulator):
    files = wide.generate_project_files(200, seed=1)
    del files["profiles.yml"]
    files["dbt_project.yml"] = files["dbt_project.yml"].replace("profile: wide", "profile: shop")
    counts = []
    for project in projects:
        project.write_files(files)
        project.run_command("build", env=OFFLINE_ENVIRONMENT)
        emulator.send_control(reset=True)
        project.run_command("build", env=OFFLINE_ENVIRONMENT)
        counts.append(len(emulator.fetch_statements()))
    print(f"statements: drumlin {counts[0]}, dbt {counts[1]}")
    assert fetch_contents(projects[0], SNAPSHOT_TIME_COLUMNS) == fetch_contents(
        projects[1], SNAPSHOT_TIME_COLUMNS
    )
    assert counts[0] <= counts[1] / 2


def test_a_python_model_is_sent_with_the_same_clauses(projects, emulator):
    model = """
def model(dbt, session):
    dbt.config(packages=["numpy==2.1"], imports=["@code/a.py"], python_version="3.12",
               external_access_integrations=["api"], secrets={"token": "db.s.token"})
    return session.sql("select 1")
"""
    statements = []
    for project in projects:
        project.write_files({"models/scores.py": model})
        emulator.send_control(reset=True)
        project.run_command("run", exit_code=1, env=OFFLINE_ENVIRONMENT)  # no Snowpark here
        (statement,) = emulator.fetch_statements("as procedure")
        before, body, after = statement.split("$$")
        compile(body, "handler", "exec")
        assert "def main(session):" in body
        without_comments = re.sub(r"/\*.*?\*/", "", before + after, flags=re.S)
        statements.append(re.findall(r"'[^']*'|\w+|[()=,]", without_comments.lower()))
    assert statements[0] == statements[1]
