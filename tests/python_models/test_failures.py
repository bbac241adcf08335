"""A Python model that fails, crashes or is stopped changes nothing, and leaves nothing behind."""

import signal
import time
from pathlib import Path

import pytest

INCREMENTAL = (
    "dbt.config(materialized='incremental', incremental_strategy='merge', unique_key='id', "
    "pre_hook='delete from stored')"
)


@pytest.fixture(autouse=True)
def stored_table(project):
    project.execute_sql("create table stored as select 1 as id")
    yield
    assert project.fetch_rows("from stored") == [(1,)]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_an_exception_has_the_line_of_the_file(project):
    code = f"\n\ndef divide(n):\n    return n / 0\n\ndef model(dbt, session):\n    {INCREMENTAL}\n    return divide(1)\n"
    project.write_files({"models/stored.py": code})
    result = project.run_command("run", exit_code=1)
    for phrase in ("models/stored.py:4", "line 8, in model", "ZeroDivisionError"):
        assert result.contains(phrase)
    assert project.read_error_codes() == ["python_failure"]


@pytest.mark.parametrize(
    ("statement", "phrase"),
    [
        ("import absent_package", "`absent_package`"),
        ("return None", "NoneType"),
        ("return )", "SyntaxError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("import os; os._exit(3)", "code 3"),
        ("import os; os.kill(os.getpid(), 9)", "signal 9"),
        ("return session.sql('select 2 as id from range(2)')", "keep_latest_by"),
    ],
)
def test_a_failure_is_named_and_other_models_run(project, write_model, statement, phrase):
    write_model("stored", INCREMENTAL, statement)
    write_model("working", "return session.sql('select 1 as id')")
    assert project.run_command("run --threads 1", exit_code=1).contains(phrase)
    assert project.read_statuses() == {
        "model.shop.stored": "error",
        "model.shop.working": "success",
    }


def test_a_missing_interpreter_is_named(project, write_model):
    write_model("stored", INCREMENTAL, "return session.sql('select 2 as id')")
    result = project.run_command("run", exit_code=1, env={"DRUMLIN_PYTHON": "/missing/python"})
    assert result.contains("/missing/python")


def test_secrets_are_masked_in_output_and_tracebacks(project, write_model):
    write_model(
        "leak",
        "import os",
        "print(os.environ['DBT_ENV_SECRET_TOKEN'])",
        "raise ValueError(os.environ['DBT_ENV_SECRET_TOKEN'])",
    )
    result = project.run_command("run", exit_code=1, env={"DBT_ENV_SECRET_TOKEN": "k3y-9f2a"})
    assert result.contains("ValueError")
    assert not result.contains("k3y-9f2a")
    assert "k3y-9f2a" not in project.read_file("target/run_results.json")


@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_process_or_file(project, write_model, tmp_path, stop_signal):
    write_model(
        "stored",
        INCREMENTAL,
        "import os, pathlib, subprocess",
        "child = subprocess.Popen(['sleep', '600'])",
        "pathlib.Path('ids.tmp').write_text(f'{os.getpid()} {child.pid}')",
        "os.rename('ids.tmp', 'ids')",
        "return 10 ** 10 ** 9  # holds the GIL",
    )
    with project.start_command("run") as process:
        wait_until((project.root / "ids").exists)
        process.send_signal(stop_signal)
        process.communicate(timeout=60)
    assert process.returncode != 0
    wait_until(lambda: not any(map(is_running, project.read_file("ids").split())))
    wait_until(lambda: not any((tmp_path / "temporary").iterdir()))
