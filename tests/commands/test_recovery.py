"""Runs that fail, are interrupted or are killed, and `retry` after them."""

import json
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from support import Project

# If STALL is set, it prints a marker and then runs a query that only a cancellation ends.
STALL = """
{% macro stall() %}
  {% if execute and env_var('STALL', '') %}
    {{ log('stalling', info=true) }} select sum(hash(range)) as n from range(1000000000000000)
  {% else %} select 1 as n {% endif %}
{% endmacro %}
"""
APPEND = "{{ config(materialized='incremental', incremental_strategy='append') }} select 1 as n"
CHAIN = {
    "macros/stall.sql": STALL,
    "models/ledger.sql": APPEND,
    "models/slow.sql": "{{ config(materialized='table') }} -- {{ ref('ledger') }}\n{{ stall() }}",
    "models/last.sql": "select * from {{ ref('slow') }}",
}


@contextmanager
def start_stalled_command(project: Project, command: str) -> Iterator[subprocess.Popen[str]]:
    """Yield the process once it has stalled, and kill it on exit."""
    with project.start_command(command, {"STALL": "yes"}) as process:
        try:
            assert process.stdout is not None
            assert any("stalling" in line for line in process.stdout)
            yield process
        finally:
            process.kill()


def kill_stalled_command(project: Project, command: str) -> None:
    with start_stalled_command(project, command):
        pass


def test_retry_reruns_failures_with_the_same_flags(project: Project) -> None:
    project.write_files(CHAIN | {"models/slow.sql": "select {{ var('n') }} as n from absent"})
    project.run_command("run --vars '{n: 7}'", exit_code=1)
    project.execute_sql("create table absent as select 1")
    project.run_command("retry")
    assert project.read_statuses() == {"model.shop.slow": "success", "model.shop.last": "success"}
    assert project.fetch_value("select n from last") == 7
    assert project.run_command("retry").contains("Nothing to do")


def test_retry_requires_a_flag_that_contained_a_secret_again(project: Project) -> None:
    project.write_files({"models/keyed.sql": "select '{{ var(\"key\") }}' as text from absent"})
    secret = {"DBT_ENV_SECRET_KEY": "swordfish"}
    project.run_command("run --vars '{key: swordfish}'", exit_code=1, env=secret)
    project.execute_sql("create table absent as select 1")
    assert project.run_command("retry", exit_code=2, env=secret).contains("pass --vars again")
    project.run_command("retry --vars '{key: swordfish}'", env=secret)
    assert project.fetch_value("select text from keyed") == "swordfish"


def test_retry_with_no_earlier_command_fails(project: Project) -> None:
    assert project.run_command("retry", exit_code=2).contains("Could not find previous run")


def test_retry_after_a_kill_runs_each_remaining_node_once(project: Project) -> None:
    project.write_files(CHAIN)
    project.run_command("run")
    complete = project.read_file("target/run_results.json")
    kill_stalled_command(project, "run")
    assert project.read_file("target/run_results.json") == complete
    kill_stalled_command(project, "retry")
    project.run_command("retry")
    assert project.read_statuses() == {"model.shop.slow": "success", "model.shop.last": "success"}
    assert project.fetch_value("select count(*) from ledger") == 2


@pytest.mark.parametrize("stop_signal", [signal.SIGKILL, signal.SIGINT])
def test_a_model_stopped_just_after_its_commit_is_not_run_again(
    project: Project, stop_signal: signal.Signals
) -> None:
    hook = "{{ config(post_hook={'sql': '{{ stall() }}', 'transaction': false}) }}"
    project.write_files({"macros/stall.sql": STALL, "models/ledger.sql": hook + APPEND})
    project.run_command("run")
    with start_stalled_command(project, "run") as process:
        process.send_signal(stop_signal)
        process.communicate()
    assert project.run_command("retry").contains("already committed")
    assert project.fetch_value("select count(*) from ledger") == 2


