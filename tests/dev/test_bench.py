from pathlib import Path

import pytest

from bench.report import format_outcomes
from bench.runner import Outcome
from bench.scenarios import Command, create_tpch_scenario
from bench.tables import SNAPSHOT_TIME_COLUMNS, find_differing_tables, read_tables
from bench.targets import Measurement
from tools.tpch_data import connect

TABLE = "create table t as from (values (1, 'a', now()), (2, null, null)) v(id, x, dbt_valid_to)"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("create or replace table t as from t order by id desc", []),
        ("update t set dbt_valid_to = '2000-01-01' where id = 1", []),
        ("create table _drumlin_files as select 1", []),
        ("update t set dbt_valid_to = null", ["main.t"]),
        ("update t set id = 3 - id", ["main.t"]),
        ("insert into t from t", ["main.t"]),
        ("alter table t rename x to y", ["main.t"]),
        ("create view v as from t", ["main.v"]),
    ],
)
def test_tables_differ_by_content_but_not_by_order_or_clock(tmp_path: Path, change, expected):
    def read_tables_after(name: str, statements: str):
        with connect(tmp_path / name) as db:
            db.execute(statements)
        return read_tables(tmp_path / name, SNAPSHOT_TIME_COLUMNS)

    ours, theirs = (
        read_tables_after("a.duckdb", TABLE),
        read_tables_after("b.duckdb", f"{TABLE}; {change}"),
    )
    assert find_differing_tables(ours, theirs) == expected


def test_a_row_runs_only_the_steps_that_lead_to_it(tmp_path: Path):
    steps = create_tpch_scenario(1, tmp_path).select_steps(["tpch-next"])
    names = [step.row if isinstance(step, Command) else "change" for step in steps]
    assert names == ["tpch-first", "change", "tpch-next"]


def test_ratios_pair_the_measurements():
    ours = Outcome("ours", [Measurement(0, seconds, 1) for seconds in (1, 2, 4)])
    theirs = Outcome("theirs", [Measurement(0, seconds, 1) for seconds in (5, 4, 12)])
    assert list(format_outcomes([ours, theirs]))[1].endswith("3.00x (2.00-5.00)")
