"""Which changes make an incremental table stale."""

import json
import re

import pytest

KEYED = "{{ config(materialized='incremental', unique_key='id') }}\n"
FILTER = "{% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}"
PROJECT = "name: shop\nversion: '1.0'\nprofile: shop\n"
RAW = "{{ target.schema }}.raw_trips"


@pytest.fixture
def trips(project):
    project.execute_sql("create table raw_trips (id int, fare int, kind varchar)")
    project.execute_sql("insert into raw_trips values (1, 10, 'cab'), (2, 20, 'van')")
    return project


def find_stale_tables(project, flags="", env=None):
    """What changed, as MODEL:PART, for each stale table."""
    output = project.run_command(f"plan --output json {flags}", env=env).output
    found = {
        node["name"]: [
            f"{change['model']}:{part}"
            for change in node["stale"]["changes"]
            for part in change["parts"]
        ]
        for node in json.loads(output)["nodes"]
        if "stale" in node
    }
    assert bool(found) == ("stale" in output)
    return found


def get_printed_command(result):
    [command] = re.findall(r"^\s*drumlin (.*--full-refresh.*)$", result.output, re.MULTILINE)
    return command


def make_chain_files(formula="fare"):
    return {
        "models/stg.sql": f"select id, {formula} as fare from {RAW}",
        "models/inner_trips.sql": "{{ config(materialized='ephemeral') }} select * from {{ ref('stg') }}",
        "models/mid.sql": "{{ config(materialized='table', schema='mid') }} select * from {{ ref('inner_trips') }}",
        "models/top.sql": "select * from {{ ref('mid') }}",
        "models/fct.sql": KEYED + "select * from {{ ref('top') }}" + FILTER,
        "models/other.sql": KEYED + f"select * from {RAW}",
    }


def test_changes_that_do_not_affect_rows_leave_a_table_fresh(trips):
    trips.write_files(
        {
            "dbt_project.yml": PROJECT + "vars: {days: 1, unused: 1}",
            "macros/m.sql": "{% macro since() %} id > 0 {% endmacro %}"
            "{% macro cents(x) %} {{ x }} * 100 {% endmacro %}{% macro idle() %}1{% endmacro %}",
            "models/stg.sql": f"select id, {{{{ cents('fare') }}}} as fare from {RAW}",
            "models/fct.sql": KEYED
            + """{{ log('rendered', info=true) }}
            with batch as (select * from {{ ref('stg') }}
              {% if is_incremental() %} where {{ since() }} + {{ var('days') }} {% endif %})
            select *, '{{ run_started_at }}' as ran, '{{ modules.datetime.datetime.now() }}' as clock,
              '{{ invocation_id }} {{ flags.FULL_REFRESH }} {{ flags.WHICH }}' as how
            from batch""",
            "models/lucky.sql": KEYED + "select 1 as id, {{ range(10000) | random }} as pick",
        }
    )
    assert trips.run_command("build").output.count("rendered") == 2  # parsed, and compiled
    trips.write_files(
        {
            "dbt_project.yml": PROJECT + "vars: {days: 2, unused: 2}",
            "macros/m.sql": "{% macro since() %} id > 1 {% endmacro %}"
            "{% macro cents(y) %}{# pence #} {{ y }}*100 {% endmacro %}{% macro idle() %}2{% endmacro %}",
            "models/stg.sql": "{{ config(materialized='table', tags=['a']) }} -- it's staged\n"
            f"SELECT id, /* x */ {{{{ cents('fare') }}}} AS fare\r\nFROM {RAW};",
            "models/schema.yml": "models: [{name: fct, description: Trips}]",
        }
    )
    assert find_stale_tables(trips) == {}
    assert find_stale_tables(trips, "--empty --full-refresh") == {}
    assert not trips.run_command("run").contains("stale")
    assert not trips.run_command("run -s logic:stale").contains("stale")


def test_a_model_that_only_the_filter_reads_is_no_part_of_the_logic(trips):
    model = KEYED + f"select * from {RAW} "
    trips.write_files({"models/mark.sql": "select 1 as id", "models/fct.sql": model})
    trips.run_command("run")
    filtered = model + (
        "{% if is_incremental() %} where id > (select id from {{ ref('mark') }}) {% endif %}"
        "-- depends_on: {{ ref('mark') }}"
    )
    trips.write_files({"models/mark.sql": "select 2 as id", "models/fct.sql": filtered})
    assert find_stale_tables(trips) == {}


