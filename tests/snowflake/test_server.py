"""The test server does what Snowflake documents, where fakesnow alone does not."""

import pytest

from snowflake.account import SnowflakeError

MERGE = """merge into t using ({}) as s on t.id = s.id
when matched then update set note = s.note when not matched then insert (id, note) values (id, note)"""


@pytest.fixture
def table(warehouse):
    warehouse.execute_sql(
        "create table t (id integer, note varchar(3)); insert into t values (1, 'old')"
    )


@pytest.fixture
def other_session(warehouse, client, table):
    """Runs SQL in a second session."""
    client.execute_sql(
        f"use schema {warehouse.database}.main; alter session set lock_timeout = 0", "other"
    )
    yield lambda statements: client.execute_sql(statements, "other")
    client.execute_sql("rollback", "other")
    client.execute_sql("rollback")


def test_a_merge_rejects_two_source_rows_for_one_target_row(warehouse, table):
    duplicate_rows_query = "select {0} as id, 'a' as note union all select {0}, 'b'"
    with pytest.raises(SnowflakeError, match="Duplicate row detected"):
        warehouse.execute_sql(MERGE.format(duplicate_rows_query.format(1)))
    assert warehouse.fetch_rows(MERGE.format(duplicate_rows_query.format(2))) == [(2, 0)]


def test_ddl_commits_the_open_transaction(warehouse, table):
    warehouse.execute_sql(
        "begin; delete from t; create temporary table main.u (id integer); rollback"
    )
    assert warehouse.fetch_rows("select count(*) from t union all select count(*) from u") == [
        (0,),
        (0,),
    ]


@pytest.mark.parametrize("sql", ["insert into t values (2, 'four')", "select 'four'::varchar(3)"])
def test_text_that_is_too_long_is_rejected(warehouse, table, sql):
    with pytest.raises(SnowflakeError, match="too long"):
        warehouse.execute_sql(sql)


def test_division_by_zero_is_an_error(warehouse, table):
    with pytest.raises(SnowflakeError, match="Division by zero"):
        warehouse.execute_sql("select 1 / (id - 1) from t")


@pytest.mark.parametrize("query", ['select "id" from lower', 'select id from "lower"'])
def test_an_unquoted_name_does_not_find_a_lower_case_one(warehouse, query):
    warehouse.execute_sql('create table "lower" as select 1 as "id"')
    assert warehouse.fetch_rows('select "id" from "lower"') == [(1,)]
    with pytest.raises(SnowflakeError, match="compilation error"):
        warehouse.execute_sql(query)


def test_types_are_snowflakes(warehouse):
    warehouse.execute_sql(
        "create table t as select 12 as a, 'abc' as b, cast(null as timestamp) as c"
    )
    assert warehouse.fetch_column_types("t") == {
        "a": "NUMBER(2,0)",
        "b": "VARCHAR(3)",
        "c": "TIMESTAMP_NTZ(9)",
    }
    large_number = "9" * 30
    rows = warehouse.fetch_rows(f"select sum(1), max(c), cast('{large_number}' as integer) from t")
    assert [tuple(map(str, row)) for row in rows] == [("1", "None", large_number)]


@pytest.mark.parametrize("change", ["note varchar(2)", "id number(38, 2)", "id varchar"])
def test_a_column_can_only_grow_within_its_type(warehouse, table, change):
    with pytest.raises(SnowflakeError, match="cannot change column"):
        warehouse.execute_sql(
            f"alter table t alter column {change.replace(' ', ' set data type ', 1)}"
        )


def test_try_cast_takes_only_text(warehouse, table):
    with pytest.raises(SnowflakeError, match="TRY_CAST"):
        warehouse.execute_sql("select try_cast(id as date) from t")


def test_a_failed_statement_leaves_the_transaction_open(warehouse, other_session):
    with pytest.raises(SnowflakeError):
        warehouse.execute_sql("begin; insert into t values (2, 'new'); select 1 / 0")
    assert other_session("select count(*) from t") == [(1,)]
    warehouse.execute_sql("commit")
    assert other_session("select count(*) from t") == [(2,)]


def test_an_update_locks_its_table_until_commit_and_an_insert_does_not(warehouse, other_session):
    warehouse.execute_sql("begin; update t set note = 'new'")
    other_session("insert into t values (2, 'two')")
    with pytest.raises(SnowflakeError, match="lock"):
        other_session("delete from t")
    assert warehouse.fetch_rows("select note from t order by id") == [("new",), ("two",)]
    warehouse.execute_sql("commit")
    assert other_session("delete from t where note = 'new'") == [(1,)]


def send_requests(emulator, warehouse, sql, request_ids):
    location = f"databaseName={warehouse.database}&schemaName=main"
    login = emulator.post_json(
        f"/session/v1/login-request?{location}", {"data": {"PASSWORD": "loopback-only"}}
    )
    path = "/queries/v1/query-request?requestId="
    return [
        emulator.post_json(path + id, {"sqlText": sql}, login["data"]["token"])
        for id in request_ids
    ]


def test_a_request_sent_again_runs_once(emulator, warehouse, table):
    send_requests(
        emulator, warehouse, "insert into t values (2, 'new')", ["first", "first", "second"]
    )
    assert warehouse.fetch_rows("select count(*) from t") == [(3,)]


def test_a_request_holds_one_statement(emulator, warehouse):
    [response] = send_requests(emulator, warehouse, "select ';'; select 2", ["only"])
    assert "statement count 2" in response["message"]
