"""Random histories through every strategy and snapshot mode. DRUMLIN_SEEDS sets how many."""

import os
import random
from collections import Counter
from datetime import timedelta

import pytest

from history import pipelines
from history.reference import RejectedRunError, Snapshot
from history.sources import DAYS, FIRST_DAY, History, store_state

SEEDS = range(int(os.environ.get("DRUMLIN_SEEDS", "2")))
RUNS = 9
KEYED_MERGE_MODEL = "merged_sync_all_columns"

# Joins on plain equality, as dbt does, so a null key part never finds its stored row.
NULL_BLIND_MERGE = """
{% macro get_incremental_merge_sql(given) %}
  {% set names = get_quoted_csv(given.dest_columns | map(attribute='name')) %}
  delete from {{ given.target_relation }}
  where (shop || '/' || item) in (select shop || '/' || item from {{ given.temp_relation }});
  insert into {{ given.target_relation }} ({{ names }}) select {{ names }} from {{ given.temp_relation }}
{% endmacro %}
"""


def advance_reference_tables(tables, state, full_refresh, window):
    """Apply a run to the reference tables, and return the names of those that reject it."""
    rejected = set()
    for name, table in tables.items():
        table.window = window
        try:
            table.apply_run(state, full_refresh)
        except RejectedRunError:
            rejected.add(name)
    return rejected


def compare_tables(project, tables):
    stored = {}
    for name, column in project.fetch_rows(
        "select lower(table_name), lower(column_name) from information_schema.columns "
        "where lower(table_schema) = lower(current_schema()) order by ordinal_position"
    ):
        if not name.startswith("_drumlin_") and name != "raw_items" and column != "dbt_scd_id":
            stored.setdefault(name, []).append(column)
    built = {name: table for name, table in tables.items() if table.columns is not None}
    assert stored == {name: table.columns for name, table in built.items()}

    for name, table in built.items():
        identified = isinstance(table, Snapshot)
        rows = project.fetch_rows(
            f"select {'dbt_scd_id' if identified else 0}, {', '.join(table.columns)} from {name}"
        )
        assert Counter(row[1:] for row in rows) == table.count_rows(), name
        assert not identified or len({row[0] for row in rows}) == len(rows), name


def replay_history(project, seed, files, tables):
    project.write_files(files)
    rng = random.Random(seed)
    for state in History(seed).generate_states(RUNS):
        store_state(project, state)
        full_refresh = rng.random() < 0.1
        days = sorted(rng.sample(range(DAYS + 1), 2))
        start, end = (FIRST_DAY + timedelta(days=day) for day in days)
        rejected = advance_reference_tables(tables, state, full_refresh, (start, end))
        project.run_command(
            f"build --event-time-start {start} --event-time-end {end}"
            + " --full-refresh" * full_refresh,
            exit_code=1 if rejected else 0,
            env={"CLOCK": state.current_time},
        )
        failed = {node for node, status in project.read_statuses().items() if status != "success"}
        assert {node.split(".")[-1] for node in failed} == rejected
        compare_tables(project, tables)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "generate_pipeline",
    [pipelines.generate_incremental_models, pipelines.generate_snapshots],
    ids=["incremental", "snapshots"],
)
def test_tables_match_the_reference(project, descriptor, generate_pipeline, seed):
    files, tables = generate_pipeline()
    stride = descriptor.history_table_stride
    selected = {*list(tables)[seed % stride :: stride], KEYED_MERGE_MODEL}
    for name in tables.keys() - selected:
        del tables[name]
        files = {path: text for path, text in files.items() if not path.endswith(f"/{name}.sql")}
    replay_history(project, seed, files, tables)


def test_a_broken_strategy_is_caught(project):
    files, tables = pipelines.generate_incremental_models()
    name = KEYED_MERGE_MODEL
    files = pipelines.SOURCES | {
        "macros/merge.sql": NULL_BLIND_MERGE,
        f"models/{name}.sql": files[f"models/{name}.sql"],
    }
    with pytest.raises(AssertionError, match=name):
        replay_history(project, 1, files, {name: tables[name]})
