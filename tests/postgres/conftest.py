from collections.abc import Iterator
from pathlib import Path

import pytest

from contract.warehouses import ServerPool
from support import Warehouse
from tools.postgres import Server


@pytest.fixture(scope="session")
def server(server_pool: ServerPool) -> Server:
    return server_pool.get_server("postgres")


@pytest.fixture
def warehouse(server_pool: ServerPool, tmp_path: Path) -> Iterator[Warehouse]:
    with server_pool.create_database("postgres", tmp_path) as database:
        yield database
