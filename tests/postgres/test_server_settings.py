"""Database defaults and table features that could change, hide or duplicate rows."""

import os
import signal
from contextlib import closing

import pytest

TABLE = "{{ config(materialized='table') }}"
PRINT_ROW = "{% macro m(sql) %}{{ print(run_query(sql)[0] | join('|')) }}{% endmacro %}"


def set_database_default(project, setting):
    project.warehouse.server.execute_sql(f"alter database {project.warehouse.name} set {setting}")


def test_cells_do_not_depend_on_output_formats(project):
    for setting in (
        "intervalstyle = iso_8601",
        "datestyle = german",
        "extra_float_digits = -3",
        "bytea_output = escape",
        "client_encoding = latin1",
    ):
        set_database_default(project, setting)
    project.write_files({"macros/m.sql": PRINT_ROW})
    sql = "select interval '26 hours', date '2025-03-01', 0.1::float8 + 0.2, 'a'::bytea, chr(233)"
    result = project.run_command(["run-operation", "m", "-q", "--args", f"sql: {sql}"])
    assert result.output == "1 day, 2:00:00|2025-03-01|0.30000000000000004|\\x61|é\n"


def test_columns_widen_under_quote_all_identifiers(project):
    set_database_default(project, "quote_all_identifiers = on")
    for value in ("date '2025-01-01'", "timestamp '2025-01-02 03:00'"):
        config = "{{ config(materialized='incremental') }}"
        project.write_files({"models/a.sql": f"{config} select {value} as at"})
        project.run_command("run")
    assert project.fetch_value("select max(at)::text from a") == "2025-01-02 03:00:00"


def test_restore_keeps_null_elements_when_array_nulls_is_off(project):
    set_database_default(project, "array_nulls = off")
    config = "{{ config(materialized='incremental') }}"
    project.write_files({"models/a.sql": config + "select array[['x', null]] as items"})
    project.run_command("run")
    project.run_command("backup -s a --to saved")
    project.execute_sql("drop table a")
    project.run_command("restore -s a --from saved")
    assert project.fetch_value("select items[1][2] is null from a")


def test_a_table_replaced_during_a_node_does_not_appear_empty(project):
    set_database_default(project, "default_transaction_isolation = 'repeatable read'")
    project.execute_sql("create table raw as select 1 as id")
    wait = "{{ config(pre_hook=['select 1', \"{{ log('waiting', true) if execute }} lock table raw\"]) }}"
    project.write_files({"models/a.sql": TABLE + wait + "select * from raw"})
    with closing(project.warehouse.open_connection()) as writer:
        writer.cursor().execute("begin; drop table raw; create table raw as select 2 as id")
        with project.start_command("run") as process:
            assert any("waiting" in line for line in process.stdout)
            writer.cursor().execute("commit")
            process.communicate()
    assert project.fetch_rows("table a") == [(2,)]


def test_row_level_security_cannot_duplicate_a_key(project):
    config = "{{ config(materialized='incremental', unique_key='id') }}"
    project.write_files({"models/a.sql": config + "select 1 as id, 2 as version"})
    project.execute_sql(
        """create table a (id int, version int); insert into a values (1, 1), (2, 2);
        alter table a enable row level security, force row level security;
        create policy recent on a using (version > 1)"""
    )
    assert project.run_command("run", exit_code=1).contains(
        "row-level security can hide rows of main.a"
    )
    assert project.run_command("backup --to vault -s a", exit_code=1).contains("row-level security")
    project.execute_sql("create policy everything on a to builder using (true)")
    project.run_command("run")
    assert project.fetch_rows("table a order by id") == [(1, 2), (2, 2)]
    project.execute_sql("alter policy everything on a using (current_user = 'builder')")
    project.run_command("run", exit_code=1)
    config += "{{ config(meta={'policy_exempt': true}) }}"
    project.write_files({"models/a.sql": config + "select 1 as id, 3 as version"})
    project.run_command("run")
    assert project.fetch_rows("table a order by id") == [(1, 3), (2, 2)]


@pytest.mark.parametrize("row_count", [0, 10_000, 25_000])
def test_a_result_in_chunks_has_its_rows_and_command_tag(project, row_count):
    project.write_files(
        {
            "macros/m.sql": """{% macro m() %}{% for fetch in [true, false] %}
            {% set response, rows = adapter.execute(var('sql'), fetch=fetch) %}
            {{ print(response.rows_affected ~ ' ' ~ rows | length) }}{% endfor %}{% endmacro %}"""
        }
    )
    sql = f"select 1, 2 from generate_series(1, 15000); select generate_series(1, {row_count})"
    output = project.run_command(["run-operation", "m", "-q", "--vars", f"sql: {sql}"]).output
    assert output.splitlines() == [f"{row_count} {row_count}", f"{row_count} 0"]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("select 1 / (15000 - i) from generate_series(1, 20000) as i", "division by zero"),
        ("select generate_series(1, 60000000)", "limit of 10000000 items"),
        ("copy (select 1) to stdout", "there is no output stream"),
        ("create table t (a int); copy t from stdin", "no input to copy from"),
    ],
)
def test_an_incomplete_result_is_an_error(project, sql, message):
    project.write_files({"macros/m.sql": PRINT_ROW})
    assert project.run_command(
        ["run-operation", "m", "--args", f"sql: {sql}"], exit_code=1
    ).contains(message)


def test_sigterm_ends_a_wait_on_a_suspended_server(project):
    project.write_files(
        {
            "models/a.sql": TABLE + "{% if execute %}{{ log('backend '"
            " ~ run_query('select pg_backend_pid()')[0][0], true) }}{% endif %}"
            " select pg_sleep(900)::text"
        }
    )
    with project.start_command("run") as process:
        backend_pid = int(next(line for line in process.stdout if "backend" in line).split()[-1])
        os.kill(backend_pid, signal.SIGSTOP)
        try:
            process.send_signal(signal.SIGTERM)
            output = process.communicate(timeout=120)[0]
        finally:
            os.kill(backend_pid, signal.SIGCONT)
            process.kill()
    assert process.returncode == 2 and "cancellation timed out" in output
