"""Memory exhaustion, signals during a render, and failed writes."""

import ctypes
import os
import signal
import subprocess

import pytest

from support import Project

ENDLESS_LOOP = """{{ log('looping', true) }}
{% for i in range(100000) %}{% for j in range(100000) %}{% endfor %}{% endfor %}"""
PR_CAPBSET_DROP = 24
CAP_DAC_OVERRIDE = 1


def run_in_shell(project: Project, script: str, **options) -> subprocess.CompletedProcess[str]:
    """Run `script`, in which `$0` is the executable."""
    command = ["sh", "-c", script, str(project.executable)]
    return subprocess.run(command, cwd=project.root, capture_output=True, text=True, **options)


def run_with_memory_limit(project: Project, template: str) -> subprocess.CompletedProcess[str]:
    project.write_profile(settings={"threads": 1})
    project.write_files({"macros/m.sql": f"{{% macro m() %}}{template}{{% endmacro %}}"})
    prefix = 'ulimit -v 3000000 && exec "$0" '
    if run_in_shell(project, prefix + "--version").returncode != 0:
        pytest.skip("a sanitizer reserves more address space than the limit")
    return run_in_shell(project, prefix + "run-operation m")


def test_a_huge_query_result_hits_the_item_limit(project: Project) -> None:
    result = run_with_memory_limit(project, "{% do run_query('from range(60000000)') %}")
    assert result.returncode == 1 and "limit of 10000000 items" in result.stdout


def test_a_failed_allocation_is_reported(project: Project) -> None:
    result = run_with_memory_limit(
        project,
        "{% set texts = [] %}{% set text = 'x' * 1000 * 100000 %}"
        "{% for i in range(100) %}{% do texts.append(text ~ i) %}{% endfor %}",
    )
    assert result.returncode == 1 and "out of memory" in result.stdout


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("condition", ["execute", "not execute"])
def test_a_signal_stops_a_jinja_loop(project: Project, signal_number, condition) -> None:
    project.write_files(
        {"models/a.sql": f"{{% if {condition} %}}{ENDLESS_LOOP}{{% endif %}} select 1"}
    )
    with project.start_command("run") as process:
        try:
            assert process.stdout is not None
            assert any("looping" in line for line in process.stdout)
            process.send_signal(signal_number)
            output = process.communicate(timeout=120)[0]
        finally:
            process.kill()
    assert process.returncode == 2 and "keyboard interrupt" in output
    if condition == "execute":
        assert project.read_statuses() == {"model.shop.a": "error"}


@pytest.mark.parametrize("arguments", ["ls", "run", "--help", "completion bash"])
def test_a_failed_write_to_standard_output_is_an_error(project: Project, arguments) -> None:
    project.write_files({"models/a.sql": "select 1 as id"})
    result = run_in_shell(project, f'exec "$0" {arguments} > /dev/full')
    assert result.returncode == 2
    assert "cannot write standard output: No space left on device" in result.stderr


def test_a_failed_write_to_the_log_fails_the_command_after_its_nodes(project: Project) -> None:
    project.write_files({"models/a.sql": "select 1 as id"})
    (project.root / "logs").mkdir()
    (project.root / "logs/dbt.log").symlink_to("/dev/full")
    assert project.run_command("run", exit_code=2).contains("dbt.log: No space left on device")
    assert project.fetch_rows("from a") == [(1,)]


@pytest.mark.parametrize("command", ["run", "ls"])
def test_a_read_only_project_reports_the_cause(project: Project, command) -> None:
    def enforce_permissions_for_root() -> None:
        if os.geteuid() == 0:
            ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0)

    project.write_files({"models/a.sql": "select 1 as id"})
    project.root.chmod(0o555)
    result = run_in_shell(project, f'exec "$0" {command}', preexec_fn=enforce_permissions_for_root)
    project.root.chmod(0o755)
    output = result.stdout + result.stderr
    assert result.returncode == 2
    assert "Permission denied" in output and "No such file" not in output
