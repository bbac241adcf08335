"""Runs a scenario for every benchmark target, each in a separate copy of the project."""

import json
import os
import shutil
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.scenarios import DATABASE, Command, Scenario, Step, write_profile
from bench.tables import find_differing_tables, read_tables
from bench.targets import BenchmarkTarget, Measurement

LONG_RUN_SECONDS = 20  # a peer's run that takes longer varies little, and is not repeated


@dataclass(frozen=True)
class BenchmarkSettings:
    rows: Collection[str]
    repeats: int
    schema: str
    threads: int
    memory: str
    unstable_columns: Collection[str]


@dataclass
class Outcome:
    """The measurements of one target for one row."""

    label: str
    measurements: list[Measurement]
    failure: str = ""
    differing_tables: list[str] = field(default_factory=list)  # compared with the first target's


@dataclass
class Workspace:
    """A target and its copy of the project. After a failure it runs no more commands."""

    target: BenchmarkTarget
    drumlin: BenchmarkTarget
    directory: Path
    nodes_may_fail: bool
    failure: str = ""

    @property
    def project_directory(self) -> Path:
        return self.directory / "project"

    def run_command(self, command: Command) -> Measurement:
        log = self.directory / "output.log"
        results = self.project_directory / "target" / "run_results.json"
        if self.nodes_may_fail:
            results.unlink(missing_ok=True)
        os.sync()  # so that the previous run's writes are not timed
        target = self.drumlin if command.uses_drumlin else self.target
        measurement = target.measure_command(command.arguments, self.project_directory, log)
        tolerated = (
            self.nodes_may_fail and measurement.exit_code == 1 and has_successful_node(results)
        )
        if measurement.exit_code != command.exit_code and not tolerated:
            self.failure = f"`{command.arguments}` exited {measurement.exit_code}; see {log}"
        return measurement

    def run_untimed_step(self, step: Step) -> None:
        if isinstance(step, Command):
            self.run_command(step)
        else:
            step(self.project_directory)

    def save_state(self) -> None:
        replace_directory(self.directory / "saved", self.project_directory)

    def restore_state(self) -> None:
        replace_directory(self.project_directory, self.directory / "saved")


def has_successful_node(run_results: Path) -> bool:
    """Distinguishes a failed node from a rejected project, for which dbt v2 also exits 1."""
    results = json.loads(run_results.read_bytes())["results"] if run_results.exists() else []
    return any(result["status"] == "success" for result in results)


def replace_directory(directory: Path, source: Path) -> None:
    shutil.rmtree(directory, ignore_errors=True)
    shutil.copytree(source, directory)


def get_active_workspaces(workspaces: list[Workspace]) -> list[Workspace]:
    return [workspace for workspace in workspaces if not workspace.failure]


def measure_row(
    command: Command, workspaces: list[Workspace], settings: BenchmarkSettings
) -> list[Outcome]:
    """Every run starts from the same state, and the targets alternate."""
    measurements: dict[str, list[Measurement]] = {
        workspace.target.label: [] for workspace in workspaces
    }
    for workspace in get_active_workspaces(workspaces):
        workspace.save_state()
    for _ in range(settings.repeats):
        for workspace in get_active_workspaces(workspaces):
            samples = measurements[workspace.target.label]
            if workspace is workspaces[0] or not samples or samples[0].seconds < LONG_RUN_SECONDS:
                workspace.restore_state()
                for step in command.preparation:
                    workspace.run_untimed_step(step)
                samples.append(workspace.run_command(command))

    outcomes = [
        Outcome(workspace.target.label, measurements[workspace.target.label], workspace.failure)
        for workspace in workspaces
    ]
    if len(get_active_workspaces(workspaces)) > 1 and not workspaces[0].failure:
        baseline_tables = read_tables(
            workspaces[0].project_directory / DATABASE, settings.unstable_columns
        )
        for workspace, outcome in zip(workspaces[1:], outcomes[1:], strict=True):
            if not workspace.failure:
                peer_tables = read_tables(
                    workspace.project_directory / DATABASE, settings.unstable_columns
                )
                outcome.differing_tables = find_differing_tables(baseline_tables, peer_tables)
    if command.is_reverted:
        for workspace in get_active_workspaces(workspaces):
            workspace.restore_state()
    return outcomes


def run_scenario(
    scenario: Scenario, targets: list[BenchmarkTarget], settings: BenchmarkSettings, directory: Path
) -> Iterator[tuple[Command, list[Outcome]]]:
    steps = scenario.select_steps(settings.rows)
    if not steps:
        return
    unstable_columns = [*settings.unstable_columns, *scenario.unstable_columns]
    settings = replace(settings, unstable_columns=unstable_columns)
    directory.mkdir(parents=True)
    scenario.create(directory / "original")
    write_profile(directory / "original", settings.schema, settings.threads, settings.memory)
    workspaces = [
        Workspace(target, targets[0], directory / str(i), scenario.nodes_may_fail)
        for i, target in enumerate(targets)
    ]
    for workspace in workspaces:
        replace_directory(workspace.project_directory, directory / "original")
        for name in workspace.target.excluded_files:
            (workspace.project_directory / name).unlink(missing_ok=True)
    for step in steps:
        if isinstance(step, Command) and step.row in settings.rows:
            measured = workspaces if step.has_peers else workspaces[:1]
            yield step, measure_row(step, measured, settings)
        elif isinstance(step, Command) and step.shared:
            workspaces[0].run_command(step)
            for workspace in get_active_workspaces(workspaces[1:]):
                shutil.copy(workspaces[0].project_directory / DATABASE, workspace.project_directory)
        else:
            for workspace in get_active_workspaces(workspaces):
                workspace.run_untimed_step(step)
