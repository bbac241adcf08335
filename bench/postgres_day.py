"""Times `build` of TPC-H with its reports on a local PostgreSQL, after each new day of orders."""

import json
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from bench import tpch
from bench.runner import BenchmarkSettings, Outcome
from bench.scenarios import copy_tpch_project
from bench.tables import Tables, find_differing_tables
from bench.targets import PEERS, BenchmarkTarget
from tools import postgres, tpch_data
from tools.peers import PEER_DIRECTORY, install_peer

ROW = "reports-postgres"
MODEL_TABLES = r"""
    select table_schema || '.' || table_name from information_schema.tables
    where table_type = 'BASE TABLE' and table_schema in ('main', 'main_marts')
    and table_name not like '\_drumlin\_%'"""


def select_targets(targets: list[BenchmarkTarget]) -> list[BenchmarkTarget]:
    """Keep drumlin, and replace dbt Core by an installation that has the PostgreSQL adapter."""
    selected = [target for target in targets if not target.pins]
    if PEERS["core"] in targets:
        install_peer("dbt-postgres")
        selected.append(replace(PEERS["core"], executable=PEER_DIRECTORY / "dbt-postgres/bin/dbt"))
    return selected


def load_rows(
    server: postgres.Server, databases: list[str], generated: Path, queries: dict[str, str]
) -> None:
    """Append the rows of each query to its table of the schema `raw`, in every database."""
    file = generated / "rows.csv"
    with tpch_data.connect() as db:
        tpch_data.register_tables(db, generated)
        for table, query in queries.items():
            rows = db.sql(query)
            rows.write_csv(str(file), header=False)
            columns = ", ".join(f"{n} {t}" for n, t in zip(rows.columns, rows.types, strict=True))
            for database in databases:
                with closing(server.connect(database)) as connection, file.open() as source:
                    cursor = connection.cursor()
                    cursor.execute("create schema if not exists raw")
                    cursor.execute(f"create table if not exists raw.{table} ({columns})")
                    cursor.copy_expert(f"copy raw.{table} from stdin (format csv)", source)


def add_load_time(query: str, day_count: int) -> str:
    return (
        f"select *, timestamp '2026-01-01' + interval {day_count} day as _loaded_at from ({query})"
    )


def read_tables(server: postgres.Server, database: str) -> Tables:
    """Return each model table's row count, and a hash of its rows."""
    tables: Tables = {}
    with closing(server.connect(database)) as connection:
        cursor = connection.cursor()
        cursor.execute(MODEL_TABLES)
        for (name,) in cursor.fetchall():
            cursor.execute(f"select count(*), sum(hashtextextended(t::text, 0)) from {name} as t")
            tables[name] = cursor.fetchone()
    return tables


def measure_row(
    targets: list[BenchmarkTarget], settings: BenchmarkSettings, scale: float, directory: Path
) -> list[Outcome]:
    targets = select_targets(targets)
    generated, original = directory / "generated", directory / ROW / "original"
    copy_tpch_project(original, scale, generated)
    tpch_data.add_reports(original)
    databases = [f"bench_{index}" for index in range(len(targets))]
    outcomes = [Outcome(target.label, []) for target in targets]
    with postgres.run_server() as server:
        for database in databases:
            server.execute_sql(f"create database {database}")
            project = Path(shutil.copytree(original, original.with_name(database)))
            output = server.get_profile(database) | {"threads": settings.threads}
            profiles = {"tpch": {"target": "dev", "outputs": {"dev": output}}}
            (project / "profiles.yml").write_text(json.dumps(profiles))
        queries = {table: tpch_data.build_first_day_query(table) for table in tpch_data.TABLES}
        for day_count in range(settings.repeats + 1):
            stamped = {table: add_load_time(query, day_count) for table, query in queries.items()}
            load_rows(server, databases, generated, stamped)
            for target, database, outcome in zip(targets, databases, outcomes, strict=True):
                server.execute_sql("vacuum analyze", database=database)  # as autovacuum would
                log = original.with_name(f"{database}.log")
                measurement = target.measure_command("build", original.with_name(database), log)
                if measurement.exit_code != 0:
                    outcome.failure = f"`build` exited {measurement.exit_code}; see {log}"
                if day_count > 0:
                    outcome.measurements.append(measurement)
            queries = {t: tpch.build_day_query(t, day_count) for t in tpch_data.ORDER_KEYS}
        baseline = read_tables(server, databases[0])
        for database, outcome in zip(databases[1:], outcomes[1:], strict=True):
            outcome.differing_tables = find_differing_tables(
                baseline, read_tables(server, database)
            )
    return outcomes
