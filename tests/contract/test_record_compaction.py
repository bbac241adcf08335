"""`_drumlin_records` stays bounded, and its order does not depend on the writers' clocks."""

import json
from datetime import UTC, datetime, timedelta

import pytest

EVENTS = "select 1 as id, timestamp '{{ var('begin', '2025-03-01') }} 10:00:00' as happened_at"
MICROBATCH = (
    "{{ config(materialized='incremental', incremental_strategy='microbatch', unique_key='id', "
    "event_time='happened_at', batch_size='day', begin=var('begin')) }}"
    "select * from {{ ref('events') }}"
)
MODELS = {
    "models/events.sql": "{{ config(materialized='table', event_time='happened_at') }}" + EVENTS,
    "models/daily.sql": MICROBATCH,
    "models/uncompacted.sql": MICROBATCH,
}


def copy_records(project, table, kind, first_time, copy_count=2500):
    """Insert copies of the table's latest record of `kind`, a second apart from `first_time` on."""
    [(name, subject, detail)] = project.fetch_rows(
        f"select table_name, subject, detail from main._drumlin_records where kind = '{kind}' "
        f"and lower(table_name) = '{table}' order by recorded_at desc limit 1"
    )
    rows = (
        f"(1, '{name}', '{kind}', '{subject}', '{detail}', '{first_time + timedelta(seconds=index)}')"
        for index in range(copy_count)
    )
    project.execute_sql(f"insert into main._drumlin_records values {', '.join(rows)}")


def count_records(project, kind):
    return project.fetch_value(f"select count(*) from main._drumlin_records where kind = '{kind}'")


def test_only_the_latest_run_records_are_kept(project):
    project.write_files({"models/orders.sql": "{{ config(materialized='incremental') }}" + EVENTS})
    project.run_command("run")
    copy_records(project, "orders", "run", datetime(2020, 1, 1))
    project.run_command("run")
    assert count_records(project, "run") == 1001
    assert project.fetch_value("select count(*) from orders") == 2


def test_a_checkpoint_keeps_the_pending_batches_of_a_writer_whose_clock_was_ahead(project):
    days = [(datetime.now() - timedelta(days=count)).date() for count in (8, 4, 3, 2)]
    project.write_files(MODELS)
    run = f"run --vars '{{begin: \"{days[0]}\"}}'"
    project.run_command(f"{run} --event-time-start {days[0]} --event-time-end {days[1]}")
    copy_records(project, "daily", "batch", datetime(2999, 1, 1))
    window = f"--event-time-start {days[2]} --event-time-end {days[3]}"
    project.run_command(f"{run} {window}")
    project.run_command(f"{run} {window}")
    assert count_records(project, "batch") < 30
    project.run_command(run)
    compacted, expected = (
        result["batch_results"]["successful"]
        for result in project.read_results()
        if result["batch_results"]
    )
    assert compacted == expected
    loaded_days = {start[:10] for start, _ in expected}
    assert str(days[1]) in loaded_days and str(days[0]) not in loaded_days


def test_a_file_is_loaded_once_after_its_records_are_compacted(project):
    table = "{name: stops, config: {meta: {load: {files: 'in/*.csv'}}}}"
    project.write_files(
        {
            "models/sources.yml": f"sources: [{{name: main, tables: [{table}]}}]",
            "in/a.csv": "id\n1\n",
            "in/b.csv": "id\n2\n",
        }
    )
    project.run_command("load")
    project.write_files({"in/c.csv": "id\n3\n"})
    project.run_command("load")
    copy_records(project, "stops", "loaded_file", datetime(2999, 1, 1))
    project.run_command("load")
    assert count_records(project, "loaded_file") < 10
    assert project.fetch_rows("select id from stops order by id") == [(1,), (2,), (3,)]
    project.write_files({"in/b.csv": "id\n4\n"})
    project.run_command("load", exit_code=1)
    assert project.read_error_codes() == ["changed_file"]


@pytest.mark.parametrize(("first_time", "is_known"), [(datetime(2020, 1, 1), True), (None, False)])
def test_retry_does_not_repeat_a_run_whose_record_may_be_compacted(project, first_time, is_known):
    project.write_files({"models/orders.sql": "{{ config(materialized='incremental') }}" + EVENTS})
    project.run_command("run")
    started_at = datetime.now(UTC).replace(tzinfo=None)
    copy_records(project, "orders", "run", first_time or started_at)
    header = {"format": 1, "invocation_id": "killed", "started_at": f"{started_at.isoformat()}Z"}
    journal = [
        header | {"args": project.read_json("target/run_results.json")["args"]},
        {"plan": {"model.shop.orders": None}},
        {"started": "model.shop.orders"},
    ]
    project.write_files({"target/run_journal.jsonl": "\n".join(map(json.dumps, journal))})
    for _ in range(1 if is_known else 2):
        project.run_command("retry", exit_code=0 if is_known else 1)
        assert project.read_error_codes() == ([] if is_known else ["outcome_unknown"])
    assert project.fetch_value("select count(*) from orders") == (2 if is_known else 1)
