"""What dbt-postgres offers: its profile, its configs, and its values in templates."""

import re
from datetime import date, datetime
from decimal import Decimal

import duckdb
import pytest

TABLE = "{{ config(materialized='table') }}"
INDEXES = r"""select regexp_replace(indexdef, '"?[0-9a-f]{32}"? ON \S+ ', '') from pg_indexes
    where schemaname = 'main' order by 1"""


def fetch_column_types(project, table):
    return dict(
        project.fetch_rows(
            "select attname, format_type(atttypid, atttypmod) from pg_attribute"
            f" where attrelid = '{table}'::regclass and attnum > 0"
        )
    )


def test_a_wrong_password_gives_one_line_without_it(project):
    project.write_files({"models/one.sql": "select 1 as id"})
    project.write_profile(password="not-the-password")
    result = project.run_command("run", exit_code=2)
    [line] = [line for line in result.output.splitlines() if "password" in line]
    assert 'password authentication failed for user "builder"' in line
    assert "not-the-password" not in result.output + project.read_file("logs/dbt.log")


def test_the_profile_shapes_every_nodes_session_whatever_a_hook_set(project, server):
    login = f"login_{project.warehouse.name}"
    server.add_role(login, "noinherit in role builder")
    project.write_profile(user=login, role="builder", search_path="main, public", threads=1)
    seen = "select current_user::text as who, current_setting('search_path') as path,"
    seen += " current_setting('application_name') as application"
    session_changes = "['set search_path = public', 'create temporary table mine ()', 'reset role']"
    model = f"{{{{ config(materialized='table', post_hook={session_changes}) }}}}{seen}"
    project.write_files({"models/a.sql": model, "models/b.sql": model})
    project.run_command("run")
    assert project.fetch_rows("table a union table b") == [("builder", "main, public", "dbt")]


@pytest.mark.parametrize(
    ("hook", "profile"),
    [
        ("{'sql': 'vacuum {{ this }}', 'transaction': false}", {}),
        ("'vacuum {{ this }}'", {"autocommit": True}),
    ],
)
def test_a_hook_can_run_outside_the_transaction(project, hook, profile):
    project.write_profile(**profile)
    project.write_files(
        {"models/a.sql": f"{{{{ config(materialized='table', post_hook={hook}) }}}} select 1 as id"}
    )
    project.run_command("run")
    assert project.fetch_value("select relpages from pg_class where relname = 'a'") == 1


def test_an_error_points_at_the_models_line(project):
    project.write_files({"models/one.sql": TABLE + "\nselect 'é' as a,\n  missing as b"})
    result = project.run_command("run", exit_code=1)
    assert result.contains('column "missing" does not exist') and result.contains("one.sql:3")


def test_indexes_unlogged_grants_and_docs_come_with_every_build(project):
    config = """{{ config(materialized='incremental', unlogged=true, grants={'select': var('to')},
        persist_docs={'relation': true, 'columns': true},
        indexes=[{'columns': ['id'], 'type': 'hash'}, {'columns': ['id', 'at'], 'unique': true}]) }}"""
    project.write_files(
        {
            "models/a.sql": config + "select 1 as id, clock_timestamp() as at",
            "models/a.yml": r"""models: [{name: a, description: 'It''s \ $$',
                columns: [{name: id, description: The key}]}]""",
        }
    )
    for flags, grantee in (("", "analyst"), ("", "auditor"), ("--full-refresh", "analyst")):
        project.run_command(f"run {flags} --vars 'to: [{grantee}]'")
        assert project.fetch_rows(
            "select relpersistence, grantee::regrole::text from pg_class, aclexplode(relacl)"
            " where relname = 'a' and grantee <> relowner"
        ) == [("u", grantee)]
        assert project.fetch_rows(INDEXES) == [
            ("CREATE INDEX USING hash (id)",),
            ("CREATE UNIQUE INDEX USING btree (id, at)",),
        ]
    project.run_command("docs generate --vars 'to: []'")
    table = project.read_json("target/catalog.json")["nodes"]["model.shop.a"]
    assert (table["metadata"]["comment"], table["metadata"]["owner"]) == (r"It's \ $$", "builder")
    assert table["columns"]["id"] == {
        "type": "integer",
        "index": 1,
        "name": "id",
        "comment": "The key",
    }


