"""What the driver returns: time encodings, downloads, row counts and error messages."""

import json

import pytest

PRINT_ROWS = """{% macro print_rows(sql) %}
{% for row in run_query(sql) %}{{ print('ROW ' ~ row | join('|')) }}{% endfor %}{% endmacro %}"""
PRINT_COUNT = """{% macro print_count(sql) %}
{{ print('COUNT ' ~ adapter.execute(sql, fetch=true)[0].rows_affected ~ '.') }}{% endmacro %}"""


def run_macro(project, name, sql, exit_code=0):
    project.write_files({"macros/print.sql": PRINT_ROWS + PRINT_COUNT})
    return project.run_command(
        ["run-operation", name, "--args", json.dumps({"sql": sql})], exit_code=exit_code
    )


def query_rows(project, sql):
    lines = run_macro(project, "print_rows", sql).output.splitlines()
    return [line.partition("ROW ")[2].split("|") for line in lines if "ROW " in line]


@pytest.mark.parametrize(
    ("type_name", "precisions", "prefix", "suffix"),
    [
        ("timestamp_ntz", range(10), "2026-03-01 ", ""),
        ("timestamp_ntz", range(10), "1969-12-31 ", ""),
        ("timestamp_ltz", range(10), "2026-03-01 ", "+00:00"),
        ("timestamp_tz", [0, 1, 2, 3, 6, 7, 8, 9], "2026-03-01 ", "+00:00"),
        ("time", [0, 1, 2, 3, 4, 6, 7, 8, 9], "", ""),  # The driver fails on precision 5.
    ],
)
def test_times_are_read_at_every_precision(
    project, emulator, type_name, precisions, prefix, suffix
):
    fractions = {precision: "123456"[:precision] for precision in precisions}
    cells = [
        f"'{prefix}01:02:03.{fraction or 0}'::{type_name}({precision})"
        for precision, fraction in fractions.items()
    ]
    expected = [
        f"{prefix}01:02:03{f'.{fraction:0<6}' if fraction else ''}{suffix}"
        for fraction in fractions.values()
    ]
    assert query_rows(project, "select " + ", ".join(cells)) == [expected]


def test_a_timestamp_that_the_driver_truncates_is_rejected(project, emulator):
    sql = "select '2026-03-01 01:02:03.12345'::timestamp_tz(5) as loaded_at"
    assert run_macro(project, "print_rows", sql, exit_code=1).contains("truncates column LOADED_AT")


def test_a_zoned_timestamp_keeps_its_offset(project, emulator):
    emulator.send_control(parameters={"TIMEZONE": "Asia/Tokyo", "TEST_OFFSET_MINUTES": -480})
    instant = "'2026-03-01 07:30:00+00:00'"
    sql = f"select {instant}::timestamp_tz, {instant}::timestamp_ltz, null::timestamp_tz"
    expected = ["2026-02-28 23:30:00-08:00", "2026-03-01 16:30:00+09:00", "None"]
    assert query_rows(project, sql) == [expected]


def test_a_vector_is_read_as_a_list(project):
    assert query_rows(project, "select [1.5, 2]::vector(float, 2)") == [["[1.5, 2.0]"]]


def test_a_truncated_download_fails_the_query(project, emulator):
    project.execute_sql(
        "create table numbers (id integer); insert into numbers values (1), (2), (3), (4)"
    )
    emulator.inject_fault("download", "from numbers")
    assert len(query_rows(project, "select * from numbers")) == 4
    emulator.inject_fault("truncate_download", "from numbers")
    result = run_macro(project, "print_rows", "select * from numbers", exit_code=1)
    assert result.contains("ended after 3 of 4 rows")


@pytest.mark.parametrize(
    ("sql", "expected_count"),
    [
        ("insert into numbers values (3)", 1),
        ("begin; update numbers set id = 0; commit;", 2),
        ("delete from numbers; insert into numbers values (3)", 1),
        ("delete from numbers; create table other (id integer)", -1),
        ('select 7 as "number of rows inserted"', -1),
    ],
)
def test_a_row_count_is_that_of_the_last_dml_statement(project, sql, expected_count):
    project.execute_sql("create table numbers (id integer); insert into numbers values (1), (2)")
    assert run_macro(project, "print_count", sql).contains(f"COUNT {expected_count}.")


def test_an_error_does_not_quote_a_duplicate_field_key(project, emulator):
    emulator.inject_fault("duplicate_key", "object_agg")
    result = run_macro(project, "print_rows", "select object_agg(k, v) from pairs", exit_code=1)
    assert result.contains("Duplicate field key [redacted]")
    assert "private" not in result.output + project.read_file("logs/dbt.log")


def test_a_backup_streams_one_query_and_rejects_a_truncated_download(project, emulator):
    project.execute_sql("create table a (id integer); insert into a values (1), (2), (3), (4)")
    project.write_files({"models/a.sql": "{{ config(materialized='incremental') }} select 1 as id"})
    emulator.inject_fault("truncate_download", r"^select cast\(\S*ID")
    assert project.run_command("backup --to saved -s a", exit_code=1).contains(
        "ended after 3 of 4 rows"
    )
    emulator.inject_fault("download", r"^select cast\(\S*ID")
    assert project.run_command("backup --to saved -s a").contains("4 rows")
    assert emulator.fetch_statements("^create .*temporary") == []


def test_a_vector_column_is_verified_saved_and_restored(project):
    query = "select 1 as id, [1.5, 2]::vector(float, 2) as embedding"
    project.write_files({"models/a.sql": "{{ config(materialized='incremental') }}" + query})
    project.run_command("run")
    project.run_command("verify")
    project.run_command("backup --to saved -s a")
    project.execute_sql("delete from a")
    project.run_command("restore --from saved -s a")
    assert project.run_command("show --inline 'select embedding from a'").contains("[1.5, 2.0]")
