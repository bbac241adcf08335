"""`verify` on incremental models."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import duckdb

WATERMARK = "{% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}"


def render_model(config, query="select * from raw", tail=WATERMARK):
    return f"{{{{ config(materialized='incremental', {config}) }}}}\n{query}\n{tail}"


def read_saved_rows(project):
    """The rows that repairs have saved, with their columns' names in lower case."""
    rows = []
    for path in sorted((project.root / "target/verify").glob("*.csv")):
        file = duckdb.sql(
            f"from read_csv('{path}', header=true, all_varchar=true, allow_quoted_nulls=false)"
        )
        names = [name.lower() for name in file.columns]
        rows += [dict(zip(names, line, strict=True)) for line in file.fetchall()]
    return rows


def test_columns_that_a_rebuild_cannot_reproduce_are_reported_and_hide_nothing(project):
    project.execute_sql(
        "create table raw (id int, fare int, day date, stamp int);"
        "insert into raw values (1, 10, '2026-01-01', 7), (2, 20, '2026-01-02', 7)"
    )
    project.write_files(
        {
            "macros/audit.sql": "{% macro batch_id() %}'{{ invocation_id }}'{% endmacro %}",
            "models/seen.sql": "select *, {{ dbt.current_timestamp() }} seen_at from raw",
            "models/aged.sql": "{{ config(materialized='ephemeral') }}"
            "select s.*, current_date - day as age from {{ ref('seen') }} s",
            "models/trips.sql": render_model(
                "unique_key='id'",
                """
                with tagged as (
                  select *, {{ batch_id() }} as batch, random() as luck from {{ ref('aged') }}
                  where day <= current_date
                )
                select id, fare, seen_at, age + 1 as age, batch, luck as stamp, stamp as own_stamp,
                  '{{ run_started_at.strftime("%Y") }}' as run_year,
                  '{{ modules.datetime.date.today() }}' as run_day,
                  {{ 'current_date' if is_incremental() else 'day' }} as first_day
                from tagged""",
            ),
        }
    )
    project.run_command("run")
    project.execute_sql("update trips set age = -1, run_year = '1999', run_day = '1999-01-01'")
    clean = project.run_command("verify")
    assert clean.contains("excluded seen_at, age, first_day (depends on the current time)")
    assert clean.contains("excluded batch, run_year, run_day (depends on the time")
    assert clean.contains("excluded stamp (changes each time")

    project.execute_sql("update raw set fare = 11, stamp = 8 where id = 1")
    assert project.run_command("verify", exit_code=1).contains("in fare (1 row), own_stamp (1 row)")
    project.run_command("verify --repair")
    assert project.fetch_rows("select id, fare from trips where age = -1") == [(2, 20)]
    assert project.fetch_rows("select id, fare from trips where age > 0") == [(1, 11)]


def test_external_nondeterminism_is_found_by_running_twice(project):
    project.execute_sql(
        "create table trips (id int, fare int); insert into trips values (1, 10), (2, 20);"
        "create view raw as select *, random() as luck from trips"
    )
    project.write_files(
        {"models/keyed.sql": render_model("unique_key='id'"), "models/bare.sql": render_model("")}
    )
    project.run_command("run")
    assert project.run_command("verify").contains("excluded luck")
    project.execute_sql("update trips set fare = fare + 1")
    assert project.run_command("verify -s keyed", exit_code=1).contains(
        "2 differing rows, in fare (2 rows):"
    )


def test_a_repair_keeps_what_a_merge_keeps(project):
    project.execute_sql(
        "create table raw (id int, fare int, first_fare int);"
        "insert into raw values (1, 10, 10), (2, 20, 20)"
    )
    merge = "unique_key='id', incremental_strategy='merge'"
    project.write_files(
        {
            "models/excluding.sql": render_model(f"{merge}, merge_exclude_columns=['first_fare']"),
            "models/including.sql": render_model(f"{merge}, merge_update_columns=['FARE']"),
        }
    )
    project.run_command("run")
    project.execute_sql("update raw set first_fare = 0")
    assert project.run_command("verify").contains(
        "excluded first_fare (a merge does not update it)"
    )
    project.execute_sql("update raw set fare = 11 where id = 1; insert into raw values (0, 5, 5)")
    project.execute_sql("insert into including values (1, 10, 10)")
    assert project.run_command("verify --repair", exit_code=1).contains("--delete")
    assert project.fetch_value("select count(*) from including where id = 1 and fare = 10") == 2
    project.run_command("verify --repair --delete")
    for table in ("excluding", "including"):
        expected = [(0, 5, 5), (1, 11, 10), (2, 20, 20)]
        assert project.fetch_rows(f"select * from {table} order by id") == expected


def test_a_partial_repair_never_duplicates_a_row_that_crossed_its_boundary(project):
    project.execute_sql(
        "create table raw (id int, zone int, fare int);"
        "insert into raw values (1, 1, 10), (2, 2, 20), (3, 2, 30), (4, 1, 40)"
    )
    project.write_files({"models/trips.sql": render_model("unique_key='id'")})
    project.run_command("run")
    project.execute_sql("update raw set fare = 31 where id = 3; insert into raw values (0, 2, 5)")
    project.run_command("verify --where 'zone = 1'")
    project.run_command("verify --where 'id = 3 -- late'", exit_code=1)
    project.execute_sql("update raw set zone = 3 - zone where id < 3 and id > 0")
    project.run_command("verify --where 'zone = 1' --repair --delete")
    expected = [(1, 2, 10), (2, 1, 20), (3, 2, 30), (4, 1, 40)]
    assert project.fetch_rows("select * from trips order by id") == expected