def test_a_materialized_view_follows_its_rows_its_indexes_and_its_query(project):
    def run_and_get_oid(query="id", exit_code=0, **config):
        config["materialized"] = "materialized_view"
        project.write_files(
            {"models/a.sql": f"{{{{ config({config!r}) }}}} select {query} from raw"}
        )
        project.run_command("run", exit_code=exit_code)
        return project.fetch_value("select 'a'::regclass::oid")

    project.execute_sql("create table raw as select 1 as id")
    first = run_and_get_oid(indexes=[{"columns": ["id"]}])
    project.execute_sql("update raw set id = 2")
    assert run_and_get_oid(indexes=[{"columns": ["id"]}], on_configuration_change="fail") == first
    assert project.fetch_rows("table a") == [(2,)]
    unique = [{"columns": ["id"], "unique": True}]
    run_and_get_oid(indexes=unique, on_configuration_change="fail", exit_code=1)
    run_and_get_oid(indexes=unique, on_configuration_change="continue")
    assert project.fetch_rows(INDEXES) == [("CREATE INDEX USING btree (id)",)]
    assert run_and_get_oid(indexes=unique) == first
    assert project.fetch_rows(INDEXES) == [("CREATE UNIQUE INDEX USING btree (id)",)]
    run_and_get_oid("id * 10 as id", indexes=unique)
    assert project.fetch_rows("table a") == [(20,)]


def test_a_function_can_be_called_by_a_model(project):
    project.write_files(
        {
            "functions/twice.sql": "select n * 2",
            "functions/twice.yml": "functions: [{name: twice, returns: {data_type: integer},"
            " arguments: [{name: n, data_type: integer}]}]",
            "models/a.sql": "select {{ function('twice') }}(21) as n",
        }
    )
    project.run_command("build")
    project.run_command("build")
    assert project.fetch_rows("table a") == [(42,)]


def test_names_may_fill_63_bytes_and_no_more(project):
    stem = "é" * 31
    for config in ("table", "incremental"):
        for last in ("a", "b"):
            project.write_files(
                {
                    f"models/{last}.sql": f"{{{{ config(materialized='{config}',"
                    f" alias='{stem}{last}') }}}} select '{last}' as id"
                }
            )
        project.run_command("run")
        project.run_command("run")
    assert project.fetch_rows(f'table "{stem}b"') == [("b",)] * 3
    project.write_files({"models/a.sql": f"{{{{ config(alias='{stem}ab') }}}} select 1 as id"})
    assert project.run_command("run -s a", exit_code=1).contains("longer than 63")


def test_a_contract_ignores_sizes_as_dbt_does_but_never_rounds(project):
    project.write_files(
        {
            "models/a.sql": "select {{ var('price') }} as price, 'tea' as item",
            "models/a.yml": """
models:
  - name: a
    config: {materialized: incremental, on_schema_change: append_new_columns, contract: {enforced: true}}
    constraints: [{type: unique, name: one_price, columns: [price]}]
    columns: [{name: price, data_type: 'numeric(5,2)'}, {name: item, data_type: varchar(8)}]
""",
        }
    )
    for flags in ("", "", "--full-refresh"):
        assert project.run_command(f"run {flags} --vars 'price: 1.255'", exit_code=1).contains(
            "1.255"
        )
        price = "1.25" if flags or project.fetch_value("select to_regclass('a')") is None else "2.5"
        project.run_command(f"run {flags} --vars 'price: {price}'")
    assert project.run_command("run --vars 'price: 1'", exit_code=1).contains("data type mismatch")
    assert fetch_column_types(project, "a") == {
        "price": "numeric(5,2)",
        "item": "character varying(8)",
    }
    assert project.fetch_rows("table a") == [(1.25, "tea")]


TYPE_CHANGES = [  # the stored value, the batch's, and the type that results; none if it is rejected
    ("1", "2.0", "integer"),
    ("1", "2.5::numeric(3,1)", "numeric(11,1)"),
    ("1::smallint", "3000000000", "bigint"),
    ("1", "2147483648::real", "double precision"),
    ("1", "'NaN'::numeric", "numeric"),
    ("1", "'12'::text", "integer"),
    ("1", "'1.5'::text", None),
    ("1", "null", "integer"),
    ("1.5::numeric", "0.1234567890123456::float8", "numeric"),
    ("1.5::numeric(50,1)", "1.25::numeric(3,2)", "numeric(51,2)"),
    ("1.5::real", "1e300::float8", "double precision"),
    ("1.5::float8", "9007199254740993", None),
    ("'a'::varchar(2)", "'abc'::varchar(5)", "character varying(5)"),
    ("date '2025-01-01'", "timestamp '2025-01-02 03:00'", "timestamp without time zone"),
    ("date '2025-01-01'", "'2025-02-30'::text", None),
    ("date '2025-01-01'", "7", None),
    ("localtimestamp(0)::timestamp(0)", "timestamp '2025-01-02 03:00:00.5'", None),
    ("gen_random_uuid()", "'not one'::text", None),
    ("'{}'::jsonb", """'{"a": 1}'::json""", "jsonb"),
]


