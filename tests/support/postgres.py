"""A database for one test, on the server that tools/postgres.py runs."""

import secrets
from typing import Any

from support.warehouse import Row
from tools.postgres import HOST, Server

DOUBLE_TYPE_OID = 701  # its OID in pg_type


class Postgres:
    """A database with the schema `main`, owned by `builder`, an ordinary role that must exist."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.name = f"shop_{secrets.token_hex(4)}"
        server.execute_sql(
            f"create database {self.name} owner builder",
            f"alter database {self.name} set search_path = main",
        )
        self.connection = self.open_connection()
        self.execute_sql("create schema main")

    def open_connection(self, user: str = "builder") -> Any:
        return self.server.connect(self.name, user)

    def drop_database(self) -> None:
        self.connection.close()
        self.server.execute_sql(f"drop database {self.name} with (force)")

    def get_profile(self) -> dict[str, Any]:
        return {
            "type": "postgres",
            "host": HOST,
            "port": self.server.port,
            "user": "builder",
            "password": self.server.password,
            "dbname": self.name,
            "schema": "main",
            "threads": 2,
        }

    def get_environment(self) -> dict[str, str]:
        return {}

    def execute_sql(self, statements: str) -> None:
        self.connection.cursor().execute(statements)

    def fetch_rows(self, query: str) -> list[Row]:
        cursor = self.connection.cursor()
        cursor.execute(query)
        return list(cursor)

    def fetch_text_rows(self, query: str) -> list[Row]:
        cursor = self.connection.cursor()
        cursor.execute(f"select * from ({query}) as result limit 0")
        names = [f"c{index}" for index in range(len(cursor.description))]
        # A whole double ends in .0, as the cases expect.
        texts = ", ".join(
            rf"regexp_replace({name}::text, '^-?\d+$', '\&.0')"
            if column.type_code == DOUBLE_TYPE_OID
            else f"{name}::text"
            for name, column in zip(names, cursor.description, strict=True)
        )
        return self.fetch_rows(f"select {texts} from ({query}) as result({', '.join(names)})")
