"""A random project of `table` models, and random writes to its sources."""

import random
import re
from collections import Counter
from dataclasses import dataclass, field

import yaml

from history.random_queries import COLUMNS, QueryGenerator, Table
from support import Project
from support.warehouse import Row

SOURCES = {
    "s0": "id integer, a integer, b integer, g text, d date, v integer",
    "s1": "id integer, a bigint, b integer, g varchar(5), d date, v integer",
    "s2": "id bigint, a integer, b smallint, g text, d date, v integer",
}
# The model `checked` fails while s0 has a row with this `v`.
INVALID_VALUE = 999
CHECKED_SQL = (
    f"select id, a, b, g, d, case when v = {INVALID_VALUE} then cast(v || 'x' as integer) else v end"
    " as v from s0"
)
ACCEPTED_VALUES = range(9)
REFERENCE = re.compile(r"\{\{ ref\('(\w+)'\) \}\}")

type Rows = Counter[Row]


@dataclass
class Model:
    sql: str
    materialization: str
    refresh_mode: str = "incremental"


@dataclass(frozen=True)
class DataTest:
    kind: str
    model: str
    column: str
    parent: str  # for `relationships`, whose field is `id`

    def to_yaml(self, name: str) -> dict[str, object]:
        arguments = {
            "accepted_values": {"values": list(ACCEPTED_VALUES), "quote": False},
            "relationships": {"to": f"ref('{self.parent}')", "field": "id"},
        }.get(self.kind, {})
        return {self.kind: {"name": name, "arguments": arguments, "config": {"severity": "warn"}}}

    def compute_status(self, tables: dict[str, Rows]) -> str:
        cells = [row[COLUMNS.index(self.column)] for row in tables[self.model].elements()]
        values = [cell for cell in cells if cell is not None]
        is_passing = {
            "not_null": len(values) == len(cells),
            "unique": len(set(values)) == len(values),
            "accepted_values": set(values) <= set(ACCEPTED_VALUES),
            "relationships": set(values) <= {row[0] for row in tables[self.parent]},
        }[self.kind]
        return "pass" if is_passing else "warn"


@dataclass
class ModelGraph:
    models: dict[str, Model] = field(default_factory=dict)
    tests: dict[str, DataTest] = field(default_factory=dict)

    def list_tables(self) -> list[str]:
        return [name for name, model in self.models.items() if model.materialization == "table"]

    def write_files(self, project: Project) -> None:
        columns: dict[str, dict[str, list[object]]] = {}
        for name, test in self.tests.items():
            tests = columns.setdefault(test.model, {}).setdefault(test.column, [])
            tests.append(test.to_yaml(name))
        properties = [
            {"name": model, "columns": [{"name": c, "data_tests": t} for c, t in tests.items()]}
            for model, tests in columns.items()
        ]
        project.write_files({"models/schema.yml": yaml.safe_dump({"models": properties})})
        for name, model in self.models.items():
            config = (
                f"materialized='{model.materialization}', "
                f"meta={{'refresh_mode': '{model.refresh_mode}'}}"
            )
            project.write_files({f"models/{name}.sql": f"{{{{ config({config}) }}}}\n{model.sql}"})

    def render_query(self, name: str) -> str:
        """Return the SQL of a model, over only sources and the tables of other models."""

        def render_reference(match: re.Match[str]) -> str:
            is_table = self.models[match[1]].materialization == "table"
            return match[1] if is_table else f"({self.render_query(match[1])})"

        return REFERENCE.sub(render_reference, self.models[name].sql)


def generate_graph(rng: random.Random, model_count: int, has_qualify: bool) -> ModelGraph:
    graph = ModelGraph({"checked": Model(CHECKED_SQL, "table")})
    inputs = [Table(name) for name in SOURCES] * 2 + [Table("{{ ref('checked') }}")]
    for index in range(model_count):
        materialization = rng.choice([*["table"] * 6, "view", "ephemeral"])
        depth = rng.choice([1, 2, 2, 3]) if materialization == "table" else 1
        query = QueryGenerator(rng, inputs, has_qualify).generate_query(depth)
        graph.models[f"m{index}"] = Model(query.sql, materialization)
        inputs.append(Table(f"{{{{ ref('m{index}') }}}}", query.weight))
    tables = graph.list_tables()
    for index in range(model_count // 2):
        kind = rng.choice(["not_null", "unique", "accepted_values", "relationships"])
        column = rng.choice(["id", "id", "a"])
        graph.tests[f"t{index}"] = DataTest(kind, rng.choice(tables), column, rng.choice(tables))
    return graph


def build_first_tables(graph: ModelGraph, project: Project) -> None:
    """Build every model, with `refresh_mode: auto` if drumlin rejects it as unmaintainable."""
    while True:
        graph.write_files(project)
        project.run_command("run", exit_code=(0, 1))
        failures = [result for result in project.read_results() if result["status"] == "error"]
        if not failures:
            return
        for failure in failures:
            code = failure["adapter_response"].get("error_code")
            assert code == "unmaintainable_query", failure["message"]
            graph.models[failure["unique_id"].split(".")[-1]].refresh_mode = "auto"


def generate_cell(rng: random.Random, column: str) -> str:
    if rng.random() < (0.04 if column == "id" else 0.12):
        return "null"
    if column == "g":
        return f"'{rng.choice('xXyz1')}'"
    if column == "d":
        return f"date '2025-0{rng.randint(1, 4)}-0{rng.randint(1, 2)}'"
    return str(rng.randrange(14 if column == "id" else 10))


def generate_insert(rng: random.Random, table: str, row_count: int) -> str:
    rows = (", ".join(generate_cell(rng, column) for column in COLUMNS) for _ in range(row_count))
    return f"insert into {table} values " + ", ".join(f"({row})" for row in rows)


def generate_sources(rng: random.Random) -> list[str]:
    """Return the statements that create and fill the sources."""
    return [
        f"create table {name} ({definition}); {generate_insert(rng, name, 12)}"
        for name, definition in SOURCES.items()
    ]


def generate_write(rng: random.Random, table: str) -> str:
    """Return a statement that changes a few rows of `table`, and on average not their number."""
    key = rng.choice(["id", "id", "id", "a", "b"])
    predicate = f"{key} is not distinct from {generate_cell(rng, key)}"
    column = rng.choice(COLUMNS)
    return rng.choices(
        [
            generate_insert(rng, table, rng.randint(1, 2)),
            f"insert into {table} select * from {table} where {predicate} order by {', '.join(COLUMNS)} limit 1",
            f"update {table} set {column} = {generate_cell(rng, column)} where {predicate}",
            f"update {table} set a = b, b = a where {predicate}",
            f"delete from {table} where {predicate}",
            f"delete from {table}",
        ],
        weights=[30, 4, 27, 5, 33, 0.4],
    )[0]
