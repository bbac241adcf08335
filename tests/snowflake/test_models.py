"""Snowflake-specific behavior in building models."""

import json
from decimal import Decimal

import pytest


def render_model(query="select 1 as id", **config):
    return f"{{{{ config({config!r}) }}}}\n{query}"


def fetch_show_row(project, object_kind, name):
    """A relation's row of SHOW, by column."""
    project.write_files(
        {
            "macros/shown.sql": """{% macro shown(sql) %}
        {{ print('ROW ' ~ tojson(run_query(sql)[0].dict())) }}{% endmacro %}"""
        }
    )
    sql = f"show {object_kind} like '{name}' in schema main"
    output = project.run_command(
        ["run-operation", "shown", "--args", json.dumps({"sql": sql})]
    ).output
    return json.loads(output.partition("ROW ")[2].splitlines()[0])


def fetch_grants(project, table):
    rows = project.fetch_rows(f"show grants on {table}")
    return {row for row in rows if "OWNERSHIP" not in row}


def test_dateadd_looks_back_for_late_rows(project):
    project.execute_sql("""create table raw_orders (id integer, updated_at timestamp);
        insert into raw_orders values (1, '2026-03-01 12:00:00')""")
    project.write_files(
        {
            "models/orders.sql": render_model(
                """select * from raw_orders {% if is_incremental() %}
        where updated_at > (select dateadd(hour, -3, max(updated_at)) from {{ this }}) {% endif %}""",
                materialized="incremental",
                unique_key="id",
            )
        }
    )
    project.run_command("run")
    project.execute_sql(
        "insert into raw_orders values (2, '2026-03-01 10:00:00'), (3, '2026-03-01 08:00:00')"
    )
    assert project.run_command("run").contains("1 inserted, 1 updated")
    assert project.fetch_rows("select id from orders order by id") == [(1,), (2,)]


def test_only_models_are_transient_by_default(project):
    snapshot = "{{% snapshot {} %}}{}{{% endsnapshot %}}"
    checked = {"unique_key": "id", "strategy": "check", "check_cols": "all"}
    project.write_files(
        {
            "models/plain.sql": render_model(materialized="table"),
            "models/added.sql": render_model(materialized="incremental"),
            "models/kept.sql": render_model(materialized="table", transient=False),
            "seeds/codes.csv": "id\n1\n",
            "snapshots/all.sql": snapshot.format("history", render_model(**checked))
            + snapshot.format("fleeting", render_model(**checked, transient=True)),
        }
    )
    project.run_command("build")
    transient = project.fetch_rows(
        "select table_name from information_schema.tables where is_transient = 'YES'"
    )
    assert sorted(transient) == [("ADDED",), ("FLEETING",), ("PLAIN",)]


def test_settings_reach_their_statements(project, emulator):
    project.write_files(
        {
            "models/a.sql": render_model(
                materialized="table",
                cluster_by=["id"],
                automatic_clustering=True,
                snowflake_warehouse="large",
                query_tag="it's \\ dear",
            ),
            "models/b.sql": render_model("select * from {{ ref('a') }}", secure=True),
        }
    )
    project.write_profile(query_tag="usual tag", threads=1)
    project.run_command("run")
    create_contexts = [
        (e["warehouse"], e["tag"]) for e in emulator.fetch_log() if e["sql"].startswith("create or")
    ]
    assert create_contexts == [("LARGE", "it's \\ dear"), ("USUAL", "usual tag")]
    table = fetch_show_row(project, "tables", "a")
    assert (table["cluster_by"], table["automatic_clustering"]) == ("LINEAR(id)", "ON")
    assert fetch_show_row(project, "views", "b")["is_secure"] == "true"


def test_every_statement_of_a_model_has_the_query_comment(project, emulator):
    project.write_files({"models/a.sql": render_model(materialized="table", cluster_by=["id"])})
    project.run_command("run")
    statements = emulator.fetch_statements(r"^\s*(create or replace|alter table)")
    assert len(statements) == 2
    assert all('"node_id": "model.shop.a"' in statement for statement in statements)


@pytest.mark.parametrize("materialized", ["view", "table", "incremental"])
def test_a_backslash_escapes_a_quote_in_a_model(project, materialized):
    project.write_files(
        {
            "models/a.sql": render_model(r"select 'it\'s' as note;", materialized=materialized),
            "models/b.sql": render_model(r"select 'a\'; -- b' as note", materialized=materialized),
        }
    )
    project.run_command("run")
    assert project.fetch_rows("select * from a, b") == [("it's", "a'; -- b")]


