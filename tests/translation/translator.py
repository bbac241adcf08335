"""Translates Snowflake SQL with the program translate_sql, and runs the result on DuckDB."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import duckdb

from support import DuckDb

INTEGER_TYPE = r"U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)"
# The DuckDB type that represents each Snowflake type other than NUMBER.
REPRESENTATIONS = {
    "BOOLEAN": "BOOLEAN",
    "FLOAT": "DOUBLE",
    "VARCHAR": "VARCHAR",
    "BINARY": "BLOB",
    "DATE": "DATE",
    "TIME": "TIME",
    "TIMESTAMP_NTZ": "TIMESTAMP",
    "TIMESTAMP_LTZ": "TIMESTAMP WITH TIME ZONE",
    "TIMESTAMP_TZ": "STRUCT(instant TIMESTAMP WITH TIME ZONE, offset_minutes INTEGER)",
    "VARIANT": "JSON",
    "OBJECT": "JSON",
    "ARRAY": "JSON[]",
}
# By Snowflake type, the SQL that renders the value `@` as the case files write it.
RENDERINGS = {
    "FLOAT": "printf('%.12g', @)",
    "VARCHAR": r"'''' || replace(replace(@, chr(10), '\n'), chr(9), '\t') || ''''",
    "BINARY": "'x''' || hex(@) || ''''",
    "TIMESTAMP_TZ": "(timezone('UTC', @.instant) + to_minutes(@.offset_minutes)) || "
    "case when @.offset_minutes < 0 then ' -' else ' +' end || "
    "printf('%02d%02d', abs(@.offset_minutes) // 60, abs(@.offset_minutes) % 60)",
    "VARIANT": "case @::varchar when 'null' then 'json null' else @::varchar end",
    "ARRAY": "'[' || array_to_string([coalesce(e::varchar, 'undefined') for e in @], ',') || ']'",
    "NUMBER": r"regexp_replace(@::varchar, '^(-?)\.', '\10.')",
}


class RejectionError(Exception):
    """The translator rejected a statement."""


class RepresentationError(Exception):
    """DuckDB's result type does not represent the Snowflake type that the translator inferred."""


@dataclass
class QueryResult:
    column_names: list[str]
    column_types: list[str]
    rows: list[list[str]]


def get_base_type(type_name: str) -> str:
    return type_name.partition("(")[0]


def check_representation(snowflake_type: str, duckdb_type: str) -> None:
    if number := re.fullmatch(r"NUMBER\(\d+,(\d+)\)", snowflake_type):
        pattern = rf"DECIMAL\(\d+,{number[1]}\)" + (f"|{INTEGER_TYPE}" if number[1] == "0" else "")
        is_valid = re.fullmatch(pattern, duckdb_type) is not None
    else:
        is_valid = REPRESENTATIONS.get(get_base_type(snowflake_type), duckdb_type) == duckdb_type
    if not is_valid:
        raise RepresentationError(f"a {snowflake_type} has the DuckDB type {duckdb_type}")


class Translator:
    """One Snowflake session in DB.PUBLIC, on in-memory DuckDB databases."""

    def __init__(self, program: Path) -> None:
        self.process = subprocess.Popen(
            [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.connection = duckdb.connect(config={**DuckDb.OFFLINE, "threads": 1})
        self.attach_database("DB")
        self.connection.execute("use DB.PUBLIC; set TimeZone = 'UTC'")
        self.last_sql = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.connection.close()
        self.process.communicate()

    def attach_database(self, name: str) -> None:
        query = "select 1 from duckdb_databases() where database_name = ?"
        if not self.connection.execute(query, [name]).fetchall():
            self.connection.execute(
                f'attach \':memory:\' as "{name}"; create schema "{name}".PUBLIC'
            )

    def find_columns(self, table: list[str]) -> list[tuple[str, str]] | None:
        query = (
            "select column_name, data_type from duckdb_columns() where "
            "[upper(database_name), upper(schema_name), upper(table_name)] = ? order by column_index"
        )
        return self.connection.execute(query, [[part.upper() for part in table]]).fetchall() or None

    def exchange_messages(self, message: object) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(message), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        assert line, f"translate_sql exited with {self.process.wait()} on {message}"
        answer: dict[str, Any] = json.loads(line)
        return answer

    def translate_statement(self, sql: str) -> dict[str, Any]:
        answer = self.exchange_messages(sql)
        while "table" in answer:
            answer = self.exchange_messages(self.find_columns(answer["table"]))
        self.last_sql = answer["sql"]
        if answer["rejections"]:
            raise RejectionError("; ".join(item["message"] for item in answer["rejections"]))
        for database in answer["databases"]:
            self.attach_database(database)
        return answer

    def execute_statement(self, sql: str) -> None:
        translation = self.translate_statement(sql)
        if translation["sql"]:
            self.connection.execute(translation["sql"])
        self.connection.execute("set TimeZone = ?", [translation["time_zone"]])

    def execute_query(self, sql: str) -> QueryResult:
        translation = self.translate_statement(sql)
        relation = self.connection.sql(translation["sql"])
        types = [column["type"] for column in translation["columns"]]
        renderings = []
        for index, (type_name, duckdb_type) in enumerate(zip(types, relation.types, strict=True)):
            check_representation(type_name, str(duckdb_type))
            rendering = RENDERINGS.get(get_base_type(type_name), "@::varchar")
            renderings.append(f"coalesce({rendering}, 'null')".replace("@", f"c{index}"))
        aliases = ", ".join(f"c{index}" for index in range(len(types)))
        rows = self.connection.execute(
            f"select {', '.join(renderings)} from ({translation['sql']}) as result({aliases})"
        ).fetchall()
        return QueryResult(relation.columns, types, [list(row) for row in rows])
