"""Replaces the suite's `run_dbt`, which expects dbt to run in the same process.

It only converts the executable's results to dbt's Python types: every value comes from the exit
code, the output, the log or an artifact.
"""

import json
import math
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import agate
import freezegun.api
import pytest
from dbt.adapters.events import types as adapter_events
from dbt.adapters.factory import FACTORY
from dbt.artifacts.schemas.catalog import CatalogArtifact
from dbt.artifacts.schemas.manifest import WritableManifest
from dbt.artifacts.schemas.run import RunResultsArtifact
from dbt.cli.exceptions import DbtUsageException
from dbt.contracts.graph.manifest import Manifest
from dbt.events import types as core_events
from dbt.exceptions import ParsingError
from dbt.flags import get_flags
from dbt_common.events.base_types import msg_from_base_event
from dbt_common.exceptions import CompilationError, DbtDatabaseError, DbtRuntimeError

TIMEOUT_SECONDS = 300
EXCEPTIONS = {
    "Compilation Error": CompilationError,
    "Database Error": DbtDatabaseError,
    "Parsing Error": ParsingError,
}
Callbacks = Sequence[Callable[[Any], None]]


@dataclass
class Command:
    """The results of one run of the executable."""

    process: subprocess.CompletedProcess[str]
    events: list[dict[str, Any]]
    artifacts: dict[str, str]  # only those that this run wrote

    def get_event_data(self, event_name: str) -> list[dict[str, Any]]:
        return [event["data"] for event in self.events if event["info"]["name"] == event_name]

    @cached_property
    def manifest(self) -> Any:
        written = WritableManifest.from_dict(json.loads(self.artifacts["manifest.json"]))
        return Manifest.from_writable_manifest(written)

    def build_exception(self) -> Any:
        """Return the exception that dbt raises when its command line exits with 2."""
        if not self.events:
            return DbtUsageException(self.process.stderr)
        (error,) = self.get_event_data("MainEncounteredError")
        kinds = (kind for title, kind in EXCEPTIONS.items() if error["exc"].startswith(title))
        return next(kinds, DbtRuntimeError)(error["exc"])

    def parse_result(self) -> Any:
        if "catalog.json" in self.artifacts:
            return CatalogArtifact.from_dict(json.loads(self.artifacts["catalog.json"]))
        if "run_results.json" in self.artifacts:
            run = RunResultsArtifact.from_dict(json.loads(self.artifacts["run_results.json"]))
            run.results = [NodeResult(result, self) for result in run.results]
            return run
        return None


@dataclass
class NodeResult:
    """An entry of run_results.json, with the two members that dbt keeps only in memory."""

    entry: Any
    command: Command

    def __getattr__(self, name: str) -> Any:
        return getattr(self.entry, name)

    @property
    def node(self) -> Any:
        manifest = self.command.manifest
        nodes = {**manifest.nodes, **manifest.unit_tests, **manifest.functions}
        # A query typed on the command line is not in the manifest.
        return nodes.get(self.unique_id) or SimpleNamespace(compiled_code=self.compiled_code)

    @property
    def agate_table(self) -> Any:
        # The log file omits row values, so they are read from the JSON documents on the console.
        output = self.command.process.stdout
        starts = (match.start() for match in re.finditer(r"^\{$", output, re.MULTILINE))
        documents = [json.JSONDecoder().raw_decode(output, start)[0] for start in starts]
        name = self.unique_id.split(".", 2)[-1]
        return agate.Table.from_object(
            next(document["show"] for document in documents if document.get("node", name) == name)
        )


def replay_events(events: list[dict[str, Any]], callbacks: Callbacks) -> None:
    for event in events:
        name = event["info"]["name"]
        if kind := getattr(adapter_events, name, None) or getattr(core_events, name, None):
            fields = kind().pb_msg.DESCRIPTOR.fields_by_name
            data = {key: value for key, value in event["data"].items() if key in fields}
            message = msg_from_base_event(kind(**data))
            for callback in callbacks:
                callback(message)


def reset_adapters() -> None:
    """Clear the cache of the fixtures' adapter, and make it reconnect on next use."""
    for adapter in FACTORY.adapters.values():
        adapter.cleanup_connections()
        adapter.cache.clear()
        adapter.connections.set_connection_name("_test")


def read_modification_times(target: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in target.glob("*.json")}


@dataclass(frozen=True)
class Executable:
    path: Path
    clock_library: Path
    release_warehouse: Callable[[], None]

    def run_dbt(
        self,
        args: list[Any] | None = None,
        expect_pass: bool | None = True,
        callbacks: Callbacks = (),
    ) -> Any:
        return self.run_dbt_and_capture(args, expect_pass, callbacks)[0]

    def run_dbt_and_capture(
        self,
        args: list[Any] | None = None,
        expect_pass: bool | None = True,
        callbacks: Callbacks = (),
    ) -> tuple[Any, str]:
        command = self.run_command([str(argument) for argument in args or ["run"]])
        code = command.process.returncode
        print(command.process.stdout + command.process.stderr)
        if code not in (0, 1, 2):
            # Not an Exception, so that a test which expects one cannot pass by a crash.
            pytest.fail(f"{self.path.name} exited with code {code}")
        if callbacks:
            replay_events(command.events, callbacks)
        if code == 2:
            raise command.build_exception()
        assert expect_pass in (None, code == 0), f"the exit code was {code}"
        return command.parse_result(), command.process.stdout

    def run_command(self, arguments: list[str]) -> Command:
        flags = get_flags()
        for flag, directory in (
            ("--project-dir", flags.PROJECT_DIR),
            ("--profiles-dir", flags.PROFILES_DIR),
        ):
            if flag not in arguments:
                arguments += [flag, directory]
        if "show" in arguments and "--output" not in arguments:
            arguments += ["--output", "json"]
        print("drumlin", *arguments)
        target = Path(flags.PROJECT_DIR, "target")
        before = read_modification_times(target)
        reset_adapters()
        self.release_warehouse()
        with tempfile.TemporaryDirectory() as logs:
            variables = {
                "DBT_LOG_PATH": logs,
                "DBT_LOG_FORMAT_FILE": "json",
                **self.get_clock_environment(),
            }
            process = subprocess.run(
                [self.path, *arguments],
                env={**os.environ, **variables},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=TIMEOUT_SECONDS,
                check=False,
            )
            log = Path(logs, "dbt.log")
            lines = log.read_text().split("\n") if log.exists() else []
        written = [
            path
            for path, time in read_modification_times(target).items()
            if before.get(path) != time
        ]
        events = [json.loads(line) for line in lines if line.startswith("{")]
        return Command(process, events, {path.name: path.read_text() for path in written})

    def get_clock_environment(self) -> dict[str, str]:
        """Return the variables that give the executable the time that freezegun has set, if any."""
        if not freezegun.api.freeze_factories:
            return {}
        shift = datetime.now(UTC).timestamp() - freezegun.api.real_time()
        return {
            "LD_PRELOAD": str(self.clock_library),
            "DRUMLIN_CLOCK_SHIFT": str(math.ceil(shift)),
            "TZ": "UTC",
        }
