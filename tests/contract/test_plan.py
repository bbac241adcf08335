"""`drumlin plan` predicts what the run then does."""

import json

import pytest

RAW = "{{ target.schema }}.raw_trips"
DAYS = "--event-time-start 2026-01-02 --event-time-end 2026-01-04"


@pytest.fixture
def trips(project):
    project.execute_sql("create table raw_trips (id int, fare int, seen timestamp)")
    project.execute_sql(
        "insert into raw_trips values (1, 10, '2026-01-02'), (2, 20, '2026-01-02'), (3, 30, '2026-01-03')"
    )
    return project


def render_incremental_model(settings="", query="select * from {{ ref('stg') }}"):
    return f"{{{{ config(materialized='incremental', {settings}) }}}} {query}"


def render_snapshot(name, settings):
    return (
        f"{{% snapshot {name} %}}{{{{ config(unique_key='id', strategy='check', check_cols='all', {settings}) }}}}"
        "select * from {{ ref('stg') }} {% endsnapshot %}"
    )


def run_plan(project, flags=""):
    document = json.loads(project.run_command(f"plan --output json {flags}").output)
    return {node["name"]: node for node in document["nodes"]}


def get_actions(nodes):
    return {name: node["action"] for name, node in nodes.items()}


def get_row_counts(nodes):
    return {name: tuple(node["rows"].values()) for name, node in nodes.items() if node["rows"]}


def get_column_changes(node):
    return [(column["change"], column["name"].lower()) for column in node["columns"]]


def fetch_relation_names(project):
    return sorted(
        project.fetch_rows("select table_schema, table_name from information_schema.tables")
    )


def test_plan_writes_nothing_and_runs_no_hook(trips):
    hook = "create table {{ target.schema }}.hooked as select 1 as id"
    trips.write_files(
        {
            "dbt_project.yml": f"name: shop\nversion: '1.0'\nprofile: shop\non-run-start: '{hook}'",
            "seeds/fees.csv": "fee\n1\n",
            "models/stg.sql": f"{{{{ config(schema='new') }}}} {{{{ print('noise') }}}} select * from {RAW}",
            "models/fct.sql": render_incremental_model(f'pre_hook="{hook}"'),
            "models/due.sql": render_incremental_model(query="select * from {{ ref('fees') }}"),
            "models/sly.sql": "{% do run_query('delete from ' ~ target.schema ~ '.raw_trips') %} select 1 as id",
            "models/inner_trips.sql": "{{ config(materialized='ephemeral') }} select 1 as id",
            "snapshots/fares.sql": render_snapshot("fares", ""),
            "tests/none.sql": "select * from {{ ref('fct') }} where false",
        }
    )
    before = fetch_relation_names(trips)
    nodes = run_plan(trips, "--rows")
    first = dict.fromkeys(["fees", "stg", "fct", "due", "sly", "fares"], "first_build")
    assert get_actions(nodes) == first | {"inner_trips": "inline", "none": "test"}
    assert get_row_counts(nodes) == {"fct": (3, 0, 0), "fares": (3, 0, 0)}
    assert "until fees is built" in nodes["due"]["not_known"][0]
    assert "did not run: delete from" in nodes["sly"]["not_known"][0]
    assert fetch_relation_names(trips) == before
    assert trips.fetch_value("select count(*) from raw_trips") == 3
    assert json.loads(trips.run_command("plan -s absent --output json").output)["nodes"] == []


def test_plan_reports_reasons(trips):
    trips.write_files(
        {
            "models/stg.sql": f"select * from {RAW}",
            "models/kept.sql": render_incremental_model(
                "unique_key='id', incremental_strategy='merge'"
            ),
            "models/guarded.sql": render_incremental_model("full_refresh=false"),
            "models/emptied.sql": render_incremental_model(),
            "models/was_view.sql": "select * from {{ ref('stg') }}",
        }
    )
    trips.run_command("run")
    trips.execute_sql("delete from emptied")
    trips.write_files(
        {
            "models/was_view.sql": render_incremental_model(),
            "models/fresh.sql": render_incremental_model(),
        }
    )
    result = trips.run_command("plan")
    assert result.contains(
        "kept: incremental (the table exists, and the batch is written by merge on id)"
    )
    assert result.contains("emptied: rebuild (the table is empty")
    assert result.contains("was_view: rebuild (it is stored as a view, and becomes a table)")
    assert result.contains("fresh: first build")
    result = trips.run_command("plan --full-refresh -s kept guarded")
    assert result.contains("kept: rebuild (--full-refresh was given)")
    assert result.contains(
        "guarded: incremental (the table exists and its config sets full_refresh"
    )
    assert not result.contains("emptied")