def test_a_batch_of_another_type_is_stored_exactly_or_rejected_by_column(project):
    for side in (0, 1):
        config = "{{ config(materialized='incremental') }}"
        project.write_files(
            {
                f"models/m{n}.sql": f"{config} select {type_change[side]} as v"
                for n, type_change in enumerate(TYPE_CHANGES)
            }
        )
        result = project.run_command("run", exit_code=side)
    for n, (_, batch, outcome) in enumerate(TYPE_CHANGES):
        assert result.contains(f"column v of main.m{n} is") == (outcome is None), batch
        assert project.fetch_value(f"select count(*) from m{n}") == (2 if outcome else 1), batch
        if outcome:
            assert fetch_column_types(project, f"m{n}") == {"v": outcome}
            same = f"v is not distinct from ({batch})::text::{outcome}".replace("2.0", "2")
            assert project.fetch_rows(f"select from m{n} where {same}") or "real" in batch, batch


def test_null_safe_keys_are_joined_without_a_nested_loop(project, server):
    server.execute_sql(
        f"alter database {project.warehouse.name} set session_preload_libraries = auto_explain",
        f"alter database {project.warehouse.name} set auto_explain.log_min_duration = 0",
        f"alter database {project.warehouse.name} set auto_explain.log_level = notice",
    )
    key = "unique_key=['a', 'b', 'c']"
    for name, strategy in (("merged", "merge"), ("replaced", "delete+insert")):
        config = f"materialized='incremental', incremental_strategy='{strategy}', {key}"
        project.write_files({f"models/{name}.sql": f"{{{{ config({config}) }}}} select * from raw"})
    project.write_files(
        {
            "snapshots/versions.sql": f"{{% snapshot versions %}}{{{{ config({key}, strategy='check',"
            " check_cols='all', hard_deletes='invalidate') }} select * from raw {% endsnapshot %}"
        }
    )
    project.execute_sql(
        "create table raw as select nullif(i, 1) as a, nullif(i, 2)::text as b, nullif(i, 3) as c,"
        " 0 as v from generate_series(1, 3000) as i"
    )
    project.run_command("build")
    project.execute_sql("update raw set v = 1; analyze raw, merged, replaced, versions")
    result = project.run_command("build")
    assert result.output.count("0 inserted, 3000 updated") == 2
    assert result.contains("3000 opened, 3000 closed")
    plans = [
        plan for plan in project.read_file("logs/dbt.log").split("Query Text") if "ARRAY[" in plan
    ]
    assert len(plans) >= 5
    assert not [plan for plan in plans if re.search("Nested Loop", plan)]


def test_a_microbatch_row_whose_time_moves_is_stored_once(project):
    project.write_files(
        {
            "models/a.sql": "{{ config(materialized='incremental', incremental_strategy='microbatch',"
            " unique_key='id', event_time='day', batch_size='day', begin='2025-03-01') }}"
            " select 1 as id, date '{{ var('day') }}' as day"
        }
    )
    for day in (1, 2):
        window = f"--event-time-start 2025-03-0{day} --event-time-end 2025-03-0{day + 1}"
        project.run_command(f"run {window} --vars '{{day: \"2025-03-0{day}\"}}'")
    assert project.fetch_rows("table a") == [(1, date(2025, 3, 2))]


def test_a_seed_has_dbts_types_and_keeps_its_table(project):
    project.write_files(
        {
            "seeds/a.csv": "n,x,ok,day,at,note,id,price\n"
            '1,0.1,true,2025-03-01,2025-03-01 08:00:00,"a\tb\\N\nc",null,1.10\n',
            "seeds/a.yml": "seeds: [{name: a, config: {column_types: {id: uuid, price: numeric}}}]",
        }
    )
    project.run_command("seed")
    project.execute_sql("create index on a (n)")
    project.run_command("seed")
    assert ", ".join(fetch_column_types(project, "a").values()) == (
        "integer, double precision, boolean, date, timestamp without time zone, text, uuid, numeric"
    )
    assert project.fetch_rows("table a") == [
        (
            1,
            0.1,
            True,
            date(2025, 3, 1),
            datetime(2025, 3, 1, 8),
            "a\tb\\N\nc",
            None,
            Decimal("1.10"),
        )
    ]
    assert project.fetch_value("select count(*) from pg_indexes where tablename = 'a'") == 1


