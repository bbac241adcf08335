"""The indexes that a table has only during a microbatch run of many batches."""

import pytest

RUN = "run --event-time-start 2026-01-01 --event-time-end 2026-01-21"
INDEX_COUNT = "select count(*) from pg_indexes where tablename = 'events'"


def create_events(project, key_type="int"):
    """Each stored row records how many indexes its table had when its batch ran."""
    project.execute_sql(f"""create table raw_events as select cast(n as {key_type}) as id,
        timestamp '2026-01-01' + n / 5 * interval '1 day' as seen_at
        from generate_series(0, 99) n""")
    project.write_files(
        {
            "models/events.sql": f"""{{{{ config(materialized='incremental', unique_key='id',
                incremental_strategy='microbatch', event_time='seen_at', batch_size='day',
                begin='2026-01-01') }}}}
                select *, ({INDEX_COUNT}) as index_count from raw_events"""
        }
    )


@pytest.mark.parametrize(("flags", "index_count"), [("", 2), ("--full-refresh", 1)])
def test_batches_have_indexes_and_a_moved_row_is_stored_once(project, flags, index_count):
    create_events(project)
    project.run_command(RUN)
    project.execute_sql("update raw_events set seen_at = '2026-01-05' where id = 70")
    project.execute_sql("insert into raw_events values (10, '2026-01-16')")
    project.run_command(f"{RUN} {flags}")
    assert "NOTICE:  skipped" not in project.read_file("logs/dbt.log")
    assert project.fetch_rows("select count(*), count(distinct id) from events") == [(100, 100)]
    assert project.fetch_rows(
        "select id, extract(day from seen_at), index_count from events where id in (10, 70) order by id"
    ) == [(10, 16, index_count), (70, 5, index_count)]
    assert project.fetch_value(INDEX_COUNT) == 0


def test_a_key_too_large_for_an_index_is_stored(project):
    create_events(project, "text")
    project.execute_sql("""insert into raw_events
        select string_agg(md5(n::text), ''), '2026-01-05' from generate_series(1, 300) n""")
    for _ in range(2):
        project.run_command(RUN)
        assert project.fetch_value("select count(*) from events") == 101
        assert project.fetch_value(INDEX_COUNT) == 0


@pytest.mark.parametrize(("order", "method"), [("seen_at", "brin"), ("md5(id::text)", "btree")])
def test_the_time_index_suits_the_order_of_the_rows(project, order, method):
    create_events(project)
    project.run_command(RUN)
    project.execute_sql(f"create index sorter on events (({order})); cluster events using sorter")
    project.execute_sql("drop index sorter")
    counted = f"{INDEX_COUNT} and indexdef like '%USING {method} (seen_at)'"
    project.write_files(
        {"models/events.sql": project.read_file("models/events.sql").replace(INDEX_COUNT, counted)}
    )
    project.run_command(RUN)
    assert project.fetch_value("select index_count from events where id = 50") == 1