def test_records_of_a_later_format_are_rejected_before_rows_are_written(trips):
    trips.write_files(
        {"models/fct.sql": "{{ config(materialized='incremental') }}" + f"select * from {RAW}"}
    )
    trips.run_command("run")
    trips.execute_sql("update _drumlin_records set format_version = 99 where kind = 'logic'")
    assert trips.run_command("run", exit_code=1).contains("upgrade drumlin")
    assert trips.fetch_value("select count(*) from fct") == 2


def test_the_changed_part_is_reported_until_it_is_reverted(trips):
    macros = (
        "{% macro cents(x) %}{{ adapter.dispatch('cents', 'shop')(x) }}{% endmacro %}"
        "{% macro default__cents(x) %}{{ x }} * {{ factor() }}{% endmacro %}"
        "{% macro factor() %}100{% endmacro %}"
    )
    model = KEYED + "select *, 'a b' as tag, {{ var('tip', 1) }} as tip from {{ ref('stg') }}"
    trips.write_files(
        {
            "macros/m.sql": macros,
            "models/stg.sql": "select id, {{ cents('fare') }} + {{ env_var('FEE', '0') }} as fare "
            f"from {RAW}",
            "models/fct.sql": model,
        }
    )
    trips.run_command("run")
    assert find_stale_tables(trips, "--vars '{tip: 2}'") == {"fct": ["fct:var tip"]}
    assert find_stale_tables(trips, env={"FEE": "3"}) == {"fct": ["stg:env_var FEE"]}
    trips.write_files(
        {
            "macros/m.sql": macros.replace("100", "10"),
            "models/fct.sql": model.replace("a b", "a  b"),
        }
    )
    assert find_stale_tables(trips) == {"fct": ["fct:SQL", "stg:macro factor"]}
    trips.write_files({"macros/m.sql": macros, "models/fct.sql": model})
    assert find_stale_tables(trips) == {}

    trips.run_command(get_printed_command(trips.run_command("run --vars '{tip: 2}'")))
    assert find_stale_tables(trips, "--vars '{tip: 2}'") == {}


def test_a_rebuild_on_old_logic_stays_stale_until_the_printed_command_runs(trips):
    trips.write_files(make_chain_files())
    trips.run_command("run")
    trips.write_files(make_chain_files("fare * 2"))
    for selection, left in (("fct", "stg mid top fct"), ("stg fct", "mid top fct")):
        result = trips.run_command(f"run --full-refresh -s {selection}")
        assert result.contains("stale: its rows come from older logic of stg (SQL)")
        assert result.contains("loses rows that the source has dropped")
        assert get_printed_command(result) == f"run --full-refresh --select {left}"
    assert trips.run_command("ls -s logic:stale --output name").output.split() == [
        "fct",
        "mid",
        "top",
    ]
    assert not trips.run_command(get_printed_command(result)).contains("stale")
    assert trips.fetch_value("select sum(fare) from fct") == 60
    assert find_stale_tables(trips) == {}


def test_parents_rebuilt_by_an_earlier_run_count(trips):
    trips.write_files(
        make_chain_files() | {"models/below.sql": KEYED + "select * from {{ ref('fct') }}" + FILTER}
    )
    trips.run_command("run")
    trips.write_files(
        {
            "models/inner_trips.sql": make_chain_files()["models/inner_trips.sql"]
            + " where fare > 10"
        }
    )
    assert trips.run_command("run").contains("2 tables are stale")
    assert trips.run_command("run -s below --full-refresh").contains("below is stale")
    assert not trips.run_command("run -s fct --full-refresh").contains("stale")
    assert find_stale_tables(trips) == {"below": ["inner_trips:SQL"]}
    trips.run_command("run -s logic:stale --full-refresh")
    assert find_stale_tables(trips) == {}
    assert trips.fetch_value("select count(*) from below") == 1


def make_layered_files(formula="fare"):
    return {
        "models/stg.sql": "{{ config(materialized='table', schema='stage') }}"
        f"select id, {formula} as fare from {RAW}",
        "models/fct.sql": KEYED + "select * from {{ ref('stg') }}" + FILTER,
        "models/far.sql": KEYED + "{{ config(schema='far') }} select * from {{ ref('stg') }}",
    }


