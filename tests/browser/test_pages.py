"""Each view, as a reader uses it."""

import re
from pathlib import Path

import yaml

from support.browser import read_table_rows
from support.site import read_site_data, serve_docs

ORDERS = "/node?id=model.shop.orders"


def test_a_model_s_page(page, visit, shop, expect):
    visit(shop, ORDERS, column_lineage=[])
    expect(page.locator(".prose strong")).to_have_text("order")
    expect(page.locator(".tree [aria-current]")).to_have_text("orders")
    assert read_table_rows(page, "columns") == [
        "id INTEGER The number on the receipt unique",
        "state VARCHAR accepted_values",
        "pence INTEGER",
        "coupon not in the table Planned for spring",
    ]
    failed, passed = read_table_rows(page, "tests")
    assert failed.startswith("accepted_values state fail · 1 row")
    assert passed.startswith("unique id pass")
    assert [row.split()[-3:] for row in read_table_rows(page, "rows written")] == [
        list("120"),
        list("200"),
    ]
    expect(page.locator(".figures")).to_contain_text("merge")
    expect(page.locator("pre")).to_contain_text("{{ cents('price') }}")
    page.get_by_role("button", name="Compiled").click()
    expect(page.locator("pre")).to_contain_text("price * 100 as pence")
    expect(page.locator('[data-section="parents"] a')).to_have_text(["stg_receipts"])
    page.locator('[data-section="macros"]').get_by_text("cents").click()
    expect(page.locator('[data-section="used by"] a')).to_have_text(["orders"])
    page.go_back()
    expect(page.locator("h1")).to_have_text("orders")


def test_a_stale_model_and_a_microbatch_model(page, visit, project, expect):
    events = """
        {{ config(materialized='incremental', incremental_strategy='microbatch',
                  event_time='seen_at', batch_size='day', begin='2026-03-01') }}
        select * from (values (timestamp '2026-03-01'), ('2026-03-02')) as seen (seen_at)"""
    one = "{{ config(materialized='incremental') }} select 1 as id"
    project.write_files({"models/events.sql": events, "models/one.sql": one})
    project.run_command("run --event-time-start 2026-03-01 --event-time-end 2026-03-03")
    project.write_files({"models/one.sql": one.replace("1", "2")})
    project.run_command("docs generate --static")
    visit(project)
    assert read_table_rows(page, "needs attention") == [
        "one stale Its rows come from older logic of one (SQL)."
    ]
    page.get_by_role("link", name="one", exact=True).last.click()
    expect(page.locator(".notice")).to_contain_text("older logic")
    visit(project, "/node?id=model.shop.events")
    expect(page.locator(".figures")).to_contain_text("2026-03-03")
    assert [row.split()[-3:] for row in read_table_rows(page, "rows written")] == [list("200")]


def test_a_source_s_freshness(page, visit, project, expect):
    project.execute_sql("create table receipts as select timestamp '2020-01-01' as loaded_at")
    config = {"loaded_at_field": "loaded_at"}
    config |= {"freshness": {"warn_after": {"count": 1, "period": "day"}}}
    source = {"name": "main", "tables": [{"name": "receipts", "config": config}]}
    project.write_files({"models/sources.yml": yaml.safe_dump({"sources": [source]})})
    project.run_command("source freshness")
    project.run_command("docs generate --static")
    visit(project, "/node?id=source.shop.main.receipts")
    expect(page.locator(".facts")).to_contain_text(re.compile(r"warn loaded [\d,]+ days ago"))


def test_a_snapshot_s_versions(page, visit, shop, expect):
    visit(shop, "/node?id=snapshot.shop.receipt_history")
    assert read_table_rows(page, "versions") == ["2026-03-11 2 1 3", "2026-03-01 2 0 2"]
    expect(page.locator(".bar")).to_have_count(11)


def test_every_node_has_a_page_and_dbt_s_links_lead_to_it(page, visit, project, expect):
    everything = Path(__file__).parents[1] / "project/everything.yml"
    project.write_files(yaml.safe_load(everything.read_text(encoding="utf-8")))
    project.run_command("docs generate --static --no-compile")
    nodes = read_site_data(project)["nodes"].values()
    kinds = {"model", "source", "seed", "snapshot", "macro", "exposure", "test", "unit_test"}
    assert {node["kind"] for node in nodes} > kinds
    for node in nodes:
        visit(project, f"!/{node['kind']}/{node['id']}")
        expect(page.locator("h1")).to_contain_text(node.get("label", node["name"]))
        assert not re.search(r"undefined|\[object|NaN", page.locator("main").inner_text())
    for fragment in ("/node?id=gone", "/lineage?focus=gone", "/constructor"):
        visit(project, fragment)
        expect(page.locator("h1")).to_have_text("Not found")