def test_retry_runs_the_end_hooks_that_a_kill_interrupted(project: Project) -> None:
    hooks = "on-run-end: ['{{ stall() }}', 'create table done as select 1 as n']\n"
    project.write_files({"dbt_project.yml": project.read_file("dbt_project.yml") + hooks})
    project.write_files({"macros/stall.sql": STALL, "models/ledger.sql": APPEND})
    kill_stalled_command(project, "run")
    project.run_command("retry")
    assert project.fetch_rows("select * from done, ledger") == [(1, 1)]


def test_retry_repeats_a_command_that_never_reached_its_nodes(project: Project) -> None:
    project.write_files({"models/ledger.sql": APPEND})
    project.run_command("run")
    project.write_files({"models/broken.sql": "{{ ref('absent') }}"})
    project.run_command("run -s ledger", exit_code=2)
    project.write_files({"models/broken.sql": "select 1"})
    project.run_command("retry")
    assert project.read_statuses() == {"model.shop.ledger": "success"}
    assert project.fetch_value("select count(*) from ledger") == 2


def test_retry_does_not_fall_back_on_older_results_when_the_disk_was_full(project: Project) -> None:
    project.write_files({"models/ledger.sql": APPEND})
    project.run_command("run")
    full = ["sh", "-c", 'ulimit -f 0 && exec "$0" run', str(project.executable)]
    assert subprocess.run(full, cwd=project.root, capture_output=True).returncode == 2
    assert project.run_command("retry", exit_code=2).contains("run that command again")


@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_cancels_and_records_every_node(
    project: Project, stop_signal: signal.Signals
) -> None:
    project.write_files(CHAIN)
    with start_stalled_command(project, "run") as process:
        process.send_signal(stop_signal)
        output, _ = process.communicate()
    assert process.returncode == 2
    assert "keyboard interrupt" in output
    assert project.read_statuses() == {
        "model.shop.ledger": "success",
        "model.shop.slow": "error",
        "model.shop.last": "skipped",
    }
    project.run_command("retry")
    assert project.fetch_rows("select * from ledger, last") == [(1, 1)]


def test_fail_fast_cancels_the_queries_that_are_running(project: Project) -> None:
    project.write_files(
        {
            "macros/stall.sql": STALL,
            "models/a_slow.sql": "{{ config(materialized='table') }} {{ stall() }}",
            "models/b_bad.sql": "select * from absent",
        }
    )
    project.run_command("run --fail-fast", exit_code=1, env={"STALL": "yes"})
    assert project.read_statuses()["model.shop.a_slow"] != "success"


def test_a_second_process_is_rejected_and_leaves_the_first_ones_records(project: Project) -> None:
    project.write_files(CHAIN)
    with start_stalled_command(project, "run"):
        assert project.run_command("run -s ledger", exit_code=2).output.count("Error") == 1
        assert project.run_command("retry", exit_code=2).contains("still running")
        project.run_command("run -s no_such_model")
        project.run_command("compile -s last")
    project.run_command("retry")
    assert project.fetch_rows("select * from ledger, last") == [(1, 1)]


def test_retry_runs_only_the_batches_that_dbt_recorded_as_failed(project: Project) -> None:
    project.write_files(
        {
            "models/events.sql": "{{ config(materialized='incremental', event_time='seen',"
            " incremental_strategy='microbatch', batch_size='day', begin='2026-03-01') }}"
            " select timestamp '2026-03-01' + to_days(range::int) as seen,"
            " {{ env_var('EDITION') }} as edition from range(2)"
        }
    )
    project.run_command(
        "run --event-time-start 2026-03-01 --event-time-end 2026-03-03", env={"EDITION": 1}
    )
    days = [f"2026-03-0{day}T00:00:00+00:00" for day in (1, 2, 3)]
    results = project.read_json("target/run_results.json")
    results["results"][0] |= {
        "status": "partial success",
        "batch_results": {"successful": [days[:2]], "failed": [days[1:]]},
    }
    project.write_files({"saved/run_results.json": json.dumps(results)})
    project.run_command("retry --state saved", env={"EDITION": 2})
    assert project.fetch_rows("select edition from events order by seen") == [(1,), (2,)]
