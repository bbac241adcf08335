"""The pytest plug-in: collects the suite, chooses what runs its commands, and records outcomes."""

import gc
import importlib
import itertools
import json
import shutil
from collections.abc import Generator
from pathlib import Path
from types import ModuleType
from typing import Any

import freezegun
import pytest
from dbt.tests import util
from dbt_common.behavior_flags import BehaviorFlagRendered

from tools.conformance.discovery import SuiteClass, SuiteModule
from tools.conformance.executable import Executable


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--warehouse", required=True)
    parser.addoption("--outcomes", type=Path, required=True, help="a file to append JSON lines to")
    parser.addoption("--class-of", action="append", help="run only the classes of these tests")
    parser.addoption("--executable", type=Path, help="without it, dbt runs in this process")
    parser.addoption("--clock-library", type=Path, help="the library built from clock.cpp")


def pytest_configure(config: pytest.Config) -> None:
    """Runs before the suite's modules are imported, as they import these functions by name."""
    warehouse = importlib.import_module(f"{__package__}.warehouses.{config.option.warehouse}")
    if config.option.executable:
        executable = Executable(
            config.option.executable, config.option.clock_library, warehouse.release_locks
        )
        util.run_dbt, util.run_dbt_and_capture = executable.run_dbt, executable.run_dbt_and_capture
        util.patch_microbatch_end_time = freezegun.freeze_time
    suite = Suite(warehouse, config.option.outcomes)
    util.run_dbt = suite.track_calls(util.run_dbt)
    util.run_dbt_and_capture = suite.track_calls(util.run_dbt_and_capture)
    config.pluginmanager.register(suite)


def pytest_collection_finish() -> None:
    """Remove two overheads that affect no outcome and take almost half of dbt's time."""
    gc.freeze()
    gc.set_threshold(50_000)
    # The original reads the source of every stack frame to name a module in a debug message.
    BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt")


def get_suite_class(item: pytest.Item) -> SuiteClass:
    assert isinstance(item.parent, SuiteClass)
    return item.parent


class Suite:
    def __init__(self, warehouse: ModuleType, outcomes: Path) -> None:
        self.warehouse = warehouse
        self.outcomes = outcomes
        self.ran_a_command = False
        self.passed = True

    def track_calls(self, run: Any) -> Any:
        def tracked_run(*arguments: Any, **keywords: Any) -> Any:
            self.ran_a_command = True
            return run(*arguments, **keywords)

        return tracked_run

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makemodule(self, module_path: Path, parent: Any) -> SuiteModule:
        module = SuiteModule.from_parent(parent, path=module_path)
        module.warehouse = self.warehouse
        return module

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        """Select whole classes, whose tests share a project, unless every outcome is cached."""
        requested = config.option.class_of
        lines = self.outcomes.read_text().splitlines() if self.outcomes.exists() else []
        known = {(outcome["test"], outcome["settings"]) for outcome in map(json.loads, lines)}
        selected = []
        for cls, group in itertools.groupby(items, get_suite_class):
            tests = list(group)
            if requested and not any(test.nodeid in requested for test in tests):
                continue
            if any((test.nodeid, cls.fingerprint) not in known for test in tests):
                selected += tests
        items[:] = selected

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self.ran_a_command, self.passed = False, True
        result = yield
        outcome = {
            "test": item.nodeid,
            "settings": get_suite_class(item).fingerprint,
            "passed": self.passed,
            "ran_a_command": self.ran_a_command,
        }
        with self.outcomes.open("a") as file:
            print(json.dumps(outcome), file=file)
        return result

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.passed = self.passed and report.passed

    # The next two fixtures replace ones that would write into the installed package.

    @pytest.fixture(scope="class")
    def logs_dir(self, tmp_path_factory: pytest.TempPathFactory) -> Generator[str]:
        directory = str(tmp_path_factory.mktemp("logs"))
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("DBT_LOG_PATH", directory)
            yield directory

    @pytest.fixture(scope="module")
    def test_data_dir(
        self, request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
    ) -> str:
        source = request.path.with_name("data")
        copy = tmp_path_factory.mktemp("module") / "data"
        if source.exists():
            shutil.copytree(source, copy)
        return str(copy)
