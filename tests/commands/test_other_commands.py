"""show, compile, clone, clean, debug, source freshness, docs generate and run-operation."""

import json
from pathlib import Path

import pytest

from support import Project

PROJECT = "name: shop\nversion: '1.0'\nprofile: shop\n"
NUMBERS = {"models/numbers.sql": "select range as n, 'é' || range as word from range(9) order by 1"}


def test_show_previews_a_model_without_building_it(project: Project) -> None:
    project.write_files(NUMBERS)
    assert project.run_command("show -q -s numbers --limit 2").output.splitlines() == [
        "| n | word |",
        "| - | ---- |",
        "| 0 | é0   |",
        "| 1 | é1   |",
    ]
    assert project.fetch_rows("select * from information_schema.tables") == []


@pytest.mark.parametrize(
    ("query", "limit", "count"),
    [("from range(9)", 5, 5), ("from range(9) limit 7;", 5, 5), ("from range(9) -- all", -1, 9)],
)
def test_show_limits_any_query(project: Project, query: str, limit: int, count: int) -> None:
    result = project.run_command(
        ["show", "-q", "--output=json", "--limit", str(limit), "--inline", query]
    )
    assert json.loads(result.output) == {"show": [{"range": n} for n in range(count)]}


def test_show_rounds_no_decimal(project: Project) -> None:
    query = "select 1.50 as short, 12345678901234567890.12 as long"
    result = project.run_command(["show", "-q", "--output=json", "--inline", query])
    assert json.loads(result.output)["show"] == [{"short": 1.5, "long": "12345678901234567890.12"}]


def test_compile_connects_only_for_a_template_that_asks(project: Project) -> None:
    project.write_files(NUMBERS)
    assert (
        project.run_command("compile -q -s numbers").output.strip() == NUMBERS["models/numbers.sql"]
    )
    assert not (project.root / "warehouse.duckdb").exists()
    project.write_files({"models/asks.sql": "{% do run_query('select 1') %} select 1"})
    assert project.run_command("compile --no-introspect", exit_code=2).contains("models/asks.sql")
    project.run_command("compile")


def test_clone_points_at_the_saved_relations(project: Project) -> None:
    project.write_files(NUMBERS)
    project.run_command("run --target-path prod")
    project.write_profile(schema="mine")
    project.run_command("clone --state prod")
    assert project.fetch_value("select count(*) from mine.numbers") == 9


def test_clean_deletes_its_targets(project: Project) -> None:
    project.write_files(NUMBERS)
    project.run_command("parse")
    project.run_command("clean")
    assert not (project.root / "target").exists()


@pytest.mark.parametrize("target", [".", "models/", "{outside}", "link"])
def test_clean_deletes_nothing_if_a_target_is_unsafe(
    project: Project, tmp_path_factory: pytest.TempPathFactory, target: str
) -> None:
    outside: Path = tmp_path_factory.mktemp("outside")
    (project.root / "link").symlink_to(outside)
    targets = f"clean-targets: [target, '{target.format(outside=outside)}']"
    project.write_files(NUMBERS | {"dbt_project.yml": PROJECT + targets, "target/kept": ""})
    assert project.run_command("clean", exit_code=2).contains("will not clean")
    assert outside.exists()
    assert (project.root / "target/kept").exists()


def test_debug_reports_which_check_fails(project: Project) -> None:
    assert project.run_command("debug").contains("All checks passed")
    project.write_profile(path="no/such/directory/shop.duckdb")
    assert project.run_command("debug", exit_code=1).contains("Connection test: [ERROR]")


def test_source_freshness_reports_each_source(project: Project) -> None:
    project.execute_sql(
        "create table recent as select now() as seen;"
        "create table aging as select now() - interval 2 day as seen;"
        "create table stale as select now() - interval 9 day as seen"
    )
    project.write_files(
        {
            "models/sources.yml": """
sources:
  - name: main
    config:
      loaded_at_field: seen
      freshness: {warn_after: {count: 1, period: day}, error_after: {count: 7, period: day}}
    tables: [{name: recent}, {name: aging}, {name: stale}, {name: absent}]
"""
        }
    )
    assert project.run_command("source freshness", exit_code=1).contains(
        "WARN freshness of main.aging"
    )
    results = project.read_json("target/sources.json")["results"]
    assert {result["unique_id"].split(".")[-1]: result["status"] for result in results} == {
        "recent": "pass",
        "aging": "warn",
        "stale": "error",
        "absent": "runtime error",
    }
    assert not (project.root / "target/run_results.json").exists()


def test_the_catalog_lists_what_is_built(project: Project) -> None:
    project.write_files(NUMBERS | {"models/unbuilt.sql": "select 1"})
    project.run_command("run -s numbers")
    project.run_command("docs generate")
    [table] = project.read_json("target/catalog.json")["nodes"].values()
    assert (table["unique_id"], table["metadata"]["type"]) == ("model.shop.numbers", "VIEW")
    columns = [
        (column["index"], column["name"], column["type"]) for column in table["columns"].values()
    ]
    assert columns == [(1, "n", "BIGINT"), (2, "word", "VARCHAR")]


def test_run_operation_runs_typed_sql(project: Project) -> None:
    project.run_command(["run-operation", "--sql", "create table made as select {{ 6 * 7 }} as n"])
    assert project.fetch_value("select n from made") == 42


def test_seed_can_show_its_rows(project: Project) -> None:
    project.write_files({"seeds/towns.csv": "name\nKeswick\n"})
    assert project.run_command("seed --show").contains("| Keswick |")
