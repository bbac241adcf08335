"""Random queries from the operators that incremental maintenance supports.

Every relation has the columns `COLUMNS`, so any query can read any other. Each query has exactly
one correct result, and is valid on DuckDB and PostgreSQL.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass

COLUMNS = ("id", "a", "b", "g", "d", "v")
INTEGER_KEYS = ("id", "a", "b")
KEYS = (*INTEGER_KEYS, "g", "d")
TOTAL_ORDER = ", ".join(f"t.{column}" for column in COLUMNS)
MAX_WEIGHT = 4
DEFAULTS = {"g": "'x'", "d": "date '2025-01-01'"} | dict.fromkeys((*INTEGER_KEYS, "v"), "0")
NULLS = {"g": "cast(null as text)", "d": "cast(null as date)"}


@dataclass(frozen=True)
class Table:
    sql: str  # a name, a call of `ref`, or a parenthesized query
    weight: int = 1  # the number of joined sources, which bounds the row count


def render_select(values: dict[str, str], clauses: str) -> str:
    items = ", ".join(f"{values[column]} as {column}" for column in COLUMNS)
    return f"select {items} from {clauses}"


def qualify_columns(alias: str) -> dict[str, str]:
    return {column: f"{alias}.{column}" for column in COLUMNS}


class QueryGenerator:
    def __init__(self, rng: random.Random, tables: list[Table], has_qualify: bool) -> None:
        self.rng = rng
        self.tables = tables
        self.has_qualify = has_qualify
        self.cte_count = 0

    def generate_query(self, depth: int) -> Table:
        """Return a query, without parentheses, that nests up to `depth` operators."""
        operators: list[Callable[[int], Table]] = [
            *[self.generate_join] * 5,
            *[self.generate_group, self.generate_window] * 2,
            self.generate_projection,
            self.generate_distinct,
            self.generate_set_operation,
            self.generate_subquery,
            self.generate_cte,
        ]
        return self.rng.choice(operators)(depth - 1)

    def choose_input(self, depth: int, max_weight: int = MAX_WEIGHT) -> Table:
        while True:
            if depth > 0 and self.rng.random() < 0.6:
                query = self.generate_query(depth)
                table = Table(f"({query.sql})", query.weight)
            else:
                table = self.rng.choice(self.tables)
            if table.weight <= max_weight:
                return table

    def generate_key(self, alias: str, column: str, probability: float = 0.2) -> str:
        """Return the column or, with `probability`, an expression of it that has a similar type."""
        name = f"{alias}.{column}"
        if self.rng.random() >= probability:
            return name
        expressions = {
            "g": [f"upper({name})", f"cast({alias}.a as text)"],
            "d": [f"cast(date_trunc('month', {name}) as date)"],
        }.get(column, [f"{name} % 3", f"cast({name} as bigint)", f"({alias}.a + {alias}.b) % 5"])
        return self.rng.choice([*expressions, f"coalesce({name}, {DEFAULTS[column]})"])

    def generate_filter(self, alias: str) -> str:
        column = self.rng.choice(COLUMNS)
        conditions = [f"{alias}.v > 2", f"{alias}.{column} is not null", f"{alias}.a <> {alias}.b"]
        return self.rng.choice([*conditions, f"{alias}.{column} is null or {alias}.v < 6"])

    def generate_where(self, alias: str) -> str:
        return f" where {self.generate_filter(alias)}" if self.rng.random() < 0.3 else ""

    def generate_values(self, alias: str, null_probability: float) -> dict[str, str]:
        return {
            column: NULLS.get(column, "cast(null as integer)")
            if self.rng.random() < null_probability
            else self.generate_key(alias, column)
            for column in COLUMNS
        }

    def generate_projection(self, depth: int) -> Table:
        source = self.choose_input(depth)
        clauses = f"{source.sql} as t{self.generate_where('t')}"
        return Table(render_select(self.generate_values("t", 0.08), clauses), source.weight)

    def generate_distinct(self, depth: int) -> Table:
        source = self.choose_input(depth)
        query = render_select(self.generate_values("t", 0.3), f"{source.sql} as t")
        return Table(query.replace("select", "select distinct", 1), source.weight)

    def generate_join(self, depth: int) -> Table:
        rng = self.rng
        left = self.choose_input(depth, MAX_WEIGHT - 1)
        right = self.choose_input(depth, MAX_WEIGHT - left.weight)
        kind = rng.choice(["inner", "inner", "left", "left", "right", "full", "comma"])
        left_key, right_key = rng.choice(INTEGER_KEYS), rng.choice(("id", *INTEGER_KEYS))
        equality = "is not distinct from" if kind != "full" and rng.random() < 0.1 else "="
        left_value = self.generate_key("l", left_key, 0.1)
        right_value = self.generate_key("r", right_key, 0.1)
        condition = f"{left_value} {equality} {right_value}"
        if rng.random() < 0.25:
            condition += (
                f" and ({rng.choice(['l.g = r.g', self.generate_filter(rng.choice('lr'))])})"
            )
        bias = rng.choice([0.1, 0.5, 0.9])
        values = {
            column: self.generate_key("l" if rng.random() < bias else "r", column, 0.1)
            for column in COLUMNS
        }
        if kind == "full" or rng.random() < 0.1:
            values[rng.choice(INTEGER_KEYS)] = f"coalesce({left_value}, {right_value})"
        where = rng.choice([self.generate_where(rng.choice("lr"))] * 5 + [" where r.id is null"])
        if kind == "comma":
            clauses = f"{left.sql} as l, {right.sql} as r where {condition}"
        elif rng.random() < 0.15:
            values[left_key] = left_key
            clauses = f"{left.sql} as l {kind} join {right.sql} as r using ({left_key}){where}"
        else:
            clauses = f"{left.sql} as l {kind} join {right.sql} as r on {condition}{where}"
        return Table(render_select(values, clauses), left.weight + right.weight)

    def generate_aggregate(self, column: str) -> str:
        extremes = [f"min(t.{column})", f"max(t.{column})"]
        others = {"g": ["left(md5(string_agg(t.g, '' order by t.g)), 1)"], "d": []}.get(
            column, ["count(*)", "count(distinct t.b)", "sum(t.v)"]
        )
        aggregate = self.rng.choice(extremes + others)
        return aggregate if column in NULLS else f"cast({aggregate} % 100 as integer)"

    def generate_group(self, depth: int) -> Table:
        rng = self.rng
        source = self.choose_input(depth)
        columns = rng.sample(KEYS, rng.choice([0, *[1] * 7, *[2] * 5, 3]))
        keys = {column: self.generate_key("t", column, 0.3) for column in columns}
        values = {column: self.generate_aggregate(column) for column in COLUMNS}
        # A key that is not selected leaves several rows for one value of the others.
        values |= dict(list(keys.items())[: rng.choice([1, 3, 3])])
        key_list = [
            str(COLUMNS.index(column) + 1) if values[column] == key and rng.random() < 0.3 else key
            for column, key in keys.items()
        ]
        if key_list and not key_list[-1].isdigit() and rng.random() < 0.1:
            key_list[-1] = f"rollup({key_list[-1]})"
        clauses = f"{source.sql} as t{self.generate_where('t')}"
        clauses += f" group by {', '.join(key_list)}" if keys else ""
        clauses += rng.choice(["", "", "", " having count(*) > 1", " having min(t.v) < 5"])
        return Table(render_select(values, clauses), source.weight if keys else 1)

    def generate_window(self, depth: int) -> Table:
        rng = self.rng
        source = self.choose_input(depth)
        keys = [self.generate_key("t", key) for key in rng.sample(KEYS, rng.choice([1, 1, 2]))]
        partition = f"partition by {', '.join(keys)}" if rng.random() < 0.95 else ""
        values = qualify_columns("t")
        function = rng.choice(["row_number()", "rank()", "lag(t.v)", "sum(t.v)", "count(*)"])
        is_ordered = function != "count(*)"
        window = f"({partition} order by {TOTAL_ORDER})" if is_ordered else f"({partition})"
        if rng.random() < 0.6:
            is_named = rng.random() < 0.3
            values["v"] = f"cast({function} over {'w' if is_named else window} % 100 as integer)"
            clauses = f"{source.sql} as t" + (f" window w as {window}" if is_named else "")
        elif self.has_qualify:
            clauses = f"{source.sql} as t qualify {function} over {window} = 1"
        else:
            numbered = f"select *, {function} over {window} as n from {source.sql} as t"
            clauses = f"({numbered}) as t where n = 1"
        return Table(render_select(values, clauses), source.weight)

    def generate_set_operation(self, depth: int) -> Table:
        operator = self.rng.choice([*["union all"] * 4, "union", "except", "intersect"])
        left, right = self.generate_projection(depth), self.generate_projection(depth)
        return Table(f"{left.sql} {operator} {right.sql}", max(left.weight, right.weight))

    def generate_subquery(self, depth: int) -> Table:
        rng = self.rng
        outer, inner = self.choose_input(depth), self.choose_input(depth)
        outer_key, inner_key = rng.choice(INTEGER_KEYS), rng.choice(INTEGER_KEYS)
        rows = f"{inner.sql} as s where s.v > 3"
        matches = f"{rows} and s.{inner_key} = o.{outer_key}"
        values = self.generate_values("o", 0.1)
        conditions = [
            f"o.{outer_key} in (select s.{inner_key} from {rows})",
            f"o.{outer_key} not in (select s.{inner_key} from {rows} and s.v > 6)",
            f"(o.{outer_key} in (select s.{inner_key} from {rows})) is null",
            f"exists (select 1 from {matches})",
            f"not exists (select 1 from {matches})",
            f"o.v < (select max(s.v) from {rng.choice([rows, matches])})",
            f"o.id in (select s.id from {rows} order by s.id limit 3)",
        ]
        if rng.random() < 0.2:
            values["v"] = f"(select cast(count(*) as integer) from {matches})"
            return Table(render_select(values, f"{outer.sql} as o"), outer.weight)
        clauses = f"{outer.sql} as o where {rng.choice(conditions)}"
        return Table(render_select(values, clauses), outer.weight)

    def generate_cte(self, depth: int) -> Table:
        """Return a query in dbt's style, whose first CTE is likely to be read twice."""
        self.cte_count += 1
        name = f"cte_{self.cte_count}"
        source = self.choose_input(depth, 2)
        visible_tables = self.tables
        self.tables = [Table(name, source.weight)] * 3 + [t for t in self.tables if t.weight == 1][
            :1
        ]
        body = self.generate_query(depth + 1)
        self.tables = visible_tables
        return Table(
            f"with {name} as (select * from {source.sql} as imported), final as ({body.sql}) "
            "select * from final",
            body.weight,
        )