def test_search_by_keyboard(page, visit, shop, expect):
    visit(shop)
    page.keyboard.press("/")
    for query, first in [("ORD", "orders"), ("printed", "till.receipts"), ("orders pen", "pence")]:
        page.locator("dialog input").fill(query)
        expect(page.locator(".result .name").first).to_have_text(first)
    page.locator("dialog input").fill("c++(")
    expect(page.locator("dialog footer")).to_contain_text("0 results")
    page.locator("dialog input").fill("pence")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("totals")
    expect(page.locator(".chosen")).to_have_text("pence")


def test_lineage_has_depth_pan_and_zoom(page, visit, shop, expect):
    visit(shop, "/lineage?focus=model.shop.orders&up=1&down=1")
    names = page.locator(".box .name")
    expect(names).to_have_text(["orders", "stg_receipts", "totals"])
    page.get_by_label("Downstream").select_option("all")
    expect(names).to_have_text(["orders", "stg_receipts", "totals", "takings"])
    middle, left, right, _ = (name.bounding_box() for name in names.all())
    assert left["x"] < middle["x"] < right["x"]

    page.mouse.move(left["x"] + 5, left["y"] + 5)
    page.mouse.down()
    page.mouse.move(left["x"] + 65, left["y"] + 45, steps=4)
    page.mouse.up()
    moved = names.first.bounding_box()
    assert (round(moved["x"] - middle["x"]), round(moved["y"] - middle["y"])) == (60, 40)
    expect(page.locator("h1")).to_have_text("Lineage of orders")
    before = page.locator(".scene").get_attribute("transform")
    page.mouse.wheel(0, -200)
    expect(page.locator(".scene")).not_to_have_attribute("transform", before)
    assert names.first.bounding_box()["width"] > 1.3 * middle["width"]
    page.get_by_label("Fit the graph").click()
    names.nth(2).click()
    expect(page.locator("h1")).to_have_text("Lineage of totals")


def test_the_timeline_leads_to_its_nodes(page, visit, shop, expect):
    visit(shop, "/runs?id=gone")
    expect(page.locator("h1")).to_have_text("Not found")
    page.get_by_role("link", name="Runs").click()
    expect(page.locator("h1")).to_have_text("drumlin build")
    [problem] = read_table_rows(page, "problems")
    assert problem.startswith("accepted_values_orders")
    page.get_by_label("Run").select_option(index=1)
    expect(page.locator('[data-section="problems"]')).to_have_count(0)

    results = read_site_data(shop)["runs"][0]["results"]
    start, end = min(r["start"] for r in results), max(r["end"] for r in results)
    threads = sorted({result["thread"] for result in results})
    expect(page.locator(".threads div")).to_have_text(threads)
    [orders] = [result for result in results if result["id"] == "model.shop.orders"]
    plot = page.locator("canvas").bounding_box()
    share = ((orders["start"] + orders["end"]) / 2 - start) / (end - start)
    workspace = page.locator(".threads div").nth(threads.index(orders["thread"])).bounding_box()
    page.mouse.click(plot["x"] + share * plot["width"], workspace["y"] + workspace["height"] / 2)
    expect(page.locator("h1")).to_have_text("orders")


def test_the_served_site_follows_the_system_s_theme_until_one_is_chosen(page, shop, expect):
    with serve_docs(shop) as url:
        page.emulate_media(color_scheme="dark")
        page.goto(url)
        assert read_table_rows(page, "needs attention")[0].startswith("accepted_values_orders")
        expect(page.locator("html")).to_have_css("color-scheme", "dark")
        page.get_by_label("Light or dark").click()
        page.reload()
        expect(page.locator("html")).to_have_css("color-scheme", "light")
        page.get_by_role("link", name="Lineage").click()
        expect(page.locator(".box")).to_have_count(7)


def test_an_empty_project_reports_what_is_missing(page, visit, project, expect):
    project.run_command("docs generate --static")
    for fragment, expected_text in [
        ("/", "No run is recorded"),
        ("/lineage", "no models yet"),
        ("/runs", "drumlin build"),
        ("/history", "has none"),
    ]:
        visit(project, fragment)
        expect(page.locator(".empty").first).to_have_text(re.compile(expected_text))
