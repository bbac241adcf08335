"""Text from a project, or from a package in it, stays text."""

import yaml

MARKUP = "</script><img src=x onerror=window.ran=1><!--<script>"
DESCRIPTION = f"""{MARKUP}

<iframe src="https://other.invalid"></iframe> <style>body {{ display: none }}</style>

[one](javascript:window.ran=1) [two](JaVa&#83;cript:window.ran=1) [three](data:text/html,x)
[four](//other.invalid) <javascript:window.ran=1> [five](file:///nothing)
![tracker](https://other.invalid/pixel.png) ![flow](assets/flow.svg)

| left | right |
| :-- | --: |
| [good](https://docs.invalid "a\\" onclick=\\"window.ran=1") | 2 |
"""
IMAGE = """<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">
  <script>parent.ran = 1</script></svg>"""


def test_nothing_runs_and_nothing_is_fetched(page, visit, project, expect):
    column = {"name": MARKUP, "description": DESCRIPTION}
    config = {"tags": ["<b>"], "meta": {MARKUP: MARKUP}}
    exposure = {"name": "board", "type": "dashboard", "owner": {"name": MARKUP}}
    exposure |= {"label": MARKUP, "url": "javascript:window.ran=1", "depends_on": ["ref('<i>')"]}
    model = {"name": "<i>", "description": DESCRIPTION, "columns": [column], "config": config}
    project.write_files(
        {
            "dbt_project.yml": "name: shop\nprofile: shop\nasset-paths: [assets]",
            "assets/flow.svg": IMAGE,
            "models/<u>/<i>.sql": f"select '{MARKUP}' as id",
            "models/schema.yml": yaml.safe_dump({"models": [model], "exposures": [exposure]}),
        }
    )
    project.run_command("docs generate --static")
    visit(project, "/node?id=model.shop.<i>")
    expect(page.locator(".box .name")).to_have_text(["<i>", "board"])
    for part in (".prose", "pre", ".column", ".facts"):
        expect(page.locator(part).first).to_contain_text(MARKUP)
    prose = page.locator(".prose").first
    links = prose.locator("a[href]").evaluate_all("links => links.map(link => link.protocol)")
    assert set(links) == {"https:"}
    expect(prose.locator("img")).to_have_js_property("naturalWidth", 9)
    expect(prose.locator("td").last).to_have_attribute("align", "right")
    page.keyboard.press("/")
    page.keyboard.type("onerror")
    expect(page.locator(".result .name").first).to_have_text(MARKUP)
    page.keyboard.press("Escape")
    assert page.locator("iframe, body style, u, [onerror], [onclick]").count() == 0

    visit(project, "/node?id=exposure.shop.board")
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator(".facts")).to_contain_text("javascript:")
    assert page.locator(".facts a").count() == 0
    assert page.evaluate("window.ran") is None


def test_the_policy_would_stop_markup_that_got_through(page, visit, shop):
    visit(shop)
    blocked = page.evaluate(
        """() => new Promise((resolve) => {
          const seen = new Set();
          document.addEventListener("securitypolicyviolation", (event) => {
            if (seen.add(event.effectiveDirective).size === 2) resolve([...seen].sort());
          });
          document.body.innerHTML = '<img src="https://other.invalid/x" onerror="window.ran = 1">';
        })"""
    )
    assert blocked == ["img-src", "script-src-attr"]
    assert page.evaluate("window.ran") is None
    page.errors.clear()
