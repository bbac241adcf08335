"""Column lineage, from data in the format of `serialize_site_lineage`."""

from support.browser import read_table_rows

ORDERS = "model.shop.orders"
LINEAGE = [
    {"id": "source.shop.till.receipts", "columns": [["id"], ["price"]]},
    {"id": "model.shop.stg_receipts", "columns": [["id", 0, 0], ["PRICE", 0, 1]]},
    {"id": ORDERS, "columns": [["id", 1, 0, 2, 0], ["pence", 1, 1], ["unbuilt", 1, 0]]},
    {"id": "model.shop.totals", "columns": [["pence", 2, 1]]},
]


def read_path(page):
    return sorted(page.locator(".box.on-path title").all_text_contents())


def test_a_column_links_to_its_upstream_and_downstream_columns(page, visit, shop, expect):
    visit(shop, f"/node?id={ORDERS}", column_lineage=LINEAGE)
    row = page.locator("tr", has=page.locator(".column", has_text="pence"))
    expect(row.get_by_label("Upstream columns")).to_have_text("stg_receipts.price")
    expect(row.get_by_label("Downstream columns")).to_have_text("totals.pence")
    assert read_table_rows(page, "columns")[-1] == "unbuilt stg_receipts.id Path"
    row.get_by_role("link", name="stg_receipts.price").click()
    expect(page.locator("h1")).to_have_text("stg_receipts")
    expect(page.locator(".chosen")).to_have_text("price")


def test_the_graph_highlights_a_column_s_path(page, visit, shop, expect):
    visit(shop, f"/node?id={ORDERS}", column_lineage=LINEAGE)
    page.get_by_label("Show the path of pence").press("Enter")
    expect(page.locator(".edge.on-path")).to_have_count(3)
    page.reload()
    expect(page.locator(".edge.on-path")).to_have_count(3)
    expect(page.locator("h1")).to_have_text("Lineage of orders.pence")
    expect(page.locator(".subtitle")).to_have_text("2 upstream columns and 1 downstream column.")
    assert read_path(page) == [
        "orders: pence",
        "stg_receipts: price",
        "till.receipts: price",
        "totals: pence",
    ]

    page.get_by_role("combobox", name="Column").press("ArrowUp")
    expect(page.locator(".edge.on-path")).to_have_count(2)
    expect(page.get_by_role("combobox", name="Column")).to_be_focused()
    assert read_path(page) == ["orders: id", "stg_receipts: id", "till.receipts: id"]
    expect(page.locator(".box:not(.on-path) .name")).to_have_text(["totals"])
    page.get_by_label("Upstream").select_option("1")
    expect(page.locator(".edge.on-path")).to_have_count(1)
    page.locator(".box", has_text="stg_receipts").press("Enter")
    expect(page.locator(".box", has_text="orders")).to_contain_text("id, unbuilt")
    page.get_by_role("combobox", name="Column").select_option("")
    expect(page.locator(".on-path")).to_have_count(0)
    visit(shop, f"/lineage?focus={ORDERS}&column=gone", column_lineage=LINEAGE)
    expect(page.locator("h1")).to_have_text("Not found")


def test_a_query_that_was_not_analysed_is_named(page, visit, shop, expect):
    lineage = [*LINEAGE[:3], {"id": "model.shop.totals", "columns": [], "opaque": True}]
    for fragment, consequence in [
        ("/node?id=model.shop.totals", "its upstream columns are unknown"),
        (f"/node?id={ORDERS}", "some downstream columns may be missing"),
        (f"/lineage?focus={ORDERS}&column=pence", "the path may be incomplete"),
    ]:
        visit(shop, fragment, column_lineage=lineage)
        expected_text = f"The SQL of totals could not be analysed, so {consequence}."
        expect(page.locator(".opaque")).to_have_text(expected_text)
    expect(page.locator(".box", has_text="totals")).to_contain_text("not analysed")


def test_a_site_without_column_lineage_has_no_controls_for_it(page, visit, shop, expect):
    visit(shop, f"/node?id={ORDERS}", column_lineage=[])
    expect(page.locator('[data-section="columns"] th').last).to_have_text("Tests")
    page.get_by_role("link", name="Open the graph").click()
    expect(page.locator(".controls select")).to_have_count(2)


def test_docs_generate_publishes_the_computed_lineage(page, visit, shop, expect):
    visit(shop, f"/lineage?focus={ORDERS}&column=pence")
    expect(page.locator(".edge.on-path")).to_have_count(3)
    assert read_path(page) == [
        "orders: pence",
        "stg_receipts: price",
        "till.receipts: price",
        "totals: pence",
    ]
