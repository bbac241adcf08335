"""Runs generated queries through every strategy and a snapshot, and compares each table with the
rows that the warehouse returns for the query itself. DRUMLIN_SEEDS sets the number of seeds."""

import os
from collections import Counter
from contextlib import closing

import pytest

from contract.queries import END_DAY, FIRST_DAY, Source
from support import DuckDb

SEEDS = range(int(os.environ.get("DRUMLIN_SEEDS", "2")))
RUN_COUNT = 3


def get_configs(source, query):
    keyed = {"unique_key": query.key}
    return {
        "append": {"incremental_strategy": "append"},
        "merge": {"incremental_strategy": "merge", **keyed},
        "latest": {
            "incremental_strategy": "merge",
            "meta": {"keep_latest_by": source.day},
            **keyed,
        },
        "delete_insert": {"incremental_strategy": "delete+insert", **keyed},
        "overwrite": {"incremental_strategy": "insert_overwrite"},
        "partitions": {"incremental_strategy": "insert_overwrite", "partition_by": query.key},
        "microbatch": {
            "incremental_strategy": "microbatch",
            "event_time": source.day,
            "batch_size": "day",
            "begin": FIRST_DAY,
            **keyed,
        },
    }


def write_project(project, source, queries):
    for query in queries:
        for strategy, config in get_configs(source, query).items():
            settings = {"materialized": "incremental", **config}
            text = f"{{{{ config({settings!r}) }}}}\n{query.text}"
            project.write_files({f"models/{query.name}_{strategy}.sql": text})
        settings = {
            "unique_key": query.key,
            "strategy": "check",
            "check_cols": "all",
            "hard_deletes": "invalidate",
        }
        project.write_files(
            {
                f"snapshots/{query.name}.sql": f"{{% snapshot {query.name}_snapshot %}}"
                f"{{{{ config({settings!r}) }}}}\n{query.text}\n{{% endsnapshot %}}"
            }
        )


def get_expected_rows(strategy, results):
    """`results` has the query's rows in each run so far, by key."""
    if strategy == "append":
        return [row for rows in results for row in rows.values()]
    if strategy in ("overwrite", "microbatch", "snapshot"):
        return results[-1].values()
    return {key: row for rows in results for key, row in rows.items()}.values()


def read_query_rows(warehouse, query):
    """The query's rows as text, by key."""
    key = ", ".join(f"q.{part} as key_{index}" for index, part in enumerate(query.key))
    rows = warehouse.fetch_text_rows(f"select {key}, q.* from ({query.sql}) as q")
    return {row[: len(query.key)]: row[len(query.key) :] for row in rows}


def compare_table(warehouse, table, strategy, results):
    expected = Counter(get_expected_rows(strategy, results))
    column_count = len(next(iter(expected)))
    is_current = "dbt_valid_to is null" if strategy == "snapshot" else "true"
    stored = warehouse.fetch_text_rows(f"select * from {table} where {is_current}")
    assert Counter(row[:column_count] for row in stored) == expected, table


@pytest.mark.parametrize("seed", SEEDS)
def test_tables_equal_their_queries(project, seed, subtests):
    warehouse = project.warehouse
    source = Source(seed, is_duckdb=isinstance(warehouse, DuckDb))
    queries = source.generate_queries()
    write_project(project, source, queries)
    results = {query.name: [] for query in queries}
    for _ in range(RUN_COUNT):
        project.execute_sql(source.generate_table())
        window = f"--event-time-start {FIRST_DAY} --event-time-end {END_DAY}"
        build = project.run_command(f"build {window}", exit_code=[0, 1])
        with closing(warehouse.open_connection()):  # keeps DuckDB's file open between the queries
            for query in queries:
                results[query.name].append(read_query_rows(warehouse, query))
                for strategy in [*get_configs(source, query), "snapshot"]:
                    table = f"{query.name}_{strategy}"
                    with subtests.test(table):  # one wrong table must not hide the others
                        compare_table(warehouse, table, strategy, results[query.name])
        assert build.exit_code == 0, build.output
