"""Concurrent runs, and runs that are interrupted or disconnected."""

import signal
import time

import pytest

NEW_ROWS = """select * from raw_orders
{% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}"""
MODELS = {
    "models/appended.sql": "{{ config(materialized='incremental') }}" + NEW_ROWS,
    "models/replaced.sql": """{{ config(materialized='incremental', unique_key='id',
        incremental_strategy='delete+insert') }} select * from raw_orders""",
    "models/batched.sql": """{{ config(materialized='incremental', incremental_strategy='microbatch',
        event_time='placed_on', batch_size='year', lookback=0,
        begin=run_started_at.strftime('%Y-01-01')) }}
        select *, current_date() as placed_on from raw_orders""",
    "snapshots/history.sql": """{% snapshot history %}
        {{ config(unique_key='id', strategy='check', check_cols='all') }} select * from raw_orders
        {% endsnapshot %}""",
}


@pytest.fixture
def shop(project):
    project.write_files(MODELS)
    project.execute_sql(
        "create table raw_orders (id integer, amount integer); insert into raw_orders values (1, 10)"
    )
    return project


def insert_source_rows(project, id, amount=10):
    project.execute_sql(f"insert into raw_orders values ({id}, {amount})")


def fetch_ids(project, table):
    return [id for (id,) in project.fetch_rows(f"select id from {table} order by id")]


def finish_process(process, exit_code=0):
    with process:
        output, _ = process.communicate()
    assert process.returncode == exit_code, output
    return output


def test_four_concurrent_runs_duplicate_no_row(shop):
    for round in range(1, 3):
        runs = [shop.start_command(f"build --target-path t{n} --log-path t{n}") for n in range(4)]
        for run in runs:
            finish_process(run)
        for table in ("appended", "replaced", "batched", "history"):
            assert fetch_ids(shop, table) == list(range(1, round + 1)), table
        insert_source_rows(shop, round + 1)
    assert shop.warehouse.list_tables() == {
        "raw_orders",
        "appended",
        "replaced",
        "batched",
        "history",
    }


@pytest.mark.parametrize("table", ["appended", "history"])
@pytest.mark.parametrize("is_first_build", [True, False])
def test_a_run_restarts_after_a_write_conflict(shop, emulator, table, is_first_build):
    if not is_first_build:
        shop.run_command(f"build -s {table}")
    insert_source_rows(shop, 2)
    emulator.inject_fault("hold", "^begin")
    slow = shop.start_command(f"build -s {table} --target-path slow")
    emulator.wait_for_held_statements()
    insert_source_rows(shop, 3)
    shop.run_command(f"build -s {table}")
    emulator.send_control(release=True)
    assert "another run wrote the table first" in finish_process(slow)
    assert fetch_ids(shop, table) == [1, 2, 3]


def test_a_widening_loses_no_row_that_another_run_adds(shop, emulator):
    shop.write_files(
        {"models/appended.sql": "{{ config(materialized='incremental') }} select {{ var('row') }}"}
    )
    shop.run_command(["run", "-s", "appended", "--vars", "row: 1 as id"])
    emulator.inject_fault("hold", "^begin")
    widening = shop.start_command(
        ["run", "-s", "appended", "--vars", "row: 2.5 as id", "--target-path", "slow"]
    )
    emulator.wait_for_held_statements()
    shop.run_command(["run", "-s", "appended", "--vars", "row: 3 as id"])
    emulator.send_control(release=True)
    finish_process(widening)
    assert fetch_ids(shop, "appended") == [1, 2.5, 3]


@pytest.mark.parametrize("table", ["replaced", "batched", "history"])
@pytest.mark.parametrize("fault", ["fail", "end_session"])
def test_a_failure_before_the_commit_leaves_the_table_unchanged(shop, emulator, table, fault):
    shop.run_command(f"build -s {table}")
    shop.execute_sql("update raw_orders set amount = 20")
    before = shop.fetch_rows(f"select * from {table}")
    emulator.inject_fault(fault, f"insert into main.{table}|insert into \\S*{table}")
    shop.run_command(f"build -s {table}", exit_code=1)
    assert shop.fetch_rows(f"select * from {table}") == before
    shop.run_command(f"build -s {table}")
    assert shop.fetch_value(f"select max(amount) from {table}") == 20


def test_a_lost_commit_has_an_unknown_outcome_and_is_not_repeated(shop, emulator):
    shop.write_files(
        {"models/appended.sql": "{{ config(materialized='incremental') }} select * from raw_orders"}
    )
    shop.run_command("run -s appended")
    emulator.inject_fault("lose_answer", "^commit")
    assert shop.run_command("run -s appended", exit_code=1).contains("outcome unknown")
    assert shop.run_command("retry").contains("already committed")
    assert fetch_ids(shop, "appended") == [1, 1]


@pytest.mark.parametrize(
    ("fault", "exit_code", "stored"), [("disconnect", 0, [1, 2]), ("lose_answer", 1, [1])]
)
def test_dml_whose_response_is_lost_never_runs_twice(shop, emulator, fault, exit_code, stored):
    shop.run_command("run -s appended")
    insert_source_rows(shop, 2)
    emulator.inject_fault(fault, r"insert into \S*appended")
    shop.run_command("run -s appended", exit_code=exit_code)
    assert len(emulator.fetch_statements(r"insert into \S*appended")) == 1
    assert fetch_ids(shop, "appended") == stored


