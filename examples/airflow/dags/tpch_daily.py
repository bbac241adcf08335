"""Each day: `drumlin load`, then a task for every model, snapshot and test of examples/tpch."""

import os
import shutil
from datetime import UTC, datetime
from pathlib import Path

from airflow.sdk import DAG
from cosmos import DbtTaskGroup, ExecutionConfig, ProfileConfig, ProjectConfig, RenderConfig
from cosmos.constants import DbtResourceType, InvocationMode, LoadMode, TestBehavior
from cosmos.operators.local import DbtLocalBaseOperator, DbtTestLocalOperator

EXAMPLE = Path(__file__).resolve().parents[1]
PROJECT = Path(os.environ.get("TPCH_PROJECT", EXAMPLE.parent / "tpch")).resolve()
PROFILE = ProfileConfig("tpch", "dev", profiles_yml_filepath=EXAMPLE / "profiles.yml")

# Cosmos runs each command in a temporary folder, so the database needs its full path.
VARIABLES = {"TPCH_DATABASE": str(PROJECT / "tpch.duckdb")}

# Without SUBPROCESS, Cosmos runs Python's dbt in drumlin's place wherever it can import it.
DRUMLIN = {
    "dbt_executable_path": shutil.which("drumlin") or "drumlin",
    "invocation_mode": InvocationMode.SUBPROCESS,
}
OWN_TASK = {
    "project_dir": str(PROJECT),
    "profile_config": PROFILE,
    "env": VARIABLES,
    "append_env": True,
    "emit_datasets": False,
    **DRUMLIN,
}


class DrumlinLoadOperator(DbtLocalBaseOperator):
    base_cmd = ["load"]


def add_tests(group: DbtTaskGroup) -> None:
    """A task for each test, where Cosmos would make one for all the tests of a model."""
    tasks = group.tasks_map
    children = {unique_id: task.downstream_list for unique_id, task in tasks.items()}
    for node in group.dbt_graph.filtered_nodes.values():
        if node.resource_type != DbtResourceType.TEST:
            continue
        test = DbtTestLocalOperator(
            task_id=node.name, task_group=group, select=f"fqn:{'.'.join(node.fqn)}", **OWN_TASK
        )
        parents = [parent for parent in node.depends_on if parent in tasks]
        test.set_upstream([tasks[parent] for parent in parents])
        # A test of two models holds nothing back, as one of them may read the other.
        if len(parents) == 1:
            test.set_downstream(children[parents[0]])


with DAG(
    "tpch_daily",
    schedule="@daily",
    start_date=datetime(2026, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    # One process at a time can open a DuckDB file. Remove this on PostgreSQL and Snowflake.
    max_active_tasks=1,
):
    load = DrumlinLoadOperator(task_id="load", **OWN_TASK)
    build = DbtTaskGroup(
        group_id="build",
        project_config=ProjectConfig(PROJECT, env_vars=VARIABLES),
        profile_config=PROFILE,
        render_config=RenderConfig(
            load_method=LoadMode.DBT_LS, test_behavior=TestBehavior.NONE, **DRUMLIN
        ),
        execution_config=ExecutionConfig(**DRUMLIN),
    )
    add_tests(build)
    load >> build