def test_a_parent_in_a_schema_of_its_own_is_followed_with_no_records_there(trips):
    trips.write_files(make_layered_files())
    trips.run_command("run")
    trips.write_files(make_layered_files("fare * 2"))
    assert trips.run_command("run -s fct --full-refresh").contains("fct is stale")
    trips.run_command("run -s stg")
    assert not trips.run_command("run -s far --full-refresh").contains("stale")
    assert find_stale_tables(trips) == {"fct": ["stg:SQL"]}

    trips.write_files(make_layered_files())  # Now the parent has the outdated logic.
    assert trips.run_command("run -s fct --full-refresh").contains("fct is stale")
    trips.run_command("run -s logic:stale --full-refresh")
    assert find_stale_tables(trips) == {}
    assert trips.fetch_value("select sum(fare) from fct") == 30
    tables = trips.fetch_rows(
        "select lower(table_name) from information_schema.tables where lower(table_schema) like '%stage'"
    )
    assert set(tables) == {("stg",)}


def test_the_command_builds_new_parents_first(trips):
    trips.write_files({"models/fct.sql": KEYED + f"select id, fare from {RAW}"})
    trips.run_command("run")
    trips.write_files(
        make_chain_files("fare * (select rate from {{ ref('rates') }})")
        | {"seeds/rates.csv": "rate\n3\n"}
    )
    command = get_printed_command(trips.run_command("plan"))
    assert command == "build --full-refresh --select rates stg mid top fct"
    assert not trips.run_command("build -s logic:stale --full-refresh").contains("stale")
    assert trips.fetch_value("select sum(fare) from fct") == 90


def test_a_where_true_that_comes_with_the_filter_is_no_change(trips):
    model = KEYED + f"select * from {RAW} "
    trips.write_files({"models/fct.sql": model})
    trips.run_command("run")
    trips.write_files({"models/fct.sql": model + "where 1 = 1" + FILTER.replace("where", "and")})
    assert find_stale_tables(trips) == {}


def test_tables_with_no_record_are_marked_preexisting_with_their_parents(trips):
    trips.execute_sql("create view stg as select id, fare from raw_trips")
    trips.execute_sql("create table fct as select * from stg")
    trips.write_files(
        {
            "models/stg.sql": f"select id, fare from {RAW}",
            "models/fct.sql": KEYED + "select * from {{ ref('stg') }}" + FILTER,
        }
    )
    assert find_stale_tables(trips) == {}
    assert not trips.run_command("run -s fct").contains("stale")
    trips.write_files({"models/stg.sql": f"select id, -fare as fare from {RAW}"})
    assert trips.run_command("run -s fct --full-refresh").contains("stale")


def test_data_dependent_sql_is_fingerprinted_by_its_template(trips):
    model = KEYED + (
        "{% set days = var('days', 1) %}"
        "{% set found = run_query('select distinct kind from ' ~ ref('stg') ~ ' order by 1') %}"
        "select id, 0 {% for row in (found.rows if execute else []) %}"
        " + case when kind = '{{ row[0] }}' then {{ rate() }} else 0 end {% endfor %} as known "
        "from {{ ref('stg') }} {% if is_incremental() %} where id > {{ days }} {% endif %}"
    )
    trips.write_files(
        {
            "macros/m.sql": "{% macro rate() %}1{% endmacro %}",
            "models/stg.sql": f"select * from {RAW}",
            "models/fct.sql": model,
        }
    )
    trips.run_command("run")
    trips.execute_sql("insert into raw_trips values (3, 30, 'bus')")
    trips.write_files({"models/fct.sql": model.replace("id >", "id >=") + " -- all kinds"})
    assert find_stale_tables(trips, "--vars '{days: 2}'") == {}
    trips.write_files({"models/fct.sql": model.replace("else 0", "else 1")})
    assert find_stale_tables(trips) == {"fct": ["fct:SQL"]}
    trips.write_files(
        {"models/fct.sql": model, "macros/m.sql": "{% macro rate() %}2{% endmacro %}"}
    )
    assert find_stale_tables(trips) == {"fct": ["fct:macro rate"]}