def test_a_projects_own_query_tag_macro_is_called(project, emulator):
    project.write_files(
        {
            "models/a.sql": render_model(query_tag="plain"),
            "macros/tag.sql": """{% macro set_query_tag() %}
        {% do run_query("alter session set query_tag = '" ~ model.name ~ "'") %}{% endmacro %}""",
        }
    )
    project.run_command("run")
    assert [e["tag"] for e in emulator.fetch_log() if e["sql"].startswith("create or")] == ["a"]


@pytest.mark.parametrize("materialized", ["view", "table", "incremental"])
def test_grants_follow_the_config_and_are_copied_if_asked(project, emulator, materialized):
    def build_model(**config):
        project.write_files({"models/a.sql": render_model(materialized=materialized, **config)})
        project.run_command("run --full-refresh")
        return {role for _, _, role in fetch_grants(project, "a")}

    assert build_model(grants={"select": ["reader", "auditor"]}) == {"READER", "AUDITOR"}
    assert build_model(copy_grants=True) == {"READER", "AUDITOR"}
    assert build_model(copy_grants=True, grants={"select": ["reader"]}) == {"READER"}
    assert build_model() == set()


@pytest.mark.parametrize("materialized", ["view", "table"])
def test_descriptions_become_comments(project, materialized):
    text = "it's $$ \\ one; -- row"
    documented = {
        "name": "a",
        "description": text,
        "columns": [{"name": "id", "description": text}],
    }
    project.write_files(
        {
            "models/a.sql": render_model(
                "select 1 as id, 2 as other",
                materialized=materialized,
                persist_docs={"relation": True, "columns": True},
            ),
            "models/a.yml": json.dumps({"models": [documented]}),
        }
    )
    project.run_command("run")
    project.run_command("docs generate")
    catalog = project.read_json("target/catalog.json")["nodes"]["model.shop.a"]
    assert catalog["metadata"]["comment"] == text
    assert {name: c["comment"] for name, c in catalog["columns"].items()} == {
        "ID": text,
        "OTHER": None,
    }


def test_a_widened_table_keeps_its_metadata(project, emulator):
    project.execute_sql("""create transient table a (amount integer not null comment 'in cents', note varchar(2));
        insert into a values (1, 'ok'); alter table a cluster by (note); grant select on a to reader""")
    project.write_files(
        {
            "models/a.sql": render_model(
                "select 2.5 as amount, 'longer' as note", materialized="incremental"
            )
        }
    )
    assert project.run_command("run").contains("widened amount")
    assert project.fetch_rows("select * from a order by 1") == [
        (1, "ok"),
        (Decimal("2.5"), "longer"),
    ]
    assert project.fetch_rows("describe table a")[0][:5] == (
        "AMOUNT",
        "NUMBER(38,1)",
        "COLUMN",
        "N",
        "in cents",
    )
    assert fetch_grants(project, "a") == {("SELECT", "ROLE", "READER")}
    table = fetch_show_row(project, "tables", "a")
    assert (table["kind"], table["cluster_by"]) == ("TRANSIENT", "LINEAR(note)")
    assert project.warehouse.list_tables() == {"a"}


def test_a_failure_reports_what_was_committed(project, emulator):
    settings = {"materialized": "incremental", "on_schema_change": "sync_all_columns"}
    project.write_files({"models/a.sql": render_model("select 1 as id, 1 as old", **settings)})
    project.run_command("run")
    project.write_files(
        {
            "models/a.sql": render_model(
                "select 2 as id, 2 as new", **settings, post_hook="select 1 / 0"
            )
        }
    )
    emulator.inject_fault("fail", r"insert into \S*\.a ")
    failed = project.run_command("run", exit_code=1)
    assert failed.contains("added column new, and this warehouse cannot undo that")
    assert not failed.contains("dropped")
    assert project.fetch_rows("select id, old, new from a") == [(1, 1, None)]
    assert project.run_command("run", exit_code=1).contains("rows were committed")
    assert project.fetch_rows("select * from a order by id") == [(1, None), (2, 2)]


