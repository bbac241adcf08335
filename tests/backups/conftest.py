"""Every test here runs on each warehouse, unless it selects specific ones."""

from contextlib import ExitStack

import pytest

from contract.warehouses import load_descriptors
from support import Project


@pytest.fixture
def create_project(server_pool, tmp_path_factory, executable):
    """A function that creates a project on an empty database of `warehouse_type`."""
    with ExitStack() as databases:

        def create_project_on(warehouse_type):
            root = tmp_path_factory.mktemp(warehouse_type)
            warehouse = databases.enter_context(server_pool.create_database(warehouse_type, root))
            return Project(root, executable, warehouse)

        yield create_project_on


@pytest.fixture(params=list(load_descriptors()))
def project(request, create_project):
    return create_project(request.param)
