from collections.abc import Iterator
from pathlib import Path

import pytest

from binder.oracle import Binder, DuckDbOracle, Oracle, PostgresOracle
from contract.warehouses import ServerPool
from support.postgres import Postgres


@pytest.fixture
def binder(build_directory: Path, tmp_path: Path) -> Binder:
    driver = build_directory / "unit" / "bind_queries"
    if not driver.is_file():
        pytest.fail(f"{driver} does not exist; build the target unit_tests", pytrace=False)
    return Binder(driver, tmp_path)


@pytest.fixture
def postgres(server_pool: ServerPool, tmp_path: Path) -> Iterator[Postgres]:
    with server_pool.create_database("postgres", tmp_path) as database:
        assert isinstance(database, Postgres)
        yield database


@pytest.fixture(params=["duckdb", "postgres"])
def oracle(request: pytest.FixtureRequest) -> Oracle:
    if request.param == "duckdb":
        return DuckDbOracle()
    return PostgresOracle(request.getfixturevalue("postgres"))