@pytest.mark.parametrize("successor", ["view", "table", "incremental"])
@pytest.mark.parametrize("stored", ["view", "table"])
def test_a_failed_rebuild_keeps_the_relation(project, stored, successor):
    project.execute_sql(f"create {stored} a as select 1 as id")
    project.write_files(
        {"models/a.sql": render_model("select absent as id", materialized=successor)}
    )
    assert project.run_command("run --full-refresh", exit_code=1).contains("absent")
    assert project.fetch_rows("select * from a") == [(1,)]
    project.write_files({"models/a.sql": render_model("select 2 as id", materialized=successor)})
    project.run_command("run --full-refresh")
    assert (project.fetch_rows("select * from a"), project.warehouse.list_tables()) == (
        [(2,)],
        {"a"},
    )


def test_a_microbatch_rebuild_reads_its_own_rows_and_fails_as_a_whole(project):
    query = """select '{{ model.batch.event_time_start.date() if model.batch }}'::date as day,
        {% if is_incremental() %} (select count(*) from {{ this }}) / {{ var('divisor') }}
        {% else %} 0 {% endif %} as earlier"""
    project.write_files(
        {
            "models/a.sql": render_model(
                query,
                materialized="incremental",
                incremental_strategy="microbatch",
                event_time="day",
                batch_size="day",
                begin="2026-03-01",
            )
        }
    )
    project.execute_sql("create table a as select '2020-01-01'::date as day, 7 as earlier")
    rebuild = "run --full-refresh --event-time-start 2026-03-01 --event-time-end 2026-03-04 --vars"
    project.run_command(f"{rebuild} 'divisor: 0'", exit_code=1)
    assert project.fetch_rows("select earlier from a") == [(7,)]
    project.run_command(f"{rebuild} 'divisor: 2'")
    assert project.fetch_rows("select earlier from a order by day") == [(0,), (0.5,), (1,)]
    assert project.warehouse.list_tables() == {"a"}


@pytest.mark.parametrize(
    ("meta", "stored"),
    [({}, [1]), ({"overwrite": "all"}, [2]), ({"overwrite": "partitions"}, [1, 2])],
)
def test_insert_overwrite_with_partition_by_requires_an_explicit_mode(project, meta, stored):
    project.execute_sql("create table a as select 1 as id")
    project.write_files(
        {
            "models/a.sql": render_model(
                "select 2 as id",
                materialized="incremental",
                meta=meta,
                incremental_strategy="insert_overwrite",
                partition_by="id",
            )
        }
    )
    assert project.run_command("run", exit_code=0 if meta else 1).contains(
        "overwrite: partitions"
    ) != bool(meta)
    assert [id for (id,) in project.fetch_rows("select id from a order by id")] == stored


def test_a_contract_compares_type_categories_and_rejects_rounding(project):
    columns = [
        {
            "name": "id",
            "data_type": "integer",
            "constraints": [{"type": "not_null"}, {"type": "check", "expression": "id > 0"}],
        },
        {"name": "share", "data_type": "float"},
        {"name": "code", "data_type": "varchar(3)"},
    ]
    project.write_files(
        {"models/a.yml": json.dumps({"models": [{"name": "a", "columns": columns}]})}
    )
    for id, exit_code, expected_message in [
        ("1", 0, "skipped check"),
        ("1.5", 1, "1.5"),
        ("'1'", 1, "data type mismatch"),
    ]:
        query = f"select {id} as id, 0.1::double as share, 'ab' as code"
        project.write_files(
            {"models/a.sql": render_model(query, materialized="table", contract={"enforced": True})}
        )
        assert project.run_command("run", exit_code=exit_code).contains(expected_message)
    assert project.warehouse.fetch_column_types("a") == {
        "id": "NUMBER(38,0)",
        "share": "FLOAT",
        "code": "VARCHAR(3)",
    }
    assert project.fetch_rows("select * from a") == [(1, 0.1, "ab")]


