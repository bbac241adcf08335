"""Runs that overlap or lose their connection. DRUMLIN_ROUNDS and DRUMLIN_DROPS set how many."""

import itertools
import os
import random
import signal
import time
from contextlib import closing

import pytest

from postgres.fault_proxy import FaultProxy

ROUNDS = int(os.environ.get("DRUMLIN_ROUNDS", "4"))
DROPS = int(os.environ.get("DRUMLIN_DROPS", "8"))
BUILD = "build --event-time-start 2025-03-01 --event-time-end 2025-03-03"
SELECT = "select * from raw_sales"
NEW_ROWS = "{% if is_incremental() %} where day > (select max(day) from {{ this }}) {% endif %}"
FILES = {
    "models/rebuilt.sql": "{{ config(materialized='table') }}" + SELECT,
    "models/other.sql": "{{ config(materialized='table') }}" + SELECT,
    "models/joined.sql": "select id, a.amount from {{ ref('rebuilt') }} a"
    " join {{ ref('other') }} b using (id)",
    "models/appended.sql": "{{ config(materialized='incremental') }}" + SELECT + NEW_ROWS,
    "models/merged.sql": "{{ config(materialized='incremental', incremental_strategy='merge',"
    " unique_key='id') }}" + SELECT + NEW_ROWS,
    "models/replaced.sql": "{{ config(materialized='incremental', unique_key='id') }}"
    "select * from {{ ref('joined') }}",
    "models/batched.sql": "{{ config(materialized='incremental', incremental_strategy='microbatch',"
    " event_time='sold_on', batch_size='day', begin='2025-03-01') }}" + SELECT,
    "snapshots/versions.sql": "{% snapshot versions %}{{ config(unique_key='id', strategy='check',"
    " check_cols='all') }}" + SELECT + "{% endsnapshot %}",
    "seeds/rates.csv": "id,rate\n1,2\n2,3\n",
    "models/sources.yml": "sources: [{name: landed, tables: [{name: events,"
    " config: {meta: {load: {files: 'landing/*.csv'}}}}]}]",
}
TABLE_QUERIES = {
    "rebuilt": "select id, amount from rebuilt",
    "other": "select id, amount from other",
    "merged": "select id, amount from merged",
    "replaced": "select id, amount from replaced",
    "current": "select id, amount from versions where dbt_valid_to is null",
    "batch 1": "select id, amount from batched where sold_on = '2025-03-01'",
    "batch 2": "select id, amount from batched where sold_on = '2025-03-02'",
    "appended": "select id, amount from appended",
    "versions": "select id, amount from versions",
    "rates": "select id, rate from rates",
}


class Shop:
    """Each day changes every sale and adds ten, so the expected rows are easy to compute."""

    def __init__(self, project):
        self.project, self.day = project, 0
        project.write_files(FILES)
        project.execute_sql("create table raw_sales (id int, amount int, day int, sold_on date)")

    def advance_day(self):
        self.day += 1
        self.project.execute_sql(
            f"delete from raw_sales; insert into raw_sales select i, i * {self.day}, {self.day},"
            f" date '2025-03-01' + i % 2 from generate_series(1, {10 * self.day}) as i"
        )
        self.project.write_files({f"landing/{self.day}.csv": f"day\n{self.day}\n"})

    @staticmethod
    def get_expected_rows(last_day):
        days = [[(i, i * day) for i in range(1, 10 * day + 1)] for day in range(1, last_day + 1)]
        all_rows = sorted(itertools.chain(*days))
        return dict.fromkeys(TABLE_QUERIES, days[-1]) | {
            "batch 1": days[-1][1::2],
            "batch 2": days[-1][::2],
            "appended": all_rows,
            "versions": all_rows,
            "rates": [(1, 2), (2, 3)],
        }

    def fetch_actual_rows(self):
        return {
            name: sorted(self.project.fetch_rows(query)) for name, query in TABLE_QUERIES.items()
        }

    def find_leftover_tables(self):
        return self.project.fetch_rows(
            "select relname from pg_class where relname ~ '__dbt' and relpersistence <> 't'"
        )


def run_concurrently(project, commands):
    processes = [
        project.start_command(f"{command} --target-path target{number} --log-path logs{number}")
        for number, command in enumerate(commands)
    ]
    outputs = [process.communicate()[0] for process in processes]
    assert [process.returncode for process in processes] == [0] * len(commands), "\n".join(outputs)


def wait_until(project, query):
    deadline = time.monotonic() + 120  # a timeout for a hung test
    while not project.fetch_rows(query):
        assert time.monotonic() < deadline, query
        time.sleep(0.02)


def test_four_concurrent_runs_duplicate_no_row(project):
    shop = Shop(project)
    for _ in range(ROUNDS):
        shop.advance_day()
        run_concurrently(project, ["load"] * 4)
        run_concurrently(project, [BUILD] * 4)
        assert shop.fetch_actual_rows() == shop.get_expected_rows(shop.day)
        days = project.fetch_rows("select day from landed.events order by 1")
        assert days == [(day + 1,) for day in range(shop.day)]
        assert shop.find_leftover_tables() == []


