"""Control characters in data and file names are escaped, except in machine-readable output."""

import json

import pytest

from support import Project
from terminal.screen import Terminal

CONTROLS = "\x1b[31m\x07\x9b\x7f"
ESCAPED = r"\x1b[31m\x07\u009b\u007f"
SELECT_CONTROLS = f"select '{CONTROLS}' as cell"


@pytest.mark.parametrize(
    "arguments",
    [
        ["show", "--inline", SELECT_CONTROLS],
        ["show", "--inline", f"select error('{CONTROLS}')"],
        ["compile", "--inline", f"{{{{ log('{CONTROLS}', true) }}}}"],
        ["compile", "--inline", f"{{{{ print('{CONTROLS}') }}}}"],
        ["run", f"--{CONTROLS}"],
    ],
)
def test_messages_and_the_log_file_are_escaped(project: Project, arguments) -> None:
    output = project.run_command(arguments, exit_code=[0, 2]).output
    log = "".join(path.read_text() for path in project.root.glob("logs/*"))
    assert r"\u009b" in output
    assert not set(output + log) & set("\x1b\x07\x9b\x7f")


def test_json_output_keeps_its_values(project: Project) -> None:
    arguments = ["show", "--inline", SELECT_CONTROLS, "--output", "json", "-q"]
    assert json.loads(project.run_command(arguments).output) == {"show": [{"cell": CONTROLS}]}
    arguments = ["compile", "--inline", SELECT_CONTROLS, "--log-format", "json"]
    output = project.run_command(arguments).output
    assert "\x9b" not in output
    assert any(CONTROLS in json.loads(line)["info"]["msg"] for line in output.splitlines())


@pytest.mark.parametrize(
    "arguments",
    [
        ["ls", "--output", "path"],
        ["compile", "-q", "--inline", SELECT_CONTROLS],
        ["run-operation", "-q", "m"],
    ],
)
def test_data_is_exact_in_a_pipe_and_escaped_on_a_terminal(project: Project, arguments) -> None:
    project.write_files(
        {
            f"models/a{CONTROLS}.sql": "select 1",
            "macros/m.sql": f"{{% macro m() %}}{{{{ print('{CONTROLS}') }}}}{{% endmacro %}}",
        }
    )
    assert CONTROLS in project.run_command(arguments).output
    with Terminal([project.executable, *arguments], project.root) as terminal:
        assert terminal.wait_for_exit() == 0
        assert ESCAPED in terminal.get_text()


def test_only_drumlins_own_colors_reach_a_terminal(project: Project) -> None:
    project.write_files({"models/a.sql": f"{{{{ log('{CONTROLS}injected', true) }}}} select 1"})
    with Terminal(
        [project.executable, "run", "--log-format-file", "json"], project.root
    ) as terminal:
        assert terminal.wait_for_exit() == 0
        assert "OK" in terminal.get_text_in_color("green")
        assert terminal.get_text_in_color("red") == ""
    assert r"\u001b[32m" not in project.read_file("logs/dbt.log")
