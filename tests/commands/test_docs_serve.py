"""`docs serve`, on a free port of the loopback address."""

import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from support.site import serve_docs


@pytest.fixture
def site(project):
    project.write_files(
        {
            "dbt_project.yml": "name: shop\nprofile: shop\nasset-paths: [assets]",
            "assets/flow chart.svg": "<svg/>",
            "assets/.env": "KEY=1",
            "models/one.sql": "select 1 as id",
        }
    )
    (project.root / "assets/link.txt").symlink_to(project.root / "profiles.yml")
    project.run_command("docs generate --empty-catalog")
    return project


def send_request(url, path, method="GET", **headers):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    return response.status, response.read().decode(), response.headers


def test_it_serves_the_site_s_files_and_no_others(site):
    with serve_docs(site) as url:
        assert url.startswith("http://127.0.0.1:")
        status, page, headers = send_request(url, "/?from=mail")
        assert (status, headers["Content-Type"]) == (200, "text/html")
        assert page == site.read_file("target/index.html")
        assert send_request(url, "/catalog.json")[1] == site.read_file("target/catalog.json")
        status, image, headers = send_request(url, "/assets/flow%20chart.svg")
        assert (status, image) == (200, "<svg/>")
        assert "sandbox" in headers["Content-Security-Policy"]

        present = ["run_results.json", "compiled/shop/models/one.sql", "../profiles.yml"]
        present += ["assets/.env", "assets/link.txt", "assets/../run_results.json", "assets/"]
        assert all((site.root / "target" / path).exists() for path in present)
        for path in [*present, "%2e%2e/profiles.yml", "static_index.html"]:
            assert send_request(url, f"/{path}")[0] == 404, path
        assert send_request(url, "/", "DELETE")[0] == 405

        (site.root / "target/catalog.json").unlink()
        (site.root / "target/catalog.json").symlink_to(site.root / "profiles.yml")
        assert send_request(url, "/catalog.json")[0] == 404


def test_it_accepts_only_its_host_names(site):
    with serve_docs(site, "--no-browser --allow-host docs.invalid") as url:
        for host in ("localhost:8080", "[::1]:8080", "127.0.0.1", "Docs.Invalid:80"):
            assert send_request(url, "/", Host=host)[0] == 200, host
        for host in ("other.invalid", "localhost.other.invalid", "127.0.0.1.invalid", ""):
            status, text, _ = send_request(url, "/", Host=host)
            assert status == 403 and "--allow-host" in text, host


def test_a_new_site_is_served_without_a_restart(site):
    with serve_docs(site) as url:
        assert "model.shop.two" not in send_request(url, "/")[1]
        site.write_files({"models/two.sql": "select 2 as id"})
        site.run_command("docs generate --empty-catalog")
        assert "model.shop.two" in send_request(url, "/")[1]


def test_it_opens_a_browser(site):
    opened = site.root / "opened"
    site.write_files({"bin/xdg-open": f'#!/bin/sh\necho "$1" > "{opened}"'})
    (site.root / "bin/xdg-open").chmod(0o755)
    with serve_docs(site, "", PATH=site.root / "bin") as url:
        for _ in range(600):
            if opened.exists() and opened.read_text():
                break
            time.sleep(0.1)
        assert opened.read_text() == f"{url}\n"


def test_startup_errors_are_reported(site):
    with serve_docs(site) as url:
        port = urlsplit(url).port
        result = site.run_command(f"docs serve --no-browser --port {port}", exit_code=2)
        assert result.contains(f"cannot listen on port {port}")
    assert site.run_command("docs serve --port 70000", exit_code=2).contains("from 0 to 65535")
    (site.root / "target/index.html").unlink()
    assert site.run_command("docs serve", exit_code=2).contains("run `drumlin docs generate` first")