def test_a_dynamic_table_is_created_altered_and_replaced(project, emulator):
    def build_model(exit_code=0, **changes):
        config = {
            "materialized": "dynamic_table",
            "snowflake_warehouse": "usual",
            "target_lag": "1 minute",
        }
        project.write_files({"models/a.sql": render_model(**config | changes)})
        emulator.send_control(reset=True)
        project.run_command("run", exit_code=exit_code)
        return [
            sql.split()[0]
            for sql in emulator.fetch_statements(r"^\s*(create|alter) .*dynamic table")
        ]

    project.execute_sql("create table a as select 0 as id")
    assert build_model() == [
        "create",
        "alter",
    ]  # The second statement renames it to the table's name.
    assert build_model(target_lag="60 seconds") == []
    assert build_model(exit_code=1, target_lag="1 hour", on_configuration_change="fail") == []
    assert build_model(target_lag="1 hour", on_configuration_change="continue") == []
    assert build_model(target_lag="1 hour") == ["alter"]
    assert fetch_show_row(project, "dynamic tables", "a")["target_lag"] == "1 hour"
    assert build_model(target_lag="1 hour", refresh_mode="full") == ["create"]
    assert (project.fetch_rows("select * from a"), project.warehouse.list_tables()) == (
        [(1,)],
        {"a"},
    )


def build_dynamic_table(project, exit_code=0, **config):
    config |= {"materialized": "dynamic_table", "snowflake_warehouse": "usual"}
    project.write_files({"models/a.sql": render_model(**config)})
    return project.run_command("run", exit_code=exit_code)


def test_a_target_lag_and_the_scheduler_change_together(project, emulator):
    def get_schedule():
        row = fetch_show_row(project, "dynamic tables", "a")
        return row["target_lag"], row["scheduler"]

    build_dynamic_table(project)
    build_dynamic_table(project, target_lag="1 hour")
    assert get_schedule() == ("1 hour", "ENABLE")
    build_dynamic_table(project)
    assert get_schedule() == (None, "DISABLE")
    result = build_dynamic_table(project, exit_code=1, target_lag="1 hour", scheduler="disable")
    assert result.contains("must be 'ENABLE' when target_lag is set")


def test_a_setting_shown_as_none_is_unset(project):
    build_dynamic_table(project, target_lag="1 hour")
    build_dynamic_table(project, target_lag="1 hour", on_configuration_change="fail")


def test_a_dynamic_table_replaces_a_table_and_the_reverse(project):
    project.execute_sql("create table a as select 0 as id")
    build_dynamic_table(project, target_lag="1 hour")
    project.write_files({"models/a.sql": render_model("select 2 as id", materialized="table")})
    project.run_command("run")
    assert (project.fetch_rows("select * from a"), project.warehouse.list_tables()) == (
        [(2,)],
        {"a"},
    )


def test_clone_copies_tables_without_their_storage(project, emulator):
    project.write_files(
        {"models/a.sql": render_model(materialized="table"), "models/b.sql": render_model()}
    )
    project.run_command("run --target-path state")
    project.write_profile(schema="copy")
    project.run_command("clone --state state")
    assert len(emulator.fetch_statements(r"table \S*copy.a clone")) == 1
    project.execute_sql("delete from main.a")
    assert project.fetch_rows("select * from copy.a union all select * from copy.b") == [(1,), (1,)]


def test_a_long_listing_is_read_page_by_page(project, emulator):
    emulator.send_control(add_views=[project.warehouse.database, 10_000])
    project.execute_sql("create table zebra as select 1 as id")
    project.write_files({"models/zebra.sql": render_model(materialized="incremental")})
    project.run_command("run")
    assert project.fetch_rows("select * from zebra") == [(1,), (1,)]
    assert emulator.fetch_statements("show objects .* from '")


def test_the_catalog_follows_what_hooks_do(project):
    seen = "select '{{ adapter.get_relation(this.database, this.schema, 'made').type }}' as kind"
    project.write_files(
        {
            "models/a.sql": render_model(post_hook="create table made as select 1 as id"),
            "models/b.sql": render_model(
                seen + " from {{ ref('a') }}",
                materialized="table",
                post_hook="alter table made rename to gone",
            ),
            "models/c.sql": render_model(seen + " from {{ ref('b') }}", materialized="table"),
        }
    )
    project.run_command("run")
    assert project.fetch_rows("select b.kind, c.kind from b, c") == [("table", "")]


