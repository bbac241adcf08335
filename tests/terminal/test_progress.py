import os
import re
import shlex
import signal

import pytest

from support import Project
from terminal.screen import Terminal

# A model that reads a named pipe runs until the test closes the other end.
WAITING = "{{ config(materialized='table') }} select * from read_text('gate')"
ENDLESS = "{{ config(materialized='table') }} select sum(hash(i)) from range(10000000000000) t(i)"
FOOTER = re.compile(r"\d+/\d+ done")
LOG_LINE = re.compile(r"\d\d:\d\d:\d\d( |$)")


@pytest.fixture(autouse=True)
def models(project: Project) -> None:
    project.write_profile(threads=2, settings={"threads": 1})
    project.write_files(
        {"models/quick.sql": "select 1 as id", "models/broken.sql": "select missing"}
    )


def start_terminal(project: Project, arguments: str, **options) -> Terminal:
    return Terminal([project.executable, *shlex.split(arguments)], project.root, **options)


def make_footer_predicate(model: str):
    return lambda text: re.search(rf"\d\.\ds  model {model}", text)


def test_progress_shows_what_is_done_and_running_then_leaves_no_trace(project: Project) -> None:
    os.mkfifo(project.root / "gate")
    project.write_files({"models/waiting.sql": WAITING})
    with start_terminal(project, "run") as terminal:
        totals = r"\[#+-+\] 2/3 done, 1 failed, 1 running, (\d+\.\d)s\n +\d+\.\ds  model waiting$"
        first = re.search(totals, terminal.read_until(lambda text: re.search(totals, text)))[1]
        terminal.send_keys("\n")  # input typed while the command runs
        terminal.read_until(lambda text: (m := re.search(totals, text)) and m[1] != first)
        (project.root / "gate").write_text("open")
        assert terminal.wait_for_exit() == 1
        assert not FOOTER.search(terminal.get_text())
        assert terminal.get_text().endswith("TOTAL=3")


def test_the_summary_has_failures_first_then_the_slowest(project: Project) -> None:
    project.write_files({"models/after.sql": "select * from {{ ref('broken') }}"})
    project.write_files({f"models/more_{number}.sql": "select 1 as id" for number in range(5)})
    with start_terminal(project, "run") as terminal:
        assert terminal.wait_for_exit() == 1
        summary = terminal.get_text().split("Completed with 1 error")[1]
    assert re.search(r"Failure in model broken.*Slowest nodes:.*Done\.", summary, re.DOTALL)
    results = project.read_json("target/run_results.json")["results"]
    results.sort(key=lambda result: -result["execution_time"])
    listed = re.findall(r"\d\.\d\ds  model (\w+)", summary)
    assert listed == [result["unique_id"].split(".")[-1] for result in results[:5]]


@pytest.mark.parametrize(("columns", "rows"), [(120, 30), (40, 6), (20, 2)])
def test_log_lines_from_other_threads_stay_whole(project: Project, columns, rows) -> None:
    os.mkfifo(project.root / "gate")
    name = "waiting_" + "x" * 130
    printing_model = (
        "{% for n in range(40) if execute %}{{ print('line ' ~ n) }}{% endfor %} select 1 as id"
    )
    project.write_files(
        {
            f"models/{name}.sql": ENDLESS,
            "models/gated.sql": WAITING,
            "models/talker.sql": "-- {{ ref('gated') }}\n" + printing_model,
        }
    )
    with start_terminal(
        project, "run --exclude broken quick", columns=columns, rows=rows
    ) as terminal:
        terminal.read_until(lambda text: "0/3 done" in text)
        (project.root / "gate").write_text("open")
        text = terminal.read_until(lambda text: "2/3 done" in text)
        assert len(FOOTER.findall(text)) == 1
        assert "\n".join(f"line {n}" for n in range(40)) in text
        terminal.send_keys("\x03")
        assert terminal.wait_for_exit() == 2
        assert not FOOTER.search(terminal.get_text())


