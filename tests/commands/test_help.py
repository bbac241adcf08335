import itertools
import re
import shlex

from support import Project


def test_every_example_is_a_line_that_the_command_accepts(project: Project) -> None:
    names = re.findall(
        r"^  (\S+(?: \S+)?)  +[A-Z]", project.run_command("--help").output, re.MULTILINE
    )
    assert {"init", "completion", "source freshness"} <= set(names)
    for name in names:
        examples = (
            project.run_command(f"{name} --help").output.split("Examples:\n")[1].split("\n\n")[0]
        )
        lines = [shlex.split(line, comments=True) for line in examples.splitlines()]
        assert any(line[0] == "drumlin" for line in lines), name
        for program, *tokens in lines:
            if program == "drumlin":
                arguments = itertools.takewhile(
                    lambda token: token not in {">", ">>", "|", "&&"}, tokens
                )
                project.run_command(
                    [*arguments, "--help"]
                )  # an unknown flag is rejected before help is shown
