"""At 2,000 models, each view makes only a small part of the project into elements."""

MODELS = 2000
MAX_ELEMENT_COUNT = 4000


def render_model(number):
    parents = {number // 2, number // 3, 0} if number else set()
    reads = [f"select id from {{{{ ref('m{parent}') }}}}" for parent in sorted(parents)]
    return " union all ".join(reads) or "select 1 as id"


def test_every_model_can_be_reached(page, visit, project, expect):
    project.write_files({f"models/area_{n // 50}/m{n}.sql": render_model(n) for n in range(MODELS)})
    project.run_command("docs generate --static --empty-catalog")

    def assert_page_shows(boxes):
        expect(page.locator(".box")).to_have_count(boxes)
        assert page.locator("*").count() < MAX_ELEMENT_COUNT

    visit(project, "/lineage")
    assert_page_shows(40)
    page.get_by_label("Fit the graph").click()
    page.locator(".box", has_text="area_39/").click()
    assert_page_shows(50)
    page.locator(".box", has_text="m1999").press("Enter")
    expect(page.locator("h1")).to_have_text("Lineage of m1999")

    visit(project, "/lineage?focus=model.shop.m0")
    assert_page_shows(120)
    expect(page.locator(".subtitle")).to_contain_text("The nearest 120 of 2,000 nodes")
    page.get_by_role("link", name="Show more").click()
    assert_page_shows(240)

    page.keyboard.press("/")
    page.keyboard.type("m")
    expect(page.locator("dialog footer")).to_contain_text("2,000 results")
    expect(page.locator(".result")).to_have_count(40)
    page.keyboard.type("0")
    page.keyboard.press("Enter")
    expect(page.locator('[data-section="children"] .aside')).to_have_text("1,999")
    assert_page_shows(13)

    # Each of 30 columns reads the same column of two parents, so paths multiply at each level.
    lineage = [
        {
            "id": f"model.shop.m{n}",
            "columns": [[f"c{index}", n // 2, index, n // 3, index] for index in range(30)],
        }
        for n in range(MODELS)
    ]
    page.goto("about:blank")
    visit(project, "/lineage?focus=model.shop.m1&column=c7", column_lineage=lineage)
    assert_page_shows(120)
    expect(page.locator(".subtitle")).to_contain_text("1 upstream column and 1,998 downstream")
    expect(page.locator(".box.on-path")).to_have_count(120)