def test_a_template_fingerprint_excludes_what_only_its_filter_reads(trips):
    model = KEYED + (
        "{% set question %} select 1 {% endset %}{% set answer = run_query(question) %}"
        "{% set mark = answer.rows[0][0] if execute else 0 %}"
        "{% set columns = ['id'] %}{% set ignored = columns.append('fare') %}"
        "select {{ columns | join(', ') }} from {{ ref('stg') }}"
        "{% if is_incremental() %} where id > {{ mark }} {% endif %}"
    )
    trips.write_files({"models/stg.sql": f"select * from {RAW}", "models/fct.sql": model})
    trips.run_command("run")
    same = model.replace("select 1", "select 2").replace("else 0", "else 1").replace("'", '"')
    trips.write_files({"models/fct.sql": same + "\n-- depends_on: {{ ref('stg') }}"})
    assert find_stale_tables(trips) == {}
    trips.write_files({"models/fct.sql": model.replace("'fare'", "'-fare as fare'")})
    assert find_stale_tables(trips) == {"fct": ["fct:SQL"]}


def test_seeds_and_snapshots_are_data(trips):
    snapshot = (
        "{% snapshot fares %}{{ config(unique_key='id', strategy='check', check_cols='all') }}"
        f"select id, fare from {RAW} {{% endsnapshot %}}"
    )
    trips.write_files(
        {
            "seeds/fees.csv": "fee\n1\n",
            "snapshots/fares.sql": snapshot,
            "models/fct.sql": "{{ config(materialized='incremental') }}"
            "select id, fare + fee as due from {{ ref('fares') }}, {{ ref('fees') }}",
        }
    )
    trips.run_command("build")
    trips.write_files(
        {
            "seeds/fees.csv": "fee\n2\n",
            "snapshots/fares.sql": snapshot.replace("id, fare", "id, fare + 1 as fare"),
        }
    )
    assert not trips.run_command("build").contains("stale")


def test_a_microbatch_table_is_stale_until_all_of_it_is_rebuilt(trips):
    model = (
        "{{ config(materialized='incremental', incremental_strategy='microbatch', unique_key='id',"
        " event_time='seen', batch_size='day', begin='2026-01-01') }}"
        f"select id, fare, cast('2026-01-01' as timestamp) as seen from {RAW}"
    )
    days = "--event-time-start 2026-01-01 --event-time-end 2026-01-03"
    trips.write_files({"models/fct.sql": model})
    assert not trips.run_command(f"run {days}").contains("stale")
    trips.write_files({"models/fct.sql": model.replace("fare,", "fare * 2 as fare,")})
    assert trips.run_command(f"run {days}").contains("stale")
    assert not trips.run_command(f"run --full-refresh {days}").contains("stale")
    assert find_stale_tables(trips, days) == {}


def test_a_failed_rebuild_leaves_it_stale_and_an_emptied_table_is_not(trips):
    trips.write_files({"models/fct.sql": KEYED + f"select id from {RAW}"})
    trips.run_command("run")
    trips.write_files(
        {"models/fct.sql": KEYED + f"select id * 0 as id from {RAW} union all select null"}
    )
    trips.run_command("run --full-refresh", exit_code=1)
    trips.write_files({"models/fct.sql": KEYED + f"select id * 2 as id from {RAW}"})
    assert find_stale_tables(trips) == {"fct": ["fct:SQL"]}
    trips.execute_sql("delete from fct")
    assert find_stale_tables(trips) == {}
    trips.run_command("run")
    assert find_stale_tables(trips) == {}


def test_the_command_rebuilds_no_directory_that_shares_the_name(trips):
    trips.write_files(
        {
            "models/fct.sql": KEYED + f"select id from {RAW}",
            "models/fct/kept.sql": KEYED + f"select id from {RAW}",
        }
    )
    trips.run_command("run")
    trips.write_files({"models/fct.sql": KEYED + f"select -id as id from {RAW}"})
    trips.run_command(get_printed_command(trips.run_command("plan")))
    assert trips.read_statuses() == {"model.shop.fct": "success"}


def test_an_unchanged_project_adds_no_records_of_logic(trips):
    trips.write_files(make_chain_files() | {"models/loose.sql": "select 1 as id"})
    trips.run_command("run")
    trips.run_command("run")
    names = trips.fetch_rows("select lower(table_name) from _drumlin_records where kind = 'logic'")
    assert sorted(name.split("_")[-1] for (name,) in names) == [
        "fct",
        "mid.mid",
        "other",
        "stg",
        "top",
    ]
