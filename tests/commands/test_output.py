"""What a run shows, logs and leaves for other programs."""

import json
import re

from support import Project

PROJECT = "name: shop\nversion: '1.0'\nprofile: shop\n"
MIXED = {
    "models/good.sql": "select 1 as id",
    "models/bad.sql": "select * from absent",
    "models/below.sql": "select * from {{ ref('bad') }}",
    "tests/soft.sql": "{{ config(severity='warn') }} select * from {{ ref('good') }}",
    "models/uses.yml": "exposures: [{name: board, type: dashboard, owner: {name: x},"
    " depends_on: [\"ref('good')\"]}]",
}


def test_the_text_log_has_the_lines_that_orchestrators_read(project: Project) -> None:
    project.write_files(MIXED)
    output = project.run_command("build", exit_code=1).output
    assert "Done. PASS=1 WARN=1 ERROR=1 SKIP=1 NO-OP=1 REUSED=0 TOTAL=5" in output
    assert re.search(r"\d of 5 OK created sql view model main.good \.+ \[", output)
    assert re.search(r"\d\d:\d\d:\d\d  Warning in test soft .*\n.*Got 1 result", output)
    assert "Database Error in model bad (models/bad.sql)" in output
    assert "\x1b" not in output
    assert "select * from absent" in project.read_file("logs/dbt.log")


def test_every_line_of_a_json_log_is_an_event(project: Project) -> None:
    project.write_files(MIXED)
    lines = project.run_command("build --log-format json", exit_code=1).output.splitlines()
    events = [json.loads(line) for line in lines]
    invocation = project.read_json("target/run_results.json")["metadata"]["invocation_id"]
    assert {event["info"]["invocation_id"] for event in events} == {invocation}
    result_events = {"LogModelResult", "LogTestResult", "SkippingDetails", "LogNodeNoOpResult"}
    nodes = [
        event["data"]["node_info"] for event in events if event["info"]["name"] in result_events
    ]
    assert {node["unique_id"]: node["node_status"] for node in nodes} == project.read_statuses()
    assert all(node["node_started_at"] <= node["node_finished_at"] for node in nodes)


def test_quiet_shows_only_failures_and_prints(project: Project) -> None:
    project.write_files(
        {"models/good.sql": "{% if execute %}{{ print('hello') }}{% endif %}select 1"}
    )
    assert project.run_command("run -q").output == "hello\n"
    assert project.run_command("run -q --no-print").output == ""


def test_secrets_reach_no_output_or_artifact(project: Project) -> None:
    project.write_files({"models/leak.sql": "select cast('{{ var(\"word\") }}' as int) as n"})
    result = project.run_command(
        "run --debug --full-refresh --vars '{word: swordfish}' --log-format json",
        env={"DBT_ENV_SECRET_WORD": "swordfish"},
    )
    files = ["logs/dbt.log", "target/run_results.json", "target/manifest.json"]
    for text in [result.output, *map(project.read_file, files)]:
        assert "*****" in text
        assert "swordfish" not in text


def test_the_manifest_holds_the_compiled_code_of_a_run(project: Project) -> None:
    project.write_files({"models/good.sql": "select {{ 40 + 2 }} as id"})
    project.run_command("run")
    node = project.read_json("target/manifest.json")["nodes"]["model.shop.good"]
    assert node["compiled_code"] == "select 42 as id"


def test_statements_carry_the_query_comment(project: Project) -> None:
    project.write_files({"models/echo.sql": "select 1 as id"})
    assert project.run_command("run --debug").contains('"node_id": "model.shop.echo"} */ create')
    setting = "query-comment: {comment: 'by {{ node.name }} in {{ target.name }}', append: true}"
    project.write_files({"dbt_project.yml": PROJECT + setting})
    assert project.run_command("run --debug").contains(") /* by echo in dev */")


def test_a_failed_start_hook_skips_the_nodes(project: Project) -> None:
    hooks = (
        "on-run-start: ['select * from absent', 'select 1']\non-run-end: 'create table t(n int)'"
    )
    project.write_files({"dbt_project.yml": PROJECT + hooks, "models/good.sql": "select 1 as id"})
    project.run_command("run", exit_code=1)
    assert project.read_statuses() == {
        "operation.shop.shop-on-run-start-0": "error",
        "operation.shop.shop-on-run-start-1": "skipped",
        "model.shop.good": "skipped",
        "operation.shop.shop-on-run-end-0": "success",
    }


def test_a_start_hook_that_raises_ends_the_command(project: Project) -> None:
    hooks = """flags: {skip_nodes_if_on_run_start_fails: false}
on-run-start: "{{ exceptions.raise_compiler_error('not today') if execute and env_var('SHUT', '') }}"
on-run-end: create table ended (n int)"""
    project.write_files({"dbt_project.yml": PROJECT + hooks, "models/good.sql": "select 1 as id"})
    assert project.run_command("run", exit_code=2, env={"SHUT": "1"}).contains("not today")
    assert project.fetch_value("select count(*) from information_schema.tables") == 0
    project.run_command("retry")
    assert project.read_statuses()["model.shop.good"] == "success"


def test_children_of_a_model_that_may_fail_still_run(project: Project) -> None:
    project.write_files(
        {
            "models/bad.sql": "{{ config(on_error='continue') }} select * from absent",
            "models/below.sql": "-- {{ ref('bad') }}\nselect 1 as id",
        }
    )
    project.run_command("run", exit_code=1)
    assert project.read_statuses() == {"model.shop.bad": "error", "model.shop.below": "success"}