def test_ctrl_c_leaves_only_the_log(project: Project) -> None:
    project.write_files({"models/endless.sql": ENDLESS})
    with start_terminal(project, "run -s endless quick") as terminal:
        terminal.read_until(make_footer_predicate("endless"))
        terminal.send_keys("\x03")
        assert terminal.wait_for_exit() == 2
        assert "Exited because of keyboard interrupt" in terminal.get_text()
        assert "^C" not in terminal.get_text()
        assert not FOOTER.search(terminal.get_text())
        assert not make_footer_predicate("endless")(terminal.get_text())


@pytest.mark.parametrize("signals", [[signal.SIGINT, signal.SIGINT], [signal.SIGHUP]])
def test_an_abrupt_exit_leaves_no_footer(project: Project, signals) -> None:
    os.mkfifo(project.root / "gate")  # opening it cannot be cancelled
    project.write_files({"models/waiting.sql": WAITING})
    with start_terminal(project, "run -s waiting") as terminal:
        terminal.read_until(make_footer_predicate("waiting"))
        for number in signals[:-1]:
            terminal.process.send_signal(number)
            terminal.read_until(lambda text: "Ctrl-C again" in text)
        terminal.process.send_signal(signals[-1])
        assert terminal.wait_for_exit() == -signals[-1]
        assert all(LOG_LINE.match(line) for line in terminal.get_text().splitlines())


def test_ctrl_z_gives_the_shell_a_clean_screen(project: Project) -> None:
    os.mkfifo(project.root / "gate")
    project.write_files({"models/waiting.sql": WAITING})
    with Terminal(["bash", "--norc", "-i"], project.root) as shell:
        shell.send_keys(f"{project.executable} run -s waiting\n")
        shell.read_until(make_footer_predicate("waiting"))
        shell.send_keys("\x1a")
        assert not FOOTER.search(shell.read_until(lambda text: "Stopped" in text))
        shell.send_keys("fg\n")
        shell.read_until(make_footer_predicate("waiting"))
        (project.root / "gate").write_text("open")
        assert not FOOTER.search(shell.read_until(lambda text: "TOTAL=1" in text))


def test_results_are_colored_but_not_in_the_log_file(project: Project) -> None:
    with start_terminal(project, "run") as terminal:
        terminal.wait_for_exit()
        assert "Failure in model broken" in terminal.get_text_in_color("red")
        assert "OK" in terminal.get_text_in_color("green")
    assert "\033" not in project.read_file("logs/dbt.log")


@pytest.mark.parametrize(
    ("flags", "env"),
    [("", {"NO_COLOR": "1"}), ("--no-use-colors", {}), ("", {"DBT_USE_COLORS": "false"})],
)
def test_color_can_be_turned_off_alone(project: Project, flags, env) -> None:
    project.write_files({"models/endless.sql": ENDLESS})
    with start_terminal(project, f"run {flags}", env=env) as terminal:
        terminal.read_until(lambda text: "1 failed" in text)
        terminal.send_keys("\x03")
        terminal.wait_for_exit()
        assert not re.search(rb"\033\[[\d;]*m", terminal.written)


@pytest.mark.parametrize(
    ("flags", "env"),
    [("", {"TERM": "dumb"}), ("--log-format json", {}), ("-q --no-use-colors", {})],
)
def test_no_escape_codes_are_written_where_unsupported(project: Project, flags, env) -> None:
    # Long enough for the progress to be drawn, if it were going to be.
    project.write_files(
        {"models/slow.sql": "{{ config(materialized='table') }} select sleep_ms(400)::int"}
    )
    with start_terminal(project, f"run {flags}", env=env) as terminal:
        assert terminal.wait_for_exit() == 1
        assert b"\033" not in terminal.written
        assert (b"Slowest nodes" in terminal.written) == (not flags)
    assert project.read_statuses()["model.shop.slow"] == "success"


def test_piped_output_has_no_progress_or_color(project: Project) -> None:
    output = project.run_command(
        "run --use-colors", exit_code=1, env={"NO_COLOR": "", "TERM": "xterm"}
    ).output
    assert "\033" not in output
    assert "Slowest" not in output
