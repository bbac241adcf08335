"""Snowflake's objects by their exact names. A table's rows are in a numbered DuckDB table."""

import itertools
import threading
import time
from dataclasses import dataclass, field

import duckdb
from fakesnow import macros

from server import datatypes
from server.text import quote_duckdb_name

RULES = """
create macro _sf_divisor(x) as case when x = 0 then error('Division by zero') else x end;
create macro _sf_sized(x, size) as case when length(x) > size
  then error('String ''' || x || ''' is too long and would be truncated') else x end;
create macro _sf_string(x) as case when typeof(x) in ('VARCHAR', '"NULL"') then x::varchar
  else error('Function TRY_CAST cannot be used with arguments of type ' || typeof(x)) end;
create macro _sf_not_vector(x) as case when regexp_matches(typeof(x), '\\[[0-9]+\\]$')
  then error('invalid type for a cast: VECTOR converts only to ARRAY') else x end;
create macro _sf_not_text(x) as case when typeof(x) = 'VARCHAR'
  then error('Timestamp ''' || x || ''' is not recognized') else x end;
create macro _sf_day_first(x) as case when typeof(x) like 'TIMESTAMP%'
  then strftime(x::varchar::timestamp, '%d/%m/%Y %H:%M') else x::varchar end;
create macro _sf_wall_time(x, minutes) as case when typeof(x) = 'TIMESTAMP WITH TIME ZONE'
  then timezone('UTC', x::timestamptz) + to_minutes(minutes) else x::timestamp end;
"""


@dataclass
class Column:
    name: str
    type: str
    not_null: bool = False
    comment: str | None = None
    collation: str | None = None

    def render_definition(self):
        name = quote_duckdb_name(self.name)
        limit = datatypes.render_size_check(self.type, name)
        checks = " not null" * self.not_null + (f" check ({limit})" if limit else "")
        return f"{name} {datatypes.get_storage_type(self.type)}{checks}"


@dataclass(eq=False)
class Relation:
    columns: list[Column]
    rows: str | None = None  # the DuckDB table; a view has none
    query: str | None = None  # of a view or a dynamic table, with its names still to resolve
    home: tuple[str, str] | None = None  # where those names are looked up
    modifiers: set[str] = field(default_factory=set)  # transient, temporary, secure, dynamic
    settings: dict[str, str] = field(default_factory=dict)
    grants: set[tuple[str, str]] = field(default_factory=set)
    policies: list = field(default_factory=list)
    waiter_count: int = 0  # statements that wait for its lock
    source: str | None = None  # of a view: its query as it was written
    altered_at: object = None
    commit_time: int = field(default_factory=time.time_ns)
    locked_by: object = None
    workspaces: dict = field(default_factory=dict)  # by the session whose open transaction wrote it


@dataclass
class Schema:
    relations: dict[str, Relation] = field(default_factory=dict)
    stages: dict = field(default_factory=dict)
    policies: dict = field(default_factory=dict)
    file_formats: dict = field(default_factory=dict)


class Account:
    """Everything that sessions share. One statement at a time holds `changed`."""

    def __init__(self):
        offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        self.duck = duckdb.connect(config=offline | {"threads": 1})
        self.duck.execute(f"set TimeZone = 'UTC'; {macros.creation_sql('memory')}; {RULES}")
        self.databases: dict[str, dict[str, Schema]] = {}
        self.changed = threading.Condition()
        self.numbers = itertools.count()
        self.time_zone = "UTC"

    def set_time_zone(self, name):
        if name != self.time_zone:
            self.duck.execute("set TimeZone = ?", [name])
            self.time_zone = name

    def create_storage_table(self, columns, query=None):
        """A new DuckDB table that enforces the columns' types, with the query's rows."""
        name = f"rows_{next(self.numbers)}"
        self.duck.execute(
            f"create table {name} ({', '.join(c.render_definition() for c in columns)})"
        )
        try:
            if query:
                self.duck.execute(f"insert into {name} {query}")
        except duckdb.Error:
            self.drop_storage_tables(name)
            raise
        return name

    def drop_storage_tables(self, *names):
        for name in filter(None, names):
            self.duck.execute(f"drop table if exists {name}")

    def count_rows(self, query):
        return self.duck.execute(f"select count(*) from {query}").fetchone()[0]