def test_a_tables_simple_tests_share_a_statement_until_one_fails(project, emulator):
    columns = [{"name": name, "data_tests": ["unique", "not_null"]} for name in ("id", "code")]
    project.write_files(
        {
            "models/a.sql": render_model(
                "select 1 as id, 'x' as code union all select 2, 'x' union all select null, 'y'"
            ),
            "models/a.yml": json.dumps({"models": [{"name": "a", "columns": columns}]}),
        }
    )
    project.run_command("build", exit_code=1)
    failed = {
        id.split(".")[2] for id, status in project.read_statuses().items() if status == "fail"
    }
    assert failed == {"not_null_a_id", "unique_a_code"}
    assert len(emulator.fetch_statements(r"^select .*from \S*main\.a\b")) == 3


def test_results_and_columns_reach_templates_as_in_dbt(project):
    project.execute_sql("""create table a as select 12345678901234567890123::integer as big, 1.50 as price,
        '9999-12-31 01:02:03.5'::timestamp as until, null::timestamp as never, '1969-12-31'::date as day,
        true as flag, 'é'::varchar(5) as word, '10:00:01'::time as noon""")
    project.write_files(
        {
            "macros/look.sql": """{% macro look() %}
        {{ print(run_query('select * from a')[0] | join('|')) }}
        {% for c in adapter.get_columns_in_relation(api.Relation.create(target.database, 'main', 'a')) %}
        {{ print([c.name, c.dtype, c.data_type, c.is_number()] | join('|')) }}{% endfor %}{% endmacro %}"""
        }
    )
    result = project.run_command("run-operation look")
    assert result.contains(
        "12345678901234567890123|1.50|9999-12-31 01:02:03.500000|None|1969-12-31|True|é|10:00:01"
    )
    assert result.contains("PRICE|NUMBER|NUMBER(3,2)|True")
    assert result.contains("WORD|VARCHAR|character varying(5)|False")


def test_freshness_falls_back_on_when_the_table_was_altered(project):
    project.execute_sql("create table a as select 1 as id")
    source = {
        "name": "raw",
        "schema": "main",
        "tables": [{"name": "a"}],
        "config": {"freshness": {"error_after": {"count": 1, "period": "day"}}},
    }
    project.write_files({"models/a.yml": json.dumps({"sources": [source]})})
    project.run_command("source freshness")
    assert [result["status"] for result in project.read_json("target/sources.json")["results"]] == [
        "pass"
    ]


def test_seeds_take_snowflakes_names_and_types(project):
    project.write_files(
        {
            "seeds/a.csv": 'id,Big,note,tags\n1,3000000000,"it\'s \\ one","[1]"\n',
            "seeds/a.yml": json.dumps(
                {
                    "seeds": [
                        {
                            "name": "a",
                            "config": {
                                "column_types": {
                                    "Big": "bigint",
                                    "note": "varchar(20)",
                                    "tags": "variant",
                                }
                            },
                        }
                    ]
                }
            ),
        }
    )
    project.run_command("seed")
    project.run_command("seed")
    assert project.fetch_rows("select id, big, note, array_size(tags) from a") == [
        (1, 3000000000, "it's \\ one", 1)
    ]
    assert project.warehouse.fetch_column_types("a")["note"] == "VARCHAR(20)"


def test_cross_database_macros_and_unit_tests(project):
    calls = {
        "dbt.dateadd('day', 1, \"'2026-03-01'::date\")": "2026-03-02",
        "dbt.datediff(\"'2026-03-01'::date\", \"'2026-03-04'::date\", 'day')": "3",
        "dbt.right(\"'abc'\", 0)": "",
        "dbt.safe_cast(\"'x'\", dbt.type_int())": None,
        "dbt.bool_or('true')": "true",
        'dbt.string_literal(dbt.escape_single_quotes("it\'s"))': "it's",
    }
    cells = ", ".join(f"{{{{ {call} }}}} as c{n}" for n, call in enumerate(calls))
    check = {
        "name": "doubles",
        "model": "b",
        "given": [{"input": "ref('a')", "rows": [{"c1": 4}]}],
        "expect": {"rows": [{"twice": 8}]},
    }
    project.write_files(
        {
            "models/a.sql": f"select {cells}",
            "models/b.sql": "select c1 * 2 as twice from {{ ref('a') }}",
            "models/b.yml": json.dumps({"unit_tests": [check]}),
        }
    )
    project.run_command("build")
    assert project.warehouse.fetch_text_rows("select * from a") == [tuple(calls.values())]
    assert project.read_statuses()["unit_test.shop.b.doubles"] == "pass"
