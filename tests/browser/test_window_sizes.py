"""Tables, graphs and the tree in narrow windows, and after a resize."""

import pytest

from support.browser import set_window_width

FIND_LAYOUT_ERRORS = """() => {
  const isWrapped = (element) =>
    element.offsetHeight > 1.5 * parseFloat(getComputedStyle(element).lineHeight);
  const names = [...document.querySelectorAll("td :is(.node-link, .column, .name)")];
  const containers = [...document.querySelectorAll("html, main, .scrolls, .views")];
  return [
    ...names.filter((name) => name.textContent.length <= 36 && isWrapped(name)),
    ...containers.filter((element) => element.scrollWidth > element.clientWidth + 1),
  ].map((element) => `${element.tagName}.${element.className}: ${element.innerText.slice(0, 40)}`);
}"""
READ_LABEL_SIZE = "(name) => parseFloat(getComputedStyle(name).fontSize) * name.getScreenCTM().a"
IS_GRAPH_INSIDE_FRAME = """() => {
  const [inner, outer] = [".scene", ".frame"].map((selector) =>
    document.querySelector(selector).getBoundingClientRect());
  return inner.left >= outer.left && inner.right <= outer.right;
}"""


def read_label_size(page):
    return page.locator(".box .name").first.evaluate(READ_LABEL_SIZE)


@pytest.mark.parametrize(
    ("fixture", "model"),
    [("shop", "orders"), ("failed_shop", "amounts"), ("wide_shop", "customer_order_lines_daily_1")],
)
def test_no_table_breaks_a_name_or_overflows(page, visit, request, fixture, model):
    for fragment in ("/", "/runs", "/history", f"/node?id=model.shop.{model}"):
        visit(request.getfixturevalue(fixture), fragment)
        for width in (1440, 1024, 870, 600, 390):
            set_window_width(page, width)
            assert page.evaluate(FIND_LAYOUT_ERRORS) == [], (fragment, width)


def test_a_graph_stays_readable_and_is_refitted(page, visit, shop, wide_shop):
    set_window_width(page, 390)
    for project in (wide_shop, shop):
        page.goto("about:blank")
        visit(project, "/lineage")
        assert read_label_size(page) >= 10
    assert not page.evaluate(IS_GRAPH_INSIDE_FRAME)
    set_window_width(page, 1440)
    assert page.evaluate(IS_GRAPH_INSIDE_FRAME)
    assert read_label_size(page) == pytest.approx(13)
    page.get_by_label("Fit the graph").click()
    set_window_width(page, 600)
    assert page.evaluate(IS_GRAPH_INSIDE_FRAME)


@pytest.mark.parametrize("fragment", ["/lineage", "/node?id=model.shop.orders"])
def test_a_pinch_zooms_a_graph(page, visit, shop, fragment):
    set_window_width(page, 390)
    visit(shop, fragment)
    initial_size = read_label_size(page)
    page.locator(".frame").scroll_into_view_if_needed()
    frame = page.locator(".frame").bounding_box()
    session = page.context.new_cdp_session(page)
    for event, offset in [("touchStart", 40), ("touchMove", 60), ("touchMove", 80)]:
        points = [{"x": 195 + sign * offset, "y": frame["y"] + 30} for sign in (-1, 1)]
        session.send("Input.dispatchTouchEvent", {"type": event, "touchPoints": points})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert read_label_size(page) == pytest.approx(2 * initial_size, rel=0.01)


def test_a_button_opens_the_tree_in_a_narrow_window(page, visit, shop, expect):
    visit(shop, "/lineage")
    toggle, tree = page.get_by_label("Project tree"), page.locator(".tree")
    expect(toggle).to_be_hidden()
    set_window_width(page, 390)
    expect(tree).to_be_hidden()
    toggle.click()
    page.keyboard.press("Escape")
    expect(tree).to_be_hidden()
    expect(toggle).to_be_focused()
    toggle.click()
    tree.get_by_text("marts").click()
    tree.get_by_text("totals").click()
    expect(page.locator("h1")).to_have_text("totals")
    expect(tree).to_be_hidden()
    expect(page.locator("main")).to_be_focused()
