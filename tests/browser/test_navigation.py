"""Keyboard focus, Back, links within a page, and search."""

import pytest

from support.browser import is_focus_visible, set_window_width

ROOT = "model.shop.root"
FILLER = "\n\n".join(["Some text."] * 60)


def read_scroll_position(page):
    return page.locator("main").evaluate("(main) => main.scrollTop")


@pytest.mark.parametrize("fragment", ["/lineage", f"/node?id={ROOT}"])
def test_tabbing_through_a_graph_keeps_the_focus_visible(page, visit, wide_shop, expect, fragment):
    set_window_width(page, 390)
    visit(wide_shop, fragment)
    page.locator(".frame").focus()
    for index in range(min(30, page.locator(".box").count())):
        page.keyboard.press("Tab")
        expect(page.locator(".box").nth(index)).to_be_focused()
        assert is_focus_visible(page), index


def test_a_control_that_changes_the_route_keeps_the_focus(page, visit, shop, expect):
    visit(shop, "/lineage?focus=model.shop.orders&up=0&down=0")
    page.get_by_label("Upstream").focus()
    for box_count in (2, 3):
        page.keyboard.press("ArrowDown")
        expect(page.locator(".box")).to_have_count(box_count)
        expect(page.get_by_label("Upstream")).to_be_focused()
    box = page.locator(".box", has_text="stg_receipts")
    box.press("Enter")
    expect(page.locator("h1")).to_have_text("Lineage of stg_receipts")
    expect(box).to_be_focused()

    visit(shop, "/runs")
    page.get_by_role("combobox", name="Run").press("ArrowDown")
    expect(page.locator('[data-section="problems"]')).to_have_count(0)
    expect(page.get_by_role("combobox", name="Run")).to_be_focused()


def test_a_button_that_disappears_passes_the_focus_on(page, visit, wide_shop, expect):
    visit(wide_shop, "/history")
    page.get_by_role("button", name="Show more").first.press("Enter")
    expect(page.locator("tbody .node-link").nth(50)).to_be_focused()
    assert is_focus_visible(page)

    visit(wide_shop, "/runs")
    plot = page.locator("canvas")
    plot.drag_to(plot, source_position={"x": 20, "y": 40}, target_position={"x": 200, "y": 40})
    page.get_by_role("button", name="Whole run").press("Enter")
    expect(plot).to_be_focused()


def test_tab_continues_from_a_search_result(page, visit, shop, expect):
    visit(shop)
    for _ in range(2):  # The second search leads to the current URL.
        page.get_by_role("button", name="Search").click()
        page.locator("dialog input").fill("orders.state")
        page.keyboard.press("Tab")
        expect(page.locator("dialog input")).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.locator(".chosen")).to_be_focused()
        page.keyboard.press("Tab")
        expect(page.locator("tr:has(.chosen) a").nth(1)).to_be_focused()
        assert is_focus_visible(page)


def test_back_restores_a_list_s_length_scroll_position_and_focus(page, visit, wide_shop, expect):
    visit(wide_shop, "/history")
    page.get_by_role("button", name="Show more").first.click()
    link = page.locator("tbody .node-link").nth(65)
    link.scroll_into_view_if_needed()
    position = read_scroll_position(page)
    assert position > 1000
    link.click()
    expect(page.locator("h1")).to_have_text("customer_order_lines_daily_65")
    assert read_scroll_position(page) == 0
    for navigate in (page.go_back, page.reload):
        navigate()
        expect(link).to_be_focused()
        assert read_scroll_position(page) == position
    page.get_by_role("link", name="Runs").click()
    page.get_by_role("link", name="History", exact=True).click()
    expect(page.locator("h1")).to_have_text("History")
    assert read_scroll_position(page) == 0


