import json
import re
from pathlib import Path

import pytest

from tools.demo import run_demo
from tools.tpch_data import connect


def test_the_second_day_writes_only_new_rows_and_records_the_changed_customer(
    executable: Path, tmp_path: Path, capfd: pytest.CaptureFixture[str]
):
    directory = tmp_path / "demo"
    run_demo(executable, directory)

    second_day = capfd.readouterr().out.partition("Day 2")[2]
    assert re.search(r"\.fct_order_items\b.*\b4,?179\b", second_day), second_day
    assert re.search(r"\.order_lines\b.*\b[\d,]+ keys recomputed", second_day), second_day
    assert "+295,635 rows, making 295,635" in second_day
    assert "+4,179 rows, making 299,814" in second_day
    assert re.search(r"BUILDING +closed at .*\n.*AUTOMOBILE +current", second_day)

    results = json.loads((directory / "target/run_results.json").read_text())["results"]
    unique = "test.tpch.unique_fct_order_items_order_item_key."
    assert [r["status"] for r in results if r["unique_id"].startswith(unique)] == ["pass"]
    assert len(results) == 55
    refreshes = {r["unique_id"]: r["adapter_response"].get("refresh") for r in results}
    assert refreshes["model.tpch.order_lines"] == "reused"
    assert {result["status"] for result in results} == {"success", "pass"}

    with connect(directory / "tpch.duckdb") as db:
        items = "select count(*), count(distinct order_item_key) from dev_marts.fct_order_items"
        assert db.execute(items).fetchall() == [(299_814, 299_814)]
        assert db.execute("select count(*) from raw.customer").fetchall() == [(7_500,)]
        segments = "select sum(line_count) from dev_marts.agg_segment_revenue"
        assert db.execute(segments).fetchall() == [(299_814,)]
        versions = "select count(*), count(dbt_valid_to) from dev_snapshots.snap_customers"
        assert db.execute(versions).fetchall() == [(7_501, 1)]
