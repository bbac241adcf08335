"""What an audit does on every warehouse."""

import csv
from datetime import UTC, datetime, timedelta

import pytest

NEW_ROWS = """select * from raw_trips
{% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}"""
TODAY = datetime.now(UTC).date()
BEGIN = TODAY - timedelta(days=2)
KINDS = {
    "table": {"models/trips.sql": "{{ config(materialized='table') }} select * from raw_trips"},
    "incremental": {
        "models/trips.sql": "{{ config(materialized='incremental', unique_key='id', "
        "on_schema_change='append_new_columns') }}" + NEW_ROWS
    },
    "microbatch": {
        "models/trips.sql": "{{ config(materialized='incremental', event_time='taken_on', "
        "incremental_strategy='microbatch', batch_size='day', lookback=2, "
        f"on_schema_change='append_new_columns', begin='{BEGIN}') }}}} select * from raw_trips"
    },
    "snapshot": {
        "snapshots/trips.sql": "{% snapshot trips %} {{ config(unique_key='id', strategy='check', "
        "check_cols=['fare']) }} select * from raw_trips {% endsnapshot %}"
    },
}


def make_fare_test_files(tests="not_null", kind="incremental"):
    section = "snapshots" if kind == "snapshot" else "models"
    columns = f"[{{name: id, data_tests: [unique]}}, {{name: fare, data_tests: [{tests}]}}]"
    return {"models/schema.yml": f"{section}: [{{name: trips, columns: {columns}}}]"}


def read_statuses_by_name(project):
    """Each node's status by name. Asserts that no node is listed twice."""
    results = project.read_json("target/run_results.json")["results"]
    by_name = {result["unique_id"].split(".")[2]: result["status"] for result in results}
    assert len(by_name) == len(results)
    return by_name


def fetch_ids(project, table="trips"):
    return [id for (id,) in project.fetch_rows(f"select id from {table} order by id")]


def fetch_columns(project, table="trips"):
    return project.fetch_rows(
        "select lower(column_name), data_type, numeric_scale from information_schema.columns "
        f"where lower(table_name) = '{table}' order by ordinal_position"
    )


def insert_source_rows(project, id, fare, day=TODAY):
    project.execute_sql(
        f"insert into raw_trips (id, fare, taken_on) values ({id}, {fare}, '{day}')"
    )


def read_failing_rows(project):
    return {
        path.name: list(csv.reader(path.read_text().lower().splitlines()))
        for path in project.root.glob("target/audit/*")
    }


@pytest.fixture
def shop(project):
    project.execute_sql("create table raw_trips (id integer, fare integer, taken_on date)")
    insert_source_rows(project, 1, 10, BEGIN)
    project.write_files(KINDS["incremental"] | make_fare_test_files())
    return project


@pytest.mark.parametrize("kind", KINDS)
def test_a_failing_batch_is_not_published_until_it_is_fixed(shop, kind):
    (shop.root / "models/trips.sql").unlink()
    shop.write_files(KINDS[kind] | make_fare_test_files(kind=kind))
    shop.write_files({"models/child.sql": "select id from {{ ref('trips') }}"})
    shop.execute_sql("update raw_trips set fare = null")
    shop.run_command("build --audit", exit_code=1)
    assert fetch_columns(shop) == []

    shop.execute_sql("update raw_trips set fare = 10")
    shop.run_command("retry")
    assert set(read_statuses_by_name(shop).values()) == {"success", "pass"}
    assert len(read_statuses_by_name(shop)) == 4
    assert read_failing_rows(shop) == {}

    insert_source_rows(shop, 2, 20, BEGIN)
    insert_source_rows(shop, 3, "null")
    for flags in ("", "--full-refresh"):
        result = shop.run_command(f"build --audit {flags}", exit_code=1)
        assert result.contains("publication blocked by not_null_trips_fare")
        assert read_statuses_by_name(shop) == {
            "trips": "error",
            "unique_trips_id": "pass",
            "not_null_trips_fare": "fail",
            "child": "skipped",
        }
        assert fetch_ids(shop) == fetch_ids(shop, "child") == [1]
        header, row = read_failing_rows(shop)["trips.not_null_trips_fare.csv"]
        assert (header[:3], row[:3]) == (["id", "fare", "taken_on"], ["3", "", str(TODAY)])

    shop.execute_sql("update raw_trips set fare = 30 where id = 3")
    assert shop.run_command("build --audit").contains("audited by 2 tests")
    assert fetch_ids(shop) == [1, 2, 3]


