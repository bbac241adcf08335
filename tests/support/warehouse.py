"""The database that a test project builds into, as the test itself sees it."""

from pathlib import Path
from typing import Any, Protocol

import duckdb

type Row = tuple[Any, ...]


class Warehouse(Protocol):
    """An empty database for one test. A suite overrides the `warehouse` fixture to supply one."""

    def get_profile(self) -> dict[str, Any]:
        """The output in profiles.yml that reaches this database."""

    def get_environment(self) -> dict[str, str]:
        """Variables that the executable needs in order to use it."""

    def execute_sql(self, statements: str) -> None:
        """Run statements and commit them."""

    def fetch_rows(self, query: str) -> list[Row]:
        """A query's rows, as Python values."""

    def fetch_text_rows(self, query: str) -> list[Row]:
        """A query's rows, each cell as the database casts it to text, or None."""


class DuckDb:
    """A DuckDB file in the project. It is open only during a call, as one process holds its lock."""

    FILE = "warehouse.duckdb"
    OFFLINE = {"autoinstall_known_extensions": False}

    def __init__(self, root: Path) -> None:
        self.path = root / self.FILE

    def open_connection(self) -> duckdb.DuckDBPyConnection:
        connection = duckdb.connect(self.path, config=dict(self.OFFLINE))
        connection.execute("set TimeZone = 'UTC'")
        return connection

    def get_profile(self) -> dict[str, Any]:
        return {"type": "duckdb", "path": self.FILE, "threads": 2, "config_options": self.OFFLINE}

    def get_environment(self) -> dict[str, str]:
        return {}

    def execute_sql(self, statements: str) -> None:
        with self.open_connection() as connection:
            connection.execute(statements)

    def fetch_rows(self, query: str) -> list[Row]:
        with self.open_connection() as connection:
            return connection.execute(query).fetchall()

    def fetch_text_rows(self, query: str) -> list[Row]:
        with self.open_connection() as connection:
            return connection.sql(query).project("columns(*)::varchar").fetchall()


class SnowflakeOnDuckDb(DuckDb):
    """A DuckDB file whose target sets `dialect: snowflake`. A test's own SQL is still DuckDB's."""

    def get_profile(self) -> dict[str, Any]:
        return super().get_profile() | {"dialect": "snowflake"}

    def open_connection(self) -> duckdb.DuckDBPyConnection:
        connection = super().open_connection()
        for path in self.path.with_suffix(".databases").glob("*.duckdb"):
            if path.stem.isidentifier():
                connection.execute(f"attach '{path}'")
        return connection
