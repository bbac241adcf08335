"""Where errors point, and what `compile`, `check` and `plan` do before anything is built."""

import pytest

UNTRANSLATABLE = """{{ config(materialized='MATERIALIZATION') }}
{# A comment
   of two lines. #}
select
    1 as id,
    no_such_function(1) as first,
    {{ call_unknown() }} as second
"""
MACROS = """
{% macro call_unknown() %}other_function(2){% endmacro %}
{% materialization copied, default %}
  {% call statement('main') %}{{ create_table_as(false, this, sql) }}{% endcall %}
  {{ return({'relations': [this]}) }}
{% endmaterialization %}"""
CHAIN = {
    "seeds/orders.csv": "id,placed\n1,2025-01-31\n",
    "models/due.sql": "select id, dateadd(month, 1, placed) as due from {{ ref('orders') }}",
    "models/inlined.sql": "{{ config(materialized='ephemeral') }} select * from {{ ref('due') }}",
    "models/months.sql": "select date_trunc(month, due) as month from {{ ref('inlined') }}",
}


@pytest.mark.parametrize(
    ("command", "materialization"),
    [
        ("run", "view"),
        ("run", "incremental"),
        ("run", "copied"),
        ("show -s bad", "view"),
        ("check", "table"),
    ],
)
def test_each_untranslatable_construct_is_named_at_its_line(project, command, materialization):
    project.write_files(
        {
            "models/bad.sql": UNTRANSLATABLE.replace("MATERIALIZATION", materialization),
            "macros/macros.sql": MACROS,
        }
    )
    result = project.run_command(command, exit_code=(1, 2))
    for phrase in ("no_such_function", "models/bad.sql:6:5", "other_function", "models/bad.sql:7"):
        assert result.contains(phrase), result.output
    if command == "run":
        assert project.read_error_codes() == ["untranslatable_sql"]


def test_compile_writes_the_translation_of_unbuilt_models(project):
    project.write_files(CHAIN)
    project.run_command("compile")
    directory = project.root / "target/compiled/shop/models"
    assert "date_trunc(month, due)" in (directory / "months.sql").read_text()
    translation = (directory / "months.duckdb.sql").read_text()
    project.run_command("build")
    assert [str(day) for (day,) in project.fetch_rows(translation)] == ["2025-02-01"]

    project.write_files({"models/months.sql": "select no_such_function(1) as n"})
    assert project.run_command("compile").contains("models/months.sql:1:8")
    assert not (directory / "months.duckdb.sql").exists()


def test_check_and_plan_follow_types_through_unbuilt_models(project):
    project.write_files(CHAIN)
    project.run_command("check")
    assert not project.run_command("plan").contains("fail")
    project.write_files({"models/months.sql": "select\ndue:key as n from {{ ref('inlined') }}"})
    assert project.run_command("check", exit_code=1).contains("models/months.sql:2")
    assert not (project.root / "warehouse.duckdb").exists()
