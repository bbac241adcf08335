"""A package hub on the loopback address, and a git repository, each made for one test."""

import io
import json
import subprocess
import tarfile
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml


class Hub(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files: dict[str, bytes] = {}
        self.pages: dict[str, dict] = {}
        self.outages = 0

    def add_tarball(self, path: str, entries: list[tuple[str, str | dict]]) -> str:
        """An entry is a file's text, or the attributes of a link. Returns the tarball's URL."""
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
            for name, content in entries:
                info = tarfile.TarInfo(name)
                data = content.encode() if isinstance(content, str) else b""
                info.size = len(data)
                for key, value in ({} if isinstance(content, str) else content).items():
                    setattr(info, key, value)
                archive.addfile(info, io.BytesIO(data))
        self.files[path] = buffer.getvalue()
        return self.url + path

    def publish_package(self, name: str, *versions: str, **details: object) -> None:
        page = self.pages.setdefault(
            f"/api/v1/acme/{name}.json", {"name": name, "namespace": "acme", "versions": {}}
        )
        self.files["/api/v1/index.json"] = json.dumps(
            [f"acme/{known['name']}" for known in self.pages.values()]
        ).encode()
        for version in versions:
            files = [
                ("top/dbt_project.yml", f"name: {name}\nversion: '1.0'\n"),
                ("top/VERSION", version),
                (f"top/models/café/{name}_model.sql", "select 1 as id"),
            ]
            self.add_tarball(f"/store/{name}-{version}", files)
            downloads = {"tarball": f"{self.url}/moved/store/{name}-{version}"}
            release = {"name": name, "packages": [], "downloads": downloads}
            page["versions"][version] = release | details


class Handler(BaseHTTPRequestHandler):
    server: Hub

    def do_GET(self) -> None:
        hub = self.server
        page = hub.pages.get(self.path)
        body = json.dumps(page).encode() if page else hub.files.get(self.path, b"")
        if hub.outages:
            hub.outages -= 1
            self.send_response(503)
        elif self.path.startswith("/moved/"):
            self.send_response(302)
            self.send_header("Location", self.path.removeprefix("/moved"))
        else:
            self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


@pytest.fixture(autouse=True)
def hub(project, monkeypatch) -> Iterator[Hub]:
    """Every command of this suite is pointed at it, so that none can reach the real hub."""
    with Hub() as server:
        variables = {
            "DBT_PACKAGE_HUB_URL": server.url + "/",
            "DBT_DISABLE_VERSION_CHECK": "1",
            "no_proxy": "127.0.0.1",
        }
        monkeypatch.setattr(project.warehouse, "get_environment", lambda: variables)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


class Repository:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.run_git("init", "--initial-branch=trunk")

    def run_git(self, *arguments: str) -> str:
        author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        command = ["git", "-C", self.path, *author, *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    def create_commit(self, version: str, directory: str = ".") -> str:
        (self.path / directory).mkdir(exist_ok=True)
        (self.path / directory / "dbt_project.yml").write_text("name: tools\nversion: '1.0'\n")
        (self.path / directory / "VERSION").write_text(version)
        self.run_git("add", ".")
        self.run_git("commit", "-m", version)
        return self.run_git("rev-parse", "HEAD")


@pytest.fixture
def repository(tmp_path_factory: pytest.TempPathFactory) -> Repository:
    return Repository(tmp_path_factory.mktemp("repository"))


@pytest.fixture
def deps(project):
    """Writes the given entries as packages.yml, if there are any, and runs `deps`."""

    def run_deps(*entries: dict, flags: str = "", **options: object):
        if entries:
            project.write_files({"packages.yml": yaml.safe_dump({"packages": list(entries)})})
        return project.run_command(f"deps {flags}", **options)

    return run_deps


@pytest.fixture
def installed(project):
    """The version of everything in the packages directory."""
    return lambda: {
        directory.name: (directory / "VERSION").read_text()
        for directory in (project.root / "dbt_packages").glob("*")
    }
