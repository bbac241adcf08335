"""What a Python model can read and return."""

import pytest

TYPED_ROWS = """
select 170141183460469231731687303715884105727::hugeint as huge, 0.1::double as fraction,
  12345678901234567890.123456789::decimal(38, 9) as amount, interval '1 month 1 microsecond' as span,
  timestamp_ns '2026-01-02 03:04:05.123456789' as instant, 'b'::enum('a', 'b') as choice,
  {'text': 'a, ''b'' ', 'items': [null, 'NULL']} as record, map {1: 2} as pairs,
  '{"a": 1}'::json as document, '\\xff'::blob as "Raw ""bytes"" "
"""


def test_every_kind_of_result_becomes_a_table(project, write_model):
    results = {
        "relation": "",
        "pandas": ".df()",
        "polars": ".pl()",
        "arrow_table": ".to_arrow_table()",
        "arrow_reader": ".to_arrow_reader(1000)",
    }
    project.write_files({"models/numbers.sql": "select range as id from range(5000)"})
    for name, conversion in results.items():
        write_model(f"from_{name}", f"return dbt.ref('numbers'){conversion}")
    project.write_files({f"models/other_{index}.sql": "select 1 as id" for index in range(8)})
    project.run_command("run --threads 4")
    for name in results:
        assert project.fetch_rows(f"select count(*), sum(id) from from_{name}") == [
            (5000, 12497500)
        ]


def test_types_and_values_are_exact(project, write_model):
    project.write_files({"models/typed.sql": TYPED_ROWS})
    write_model("copied", "return dbt.ref('typed')")
    project.run_command("run")
    for query in ("describe {}", "select columns(*)::varchar from {}"):
        assert project.fetch_rows(query.format("copied")) == project.fetch_rows(
            query.format("typed")
        )


def test_the_dbt_object_has_inputs_and_settings(project, write_model):
    project.execute_sql("create table raw_rates as select 3 as rate")
    project.write_files(
        {
            "models/inlined.sql": "{{ config(materialized='ephemeral') }} select 5 as id",
            "models/schema.yml": """
sources: [{name: raw, schema: main, tables: [{name: raw_rates}]}]
models: [{name: summary, config: {meta: {label: "it's {{ 1 + 1 }}"}}}]
""",
        }
    )
    write_model(
        "summary",
        "[(product,)] = dbt.ref('inlined').cross(dbt.source('raw', 'raw_rates')).sum('id * rate').fetchall()",
        "values = [product, dbt.config.get('materialized'), dbt.config.get('absent', 7),",
        "          dbt.config.meta_get('label'), dbt.this.identifier, dbt.is_incremental]",
        "print('rows:', 1)",
        "return session.sql('select ?, ?, ?, ?, ?, ?', params=values)",
    )
    assert project.run_command("run").contains("rows: 1")
    assert project.fetch_rows("from summary") == [(15, "table", 7, "it's 2", "summary", False)]


def test_a_model_reads_its_pre_hooks_which_commit_once(project, write_model):
    project.execute_sql("create table visits (id int)")
    config = "dbt.config(pre_hook='insert into visits values (1)', post_hook='insert into visits values (2)')"
    write_model("counted", config, "return session.sql('select count(*) from visits').df()")
    project.run_command("run")
    assert project.fetch_rows("from counted") == [(1,)]
    assert project.fetch_rows("from visits") == [(1,), (2,)]

    write_model(
        "counted", config, "session.execute('delete from visits')", "return session.sql('select 0')"
    )
    assert project.run_command("run", exit_code=1).contains("transaction: false")
    assert project.fetch_rows("from visits") == [(1,), (2,)]


def test_a_write_through_the_session_is_seen_by_later_nodes(project, write_model):
    project.execute_sql("create table visits as select 1 as id")
    write_model(
        "writer",
        "session.execute('insert into visits values (2)')",
        "return session.sql('select 0')",
    )
    project.write_files(
        {
            "models/reader.sql": "{{ config(materialized='table') }} -- {{ ref('writer') }}\n"
            "select count(*) from visits"
        }
    )
    for expected in (2, 3):
        project.run_command("run")
        assert project.fetch_value("from reader") == expected


def test_a_model_whose_first_build_is_empty_loads_later(project, write_model):
    project.execute_sql("create table visits (id int)")
    write_model(
        "late",
        "dbt.config(materialized='incremental', pre_hook='insert into visits values (1)')",
        "return session.sql(f'select count(*) as total from visits having {dbt.is_incremental}')",
    )
    project.run_command("run")
    project.run_command("run")
    assert project.fetch_rows("from late") == [(2,)]
    assert project.fetch_value("select count(*) from visits") == 2


def test_attached_databases_and_settings_reach_the_session(project, write_model):
    project.write_profile(
        attach=[{"path": "other.duckdb"}], settings={"TimeZone": "Pacific/Auckland"}
    )
    project.write_files(
        {
            "dbt_project.yml": project.read_file("dbt_project.yml")
            + "on-run-start: [\"attach ':memory:' as scratch\", create table scratch.t as select 4 as n]",
            "models/remote.sql": "{{ config(database='other', materialized='table') }} select 2 as m",
            "models/last.sql": "{{ config(materialized='table') }} "
            "select * from {{ ref('both') }}, {{ ref('remote') }}, scratch.t",
        }
    )
    write_model(
        "both",
        "return dbt.ref('remote').project(\"m * (from scratch.t) as p, current_setting('TimeZone') as z\")",
    )
    project.run_command("run")
    assert project.fetch_rows("from last") == [(8, "Pacific/Auckland", 2, 4)]


def test_an_in_memory_warehouse_can_be_read(project, write_model):
    project.write_profile(path=":memory:")
    project.write_files(
        {
            "models/one.sql": "select 1 as id",
            "tests/is_two.sql": "select 1 from {{ ref('two') }} having sum(id) is distinct from 2",
        }
    )
    write_model("two", "return dbt.ref('one').project('id + 1 as id')")
    project.run_command("build")
    assert project.read_statuses()["test.shop.is_two"] == "pass"


def test_module_paths_can_be_imported(project, write_model):
    project.write_profile(module_paths=["lib"])
    project.write_files({"lib/rates.py": "RATE = 3"})
    write_model("rated", "import rates", "return session.sql(f'select {rates.RATE}')")
    project.run_command("run")
    assert project.fetch_value("from rated") == 3


def test_an_external_model_writes_its_file(project, write_model):
    write_model(
        "exported",
        "dbt.config(materialized='external', location='exported.csv')",
        "return session.sql('select 1 as id')",
    )
    project.run_command("run")
    assert project.read_file("exported.csv") == "id\n1\n"


@pytest.mark.parametrize("materialization", ["view", "ephemeral"])
def test_an_unsupported_materialization_is_named(project, write_model, materialization):
    write_model(
        "one", f"dbt.config(materialized='{materialization}')", "return session.sql('select 1')"
    )
    project.write_files({"models/reader.sql": "select * from {{ ref('one') }}"})
    assert project.run_command("run", exit_code=1).contains(f"`{materialization}`")


def test_other_commands_start_no_interpreter(project, write_model):
    write_model("one", "return session.sql('select 1')")
    project.write_files({"models/two.sql": "select 2 as id"})
    for command in ("compile", "plan", "run -s two", "docs generate"):
        project.run_command(command, env={"DRUMLIN_PYTHON": "/missing/python"})
    assert project.read_file("target/compiled/shop/models/one.py").startswith("def model")
