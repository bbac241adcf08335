"""Random graphs of `table` models under random histories, compared with their queries.

A step is one write or one run. DRUMLIN_STEPS sets their number, and DRUMLIN_FIRST_SEED the seed of
the first graph.
"""

import os
import random
import time
from collections import Counter

import pytest

from history import model_graph
from history.model_graph import INVALID_VALUE, SOURCES, generate_insert, generate_write
from history.random_queries import COLUMNS

STEPS_PER_GRAPH = 50
MODELS_PER_GRAPH = int(os.environ.get("DRUMLIN_MODELS", "12"))
GRAPH_COUNT = -(-int(os.environ.get("DRUMLIN_STEPS", "100")) // STEPS_PER_GRAPH)
FIRST_SEED = int(os.environ.get("DRUMLIN_FIRST_SEED", "0"))


class Simulation:
    def __init__(self, project, seed, has_qualify):
        self.project = project
        self.rng = random.Random(seed)
        self.graph = model_graph.generate_graph(self.rng, MODELS_PER_GRAPH, has_qualify)
        self.pending_writes = []
        self.refresh_counts = Counter()
        self.run_seconds = 0.0
        project.execute_sql(";".join(model_graph.generate_sources(self.rng)))
        model_graph.build_first_tables(self.graph, project)

    def send_writes(self):
        if self.pending_writes:
            self.project.execute_sql(";\n".join(self.pending_writes))
        self.pending_writes = []

    def fetch_results(self, queries):
        """Return the rows of each query by its name. One statement is much faster than many."""
        results = {name: Counter() for name in queries}
        branches = (
            f"select '{name}', {', '.join(COLUMNS)} from ({query}) as result"
            for name, query in queries.items()
        )
        for name, *row in self.project.fetch_rows(" union all ".join(branches)):
            results[name][tuple(row)] += 1
        return results

    def fetch_tables(self, evaluated_models=()):
        """Return each stored table, and as `query of NAME` the result of each evaluated model."""
        return self.fetch_results(
            {name: f"select * from {name}" for name in self.graph.list_tables()}
            | {f"query of {name}": self.graph.render_query(name) for name in evaluated_models}
        )

    def run_and_check(self, arguments, expects_failure=False):
        self.send_writes()
        started = time.monotonic()
        self.project.run_command(arguments, exit_code=int(expects_failure))
        self.run_seconds = time.monotonic() - started
        results = {r["unique_id"].split(".")[2]: r for r in self.project.read_results()}
        built = [
            name
            for name in self.graph.list_tables()
            if name in results and results[name]["status"] == "success"
        ]
        tables = self.fetch_tables(built)
        for name in built:
            response = results[name]["adapter_response"]
            context = f"{name} after `{arguments}`, {response}: {self.graph.render_query(name)}"
            assert tables[name] == tables[f"query of {name}"], context
            assert "SQL failed" not in response.get("refresh_reason", ""), context
            self.refresh_counts[response["refresh"]] += 1
        for name, test in self.graph.tests.items():
            if name in results and results[name]["status"] != "skipped":
                assert results[name]["status"] == test.compute_status(tables), (test, arguments)
        errors = [name for name, result in results.items() if result["status"] == "error"]
        assert errors == (["checked"] if expects_failure else [])

    def run_with_failure(self):
        self.pending_writes.append(f"insert into s0 (id, v) values (1, {INVALID_VALUE})")
        self.run_and_check("build", expects_failure=True)
        self.pending_writes.append(f"delete from s0 where v = {INVALID_VALUE}")

    def run_and_kill(self):
        self.send_writes()
        previous_tables = self.fetch_tables()
        with self.project.start_command("run") as process:
            time.sleep(self.rng.random() * self.run_seconds)
            process.kill()
            process.communicate()
        tables = self.fetch_tables(self.graph.list_tables())
        for name, previous_rows in previous_tables.items():
            assert tables[name] in (previous_rows, tables[f"query of {name}"]), name

    def run_selection(self):
        name = self.rng.choice(self.graph.list_tables())
        selection = self.rng.choice([f"-s {name}", f"-s +{name}", f"--exclude {name}"])
        self.run_and_check(f"{self.rng.choice(['run', 'build'])} {selection}")

    def write_source(self):
        self.pending_writes.append(generate_write(self.rng, self.rng.choice(list(SOURCES))))

    def delete_key_everywhere(self):
        """Delete rows from both sides of many joins at once."""
        value = self.rng.randrange(10)
        for name in SOURCES:
            column = self.rng.choice(["id", "a", "b"])
            self.pending_writes.append(f"delete from {name} where {column} = {value}")
            self.pending_writes.append(generate_insert(self.rng, name, 1))

    def write_model_table(self):
        name = self.rng.choice(self.graph.list_tables())
        change = self.rng.choice([f"delete from {name}", f"update {name} set v = 7, a = b"])
        self.pending_writes.append(f"{change} where id = {self.rng.randrange(10)}")

    def take_step(self):
        weights = {
            self.write_source: 62,
            self.delete_key_everywhere: 6,
            self.write_model_table: 2,
            lambda: self.run_and_check("build"): 22,
            self.run_selection: 5,
            self.run_with_failure: 1.5,
            self.run_and_kill: 1.5,
        }
        self.rng.choices(list(weights), list(weights.values()))[0]()


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + GRAPH_COUNT))
def test_each_table_equals_its_query_after_every_run(project, warehouse_type, seed):
    simulation = Simulation(project, seed, has_qualify=warehouse_type == "duckdb")
    for _ in range(STEPS_PER_GRAPH - 1):
        simulation.take_step()
    simulation.run_and_check("build")
    print(dict(simulation.refresh_counts))
    assert simulation.refresh_counts["incremental"] > 0
