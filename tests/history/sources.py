"""Seeded histories of one source table, `raw_items`, as a list of its states."""

import random
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal

FIRST_DAY = date(2025, 3, 1)
DAYS = 4
BASE_COLUMNS = {
    "shop": "integer",
    "item": "varchar",
    "amount": "integer",
    "sold_on": "date",
    "updated_at": "timestamp",
}


@dataclass
class State:
    """The source at one run. `current_time` is later than that of every earlier run."""

    current_time: datetime
    columns: dict
    rows: list = field(default_factory=list)


def render_literal(value):
    if value is None:
        return "null"
    return str(value) if isinstance(value, int | Decimal) else f"'{value}'"


def store_state(project, state):
    definition = ", ".join(f"{name} {kind}" for name, kind in state.columns.items())
    statements = ["drop table if exists raw_items", f"create table raw_items ({definition})"]
    if state.rows:
        values = (
            ", ".join(render_literal(row[name]) for name in state.columns) for row in state.rows
        )
        statements.append(f"insert into raw_items values ({'), ('.join(values)})")
    project.execute_sql(";\n".join(statements))


def get_key(row):
    return row["shop"], row["item"]


class History:
    """`has_edge_cases` adds what dbt mishandles: null key parts, invalid keys and new types."""

    def __init__(self, seed, has_edge_cases=True):
        self.random = random.Random(seed)
        self.has_edge_cases = has_edge_cases
        self.current_time = datetime(2025, 4, 1)
        self.columns = dict(BASE_COLUMNS)
        self.rows = {}

    def generate_states(self, count):
        for _ in range(count):
            self.current_time += timedelta(days=1)
            if self.random.random() < 0.85:  # otherwise the run is a repeat
                self.change_columns()
                self.change_rows()
            rows = [{name: row.get(name) for name in self.columns} for row in self.rows.values()]
            yield State(
                self.current_time, dict(self.columns), rows + self.generate_invalid_rows(rows)
            )

    def change_columns(self):
        roll = self.random.random()
        if roll < 0.15:
            self.columns["note"] = "varchar"
            if (
                not self.has_edge_cases
            ):  # otherwise `updated_at` would not advance while every row changes
                for row in self.rows.values():
                    row["updated_at"] = self.current_time - timedelta(hours=1)
        elif roll < 0.25 and self.has_edge_cases:
            self.columns.pop("note", None)
        elif roll < 0.35 and self.has_edge_cases:
            self.columns["amount"] = "decimal(12, 2)"
        elif roll < 0.45:
            self.columns = dict(self.random.sample(list(self.columns.items()), len(self.columns)))

    def change_rows(self):
        if self.has_edge_cases and self.random.random() < 0.08:
            self.rows.clear()
            return
        items = ["mug", "pan", "a|b"] + ([None, ""] if self.has_edge_cases else [])
        for _ in range(self.random.randint(1, 6)):
            key = self.random.randint(1, 3), self.random.choice(items)
            if key in self.rows and self.random.random() < 0.4:
                del self.rows[key]
            else:
                self.rows[key] = self.generate_row(key)

    def generate_row(self, key):
        amount = self.random.randint(0, 3)
        if self.columns["amount"] != "integer":
            amount += Decimal(self.random.choice(["0", "0.25"]))
        is_late = self.has_edge_cases and self.random.random() < 0.2
        age = timedelta(days=self.random.randint(2, 5)) if is_late else timedelta(hours=1)
        return {
            "shop": key[0],
            "item": key[1],
            "amount": amount if self.random.random() < 0.85 else None,
            "sold_on": FIRST_DAY + timedelta(days=self.random.randrange(DAYS)),
            "updated_at": self.current_time - age,
            "note": self.random.choice(["new", "used", None]),
        }

    def generate_invalid_rows(self, rows):
        if not self.has_edge_cases or not rows or self.random.random() > 0.15:
            return []
        copy = self.random.choice(rows) | {"updated_at": self.current_time}
        return [copy, copy] if self.random.random() < 0.5 else [copy | {"shop": None, "item": None}]
