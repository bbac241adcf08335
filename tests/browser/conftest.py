"""The documentation site in headless Chromium, which must be installed, so it runs only when named."""

import json
import os
import shutil
import site
import sysconfig

import pytest

from support import DuckDb, Project
from support.site import SITE_DATA, build_failed_runs, build_two_days
from tools.peers import PEER_DIRECTORY, install_peer

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
TIMEOUT_MS = 60_000  # a timeout for a hung page; no test depends on speed


@pytest.fixture(scope="session")
def browser():
    names = [os.environ["DRUMLIN_CHROMIUM"]] if "DRUMLIN_CHROMIUM" in os.environ else BROWSERS
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.fail(
            f"found none of {', '.join(names)}: install Chromium, or name it in DRUMLIN_CHROMIUM",
            pytrace=False,
        )
    install_peer("browser")
    site.addsitedir(sysconfig.get_path("purelib", vars={"base": PEER_DIRECTORY / "browser"}))
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture(scope="session")
def expect(browser):
    """Playwright's assertions, which wait for the page."""
    from playwright.sync_api import expect

    expect.set_options(timeout=TIMEOUT_MS)
    return expect


@pytest.fixture
def page(browser):
    """Fails the test if the page has an error, violates its policy, or requests another URL."""
    with browser.new_context(viewport={"width": 1360, "height": 850}) as context:
        page = context.new_page()
        page.set_default_timeout(TIMEOUT_MS)
        page.errors = []

        def filter_request(route):
            if route.request.is_navigation_request() and route.request.url.startswith(
                ("file:", "http://127.0.0.1:")
            ):
                route.continue_()
            else:
                page.errors.append(route.request.url)
                route.abort()

        context.route(lambda url: not url.startswith("blob:"), filter_request)
        page.on("pageerror", lambda error: page.errors.append(error))
        page.on("console", lambda line: line.type == "error" and page.errors.append(line.text))
        yield page
        assert page.errors == []


@pytest.fixture(scope="session")
def shop(tmp_path_factory, executable):
    directory = tmp_path_factory.mktemp("shop")
    project = Project(directory, executable, DuckDb(directory))
    build_two_days(project)
    project.run_command("docs generate --static")
    return project


@pytest.fixture(scope="session")
def failed_shop(tmp_path_factory, executable):
    directory = tmp_path_factory.mktemp("failed_shop")
    project = Project(directory, executable, DuckDb(directory))
    build_failed_runs(project)
    return project


@pytest.fixture(scope="session")
def wide_shop(tmp_path_factory, executable):
    """70 incremental models with long names, all children of `root`."""
    directory = tmp_path_factory.mktemp("wide_shop")
    project = Project(directory, executable, DuckDb(directory))
    model = "{{ config(materialized='incremental') }} select * from {{ ref('root') }}"
    project.write_files({f"models/customer_order_lines_daily_{n}.sql": model for n in range(70)})
    project.write_files({"models/root.sql": "{{ config(alias='origin') }} select 1 as id"})
    project.run_command("run")
    project.run_command("docs generate --static")
    return project


@pytest.fixture
def visit(page, tmp_path):
    """A function that opens a project's static_index.html from an otherwise empty directory.

    Its `extra_data` replaces top-level keys of the page's data.
    """

    def open_page(project, fragment="", **extra_data):
        def extend_data(match):
            return json.dumps(json.loads(match[0]) | extra_data).replace("<", "\\u003c")

        copy = tmp_path / "elsewhere/site.html"
        copy.parent.mkdir(exist_ok=True)
        text = SITE_DATA.sub(extend_data, project.read_file("target/static_index.html"), count=1)
        copy.write_text(text, encoding="utf-8")
        page.goto(f"{copy.as_uri()}#{fragment}")

    return open_page
