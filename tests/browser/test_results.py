"""Errors, skips, rebuilds and the kinds of refresh."""

import json

import pytest

from support.browser import read_table_rows
from support.site import read_site_data

INCREMENTAL = "{{ config(materialized='incremental') }} select 1 as id"
MICROBATCH = """
    {{ config(materialized='incremental', incremental_strategy='microbatch',
              event_time='seen_at', batch_size='day', begin='2026-03-01') }}
    select timestamp '2026-03-01' as seen_at"""


def test_a_failed_model_shows_its_error_without_row_values(page, visit, failed_shop, expect):
    visit(failed_shop, f"/runs?id={read_site_data(failed_shop)['runs'][0]['id']}")
    problems = page.locator('[data-section="problems"]')
    expect(problems).to_contain_text("Database Error: Conversion Error")
    problems.get_by_role("link", name="amounts").click()
    failure = page.locator(".failure")
    expect(failure.locator("strong")).to_have_text("Database Error")
    expect(failure.locator("header code")).to_contain_text("models/amounts.sql:2:")
    expect(failure).to_contain_text("Could not convert string '*****' to INT32")
    expect(failure.locator("pre")).to_have_text("select cast(name as integer) as amount")
    assert "Zelda" not in page.content() and "Hara" not in page.content()


def test_an_earlier_run_leads_to_its_own_error(page, visit, project, expect):
    project.write_files({"models/one.sql": "select * from later"})
    project.run_command("run", exit_code=1)
    project.execute_sql("create table later as select 1 as id")
    project.run_command("run")
    project.run_command("docs generate --static")
    visit(project, "/node?id=model.shop.one")
    expect(page.locator(".failure")).to_have_count(0)
    page.locator('[data-section="recent runs"] tbody a').last.click()
    page.locator('[data-section="problems"] a').click()
    expect(page.locator(".failure")).to_contain_text("Table with name later does not exist")


def test_a_skip_keeps_the_failure_and_names_its_cause(page, visit, failed_shop, expect):
    visit(failed_shop)
    people, amounts = read_table_rows(page, "needs attention")
    assert people.startswith("people error Database Error: Binder Error")
    assert amounts.startswith("amounts error") and "Skipped because people failed" in amounts
    page.get_by_role("link", name="Runs").click()
    expect(page.locator("h1")).to_have_text("drumlin build")
    assert read_table_rows(page, "skipped") == [
        f"{name} skipped Skipped because people failed" for name in ("amounts", "report")
    ]
    page.locator('[data-section="skipped"]').get_by_role("link", name="report").click()
    expect(page.locator(".facts")).to_contain_text("Skipped because people failed")
    expect(page.locator(".box", has_text="amounts")).to_contain_text("failed")


def test_a_skip_names_only_the_test_that_blocked_it(page, visit, project):
    project.write_files(
        {
            "models/parent.sql": "select 1 as id",
            "models/child.sql": "select * from {{ ref('parent') }}",
            "models/unrelated.sql": "select missing",
            "tests/is_empty.sql": "select * from {{ ref('parent') }}",
        }
    )
    project.run_command("build", exit_code=1)
    project.run_command("docs generate --static")
    visit(project, "/runs")
    assert read_table_rows(page, "skipped") == ["child skipped Skipped because is_empty failed"]


@pytest.mark.parametrize(
    ("command", "on_run_start", "cause"),
    [
        ("run --fail-fast --threads 1", "select 1", "a_broken failed, with --fail-fast"),
        ("run", "select missing", "on-run-start-0 failed"),
    ],
)
def test_a_skip_names_a_cause_that_is_not_upstream(
    page, visit, project, command, on_run_start, cause
):
    project.write_files(
        {
            "dbt_project.yml": f"name: shop\nprofile: shop\non-run-start: {on_run_start}\n"
            "flags: {skip_nodes_if_on_run_start_fails: true}",
            "models/a_broken.sql": "select missing",
            "models/unrelated.sql": "select 1 as id",
        }
    )
    project.run_command(command, exit_code=1)
    project.run_command("docs generate --static")
    visit(project, "/runs")
    assert read_table_rows(page, "skipped")[-1].endswith(cause)


@pytest.mark.parametrize("model", [INCREMENTAL, MICROBATCH], ids=["incremental", "microbatch"])
def test_a_full_refresh_is_marked_and_linked_to_its_run(page, visit, project, expect, model):
    project.write_files({"models/one.sql": model})
    command = "run --event-time-start 2026-03-01 --event-time-end 2026-03-02"
    project.run_command(command)
    project.run_command(f"{command} --full-refresh")
    run_id = project.read_json("target/run_results.json")["metadata"]["invocation_id"]
    project.run_command(command)
    project.run_command("docs generate --static")
    visit(project, "/node?id=model.shop.one")
    rows = read_table_rows(page, "rows written")
    assert ["rebuild" in row for row in rows] == [False, True, False]
    assert rows[1].endswith("rebuild 1 0 1")
    page.locator('[data-section="rows written"] tr', has_text="rebuild").get_by_role("link").click()
    expect(page.get_by_role("combobox", name="Run")).to_have_value(run_id)


def test_the_kinds_of_refresh_are_shown_where_a_result_has_one(page, visit, project, expect):
    project.write_files({"models/one.sql": "select 1 as id", "models/two.sql": "select 2 as id"})
    kinds = [None, "full", "incremental", "reused"]
    for _ in kinds:
        project.run_command("run")
    paths = sorted((project.root / "target/recent_runs").iterdir())
    for path, kind in zip(paths, kinds, strict=True):
        artifact = json.loads(path.read_text())
        for result in artifact["results"]:
            result["message"], result["adapter_response"] = "OK", {}
            if kind and result["unique_id"] == "model.shop.one":
                result["adapter_response"]["refresh"] = kind
        path.write_text(json.dumps(artifact))
    project.run_command("docs generate --static")
    badges = page.locator('.badge[class*="refresh-"]')

    visit(project, "/runs")
    expect(badges).to_have_text(["1 reused", "reused"])
    page.get_by_role("combobox", name="Run").select_option(index=3)
    expect(badges).to_have_count(0)
    expect(page.locator("th", has_text="Refresh")).to_have_count(0)
    visit(project, "/node?id=model.shop.one")
    expect(badges).to_have_text(["reused", "reused", "incremental", "full"])
    visit(project, "/node?id=model.shop.two")
    expect(badges).to_have_count(0)
    visit(project, "/history")
    marks = page.locator(".refresh-marks a")
    expect(marks).to_have_count(3)
    assert [mark.get_attribute("title").split(",")[0] for mark in marks.all()] == kinds[1:]
