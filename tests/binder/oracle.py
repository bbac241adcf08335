"""Runs drumlin's binder and a warehouse's own on the same queries."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import duckdb
import psycopg2

from support import DuckDb
from support.postgres import Postgres

type Columns = list[tuple[str, str]]
type Binding = dict[str, Any]


class Oracle(Protocol):
    dialect: str

    def execute_sql(self, statements: str) -> None: ...

    def describe_query(self, query: str) -> Columns | None:
        """The names and types of the query's columns, or None if the warehouse rejects it."""


class DuckDbOracle:
    dialect = "duckdb"

    def __init__(self, path: str = ":memory:") -> None:
        self.connection = duckdb.connect(path, config={**DuckDb.OFFLINE, "threads": 1})

    def execute_sql(self, statements: str) -> None:
        self.connection.execute(statements)

    def describe_query(self, query: str) -> Columns | None:
        try:
            return [row[:2] for row in self.connection.execute(f"describe {query}").fetchall()]
        except duckdb.Error:
            return None


class PostgresOracle:
    dialect = "postgres"

    def __init__(self, database: Postgres) -> None:
        self.database = database

    def execute_sql(self, statements: str) -> None:
        self.database.execute_sql(statements)

    def describe_query(self, query: str) -> Columns | None:
        cursor = self.database.connection.cursor()
        try:
            cursor.execute(query)
            names = [column.name for column in cursor.description]
            aliases = ", ".join(f"c{index}" for index in range(len(names)))
            cursor.execute(
                f"drop view if exists probe; create temp view probe({aliases}) as {query};"
                "select format_type(atttypid, atttypmod) from pg_attribute"
                " where attrelid = 'probe'::regclass order by attnum"
            )
        except psycopg2.Error:
            return None
        return [(name, row[0]) for name, row in zip(names, cursor, strict=True)]


@dataclass
class Binder:
    """The program `bind_queries`."""

    driver: Path
    directory: Path

    def bind_queries(
        self, dialect: str, tables: dict[str, Columns], queries: Sequence[str]
    ) -> list[Binding]:
        request = self.directory / "request.json"
        request.write_text(json.dumps({"dialect": dialect, "tables": tables, "queries": queries}))
        result = subprocess.run([self.driver, request], capture_output=True, text=True, check=False)
        lines = result.stdout.splitlines()
        assert result.returncode == 0, f"{queries[len(lines)]}\n{result.stderr}"
        return [json.loads(line) for line in lines]


def find_difference(binding: Binding, expected: Columns) -> str | None:
    """What the binder claims wrongly about a valid query. An unknown name or type is no claim."""
    if "parse_error" in binding or binding["errors"]:
        return str(binding.get("parse_error") or binding["errors"])
    actual = [(column["name"], column["type"]) for column in binding["columns"]]
    if binding["is_open"]:
        return None
    if len(actual) != len(expected):
        return f"{actual} instead of {expected}"
    for column, expected_column in zip(actual, expected, strict=True):
        if any(
            part not in ("", other) for part, other in zip(column, expected_column, strict=True)
        ):
            return f"{column} instead of {expected_column}"
    return None
