"""Runs each test that uses a database once per warehouse. README.md describes the suite."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from contract.warehouses import ServerPool, WarehouseDescriptor, load_descriptors
from support import Project, Warehouse, cases
from support.files import FileImporter


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "warehouse_type" in metafunc.fixturenames:
        selected = metafunc.config.getoption("warehouse") or list(load_descriptors())
        metafunc.parametrize("warehouse_type", selected)


def get_parameters(item: pytest.Item) -> dict[str, Any]:
    return item.callspec.params if hasattr(item, "callspec") else {}


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Deselects each DuckDB case that the `cases` suite also runs in this session."""
    duplicates = {
        ("duckdb", get_parameters(item)["name"])
        for item in items
        if item.path.parent == cases.DIRECTORY
    }
    selected, deselected = [], []
    for item in items:
        parameters = get_parameters(item)
        key = (parameters.get("warehouse_type"), parameters.get("case_name"))
        (deselected if key in duplicates else selected).append(item)
    config.hook.pytest_deselected(items=deselected)
    items[:] = selected


def pytest_runtest_setup(item: pytest.Function) -> None:
    """Skips an excluded test before its fixtures start a server."""
    parameters = get_parameters(item)
    if "warehouse_type" not in parameters:
        return
    exclusions = load_descriptors()[parameters["warehouse_type"]].exclusions
    module = item.path.stem
    for key in (parameters.get("case_name"), module, f"{module}::{item.originalname}"):
        if key in exclusions:
            pytest.skip(f"{key} on {parameters['warehouse_type']}: {exclusions[key]}")


@pytest.fixture
def descriptor(warehouse_type: str) -> WarehouseDescriptor:
    return load_descriptors()[warehouse_type]


@pytest.fixture
def warehouse(server_pool: ServerPool, warehouse_type: str, tmp_path: Path) -> Iterator[Warehouse]:
    with server_pool.create_database(warehouse_type, tmp_path) as database:
        yield database


@pytest.fixture(params=["seed", "load"])
def importer(request: pytest.FixtureRequest, project: Project) -> FileImporter:
    return FileImporter(project, request.param)
