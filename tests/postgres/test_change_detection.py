"""The changes that only PostgreSQL has, and writers that commit during a run."""

import time

import pytest

TABLE = "{{ config(materialized='table') }}"
RAW = "create table raw (id integer, amount numeric); insert into raw values (1, 1.0);"
# The setup, the model's query, and a change after which the model must run again.
CHANGES = {
    "scale": (RAW, "select amount::text from raw", "update raw set amount = 1.00"),
    "truncate": (RAW, "select id from raw", "truncate raw"),
    "replaced_column": (
        RAW,
        "select amount from raw",
        "alter table raw drop amount; alter table raw add amount numeric default 5",
    ),
    "function": (
        "create function get_rate() returns integer immutable return 1",
        "select get_rate()",
        "create or replace function get_rate() returns integer immutable return 2",
    ),
    "overload": (
        RAW + "create function lower(integer) returns integer return 1",
        "select lower(id) from raw",
        "create or replace function lower(integer) returns integer return 2",
    ),
    "enum_label": (
        "create type mood as enum ('a'); create table raw as select 'a'::mood as m",
        "select m::text from raw",
        "alter type mood rename value 'a' to 'b'",
    ),
    "composite_attribute": (
        "create type pair as (a integer); create table raw as select row(1)::pair as p",
        "select p::text from raw",
        "alter type pair add attribute b integer",
    ),
    "collation": (
        """create table raw (name text collate "C"); insert into raw values ('a'), ('B')""",
        "select max(name) from raw",
        'alter table raw alter name type text collate "und-x-icu"',
    ),
    "sequence": (
        "create sequence counter; select nextval('counter')",
        "select last_value from counter",
        "select nextval('counter')",
    ),
    "inheritance": (
        RAW + "create table child (like raw); insert into child values (2, 2)",
        "select sum(id) from raw",
        "alter table child inherit raw",
    ),
    "partition": (
        """create table raw (id integer) partition by list (id);
        create table one partition of raw for values in (1); insert into raw values (1)""",
        "select id from raw",
        "insert into one values (1)",
    ),
    "row_security": (
        RAW + "alter table raw enable row level security, force row level security;"
        "create policy visible on raw using (true)",
        "select id from raw",
        "alter policy visible on raw using (false)",
    ),
    "materialized_view": (
        RAW + "create materialized view frozen as select id from raw",
        "select id from frozen",
        "update raw set id = 2; refresh materialized view frozen",
    ),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_is_seen(project, name):
    setup, query, change = CHANGES[name]
    project.execute_sql(setup)
    project.write_files({"models/copied.sql": TABLE + query})
    project.run_command("run")
    before = project.fetch_rows("select * from copied")
    project.execute_sql(change)
    project.run_command("run")
    assert before != project.fetch_rows("select * from copied") == project.fetch_rows(query)


def test_a_string_that_is_converted_from_the_current_time_prevents_reuse(project):
    project.execute_sql("create table raw as select timestamptz '2020-01-01' as at, 'a' as name")
    volatile = {
        "parenthesized": "select ('now')::timestamp",
        "with_time": "select 'today 06:00'::timestamp",
        "range_bound": "select '[yesterday,)'::tsrange",
        "array_element": "select '{now}'::timestamp[]",
        "untyped_argument": "select timezone('utc', 'now')",
        "through_text": "select 'now'::text::date",
        "through_cte": "with bounds as (select 'now' as bound) select bound::date from bounds",
        "in_union": "select 'now' as at union all select at from raw",
        "in_values": "values (date '2020-01-01'), ('tomorrow')",
    }
    stable = {
        "label": "select 'today' as label, at from raw",
        "comparison": "select at::text::date from raw where name <> 'now'",
    }
    project.write_files(
        {f"models/{name}.sql": TABLE + query for name, query in (volatile | stable).items()}
    )
    project.run_command("run")
    project.run_command("run")
    kinds = project.read_refresh_kinds()
    assert {name for name, kind in kinds.items() if kind == "reused"} == set(stable)


def test_a_key_that_is_too_long_for_the_contract_fails_a_maintained_table(project):
    project.execute_sql("create table raw as select 'abc' as code")
    project.write_files(
        {
            "models/codes.sql": "{{ config(materialized='table', contract={'enforced': true}, "
            "meta={'refresh_mode': 'incremental'}) }} select distinct code from raw",
            "models/codes.yml": "models: [{name: codes, columns: "
            "[{name: code, data_type: varchar(3)}]}]",
        }
    )
    project.run_command("run")
    project.execute_sql("insert into raw values ('xyz')")
    project.run_command("run")
    assert project.read_refresh_kinds() == {"codes": "incremental"}
    project.execute_sql("insert into raw values ('abcd')")
    project.run_command("run", exit_code=1)
    assert sorted(project.fetch_rows("select * from codes")) == [("abc",), ("xyz",)]


def wait_until_blocked(project):
    query = "select count(*) from pg_locks where not granted and database = (select oid from pg_database where datname = current_database())"
    deadline = time.monotonic() + 60
    while project.fetch_value(query) == 0:
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_write_during_the_run_is_not_recorded_as_read(project):
    """The lock on `second` stops the run after it has read the stamp of `first`."""
    project.execute_sql("create table first as select 1 as a; create table second as select 1 as b")
    project.write_files({"models/copied.sql": TABLE + "select a, b from first, second"})
    blocker = project.warehouse.open_connection()
    blocker.cursor().execute("begin; lock table second")
    with project.start_command("run") as process:
        wait_until_blocked(project)
        project.execute_sql("update first set a = 2")
        blocker.close()
        process.communicate()
    assert project.fetch_rows("select a from copied") == [(2,)]
    project.execute_sql("update first set a = 1")
    project.run_command("run")
    assert project.fetch_rows("select a from copied") == [(1,)]


def test_revoked_grants_and_dropped_indexes_are_restored(project):
    config = "materialized='table', grants={'select': ['analyst']}, indexes=[{'columns': ['id']}]"
    project.write_files({"models/one.sql": f"{{{{ config({config}) }}}} select 1 as id"})
    project.run_command("run")
    project.run_command("run")
    assert project.read_refresh_kinds() == {"one": "reused"}
    project.execute_sql("revoke select on one from analyst")
    project.run_command("run")
    assert project.fetch_value("select has_table_privilege('analyst', 'one', 'select')")
    list_indexes = "select indexname from pg_indexes where tablename = 'one'"
    project.execute_sql(f'drop index "{project.fetch_value(list_indexes)}"')
    project.run_command("run")
    assert len(project.fetch_rows(list_indexes)) == 1


def test_a_role_that_cannot_store_state_runs_every_test(project):
    project.execute_sql(
        RAW + "grant usage on schema main to analyst; grant select on raw to analyst"
    )
    project.write_profile(user="analyst")
    project.write_files({"tests/positive.sql": "select id from main.raw where id < 0"})
    for _ in range(2):
        project.run_command("test")
        assert project.read_refresh_kinds() == {"positive": "full"}