def test_it_sees_column_changes_through_a_parent_that_is_not_rebuilt_yet(trips):
    policies = ("ignore", "fail", "append_new_columns", "sync_all_columns")
    trips.write_files(
        {
            f"models/by_{name}.sql": render_incremental_model(f"on_schema_change='{name}'")
            for name in policies
        }
    )
    trips.write_files(
        {
            "models/stg.sql": f"select * from {RAW}",
            "snapshots/fares.sql": render_snapshot("fares", ""),
        }
    )
    trips.run_command("build")
    assert not any(node["columns"] for node in run_plan(trips).values())
    trips.write_files({"models/stg.sql": f"select id, fare + 0.5 as fare, 1 as tip from {RAW}"})
    nodes = run_plan(trips, "--rows")
    assert get_column_changes(nodes["by_append_new_columns"]) == [
        ("add", "tip"),
        ("keep", "seen"),
        ("widen", "fare"),
    ]
    assert get_column_changes(nodes["by_sync_all_columns"]) == [
        ("add", "tip"),
        ("drop", "seen"),
        ("widen", "fare"),
    ]
    assert get_column_changes(nodes["fares"]) == [("add", "tip"), ("widen", "fare")]
    assert get_row_counts(nodes)["fares"] == (3, 3, 0)
    rejected = {name for name, node in nodes.items() if node["refusal"]}
    assert run_plan(trips, "-s by_fail")["by_fail"]["refusal"] is None  # stg stays as it is

    trips.run_command("build", exit_code=1)
    failed = {
        name.split(".")[-1] for name, status in trips.read_statuses().items() if status == "error"
    }
    assert rejected == failed == {"by_ignore", "by_fail"}


@pytest.mark.parametrize("kind", ["table", "view"])
def test_it_sees_the_source_through_a_parent_whose_logic_is_unchanged(trips, kind):
    trips.write_files(
        {
            "models/stg.sql": f"{{{{ config(materialized='{kind}') }}}} select * from {RAW}",
            "models/fct.sql": render_incremental_model("on_schema_change='append_new_columns'"),
        }
    )
    trips.run_command("run")
    trips.run_command("run --empty -s stg")
    trips.execute_sql("alter table raw_trips add column tip int")
    assert get_column_changes(run_plan(trips)["fct"]) == [("add", "tip")]
    assert get_row_counts(run_plan(trips, "--rows"))["fct"] == (3, 0, 0)


def test_rows_are_those_that_the_run_then_writes(trips):
    strategies = {
        "appended": "incremental_strategy='append'",
        "merged": "incremental_strategy='merge', unique_key='id'",
        "merged_lately": "incremental_strategy='merge', unique_key='id', "
        "incremental_predicates=['DBT_INTERNAL_DEST.id > 1']",
        "replaced": "incremental_strategy='delete+insert', unique_key='id'",
        "overwritten": "incremental_strategy='insert_overwrite', partition_by='seen', meta={'overwrite': 'partitions'}",
        "windowed": "incremental_strategy='microbatch', unique_key='id', event_time='seen', batch_size='day', begin='2026-01-02'",
    }
    trips.write_files(
        {f"models/{name}.sql": render_incremental_model(text) for name, text in strategies.items()}
    )
    trips.write_files(
        {
            "models/stg.sql": f"{{{{ config(materialized='table', event_time='seen') }}}} select * from {RAW}",
            "snapshots/fares.sql": render_snapshot("fares", "hard_deletes='invalidate'"),
        }
    )
    assert set(get_row_counts(run_plan(trips, f"--rows {DAYS}")).values()) == {(3, 0, 0)}
    trips.run_command(f"build {DAYS}")
    trips.execute_sql("delete from raw_trips where id = 3")
    trips.execute_sql("update raw_trips set fare = 21 where id = 2")
    trips.execute_sql("insert into raw_trips values (4, 40, '2026-01-02')")

    nodes = run_plan(trips, f"--rows {DAYS}")
    assert [batch["start"][:10] for batch in nodes["windowed"]["batches"]] == [
        "2026-01-02",
        "2026-01-03",
    ]
    predicted = get_row_counts(nodes)
    assert predicted.pop("stg") == (3, 0, 3)
    assert predicted.pop("fares") == (2, 2, 0)
    assert predicted == {
        "appended": (3, 0, 0),
        "merged": (1, 2, 0),
        "merged_lately": (2, 1, 0),
        "replaced": (1, 2, 0),
        "overwritten": (3, 0, 2),
        "windowed": (3, 0, 3),
    }
    trips.run_command(f"build {DAYS}")
    results = trips.read_json("target/run_results.json")["results"]
    messages = {result["unique_id"].split(".")[-1]: result["message"] for result in results}
    assert "2 opened, 2 closed" in messages["fares"]
    for name, (inserted, updated, deleted) in predicted.items():
        assert f"{inserted} inserted, {updated} updated" in messages[name]
        assert (f"{deleted} deleted" in messages[name]) == (deleted > 0)

    trips.execute_sql("insert into raw_trips values (4, 41, '2026-01-02')")
    assert "4" in run_plan(trips, "--rows -s +merged")["merged"]["refusal"]