@pytest.mark.parametrize("kind", ["incremental", "microbatch", "snapshot"])
def test_column_changes_wait_for_the_audit(shop, kind):
    (shop.root / "models/trips.sql").unlink()
    shop.write_files(KINDS[kind])
    shop.write_files({"models/schema.yml": "version: 2"})
    shop.run_command("build")
    before = fetch_columns(shop)
    shop.execute_sql(
        "drop table raw_trips;"
        "create table raw_trips (id integer, fare decimal(12, 2), taken_on date, tip integer)"
    )
    insert_source_rows(shop, 1, 10, BEGIN)
    insert_source_rows(shop, 2, 2.25)
    shop.write_files(
        {"tests/tipped.sql": "select * from {{ ref('trips') }} where id > 1 and tip is null"}
    )
    result = shop.run_command("build --audit", exit_code=1)
    assert read_statuses_by_name(shop)["tipped"] == "fail"
    assert not result.contains("widened")
    assert (fetch_columns(shop), fetch_ids(shop)) == (before, [1])

    shop.execute_sql("update raw_trips set tip = 5")
    assert shop.run_command("build --audit").output.lower().count("widened fare") == 1
    assert shop.fetch_rows("select fare, tip from trips where id = 2") == [(2.25, 5)]
    assert fetch_ids(shop) == [1, 2]


def test_stored_failures_outlive_the_rollback(shop):
    shop.run_command("build --audit --store-failures")
    stored = shop.read_json("target/run_results.json")["results"]
    relation = {result["unique_id"].split(".")[2]: result["relation_name"] for result in stored}
    query = f"select id, fare, taken_on from {relation['not_null_trips_fare']}"
    assert shop.fetch_rows(query) == []
    insert_source_rows(shop, 2, "null")
    shop.run_command("build --audit --store-failures", exit_code=1)
    assert (fetch_ids(shop), shop.fetch_rows(query)) == ([1], [(2, None, TODAY)])

    shop.write_files(make_fare_test_files("{not_null: {config: {severity: warn}}}"))
    insert_source_rows(shop, 3, "null")
    shop.run_command("build --audit --store-failures")
    assert read_statuses_by_name(shop)["not_null_trips_fare"] == "warn"
    assert (fetch_ids(shop), len(shop.fetch_rows(query))) == ([1, 2, 3], 2)


def test_a_test_error_blocks_the_batch_and_other_tests_still_run(shop):
    shop.run_command("build")
    insert_source_rows(shop, 2, 20)
    shop.write_files({"tests/a_typo.sql": "select fair from {{ ref('trips') }}"})
    shop.write_files({"tests/b_dear.sql": "select * from {{ ref('trips') }} where fare > 15"})
    assert shop.run_command("build --audit", exit_code=1).contains("fair")
    assert [read_statuses_by_name(shop)[name] for name in ("a_typo", "b_dear")] == [
        "error",
        "fail",
    ]
    assert fetch_ids(shop) == [1]


def test_a_test_cannot_commit_the_batch(shop):
    shop.run_command("build")
    insert_source_rows(shop, 2, 20)
    shop.write_files(
        {
            "tests/commits.sql": "{% if execute %}{% do run_query('commit') %}{% endif %}"
            "select * from {{ ref('trips') }} where id < 0"
        }
    )
    assert shop.run_command("build --audit", exit_code=1).contains("would commit the batch")
    assert fetch_ids(shop) == [1]


def test_a_post_hook_leaves_no_trace_of_a_bad_batch(shop):
    shop.execute_sql("create table builds (id integer)")
    hook = "insert into builds select max(id) from {{ this }}"
    settings = f"models: {{+post-hook: ['{hook}', 'commit']}}"
    shop.write_files({"dbt_project.yml": shop.read_file("dbt_project.yml") + settings})
    shop.run_command("build --audit")
    insert_source_rows(shop, 2, "null")
    shop.run_command("build --audit", exit_code=1)
    assert fetch_ids(shop) == fetch_ids(shop, "builds") == [1]


def test_both_ends_of_a_relationship_are_audited(shop):
    shop.execute_sql("create table raw_fares as select 10 as id")
    shop.write_files(
        {"models/z_fares.sql": "{{ config(materialized='table') }} select * from raw_fares"}
        | make_fare_test_files("{relationships: {arguments: {to: ref('z_fares'), field: id}}}")
    )
    shop.run_command("build --audit")
    insert_source_rows(shop, 2, 20)
    shop.run_command("build --audit", exit_code=1)
    assert fetch_ids(shop) == [1]
    shop.execute_sql("insert into raw_fares values (20)")
    shop.run_command("build --audit")
    assert fetch_ids(shop) == [1, 2]
