"""Generates a source table with random column names and types, and queries of many shapes on it."""

import random
from dataclasses import dataclass

FIRST_DAY, END_DAY = "2026-01-01", "2026-01-03"
DAYS = ["date '2026-01-01'", "date '2026-01-02'"]

# Keywords, names that need quotes, and the aliases and helper columns of the generated SQL.
COLUMN_NAMES = [
    *("user", "order", "Id", "two words", 'quo"te', "semi;colon", "größe", "rowid", "null"),
    *("batch", "stored", "changed", "keyed", "source_data", "DBT_INTERNAL_DEST"),
    *("_drumlin_rank", "_drumlin_copy", "_drumlin_key_1", "_drumlin_rows", "_drumlin_stored"),
    *("_drumlin_gone", "_drumlin_closes", "_drumlin_place", "_drumlin_end", "_DRUMLIN2_key_1"),
]
KEY_TYPES = {
    "bigint": lambda number: str(2**62 + number),
    "varchar": lambda number: f"'{'aA'[number % 2]}''{number // 2}'",
    "decimal(20, 4)": lambda number: f"{number}.0001",
    "uuid": lambda number: f"'00000000-0000-0000-0000-{number:012}'",
    "timestamp": lambda number: f"'2026-01-01 00:00:00.{number:06}'",
}
VALUE_TYPES = {
    "bigint": ["0", "9007199254740993", "-9223372036854775807"],
    "decimal(38, 10)": ["0.0000000001", "1234567890123456789012345678.9"],
    "double precision": ["0.1", "'nan'", "1e308", "0.30000000000000004"],
    "varchar": ["''", "'null'", "'a'", "'A'", "'it''s; -- text'"],
    "boolean": ["true", "false"],
    "timestamptz": ["'2026-03-29 01:30:00.000001+02'", "'9999-12-31 00:00:00+00'"],
    "interval": ["'1 month'", "'3 days 00:00:00.5'"],
    "integer[]": ["array[1, null]", "array[2]"],
}
DUCKDB_VALUE_TYPES = {
    "hugeint": ["170141183460469231731687303715884105727", "-1"],
    "struct(a integer, b varchar)": ["{a: null, b: 'x'}", "{a: 1, b: null}"],
    "map(varchar, integer)": ["map {'a': 1}", "map {'a': null}"],
    "union(i integer, s varchar)": ["union_value(i := 1)", "union_value(s := 'x')"],
    "blob": [r"'\x00\xFF'", "''"],
    "json": ["""'{"a": 1}'""", "'[1.10]'"],
}
# Each ends a query in a way that SQL placed after it, or around it, must tolerate.
SUFFIXES = ["", ";", " -- a comment", ";\n-- a comment; with a semicolon\n", " /* ) ; */", "\n;;\n"]


def quote_identifier(name):
    return '"' + name.replace('"', '""') + '"'


@dataclass(frozen=True)
class Query:
    name: str
    sql: str  # can be used as a subquery
    text: str  # as the model has it
    key: list[str]


class Source:
    """The table `raw`, with a key, a day, a channel, an amount and columns of any type."""

    def __init__(self, seed, is_duckdb):
        self.random = random.Random(seed)
        self.is_duckdb = is_duckdb
        self.value_types = VALUE_TYPES | (DUCKDB_VALUE_TYPES if is_duckdb else {})
        name_count = len(COLUMN_NAMES) if seed == 0 else 7
        self.key, self.day, *names = map(
            quote_identifier, self.random.sample(COLUMN_NAMES, name_count)
        )
        self.key_type = self.random.choice(list(KEY_TYPES))
        self.columns = {name: self.random.choice(list(self.value_types)) for name in names}

    def generate_table(self):
        """Statements that replace the table with another sample of the same keys."""
        rows = []
        for index, number in enumerate(self.random.sample(range(10), 7)):
            cells = [
                f"cast({KEY_TYPES[self.key_type](number)} as {self.key_type})",
                DAYS[number % 2],
                ["'web'", "'shop'"][index % 2],
                str(self.random.randrange(1, 4)),
            ]
            for column_type in self.columns.values():
                value = self.random.choice([*self.value_types[column_type], "null"])
                cells.append(f"cast({value} as {column_type})")
            rows.append(f"({', '.join(cells)})")
        names = ", ".join([self.key, self.day, "channel", "amount", *self.columns])
        return (
            "drop table if exists raw; create table raw as "
            f"select * from (values {', '.join(rows)}) as t({names})"
        )

    def generate_queries(self):
        key, day = self.key, self.day
        narrow = f"select {key}, {day}, channel, amount from raw"
        shapes = {
            "plain": "select * from raw",
            "ordered": f"select * from raw order by amount desc, {key} limit 5 offset 1",
            "with_cte": "with batch as (select * from raw) select * from batch",
            "union_all": "select * from raw where amount = 1 "
            f"union all select * from raw where amount > 1 order by {key}",
            "unioned": f"({narrow}) union ({narrow} where amount = 2)",
            "excepted": f"{narrow} except {narrow} where amount = 3 and channel = 'web'",
            "intersected": f"{narrow} intersect {narrow} where channel = 'web'",
            "recursive": "with recursive steps as (select raw.*, 1 as part from raw union all "
            "select raw.*, part + 1 from steps join raw "
            f"on raw.{key} = steps.{key} where part < raw.amount) select * from steps",
        }
        if self.is_duckdb:
            pivot = f"using sum(amount) group by {key}, {day}"
            shapes |= {
                "pivoted": f"pivot raw on channel {pivot}",
                "pivoted_in": f"pivot raw on channel in ('web', 'mail') {pivot}",
                "pivoted_cte": f"with wide as (pivot raw on channel {pivot}) select * from wide",
                "unpivoted": f"unpivot (select {key}, {day}, amount, -amount as refund from raw) "
                "on amount, refund into name part value total",
                "from_first": "from raw",
            }
        return [
            Query(
                name=name,
                sql=sql,
                text=self.random.choice(["", "-- a header;\n"])
                + sql
                + self.random.choice(SUFFIXES),
                key=[key, "part"] if name in ("recursive", "unpivoted") else [key],
            )
            for name, sql in shapes.items()
        ]