def test_back_restores_the_code_tab_and_each_zoom(page, visit, shop, expect):
    def leave_and_return():
        page.get_by_role("link", name="History", exact=True).click()
        expect(page.locator("h1")).to_have_text("History")
        page.go_back()

    for fragment in ("/lineage", "/node?id=model.shop.orders"):
        visit(shop, fragment)
        page.get_by_label("Zoom in").click()
        page.locator(".frame").press("ArrowLeft")
        transform = page.locator(".scene").get_attribute("transform")
        leave_and_return()
        expect(page.locator(".scene")).to_have_attribute("transform", transform)
    page.get_by_role("button", name="Compiled").click()
    leave_and_return()
    expect(page.locator("pre")).to_contain_text("price * 100")

    visit(shop, "/runs")
    plot = page.locator("canvas")
    plot.drag_to(plot, source_position={"x": 20, "y": 40}, target_position={"x": 200, "y": 40})
    leave_and_return()
    expect(page.get_by_role("button", name="Whole run")).to_be_visible()


def test_links_to_headings_and_sections_navigate(page, visit, project, expect):
    text = "[first](#größe--units) [second](#code-1) [section](#parents) [absent](#absent)"
    text += "".join(f"\n\n{FILLER}\n\n## {name}" for name in ("Größe & units", "Code", "Code"))
    project.write_files(
        {
            "models/one.sql": "select 1 as id",
            "models/docs.md": f"{{% docs __overview__ %}}{text}{{% enddocs %}}"
            f"{{% docs one %}}{text}{{% enddocs %}}",
            "models/schema.yml": """models: [{name: one, description: "{{ doc('one') }}"}]""",
        }
    )
    project.run_command("run")
    project.run_command("docs generate --static")

    def assert_link_leads_to(name, target):
        for _ in range(2):
            page.locator("main").get_by_role("link", name=name, exact=True).click()
            expect(target).to_be_focused()
            expect(target).to_be_in_viewport()

    for fragment, title in [("/", "shop"), ("/node?id=model.shop.one", "one")]:
        visit(project, fragment)
        assert_link_leads_to("first", page.locator(".prose h2").nth(0))
        assert_link_leads_to("second", page.locator(".prose h2").nth(2))
        page.get_by_role("link", name="absent").click()
        expect(page.locator("h1")).to_have_text(title)
    assert_link_leads_to("section", page.locator('[data-section="parents"] h2'))
    page.get_by_role("button", name="Compiled").click()
    assert_link_leads_to("Code", page.locator('[data-section="code"] h2'))
    expect(page.get_by_role("button", name="Compiled")).to_have_attribute("aria-pressed", "true")


def test_dbt_s_links_to_a_source_and_to_a_section(page, visit, shop, expect):
    visit(shop, "!/source_list/till")
    expect(page.locator("h1")).to_have_text("till")
    page.locator("main").get_by_role("link", name="till.receipts").click()
    expect(page.locator("h1")).to_have_text("till.receipts")
    visit(shop, "!/model/model.shop.orders?g_v=1#depends_on")
    expect(page.locator('[data-section="parents"] h2')).to_be_in_viewport()
    for fragment, title in [("!/overview/shop", "shop"), ("!/source_list/gone", "Not found")]:
        visit(shop, fragment)
        expect(page.locator("h1")).to_have_text(title)


def test_search_finds_a_relation_and_shows_every_match(page, visit, wide_shop, expect):
    visit(wide_shop)
    page.keyboard.press("/")
    field, results = page.locator("dialog input"), page.locator(".result")
    for query in ("main.origin", '"MAIN"."origin"', "main.orig", "origin"):
        field.fill(query)
        expect(results.locator(".name")).to_have_text(["root"])
    field.fill("main.origin.id")
    expect(results.locator(".where")).to_have_text(["column of root"])

    field.fill("daily")
    expect(results).to_have_count(40)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(results).to_have_count(70)
    expect(results.nth(40)).to_have_attribute("aria-selected", "true")
    expect(field).to_be_focused()
    field.fill("lines")
    for _ in range(40):
        page.keyboard.press("ArrowDown")
    expect(results.nth(40)).to_be_in_viewport()
