import os
import re
import shutil
from pathlib import Path

import pytest

from support import Project
from terminal.screen import Terminal
from tools import toolchain

SET_UP = {
    "bash": ("--norc", 'eval "$(drumlin completion bash)"'),
    "zsh": ("-f", "autoload -U compinit; compinit -u -D; source <(drumlin completion zsh)"),
    "fish": ("-N", "set fish_autosuggestion_enabled 0; drumlin completion fish | source"),
}


def list_completions(project: Project, line: str) -> list[str]:
    output = project.run_command(["__complete", *line.split(" ")]).output
    return [entry.split("\t")[0] for entry in output.splitlines()]


@pytest.mark.parametrize(
    ("line", "expected_completions"),
    [
        ("sou", ["source"]),
        ("source ", ["freshness"]),
        ("--target run buil", ["build"]),
        ("source freshness --sel", ["--select", "--selector"]),
        ("run --full", ["--full-refresh"]),
        ("test --full", []),
        ("run --no-use", ["--no-use-colors"]),
        ("run --log-format ", ["debug", "default", "json", "text"]),
        ("run --log-format=j", ["--log-format=json"]),
        ("ls --resource-type model sn", ["snapshot"]),
        ("run --project-dir ", []),
        ("completion z", ["zsh"]),
        ("nonsense ", []),
    ],
)
def test_completion_candidates(
    project: Project, line: str, expected_completions: list[str]
) -> None:
    assert list_completions(project, line) == expected_completions


def test_every_command_and_flag_in_the_help_is_offered(project: Project) -> None:
    for name in re.findall(
        r"^  (\S+(?: \S+)?)  +[A-Z]", project.run_command("--help").output, re.M
    ):
        *group, last = name.split()
        assert last in list_completions(project, " ".join([*group, ""]))
        help_text = project.run_command(f"{name} --help").output.replace("[no-]", "")
        listed = re.findall(r"^  (?:-\w, )?(--[\w-]+)", help_text, re.M)
        assert set(listed) <= set(list_completions(project, f"{name} --"))


def test_the_script_leaves_no_log_and_other_shells_are_rejected(project: Project) -> None:
    project.run_command("completion bash")
    assert not (project.root / "logs").exists()
    assert project.run_command("completion tcsh", exit_code=2).contains(
        "not one of bash, zsh, fish"
    )
    assert project.run_command("completion", exit_code=2).contains("bash, zsh or fish")


def find_shell(name: str) -> Path:
    if name == "bash":
        return Path(shutil.which(name))
    return toolchain.install_conda_pins("shells") / "bin" / name


@pytest.mark.parametrize("name", SET_UP)
def test_tab_completes_in_the_shell(project: Project, name: str) -> None:
    (project.root / "bin").mkdir()
    (project.root / "bin/drumlin").symlink_to(project.executable)
    project.write_files({"yesterday/manifest.json": ""})
    option, set_up = SET_UP[name]
    path = {"PATH": f"{project.root}/bin:{os.environ['PATH']}"}
    with Terminal([find_shell(name), option, "-i"], project.root, path, columns=200) as shell:
        shell.send_keys(f"{set_up}; echo set''up\n")
        shell.read_until(lambda text: "setup" in text)
        for keys, expected_text in [
            ("drumlin sou", "source"),
            ("", "source freshness"),
            ("--fail-", "--fail-fast"),
            ("--log-format=j", "--log-format=json"),
            ("--log-level w", "--log-level warn"),
            ("--state yes", "--state yesterday"),
        ]:
            shell.send_keys(f"{keys}\t")
            shell.read_until(lambda text, expected_text=expected_text: expected_text in text)
