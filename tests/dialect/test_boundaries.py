"""Each kind of SQL in a project is translated exactly once.

A backslash shows it: Snowflake reads `'a\\\\b'` as three characters, DuckDB as four, and a second
translation as two.
"""

from textwrap import dedent

TABLE = "{{ config(materialized='table') }} "
PROBE = r"length('a\\b')"


def test_overrides_custom_materializations_and_strategies(project):
    project.write_files(
        {
            "macros/overrides.sql": """
            {% macro snowflake__create_table_as(temporary, relation, sql) %}
              create or replace {{ 'temporary' if temporary else 'transient' }} table {{ relation }}
              as select *, iff(true, 1, 0) as marked from ({{ sql }})
            {% endmacro %}
            {% macro snowflake__create_view_as(relation, sql) %}
              create or replace secure view {{ relation }} as {{ sql }}
            {% endmacro %}
            {% materialization copied, adapter='snowflake' %}
              {% call statement('main') %}{{ create_table_as(false, this, sql) }}{% endcall %}
              {% do adapter.commit() %}
              {{ return({'relations': [this]}) }}
            {% endmaterialization %}
            {% macro get_incremental_doubled_sql(arguments) %}
              insert into {{ arguments.target_relation }}
              select zeroifnull(n) * 2, marked from {{ arguments.temp_relation }}
            {% endmacro %}""",
            "models/as_table.sql": TABLE + f"select {PROBE} as n",
            "models/as_view.sql": f"select {PROBE} as n",
            "models/as_custom.sql": "{{ config(materialized='copied') }} " + f"select {PROBE} as n",
            "models/as_batch.sql": "{{ config(materialized='incremental', incremental_strategy='doubled') }} "
            + f"select {PROBE} as n",
        }
    )
    project.run_command("run")
    project.run_command("run")
    for name in ("as_table", "as_view", "as_custom"):
        assert project.fetch_rows(f"select n::int from {name}") == [(3,)]
    assert project.fetch_rows("select n::int from as_batch order by 1") == [(3,), (6,)]


def test_a_model_reads_what_its_hooks_and_header_define(project):
    project.write_files(
        {
            "models/one.sql": """
            {{ config(materialized='table', sql_header='set bonus = 100;',
                      pre_hook=['create or replace temporary table scratch as select 4 as n',
                                'begin; create or replace function twice(x number) returns number as $$ x * 2 $$']) }}
            select twice(n) + $bonus as n from scratch""",
            "functions/halve.sql": "div0(amount, 2)",
            "functions/schema.yml": """
            functions:
              - {name: halve, arguments: [{name: amount, data_type: number}], returns: {data_type: number}}""",
            "models/two.sql": TABLE
            + "select {{ function('halve') }}(twice(n)) as n from {{ ref('one') }}",
        }
    )
    project.run_command("check")
    project.run_command("build")
    project.run_command("run -s two --full-refresh")
    assert project.fetch_rows("select n::int from two") == [(108,)]


def test_keys_and_predicates_of_an_incremental_model(project):
    project.execute_sql("""
        create table EVENTS (ID int, REGION varchar, DAY date, AMOUNT int);
        insert into EVENTS values (1, 'a', '2025-01-01', 10), (2, null, '2025-03-01', 20)""")
    project.write_files(
        {
            "models/totals.sql": """
        {{ config(materialized='incremental', unique_key="nvl(region, '-') || id",
                  incremental_predicates=["DBT_INTERNAL_DEST.day > dateadd(day, -7, '2025-03-01'::date)"]) }}
        select * from events"""
        }
    )
    project.run_command("run")
    project.run_command("verify")
    project.execute_sql(
        "update EVENTS set AMOUNT = AMOUNT + 1 where ID = 2; delete from EVENTS where ID = 1"
    )
    assert project.run_command("plan --rows").contains("1 updated")
    project.run_command("run")
    assert project.fetch_rows("select id, amount from totals order by 1") == [(1, 10), (2, 21)]


def test_settings_of_a_snapshot(project):
    project.execute_sql("""
        create table ITEMS (ID int, CHANGED varchar, PRICE int);
        insert into ITEMS values (1, '2025-01-01', 5), (2, '2025-01-01', 6)""")
    project.write_files(
        {
            "snapshots/history.sql": """
        {% snapshot history %}
        {{ config(unique_key='to_varchar(id)', strategy='timestamp', hard_deletes='new_record',
                  updated_at='to_timestamp_ntz(changed)', dbt_valid_to_current="to_date('9999-12-31')") }}
        select * from items
        {% endsnapshot %}"""
        }
    )
    project.run_command("snapshot")
    project.execute_sql(
        "update ITEMS set CHANGED = '2025-02-01', PRICE = 7; delete from ITEMS where ID = 2"
    )
    project.run_command("snapshot")
    assert project.fetch_rows(
        "select id, price, dbt_valid_to = '9999-12-31', dbt_is_deleted from history order by id, dbt_valid_from"
    ) == [
        (1, 5, False, "False"),
        (1, 7, True, "False"),
        (2, 6, False, "False"),
        (2, 6, True, "True"),
    ]
    assert project.fetch_value(
        "select dbt_scd_id = md5('1|2025-01-01 00:00:00.000') from history where price = 5"
    )
    for command in ("verify", "history history", "backup --to vault", "docs generate"):
        project.run_command(command)


