"""`load` from a stage, which the test server keeps in a directory."""

import json
from datetime import date
from decimal import Decimal

import duckdb
import pytest


@pytest.fixture
def shop(project, emulator):
    table = {"name": "orders", "config": {"meta": {"load": {"files": "@landing/orders/"}}}}
    source = {"name": "raw", "schema": "main", "tables": [table]}
    project.write_files({"models/sources.yml": json.dumps({"sources": [source]})})
    project.execute_sql(f"create stage landing url = 'file://{project.root}/stage'")
    return project


def test_each_file_is_copied_once_with_the_added_columns(shop, emulator):
    shop.write_files(
        {
            "stage/orders/it's.csv": "id,zip,amount,day\n1,007,2,2026-03-01\n",
            "stage/other.csv": "x\n1\n",
        }
    )
    shop.run_command("load")
    shop.write_files({"stage/orders/late/b.csv": "ZIP,id,day,amount\n100,2,2026-03-02,2.25\n"})
    assert shop.run_command("load").contains("1 row from 1 file, 1 already loaded")
    assert len(emulator.fetch_statements("^copy into")) == 2
    assert shop.fetch_rows(
        "select id, zip, amount, day, _loaded_file from orders order by _loaded_at"
    ) == [
        (1, "007", 2, date(2026, 3, 1), "@landing/orders/it's.csv"),
        (2, "100", Decimal("2.25"), date(2026, 3, 2), "@landing/orders/late/b.csv"),
    ]


def test_a_changed_or_bad_file_is_reported_and_changes_nothing(shop):
    shop.write_files({"stage/orders/a.csv": "id,n\n1,1\n"})
    shop.run_command("load")
    shop.write_files({"stage/orders/a.csv": "id,n\n2,2\n", "stage/orders/b.csv": "id,n\n3,3,3\n"})
    result = shop.run_command("load", exit_code=1)
    assert result.contains("@landing/orders/a.csv has changed") and result.contains(
        "@landing/orders/b.csv"
    )
    assert shop.fetch_rows("select id from orders") == [(1,)]
    shop.write_files({"stage/orders/b.csv": "id,n\n3,3\n"})
    shop.run_command("load --reload @landing/orders/a.csv")
    assert shop.fetch_rows("select id from orders order by id") == [(2,), (3,)]


def test_parquet_and_json_lines_load(shop):
    shop.write_files({"stage/orders/b.jsonl": '{"id": 2, "code": "010", "tags": [1, 2]}\n'})
    duckdb.sql("select 1 as id, '007' as code, [1] as tags").write_parquet(
        str(shop.root / "stage/orders/a.parquet")
    )
    shop.run_command("load")
    assert shop.fetch_rows("select id, code, array_size(tags) from orders order by id") == [
        (1, "007", 1),
        (2, "010", 2),
    ]


@pytest.mark.parametrize("separator", ["", "/"])
def test_a_stage_url_may_end_with_or_without_a_slash(shop, separator):
    shop.execute_sql(f"create or replace stage landing url = 'file://{shop.root}/stage{separator}'")
    shop.write_files({"stage/orders/a.csv": "id,n\n1,1\n"})
    shop.run_command("load")
    assert shop.fetch_rows("select id, _loaded_file from orders") == [(1, "@landing/orders/a.csv")]


def test_an_identical_upload_to_an_encrypted_stage_is_not_a_change(shop):
    url = f"file://{shop.root}/stage"
    shop.execute_sql(f"create or replace stage landing url = '{url}' encryption = snowflake_full")
    for _ in range(2):
        shop.write_files({"stage/orders/a.csv": "id,n\n1,1\n"})
        result = shop.run_command("load")
    assert result.contains("1 already loaded")
    assert shop.fetch_rows("select id from orders") == [(1,)]


def test_a_missing_file_format_privilege_is_reported(shop, emulator):
    shop.write_files({"stage/orders/a.csv": "id,n\n1,1\n"})
    emulator.inject_fault("deny", "file format")
    assert shop.run_command("load", exit_code=1).contains(
        "needs the privilege CREATE FILE FORMAT on schema"
    )


def test_a_missing_stage_is_reported(project):
    table = {"name": "orders", "config": {"meta": {"load": {"files": "@absent/orders/"}}}}
    project.write_files(
        {"models/sources.yml": json.dumps({"sources": [{"name": "raw", "tables": [table]}]})}
    )
    assert project.run_command("load", exit_code=1).contains("the stage @absent does not exist")
