"""What Cosmos offers beyond the example, on the project that test_airflow.py writes."""

import json
import os
import shutil
from pathlib import Path

from airflow.sdk import DAG
from cosmos import DbtDag, DbtTaskGroup, ExecutionConfig, ProfileConfig, ProjectConfig, RenderConfig
from cosmos.constants import ExecutionMode, InvocationMode, LoadMode, SourceRenderingBehavior
from cosmos.operators.local import DbtDocsLocalOperator, DbtRunOperationLocalOperator

PROJECT = Path(os.environ["SHOP_PROJECT"])
PROFILE = ProfileConfig("shop", "dev", profiles_yml_filepath=PROJECT / "profiles.yml")
DRUMLIN = {
    "dbt_executable_path": shutil.which("drumlin"),
    "invocation_mode": InvocationMode.SUBPROCESS,
}
TASK_ARGUMENTS = {"project_dir": str(PROJECT), "profile_config": PROFILE, **DRUMLIN}


def record_event(kind, found):
    with (PROJECT.parent / "notes.jsonl").open("a") as notes:
        print(json.dumps([kind, found]), file=notes)


def record_warning(context):
    record_event("warning", [context["test_names"], context["test_results"]])


def record_docs(directory, **_):
    record_event("docs", sorted(path.name for path in Path(directory, "target").iterdir()))


with DAG("local"):
    build = DbtTaskGroup(
        project_config=ProjectConfig(PROJECT, dbt_vars={"least": 1, "words": ["a b", "c"]}),
        profile_config=PROFILE,
        render_config=RenderConfig(
            load_method=LoadMode.DBT_LS,
            source_rendering_behavior=SourceRenderingBehavior.WITH_TESTS_OR_FRESHNESS,
            **DRUMLIN,
        ),
        execution_config=ExecutionConfig(**DRUMLIN),
        operator_args={"full_refresh": True, "fail_fast": True, "no_version_check": True},
        on_warning_callback=record_warning,
    )
    greet = DbtRunOperationLocalOperator(
        task_id="greet", macro_name="greet", args={"names": ["Ann", "Bo"]}, **TASK_ARGUMENTS
    )
    build >> greet >> DbtDocsLocalOperator(task_id="docs", callback=record_docs, **TASK_ARGUMENTS)

watcher = DbtDag(
    dag_id="watcher",
    project_config=ProjectConfig(PROJECT),
    profile_config=PROFILE,
    render_config=RenderConfig(load_method=LoadMode.DBT_LS, **DRUMLIN),
    execution_config=ExecutionConfig(execution_mode=ExecutionMode.WATCHER, **DRUMLIN),
    # `dags test` runs one task at a time, so the sensors must wait for the build.
    operator_args={"deferrable": False, "trigger_rule": "all_success"},
)
