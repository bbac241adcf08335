"""Runs that are killed, interrupted or out of disk. DRUMLIN_CRASHES sets how many are killed."""

import os
import random
import resource
import shutil
import signal
import time

import pytest

CRASHES = int(os.environ.get("DRUMLIN_CRASHES", "10"))
WINDOW = "--event-time-start 2025-03-01 --event-time-end 2025-03-04"
SELECT = "select * from raw_sales"
FILES = {
    "models/rebuilt.sql": "{{ config(materialized='table') }}" + SELECT,
    # It has no filter, so a second run would duplicate its rows.
    "models/appended.sql": "{{ config(materialized='incremental') }}"
    "select id, amount from raw_sales",
    "models/merged.sql": "{{ config(materialized='incremental', incremental_strategy='merge',"
    " unique_key='id', on_schema_change='append_new_columns') }}" + SELECT,
    "models/replaced.sql": "{{ config(materialized='incremental', unique_key='id',"
    " on_schema_change='sync_all_columns') }} select * from {{ ref('rebuilt') }}",
    "models/batched.sql": "{{ config(materialized='incremental', incremental_strategy='microbatch',"
    " event_time='sold_on', batch_size='day', begin='2025-03-01') }}"
    "select id, amount, sold_on from raw_sales",
    "snapshots/versions.sql": "{% snapshot versions %}{{ config(unique_key='id',"
    " strategy='timestamp', updated_at='updated_at') }}" + SELECT + "{% endsnapshot %}",
    "seeds/rates.csv": "id,rate\n1,2\n",
}
# What must change atomically: each table, and each batch of the microbatch model.
UNITS = {name: name for name in ("rebuilt", "appended", "merged", "replaced", "versions", "rates")}
UNITS |= {
    # The first batch widens `amount` for all, which changes none of its values.
    f"batched {day}": f"(select id, amount::double from batched where day(sold_on) = {day})"
    for day in (1, 2, 3)
}


def fetch_digests(project):
    counts = (
        f"select '{name}', count(*), sum(hash(t)) from (from {rows}) t"
        for name, rows in UNITS.items()
    )
    return {name: digest for name, *digest in project.fetch_rows(" union all ".join(counts))}


def fetch_table_names(project):
    return project.fetch_rows("select table_name from information_schema.tables order by 1")


class Day:
    """A project before the runs of its second day, which can be reset to that state."""

    def __init__(self, project, saved):
        self.project, self.saved = project, saved
        project.write_files(FILES)
        project.execute_sql(
            "create table raw_sales as select i as id, i % 7 as amount, date '2025-03-01' + (i % 3)::int"
            " as sold_on, timestamp '2025-03-04' as updated_at from range(20000) t(i)"
        )
        project.run_command(f"build {WINDOW}")
        project.execute_sql(
            "create or replace table raw_sales as select id + 5000 as id, amount + 0.5 as amount,"
            " sold_on, timestamp '2025-03-05' as updated_at, 'web' as channel from raw_sales"
        )
        project.write_files({"seeds/rates.csv": "id,rate\n1,2.5\n2,3\n"})
        shutil.copytree(project.root, saved)
        self.before, self.tables = fetch_digests(project), fetch_table_names(project)
        self.after, self.seconds = {}, {}
        for command in (f"build {WINDOW}", f"build {WINDOW} --full-refresh"):
            with self.start_command(command) as process:
                started = time.monotonic()
                process.communicate()
            assert process.returncode == 0
            self.seconds[command] = time.monotonic() - started
            self.after[command] = fetch_digests(project)
            assert all(self.after[command][unit] != self.before[unit] for unit in UNITS)

    def start_command(self, command):
        """Reset the project, start the command, and wait until it has parsed the project."""
        for entry in self.project.root.iterdir():
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        shutil.copytree(self.saved, self.project.root, dirs_exist_ok=True)
        process = self.project.start_command(command)
        while "Found" not in (line := process.stdout.readline()):
            assert line
        return process

    def check_and_finish_run(self, command):
        """Return the number of atomic units that had changed."""
        found = fetch_digests(self.project)
        for unit, digest in found.items():
            assert digest in (self.before[unit], self.after[command][unit]), unit
        self.project.run_command("retry")
        assert fetch_digests(self.project) == self.after[command]
        assert fetch_table_names(self.project) == self.tables
        return sum(found[unit] != self.before[unit] for unit in UNITS)


@pytest.fixture
def day(project, tmp_path_factory):
    return Day(project, tmp_path_factory.mktemp("saved") / "project")


@pytest.mark.parametrize(
    ("stop_method", "count"), [(signal.SIGKILL, CRASHES), (signal.SIGINT, max(CRASHES // 4, 3))]
)
def test_each_table_changes_atomically_and_retry_finishes(day, stop_method, count):
    rng = random.Random(count)
    changed = []
    for _ in range(count):
        command = rng.choice(list(day.after))
        with day.start_command(command) as process:
            time.sleep(rng.uniform(0, day.seconds[command]))
            process.send_signal(stop_method)
            process.communicate()
        changed.append(day.check_and_finish_run(command))
    print("units changed at each stop:", changed)


@pytest.mark.parametrize("kilobytes", [64, 700, 1500])
def test_a_full_disk_leaves_each_table_consistent(day, kilobytes):
    command = f"build {WINDOW}"
    with day.start_command(command) as process:
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (kilobytes << 10, kilobytes << 10))
        process.communicate()
    assert process.returncode >= 0
    day.check_and_finish_run(command)


def test_a_second_process_reports_the_lock_holder(project):
    project.write_files({"models/one.sql": "select 1 as id"})
    with project.warehouse.open_connection():
        result = project.run_command("run", exit_code=2)
    [line] = [line for line in result.output.splitlines() if "lock" in line]
    assert f"PID {os.getpid()}" in line