def test_a_microbatch_model(project):
    project.write_files(
        {
            "models/events.sql": "{{ config(materialized='table', event_time='at') }} "
            "select dateadd(day, seq4(), '2025-01-01'::timestamp_ntz) as at from table(generator(rowcount => 5))",
            "models/daily.sql": """
            {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='at',
                      batch_size='day', begin='2025-01-01') }}
            select at, dayname(at) as name from {{ ref('events') }}""",
        }
    )
    project.run_command("run --event-time-start 2025-01-01 --event-time-end 2025-01-03")
    project.run_command("run --event-time-start 2025-01-02 --event-time-end 2025-01-04")
    assert project.fetch_rows('select name from daily order by "AT"') == [
        ("Wed",),
        ("Thu",),
        ("Fri",),
    ]


def test_times_with_offsets_order_versions_and_batches(project):
    project.write_files(
        {
            "models/events.sql": """
            {{ config(materialized='table', event_time='seen') }}
            select 1 as id, {{ var('seen') }}::timestamp_tz as seen""",
            "models/daily.sql": """
            {{ config(materialized='incremental', incremental_strategy='microbatch',
                      event_time='seen', batch_size='day', begin='2025-01-01') }}
            select * from {{ ref('events') }}""",
            "snapshots/history.sql": """
            {% snapshot history %}
            {{ config(unique_key='id', strategy='check', updated_at='seen',
                      check_cols=['nvl(seen, seen) as latest']) }}
            select * from {{ ref('events') }}
            {% endsnapshot %}""",
        }
    )
    window = ["--event-time-start", "2025-01-01", "--event-time-end", "2025-01-02"]
    for seen in ("2025-01-02 01:00 +05:00", "2025-01-01 22:00 +01:00"):
        project.run_command(["build", "--vars", f"seen: \"'{seen}'\"", *window])
        assert project.fetch_value("select count(*) from daily") == 1
    assert project.fetch_rows("select hour(dbt_valid_from) from history order by 1") == [
        (20,),
        (21,),
    ]


def test_data_tests_unit_tests_freshness_and_contracts(project):
    project.write_files(
        {
            "models/documents.sql": TABLE
            + """select parse_json('{"n": 2}') as body, sysdate() as loaded_at""",
            "models/numbers.sql": """
            {{ config(materialized='table', contract={'enforced': true}) }}
            select body:n::int as n, body, {{ dbt.current_timestamp() }} as built_at
            from {{ ref('documents') }}, (values (1), (2))""",
            "models/schema.yml": dedent("""
            sources:
              - name: raw
                schema: main
                tables:
                  - name: documents
                    config:
                      loaded_at_field: dateadd(hour, -3, loaded_at)
                      freshness: {warn_after: {count: 2, period: hour}, filter: 'body:n = 2'}
            models:
              - name: numbers
                columns:
                  - name: n
                    data_type: number
                    constraints: [{type: primary_key}, {type: not_null}]
                    data_tests:
                      - unique:
                          config: {where: 'body:n = 2', store_failures: true, severity: warn,
                                   fail_calc: 'zeroifnull(sum(n_records))'}
                  - {name: body, data_type: variant}
                  - {name: built_at, data_type: timestamp_tz}
            unit_tests:
              - name: reads_a_path
                model: numbers
                given:
                  - input: ref('documents')
                    format: sql
                    rows: select object_construct('n', 9) as body
                expect: {rows: [{n: 9}, {n: 9}]}
              - name: has_typed_fixtures
                model: numbers
                given: [{input: "ref('documents')", rows: [{loaded_at: '2025-01-01'}]}]
                expect: {rows: [{n: null}, {n: null}]}"""),
        }
    )
    assert project.run_command("build").contains("Got 2 results")
    assert sorted(project.read_statuses().values()) == [
        "pass",
        "pass",
        "success",
        "success",
        "warn",
    ]
    project.run_command("source freshness")
    assert project.read_json("target/sources.json")["results"][0]["status"] == "warn"
    project.write_files(
        {
            "models/schema.yml": project.read_file("models/schema.yml").replace(
                "data_type: number", "data_type: float"
            )
        }
    )
    assert project.run_command("run -s numbers", exit_code=1).contains("data type mismatch")
