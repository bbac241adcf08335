"""The suite on the toolchain's PostgreSQL, with dbt-postgres under its fixtures."""

import atexit
import contextlib
import functools
import os
from typing import Any

import pytest

from tools.postgres import HOST, Server, run_server

GRANTEES = {f"DBT_TEST_USER_{number}": f"dbt_test_user_{number}" for number in (1, 2, 3)}


def release_locks() -> None:
    """Do nothing, as the fixtures hold no lock between statements."""


@functools.cache
def get_server() -> Server:
    """Start the server on first use, with the roles and the database that the suite requires."""
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    started = stack.enter_context(run_server())
    for role in ("root", *GRANTEES.values()):
        started.add_role(role)
    started.execute_sql("create database dbt owner root")
    os.environ.update(GRANTEES)
    return started


class Target:
    @pytest.fixture(scope="class")
    def dbt_profile_target(self) -> dict[str, Any]:
        return {
            "type": "postgres",
            "threads": 4,
            "host": HOST,
            "port": get_server().port,
            "user": "root",
            "pass": get_server().password,
            "dbname": "dbt",
        }


class MaterializedViews:
    @staticmethod
    def insert_record(project: Any, table: Any, record: tuple[int, int]) -> None:
        project.run_sql(f"insert into {table} (id, value) values {record}")

    @staticmethod
    def refresh_materialized_view(project: Any, materialized_view: Any) -> None:
        project.run_sql(f"refresh materialized view {materialized_view}")

    @staticmethod
    def query_row_count(project: Any, relation: Any) -> Any:
        return project.run_sql(f"select count(*) from {relation}", fetch="one")[0]

    @staticmethod
    def query_relation_type(project: Any, relation: Any) -> str | None:
        query = f"select relkind from pg_class where oid = to_regclass('{relation}')"
        found = project.run_sql(query, fetch="one")
        return found and {"r": "table", "v": "view", "m": "materialized_view"}[found[0]]


class DefaultArguments:
    expect_default_arg_support = True


SETTINGS: dict[str, type] = {
    "MaterializedViewBasic": MaterializedViews,
    "SqlUDFDefaultArgSupport": DefaultArguments,
}
