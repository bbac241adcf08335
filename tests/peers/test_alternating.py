"""dbt and drumlin alternate on one database, and produce the same tables as dbt alone."""

import random
from collections import Counter
from datetime import timedelta

from history import model_graph, pipelines
from history.sources import DAYS, FIRST_DAY, History, store_state
from support import DuckDb, Project

RUNS = 7
WINDOW = f"--event-time-start {FIRST_DAY} --event-time-end {FIRST_DAY + timedelta(days=DAYS)}"


def select_dbt_compatible_files():
    models, _ = pipelines.generate_incremental_models()
    snapshots, _ = pipelines.generate_snapshots()
    kept = ("appended", "merged", "merged_in_part", "replaced", "batched")
    paths = [f"models/{name}_append_new_columns.sql" for name in kept]
    return {path: models[path] for path in paths} | {
        path: text for path, text in snapshots.items() if "_ended" not in path or "stamped" in path
    }


def fetch_tables(project):
    columns = {}
    for table, name, kind in project.fetch_rows(
        "select table_name, column_name, data_type from information_schema.columns "
        "where table_name not like '\\_drumlin%' escape '\\' order by ordinal_position"
    ):
        columns.setdefault(table, []).append((name, kind))
    return {name: (columns[name], Counter(project.fetch_rows(f"from {name}"))) for name in columns}


def test_alternating_runs_give_dbts_tables(tmp_path, executable, dbt):
    dbt_only, mixed = (Project(tmp_path / name, dbt, DuckDb(tmp_path / name)) for name in "ab")
    for project in (dbt_only, mixed):
        project.write_files(select_dbt_compatible_files())
    for number, state in enumerate(History(seed=1, has_edge_cases=False).generate_states(RUNS)):
        mixed.executable = executable if number % 2 else dbt
        for project in (dbt_only, mixed):
            store_state(project, state)
            project.run_command(f"build {WINDOW}", env={"CLOCK": state.current_time})
        actual, expected = fetch_tables(mixed), fetch_tables(dbt_only)
        for name in actual | expected:
            assert actual[name] == expected[name], f"{name} after run {number + 1}"
    assert "note" in state.columns
    assert (
        mixed.fetch_value("select count(*) from stamped_new_record where dbt_is_deleted = 'True'")
        > 0
    )


def test_alternating_runs_give_dbts_table_models(tmp_path, executable, dbt):
    """drumlin must notice each table that dbt rebuilt since, and dbt must accept drumlin's."""
    rng = random.Random(1)
    graph = model_graph.generate_graph(rng, model_count=16, has_qualify=True)
    dbt_only, mixed = (Project(tmp_path / name, dbt, DuckDb(tmp_path / name)) for name in "ab")
    writes = model_graph.generate_sources(rng)
    mixed.executable = executable
    mixed.execute_sql(";".join(writes))
    model_graph.build_first_tables(graph, mixed)
    graph.write_files(dbt_only)
    dbt_only.execute_sql(";".join(writes))
    refreshes = Counter()
    for number, tool in enumerate([executable, dbt, executable, executable, dbt, executable]):
        mixed.executable = tool
        writes = [model_graph.generate_write(rng, table) for table in model_graph.SOURCES]
        for project in (dbt_only, mixed):
            project.execute_sql(";".join(writes))
            project.run_command("build")
        assert fetch_tables(mixed) == fetch_tables(dbt_only), f"after run {number + 1}"
        assert mixed.read_statuses() == dbt_only.read_statuses()
        refreshes.update(r["adapter_response"].get("refresh") for r in mixed.read_results())
    assert refreshes["incremental"] > 0