def test_declared_dates_do_not_depend_on_the_servers_date_style(project):
    project.write_files(
        {
            "seeds/a.csv": "day,at\n13/3/2025,1/3/2025 8:30 PM\n,2/3/2025\n",
            "seeds/a.yml": "seeds: [{name: a, config: {column_types: {day: date, at: timestamp}}}]",
        }
    )
    project.run_command("seed")
    rows = [(date(2025, 3, 13), datetime(2025, 3, 1, 20, 30)), (None, datetime(2025, 3, 2))]
    assert project.fetch_rows("select * from a order by at") == rows
    project.write_files({"seeds/a.csv": "day,at\n13/3/2025 10:00,2/3/2025\n"})
    assert project.run_command("seed", exit_code=1).contains("column day")
    project.write_files({"seeds/a.csv": "day,at\n3/1/2025,3/2/2025\n"})
    assert project.run_command("seed", exit_code=1).contains("date_format")


def test_load_carries_parquets_types_and_rejects_what_would_be_rounded(project):
    def write_parquet_file(name, time):
        duckdb.sql(
            rf"""select i as "OrderId", 1.25::decimal(6, 2) as price, '\x00\xFF'::blob as raw,
            {{'tags': [1, 2]}} as extra, '{time}'::timestamp_ns as at from range(25000) t(i)"""
        ).write_parquet(str(project.root / name))

    project.write_files(
        {
            "models/sources.yml": "sources: [{name: main, tables: [{name: a,"
            " config: {meta: {load: {files: '*.parquet'}}}}]}]"
        }
    )
    write_parquet_file("1.parquet", "2025-03-01 08:00:00.123456")
    write_parquet_file("2.parquet", "2025-03-01 08:00:00.123456789")
    assert project.run_command("load", exit_code=1).contains("08:00:00.123456789")
    assert project.fetch_rows(
        "select count(*), count(distinct orderid), price, encode(raw, 'hex'), extra, at from a group by 3, 4, 5, 6"
    ) == [(25000, 25000, 1.25, "00ff", {"tags": [1, 2]}, datetime(2025, 3, 1, 8, 0, 0, 123456))]


def test_templates_see_cells_and_columns_as_under_dbt(project):
    project.execute_sql("create table a (t text, v varchar(5), n numeric(6, 2), i int)")
    project.write_files(
        {
            "macros/look.sql": """{% macro look() %}
{% for c in adapter.get_columns_in_relation(api.Relation.create(schema='main', identifier='a')) %}
  {{ print([c.dtype, c.data_type, c.char_size, c.numeric_precision, c.is_number()] | join('|')) }}
{% endfor %}
{{ print(run_query("select true as a, 2 as b, 1.50 as c, date '2025-03-01' as d, null::int as e,
  timestamptz '2025-03-01 08:00+02' as f, interval '1 day -02:00' as g")[0] | join('|')) }}
{% call statement('two') %}insert into a (i) values (1), (2){% endcall %}
{% set response = load_result('two').response %}{{ print(response.code ~ '|' ~ response) }}
{% endmacro %}"""
        }
    )
    assert project.run_command("run-operation look --quiet").output.splitlines() == [
        "text|text|None|None|False",
        "character varying|character varying(5)|5|None|False",
        "numeric|numeric(6,2)|None|6|True",
        "integer|integer|None|32|True",
        "True|2|1.50|2025-03-01|None|2025-03-01 06:00:00+00:00|22:00:00",
        "INSERT|INSERT 0 2",
    ]


def test_datediff_counts_boundaries(project):
    parts = {"year": 1, "quarter": 1, "month": 1, "week": 1, "day": 1, "hour": 1, "minute": 1}
    parts |= {"second": 1, "millisecond": 2, "microsecond": 1500}
    start, end = "'2022-12-31 23:59:59.9995'", "'2023-01-01 00:00:00.001'"
    calls = (f'{{{{ datediff("{start}", "{end}", "{part}") }}}} as "{part}"' for part in parts)
    last = "{{ last_day(\"date '2023-02-01'\", 'quarter') }} as last"
    project.write_files({"models/a.sql": f"select {', '.join(calls)}, {last}"})
    project.run_command("run")
    assert project.fetch_rows("table a") == [(*parts.values(), date(2023, 3, 31))]