def test_a_run_waits_for_another_before_it_reads_its_watermark(project):
    project.execute_sql("create table raw_sales as select 1 as day; create table gate ()")
    model = """{{ config(materialized='incremental', post_hook='select from gate') }}
        select * from raw_sales {% if is_incremental() %}
        where day > {{ run_query('select max(day) from ' ~ this)[0][0] }} {% endif %}"""
    project.write_files({"models/appended.sql": model})
    project.run_command("run")
    project.execute_sql("insert into raw_sales values (2)")
    with closing(project.warehouse.open_connection()) as lock_holder:
        lock_holder.cursor().execute("begin; lock table gate")
        first = project.start_command("run --target-path first")
        wait_until(
            project, "select from pg_locks where relation = 'gate'::regclass and not granted"
        )
        second = project.start_command("run --target-path second")
        wait_until(project, "select from pg_locks where locktype = 'advisory' and not granted")
    assert "1 inserted" in first.communicate()[0]
    output = second.communicate()[0]
    assert "Waiting for another run" in output and "0 inserted" in output
    assert project.fetch_rows("select day from appended order by 1") == [(1,), (2,)]


@pytest.fixture
def proxy(project, server):
    with closing(FaultProxy(server.port)) as started:
        project.write_profile(port=started.port, sslmode="disable")
        yield started


def test_each_table_changes_atomically_when_the_connection_drops(project, proxy):
    shop = Shop(project)
    sent = []
    for _ in range(2):
        shop.advance_day()
        sent.clear()
        proxy.inject_disconnect(lambda message: bool(sent.append(message)))
        project.run_command(BUILD)
    rng = random.Random(DROPS)
    for _ in range(DROPS):
        shop.advance_day()
        countdown = itertools.count(-rng.randrange(len(sent) * 9 // 10))
        proxy.inject_disconnect(
            lambda _, left=countdown: next(left) == 0, forwards_message=rng.random() < 0.5
        )
        result = project.run_command(
            BUILD, exit_code=(0, 1, 2)
        )  # 0 if the connection broke during a node's cleanup
        assert proxy.has_disconnected
        assert result.exit_code == 0 or result.contains("connection to PostgreSQL was lost"), (
            result.output
        )
        old, new = shop.get_expected_rows(shop.day - 1), shop.get_expected_rows(shop.day)
        for name, rows in shop.fetch_actual_rows().items():
            assert rows == new[name] or (result.exit_code != 0 and rows == old[name]), name
        assert shop.find_leftover_tables() == []
        assert project.fetch_rows("select from joined limit 1")
        project.run_command(BUILD)
        assert shop.fetch_actual_rows() == new


@pytest.mark.parametrize("commit_reaches_server", [True, False])
def test_a_lost_commit_has_an_unknown_outcome_and_the_next_node_reconnects(
    project, proxy, commit_reaches_server
):
    project.write_files(
        {
            "models/a.sql": "{{ config(materialized='incremental') }} select 1 as id",
            "models/b.sql": "{{ config(materialized='incremental') }} select 1 as id",
        }
    )
    project.run_command("run")
    proxy.inject_disconnect(
        lambda message: message.endswith(b"commit\0"), forwards_message=commit_reaches_server
    )
    assert project.run_command("run --threads 1", exit_code=1).contains("outcome unknown")
    assert project.read_statuses() == {"model.shop.a": "error", "model.shop.b": "success"}
    wait_until(project, f"select from a having count(*) = {1 + commit_reaches_server}")
    project.run_command("retry")
    assert project.fetch_rows("select (select count(*) from a), count(*) from b") == [(2, 2)]


def test_an_interrupt_stops_the_statement_on_the_server(project):
    project.write_files(
        {"models/slow.sql": "{{ config(materialized='table') }} select pg_sleep(900)::text"}
    )
    sleeping = "select from pg_stat_activity where wait_event = 'PgSleep'"
    with project.start_command("run") as process:
        wait_until(project, sleeping)
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=120)
    assert process.returncode != 0
    assert project.fetch_rows(sleeping) == []
    assert project.fetch_value("select to_regclass('slow')") is None


def test_a_rebuild_and_a_reader_who_locks_in_the_other_order_both_finish(project):
    project.write_files({"models/base.sql": "{{ config(materialized='table') }} select 1 as id"})
    project.run_command("run")
    project.execute_sql("create view report as select * from base")
    with closing(project.warehouse.open_connection()) as reader:
        reader.cursor().execute("begin; select * from base")
        with project.start_command("run --no-reuse") as process:
            wait_until(project, "select from pg_locks where locktype = 'relation' and not granted")
            reader.cursor().execute("select * from report; commit")
            output = process.communicate()[0]
    assert process.returncode == 0, output
    assert project.fetch_rows("select * from report") == [(1,)]
