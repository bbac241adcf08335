"""Fixtures for tests that drive the executable. tests/README.md shows how to use them."""

from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from contract.warehouses import ServerPool, load_descriptors  # noqa: E402
from support import DuckDb, Project, Warehouse, find_build_directory  # noqa: E402


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--tool", type=Path, help="another program with dbt's command line to test")
    parser.addoption(
        "--warehouse",
        action="append",
        choices=list(load_descriptors()),
        help="a warehouse to run the contract suite on; may be repeated (default: all)",
    )


@pytest.fixture(scope="session")
def build_directory() -> Path:
    return find_build_directory()


@pytest.fixture(scope="session")
def executable(pytestconfig: pytest.Config, build_directory: Path) -> Path:
    path: Path = pytestconfig.getoption("tool") or build_directory / "drumlin"
    if not path.is_file():
        pytest.fail(f"{path} does not exist; run ./dev build", pytrace=False)
    return path.absolute()


@pytest.fixture(scope="session")
def server_pool() -> Iterator[ServerPool]:
    with ServerPool() as pool:
        yield pool


@pytest.fixture
def warehouse(tmp_path: Path) -> Warehouse:
    return DuckDb(tmp_path)


@pytest.fixture
def project(tmp_path: Path, executable: Path, warehouse: Warehouse) -> Project:
    return Project(tmp_path, executable, warehouse)