def test_a_repair_widens_adds_and_saves_but_never_rounds(project):
    project.execute_sql(
        "create table raw (id int, fare decimal(9, 3), note varchar, old int);"
        "insert into raw values (1, 10, 'a \"b\",\nc', 1), (2, 20.125, null, 2), (3, 30, '', 3)"
    )
    config = "unique_key='id', on_schema_change='append_new_columns'"
    first = "select id, cast(floor(fare) as decimal(9, 0)) as fare, note, old from raw"
    project.write_files({"models/trips.sql": render_model(config, first)})
    project.run_command("run")

    text_fare_query = (
        "select id, case when id = 2 then 'free' else fare || '' end as fare, note from raw"
    )
    project.write_files({"models/trips.sql": render_model(config, text_fare_query)})
    assert project.run_command("verify", exit_code=1).contains("'20' -> 'free'")
    assert project.run_command("verify --repair", exit_code=1).contains("without loss")
    assert not read_saved_rows(project)

    project.write_files(
        {"models/trips.sql": render_model(config, "select id, fare, note, -id as fee from raw")}
    )
    assert project.run_command("verify", exit_code=1).contains("lacks the column fee")
    assert project.run_command("verify --repair").contains("widened fare")
    assert project.fetch_rows("select fare, old, fee from trips where id = 2") == [
        (Decimal("20.125"), 2, -2)
    ]
    saved = {row["id"]: (Decimal(row["fare"]), row["note"]) for row in read_saved_rows(project)}
    assert saved == {"1": (10, 'a "b",\nc'), "2": (20, None), "3": (30, "")}
    assert project.run_command("verify").contains("excluded old (the query no longer returns it)")


def test_saved_rows_keep_every_digit(project):
    project.execute_sql(
        "create table raw (id int, ratio double precision, seen timestamp);"
        "insert into raw values (1, '0.30000000000000004', '2026-01-01 08:00:00.123456'),"
        "(2, 'NaN', null)"
    )
    project.write_files({"models/trips.sql": render_model("unique_key='id'")})
    project.run_command("run")
    project.execute_sql("update raw set ratio = '0.3' where id = 1")
    assert project.run_command("verify --repair").contains("0 inserted, 1 updated")
    [row] = read_saved_rows(project)
    assert row["ratio"] == "0.30000000000000004"
    assert row["seen"].startswith("2026-01-01 08:00:00.123456")


def test_a_sum_of_floats_may_differ_in_its_last_digits(project):
    project.execute_sql(
        "create table raw (id int, x double precision); insert into raw values (1, 3)"
    )
    project.write_files(
        {
            "models/sums.sql": render_model(
                "unique_key='id'", "select id, sum(x) x from raw group by id", ""
            )
        }
    )
    project.run_command("run")
    project.execute_sql("update sums set x = '3.000000000000001'")
    project.run_command("verify")
    project.execute_sql("update sums set x = '3.000000001'")
    project.run_command("verify", exit_code=1)


def test_a_microbatch_is_rebuilt_batch_by_batch(project):
    today = datetime.now(UTC).date()
    begin, late, before = (today - timedelta(days) for days in (3, 2, 9))
    project.execute_sql(
        "create table raw (id int, seen timestamp);"
        f"insert into raw values (1, '{begin} 08:00'), (2, '{late} 08:00'), (3, '{before} 08:00')"
    )
    project.write_files(
        {
            "models/events.sql": "{{ config(event_time='seen') }} select * from raw",
            "models/numbered.sql": render_model(
                f"incremental_strategy='microbatch', event_time='seen', batch_size='day', begin='{begin}', unique_key='id'",
                "select *, count(*) over () as in_batch, '{{ model.batch.id if model.batch }}' as batch from {{ ref('events') }}",
                "",
            ),
        }
    )
    project.run_command("run")
    project.run_command("verify")
    project.execute_sql(f"insert into raw values (4, '{begin} 09:00')")
    assert project.run_command("verify", exit_code=1).contains("1 missing, 1 differing")
    project.run_command("verify --repair")
    assert project.fetch_rows("select id, in_batch from numbered order by id") == [
        (1, 2),
        (2, 1),
        (4, 2),
    ]


def test_drift_in_a_parent_does_not_skip_its_child(project):
    project.execute_sql(
        "create table raw (id int, fare int); insert into raw values (5, 50), (6, 60)"
    )
    project.write_files(
        {
            "models/parent.sql": render_model("unique_key='id'"),
            "models/child.sql": render_model(
                "unique_key='id'", "select * from {{ ref('parent') }}"
            ),
        }
    )
    assert project.run_command("verify --repair", exit_code=1).contains("child does not exist")
    project.run_command("run")
    project.execute_sql("delete from raw where id = 6; insert into raw values (1, 10)")
    assert project.run_command("verify --repair", exit_code=1).contains(
        "PASS=1 WARN=0 ERROR=1 SKIP=0"
    )
    assert project.fetch_rows("select id from child order by id") == [(1,), (5,), (6,)]
