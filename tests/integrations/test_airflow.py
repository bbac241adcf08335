import json
import re
import sqlite3
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import pytest

from support import DuckDb, Project
from tools.toolchain import ROOT

SHOP = {
    "seeds/depots.csv": "id\n1\n2\n",
    "models/parcels.sql": "select id from {{ source('raw', 'scans') }}"
    " where id in (select id from {{ ref('depots') }}) and id >= {{ var('least', 0) }}",
    "models/schema.yml": """
sources:
  - name: raw
    schema: main
    tables:
      - name: scans
        config: {loaded_at_field: seen, freshness: {warn_after: {count: 1, period: day}}}
models:
  - name: parcels
    columns: [{name: id, data_tests: [not_null, {unique: {config: {severity: warn}}}]}]
""",
    "snapshots/history.yml": "snapshots: [{name: history, relation: \"ref('depots')\","
    " config: {unique_key: id, strategy: check, check_cols: all}}]",
    "macros/greet.sql": "{% macro greet(names) %}{{ print(names | join(' and ')) }}{% endmacro %}",
}


class Airflow:
    """An Airflow instance for one test, on SQLite. `dags test` starts no server."""

    def __init__(self, run_peer: Callable[..., str], home: Path) -> None:
        self.run_peer, self.home = run_peer, home

    def run_command(self, command: str, dags: Path, **variables: Path) -> str:
        settings = {
            "AIRFLOW_HOME": self.home,
            "AIRFLOW__API__HOST": "127.0.0.1",
            "AIRFLOW__CORE__DAGS_FOLDER": dags,
            "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": 600,
            "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        }
        if not self.home.exists():
            self.run_peer("airflow", "airflow", "db", "migrate", env=settings)
        return self.run_peer("airflow", "airflow", *command.split(), env=settings | variables)

    def fetch_rows(self, query: str) -> list[tuple]:
        with closing(sqlite3.connect(self.home / "airflow.db")) as db:
            return db.execute(query).fetchall()

    def fetch_last_task_states(self) -> dict[str, str]:
        """The state of each task of the last run, in the order in which they started."""
        last = "select dag_id, run_id from dag_run order by id desc limit 1"
        tasks = f"select task_id, state from task_instance where (dag_id, run_id) = ({last})"
        return dict(self.fetch_rows(f"{tasks} order by start_date"))


@pytest.fixture
def airflow(run_peer: Callable[..., str], tmp_path: Path) -> Airflow:
    return Airflow(run_peer, tmp_path / "airflow")


@pytest.fixture
def shop(tmp_path: Path, executable: Path) -> Project:
    warehouse = DuckDb(tmp_path)
    project = Project(tmp_path / "shop", executable, warehouse)
    project.write_files(SHOP)
    project.write_profile(path=str(warehouse.path))
    project.execute_sql(
        "create table scans as select 1 as id, timestamp '2020-01-01' as seen from range(2)"
    )
    return project


def run_features_dag(airflow: Airflow, shop: Project, dag: str) -> str:
    output = airflow.run_command(
        f"dags test {dag}", Path(__file__).parent / "dags", SHOP_PROJECT=shop.root
    )
    assert set(airflow.fetch_last_task_states().values()) == {"success"}
    assert shop.fetch_rows("select id from parcels") == [(1,), (1,)]
    return output


def test_the_example_runs_two_days_with_a_task_for_each_node(
    airflow: Airflow, tpch: Path, two_days: Iterator[int], executable: Path
) -> None:
    dags = ROOT / "examples/airflow/dags"
    for day in two_days:
        output = airflow.run_command(
            f"dags test tpch_daily 2026-01-0{day}", dags, TPCH_PROJECT=tpch
        )
        tasks = airflow.fetch_last_task_states()
        assert set(tasks.values()) == {"success"}
        assert output.count("Done. PASS=1 WARN=0 ERROR=0") >= len(tasks) - 1

    listed = subprocess.check_output(
        [executable, "ls", "--output", "name", "--exclude-resource-type", "source"],
        cwd=tpch,
        text=True,
    )
    order = [re.sub(r"^build\.|_(run|snapshot|[0-9a-f]{10})$", "", task) for task in tasks]
    assert order[0] == "load"
    assert sorted(order[1:]) == sorted(listed.split())
    chain = ["fct_orders", "unique_fct_orders_order_key", "dim_customers"]
    assert [name for name in order if name in chain] == chain


def test_cosmos_reads_warnings_freshness_and_docs(airflow: Airflow, shop: Project) -> None:
    assert "Ann and Bo" in run_features_dag(airflow, shop, "local")
    notes = list(map(json.loads, (shop.root.parent / "notes.jsonl").read_text().splitlines()))
    [(_, (stale, _)), (_, (tests, details)), (_, files)] = notes
    assert stale == ["raw.scans"]
    assert tests == ["unique_parcels_id"]
    assert details[0].startswith("Got 1 result")
    assert {"index.html", "manifest.json", "catalog.json"} <= set(files)


def test_watcher_mode_follows_one_build(airflow: Airflow, shop: Project) -> None:
    run_features_dag(airflow, shop, "watcher")
    xcom_values = dict(airflow.fetch_rows("select key, value from xcom"))
    assert "least" not in xcom_values["model__shop__parcels_compiled_sql"]
    assert "id >= 0" in xcom_values["model__shop__parcels_compiled_sql"]
    assets = airflow.fetch_rows("select uri from asset_event join asset on asset.id = asset_id")
    assert sorted(uri.rpartition("/")[2] for (uri,) in assets) == ["depots", "history", "parcels"]
