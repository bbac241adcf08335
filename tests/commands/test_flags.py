"""The command line, its environment variables and the project's `flags`."""

import re

import pytest

from support import Project

PROJECT = "name: shop\nversion: '1.0'\nprofile: shop\n"


@pytest.fixture(autouse=True)
def models(project: Project) -> None:
    project.write_files(
        {f"models/{name}.sql": "select 1 as id" for name in ("ash", "birch", "cedar")}
    )


def test_the_first_version_shown_is_dbts(project: Project) -> None:
    versions = re.findall(r"\d+\.\d+\.\d+", project.run_command("--version").output)
    assert versions[0].startswith("1.12.")
    assert len(versions) == 2


def test_every_command_has_help_with_examples(project: Project) -> None:
    listing = project.run_command("--help").output.split("Commands:\n")[1].split("\n\n")[0]
    names = [re.split(r"  +", line.strip())[0] for line in listing.splitlines()]
    assert {"build", "source freshness", "retry"} <= set(names)
    for name in names:
        assert f"Examples:\n  drumlin {name}" in project.run_command(f"{name} --help").output


@pytest.mark.parametrize(
    "arguments",
    [
        "run -s ash birch",
        "run -s ash --select birch",
        "run --models 'ash birch'",
        "run --select=ash -m birch --threads=1",
        "--no-partial-parse --target dev -x run --exclude cedar --no-use-colors",
    ],
)
def test_equivalent_selection_syntaxes(project: Project, arguments: str) -> None:
    project.run_command(arguments)
    assert set(project.read_statuses()) == {"model.shop.ash", "model.shop.birch"}


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("biuld", "did you mean 'build'"),
        ("run --selct ash", "did you mean '--select'"),
        ("run ash", "unexpected extra argument 'ash'"),
        ("test --full-refresh", "No such option '--full-refresh'"),
        ("run --threads many", "--threads"),
        ("run --threads 0", "at least 1"),
        ("run --vars '[1]'", "YAML mapping"),
        ("run --log-level loud", "debug, info, warn, error, none"),
        ("run --event-time-start 2026-01-01", "--event-time-end"),
        ("run --sample '3 weeks'", "--sample"),
        ("run -r profile.txt", "--record-timing-info is not supported"),
        ("compile --no-inject-ephemeral-ctes", "--no-inject-ephemeral-ctes is not supported"),
        ("run --defer", "--state"),
    ],
)
def test_invalid_arguments_are_reported(project: Project, arguments: str, phrase: str) -> None:
    assert project.run_command(arguments, exit_code=2).contains(phrase)
    assert project.fetch_rows("select * from information_schema.tables") == []


def test_a_flag_overrides_its_variables_which_override_the_project(project: Project) -> None:
    project.write_files({"dbt_project.yml": PROJECT + "flags: {indirect_selection: empty}\n"})

    def read_effective_setting(arguments: str, **env: str) -> str:
        project.run_command(f"compile {arguments}", env=env)
        return str(project.read_json("target/run_results.json")["args"]["indirect_selection"])

    old = {"DBT_INDIRECT_SELECTION": "cautious"}
    both = old | {"DBT_ENGINE_INDIRECT_SELECTION": "buildable"}
    assert read_effective_setting("") == "empty"
    assert read_effective_setting("", **old) == "cautious"
    assert read_effective_setting("", **both) == "buildable"
    assert read_effective_setting("--indirect-selection eager", **both) == "eager"


def test_a_toggle_can_disable_its_variable(project: Project) -> None:
    assert project.run_command("run", env={"DBT_QUIET": "true"}).output == ""
    assert project.run_command("run --no-quiet", env={"DBT_QUIET": "true"}).contains("Done. PASS=3")
    assert project.run_command("run", env={"DBT_QUIET": "maybe"}, exit_code=2).contains("DBT_QUIET")


def test_warnings_can_fail_or_be_silenced(project: Project) -> None:
    assert project.run_command("run -s oak").contains("[WARNING]")
    project.run_command("run -s oak --warn-error", exit_code=2)
    project.run_command("run -s oak --warn-error-options '{error: [NothingToDo]}'", exit_code=2)
    allowed = "{error: all, warn: [NothingToDo], silence: [NoNodesForSelectionCriteria]}"
    result = project.run_command(["run", "-s", "oak", "--warn-error-options", allowed])
    assert result.contains("Nothing to do")
    assert not result.contains("oak")


def test_sample_keeps_the_rows_of_its_window(project: Project) -> None:
    project.write_files(
        {
            "models/ash.sql": "{{ config(event_time='day') }} "
            "select date '2026-03-01' + range::int as day from range(9)",
            "models/birch.sql": "select * from {{ ref('ash') }}",
        }
    )
    project.run_command("run --sample '{start: 2026-03-02, end: 2026-03-05}'")
    assert project.fetch_value("select count(*) from birch") == 3