def test_an_interrupt_cancels_the_running_statement(shop, emulator):
    shop.run_command("run -s replaced")
    emulator.inject_fault("hold", r"insert into \S*replaced")
    run = shop.start_command("run -s replaced")
    emulator.wait_for_held_statements()
    run.send_signal(signal.SIGINT)
    with run:
        run.communicate()
    assert run.returncode > 0
    assert emulator.fetch_log("abort")
    assert fetch_ids(shop, "replaced") == [1]
    shop.run_command("run -s replaced")


def test_a_rebuilds_table_is_dropped_once_its_run_is_killed_and_not_before(shop, emulator):
    shop.run_command("run -s replaced")
    shop.execute_sql("create table replaced__dbt_tmp_20260301 (id integer)")
    permanent_tables = shop.warehouse.list_tables() | {"appended"}
    emulator.inject_fault("hold", r"count\(.*replaced__dbt_tmp_")
    with shop.start_command("run -s replaced --full-refresh --target-path slow") as rebuild:
        emulator.wait_for_held_statements()
        shop.run_command("run -s appended")
        staging_tables = shop.warehouse.list_tables() - permanent_tables
        rebuild.kill()
    emulator.send_control(release=True)
    assert len(staging_tables) == 1
    shop.run_command("compile")
    assert shop.warehouse.list_tables() == permanent_tables | staging_tables
    assert shop.run_command("run -s appended").contains("which a killed run left")
    assert shop.warehouse.list_tables() == permanent_tables
    assert fetch_ids(shop, "replaced") == [1]


def test_a_read_only_command_drops_no_abandoned_table(shop, emulator):
    shop.run_command("run -s replaced")
    emulator.inject_fault("hold", r"count\(.*replaced__dbt_tmp_")
    with shop.start_command("run -s replaced --full-refresh") as rebuild:
        emulator.wait_for_held_statements()
        rebuild.kill()
    emulator.send_control(release=True)
    tables = shop.warehouse.list_tables()
    shop.run_command("plan --rows -s replaced")
    assert shop.warehouse.list_tables() == tables


def test_a_token_merge_is_retried_when_its_lock_has_too_many_waiters(shop, emulator):
    shop.run_command("run -s appended")
    insert_source_rows(shop, 2)
    for _ in range(2):
        emulator.inject_fault("too_many_waiters", "^merge .*_drumlin_turns")
    shop.run_command("run -s appended")
    assert fetch_ids(shop, "appended") == [1, 2]


def test_many_threads_do_not_exceed_the_limit_on_lock_waiters(project, emulator):
    model = "{{ config(materialized='incremental') }} select 1 as id"
    project.write_files({f"models/m{number}.sql": model for number in range(24)})
    for number in range(24):
        project.execute_sql(f"create table m{number} as select 1 as id")
    emulator.inject_fault("hold", "^commit")
    run = project.start_command("run --threads 24")
    emulator.wait_for_held_statements()
    while len(emulator.fetch_statements(r"^insert into \S*\.m\d")) < 24 and run.poll() is None:
        time.sleep(0.05)
    merge_count = len(emulator.fetch_statements("^merge"))
    emulator.send_control(release=True)
    finish_process(run)
    assert merge_count < 10


@pytest.mark.parametrize(
    "template",
    ["begin; {insert}; commit;", "create or replace temporary table helper (id int); {insert}"],
)
def test_a_strategy_macro_takes_the_token_only_at_its_commit(shop, emulator, template):
    sql = template.format(
        insert="insert into {{ args.target_relation }} select * from {{ args.temp_relation }}"
    )
    shop.write_files(
        {
            "macros/own.sql": f"{{% macro get_incremental_own_sql(args) %}}{sql}{{% endmacro %}}",
            "models/appended.sql": "{{ config(materialized='incremental', "
            "incremental_strategy='own') }}" + NEW_ROWS,
        }
    )
    shop.run_command("run -s appended")
    insert_source_rows(shop, 2)
    emulator.inject_fault("hold", r"insert into \S*appended")
    slow = shop.start_command("run -s appended --target-path slow")
    emulator.wait_for_held_statements()
    shop.run_command(
        "run -s appended"
    )  # It would wait if the first run held the token table's lock.
    emulator.send_control(release=True)
    assert "another run wrote the table first" in finish_process(slow)
    assert fetch_ids(shop, "appended") == [1, 2]


def test_a_missing_token_count_is_an_error_and_not_a_conflict(shop, emulator):
    shop.run_command("run -s appended")
    insert_source_rows(shop, 2)
    emulator.inject_fault("omit_counts", "^merge .*_drumlin_turns")
    assert shop.run_command("run -s appended", exit_code=1).contains("reported no row count")
    assert fetch_ids(shop, "appended") == [1]


def test_restarts_after_write_conflicts_are_limited(shop):
    shop.run_command("run -s appended")
    hook = "update _drumlin_turns set token = token || 'x'"
    config = f'{{{{ config(materialized="incremental", pre_hook="{hook}") }}}}'
    shop.write_files({"models/appended.sql": config + "select * from raw_orders"})
    assert shop.run_command("run -s appended", exit_code=1).contains("on 25 consecutive attempts")
    assert fetch_ids(shop, "appended") == [1]


def test_no_ddl_is_sent_inside_a_transaction(shop, emulator):
    shop.run_command("build")
    shop.execute_sql(
        "create or replace table raw_orders as select 2 as id, 0.5 as amount, 'new' as note"
    )
    shop.run_command("build")
    shop.run_command("build --full-refresh")
    inside = {entry["sql"].split()[0] for entry in emulator.fetch_log() if entry["in_transaction"]}
    assert inside == {"insert", "update", "delete", "merge", "commit"}
    assert emulator.fetch_statements("swap with")
