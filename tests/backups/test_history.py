import json

import pytest

SNAPSHOT = """{% snapshot stock %}
{{ config(unique_key=['site', 'slot'], strategy='timestamp', updated_at='counted',
    dbt_valid_to_current="cast('9999-12-31' as timestamp)",
    snapshot_meta_column_names={'dbt_valid_from': 'since'}) }}
select * from raw_stock{% endsnapshot %}"""


@pytest.fixture
def stock(project):
    project.write_files({"snapshots/stock.sql": SNAPSHOT, "models/plain.sql": "select 1 as a"})
    project.execute_sql("""
        create table raw_stock (site varchar, slot integer, item varchar, amount integer,
            counted timestamp);
        insert into raw_stock values ('O''Hare', 2, 'nuts', 5, '2026-02-01'),
            ('east', null, 'bolts', 6, '2026-02-01')""")
    project.run_command("snapshot")
    project.execute_sql("update raw_stock set amount = null, counted = '2026-03-01' where slot = 2")
    project.run_command("snapshot")
    return project


def fetch_history_rows(project, *arguments):
    found = json.loads(
        project.run_command(["history", "stock", "--output", "json", *arguments]).output
    )
    return [list(version["row"].values())[4:6] for version in found["versions"]]


def test_versions_are_shown_by_key_and_by_time(stock):
    text = stock.run_command(["history", "stock", "--key", "O'Hare", "2"])
    assert text.contains("| 2026-02-01 00:00:00 | 2026-03-01 00:00:00 | O'Hare | 2 | nuts | 5 |")
    assert text.contains("| 2026-03-01 00:00:00 | current | O'Hare | 2 | nuts | null * |")
    assert not text.contains("bolts")
    assert sorted(fetch_history_rows(stock, "--at", "2026-03-01")) == [
        ["bolts", "6"],
        ["nuts", None],
    ]
    assert fetch_history_rows(stock, "--key", "east,null", "--at", "2026-02-02") == [["bolts", "6"]]
    assert stock.run_command("history stock --key east x", exit_code=1).contains(
        "no version with site, slot = east"
    )


@pytest.mark.parametrize("project", ["duckdb"], indirect=True)
def test_keys_and_times_accept_informal_formats(stock):
    key = ["--key", "slot=2", "site=O'Hare"]
    for before in ("2026-02-28T23:59:59Z", "2026-03-01 01:00+02:00", "2026/2/28", "Feb 28, 2026"):
        assert fetch_history_rows(stock, *key, "--at", before) == [["nuts", "5"]]
    for after in ("1 March 2026", "2026-3-1 8:00", "now"):
        assert fetch_history_rows(stock, *key, "--at", after) == [["nuts", None]]
    assert stock.run_command("history stock --at 2020-01-01").contains("No version was valid")
    assert stock.run_command("history stock --limit 2").contains("Showing 2 of 3 versions")
    assert stock.run_command("history stock --at 03/01/2026", exit_code=1).contains("is not a time")
    assert stock.run_command("history stock --key east", exit_code=1).contains(
        "the key is site, slot"
    )
    assert stock.run_command("history stok", exit_code=2).contains("did you mean 'stock'")
    assert stock.run_command("history plain", exit_code=2).contains("only a snapshot")
