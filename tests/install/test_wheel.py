import re
import ssl
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from install.venvs import check_init_and_build, install_requirement, make_venv
from snowflake.account import Client, Emulator, Snowflake
from support import Project
from support.postgres import Postgres
from tools import toolchain
from tools.packaging import bundle, notices
from tools.postgres import run_server


def run_and_list_libraries(project: Project, venv: Path, arguments: str, **env: object) -> set[str]:
    """Return the loaded libraries, asserting that LD_LIBRARY_PATH adds none from outside `venv`."""
    traced = {"LD_DEBUG": "libs", "LD_LIBRARY_PATH": toolchain.ENV / "lib"}
    output = project.run_command(arguments, env=traced | env).output
    files = [Path(name) for name in re.findall(r"calling init: (.+)", output)]
    outside = [file for file in files if not file.is_relative_to(venv)]
    assert all(bundle.GLIBC.fullmatch(file.name) or "libnss" in file.name for file in outside)
    return {file.name for file in files}


def test_the_command_is_native_and_builds_a_new_project(executable: Path, tmp_path: Path) -> None:
    assert executable.read_bytes().startswith(b"\x7fELF")
    check_init_and_build(executable, tmp_path)


def test_the_command_runs_through_a_symlink(executable: Path, tmp_path: Path) -> None:
    (tmp_path / "link").symlink_to(executable)
    check_init_and_build(tmp_path / "link", tmp_path)


def test_the_command_runs_from_a_user_site_install(wheel: Path, tmp_path: Path) -> None:
    home = toolchain.get_environment(PYTHONUSERBASE=str(tmp_path)) | {"PYTHONNOUSERSITE": ""}
    toolchain.run_command(
        toolchain.BIN / "python", "-m", "pip", "install", "--user", wheel, env=home
    )
    check_init_and_build(tmp_path / "bin/drumlin", tmp_path)


def test_the_dbt_alias_is_installed_outside_bin(venv: Path, tmp_path: Path) -> None:
    assert not (venv / "bin/dbt").exists()
    check_init_and_build(venv / "lib/drumlin/bin/dbt", tmp_path)


def test_no_file_contains_a_build_path(wheel: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            for directory in (toolchain.TOOLCHAIN_DIRECTORY, toolchain.ROOT):
                paths = re.findall(re.escape(bytes(directory)) + rb"/[^\0]*", archive.read(name))
                # An assertion's message may name its header, which is never opened.
                assert [path for path in paths if b"/include/" not in path] == [], name


def test_the_wheel_contains_no_python_and_installs_on_python_3_9(wheel: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        assert [name for name in archive.namelist() if name.endswith((".py", ".pyc"))] == []
    options = ["--python-version", "3.9", "--only-binary", ":all:", "--no-index"]
    toolchain.run_pip("install", "--dry-run", *options, wheel)


def test_no_file_needs_a_newer_glibc_than_the_platform_tag(wheel: Path) -> None:
    tagged_version = int(re.search(r"-py3-none-manylinux_2_(\d+)_x86_64\.whl$", wheel.name)[1])
    with zipfile.ZipFile(wheel) as archive:
        texts = map(archive.read, archive.namelist())
        needed = {int(minor) for text in texts for minor in re.findall(rb"\0GLIBC_2\.(\d+)", text)}
    assert max(needed) <= tagged_version == 28


def test_the_wheel_includes_the_licenses(venv: Path) -> None:
    [directory] = venv.glob("lib/*/site-packages/drumlin-*.dist-info/licenses")
    assert "Apache License" in (directory / "LICENSE").read_text()
    text = (directory / "NOTICES.txt").read_text()
    titles = set(re.findall(r"^={80}\n(\S+)", text, re.MULTILINE))
    assert {"duckdb", "libpq", "libcurl", "openssl", "libarchive", "libstdcxx", "yaml"} <= titles
    assert {"cpp-httplib", "markdown-it"} <= titles
    assert "Stichting DuckDB Foundation" in text
    assert "GCC RUNTIME LIBRARY EXCEPTION" in text


@pytest.mark.parametrize(
    ("name", "license_name"), [("lzo", "GPL-2.0-or-later"), ("yaml", "LGPL-2.1-only")]
)
def test_a_forbidden_license_fails_the_build(name: str, license_name: str) -> None:
    with pytest.raises(SystemExit, match=license_name):
        notices.check_license({"name": name, "license": license_name})


def test_duckdb_and_time_zones(project: Project, venv: Path) -> None:
    summer = "modules.pytz.timezone('Europe/Paris').localize(modules.datetime.datetime(2026, 7, 1))"
    hour = "hour(timestamptz '{{ " + summer + " }}' at time zone 'Asia/Tokyo')"
    project.write_files(
        {"models/one.sql": "{{ config(materialized='table') }} select " + hour + " as h"}
    )
    assert "libduckdb.so" in run_and_list_libraries(project, venv, "run")
    assert project.fetch_value("select h from one") == 7


def test_postgres(tmp_path: Path, venv: Path, executable: Path) -> None:
    with run_server() as server:
        server.add_role("builder")
        project = Project(tmp_path, executable, Postgres(server))
        project.write_files({"models/one.sql": "select 1 as id"})
        assert "libpq.so.5" in run_and_list_libraries(project, venv, "run")
        assert project.fetch_value("select id from one") == 1


def test_the_extras_snowflake_driver_is_found(tmp_path: Path, venv: Path, executable: Path) -> None:
    with (emulator := Emulator()).process, (client := Client(emulator.get_profile())).process:
        project = Project(tmp_path, executable, Snowflake(client))
        project.warehouse.get_environment = dict  # so that nothing names the driver
        project.write_files({"models/one.sql": "select 1 as id"})
        assert "libadbc_driver_snowflake.so" in run_and_list_libraries(project, venv, "run")
        assert project.fetch_value("select id from one") == 1


def test_deps_downloads_a_package_over_https(
    project: Project, venv: Path, tmp_path_factory
) -> None:
    site = tmp_path_factory.mktemp("site")
    key, certificate = site / "key.pem", site / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    toolchain.run_command(
        toolchain.BIN / "openssl", *request.split(), "-keyout", key, "-out", certificate
    )
    (site / "dbt_project.yml").write_text("name: tools\nversion: '1.0'\n")
    with tarfile.open(site / "tools.tar.gz", "w:gz") as archive:
        archive.add(site / "dbt_project.yml", "tools/dbt_project.yml")

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}/tools.tar.gz"
        project.write_files({"packages.yml": f"packages: [{{tarball: '{url}', name: tools}}]"})
        local = dict.fromkeys(["SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"], "")
        local |= {"no_proxy": "127.0.0.1", "DBT_DISABLE_VERSION_CHECK": "1"}
        # The system's CA certificates are loaded, and none of them signed this certificate.
        assert project.run_command("deps", exit_code=2, env=local).contains(
            "self-signed certificate"
        )
        local["SSL_CERT_FILE"] = certificate
        loaded = run_and_list_libraries(project, venv, "deps", **local)
        server.shutdown()
    assert {"libcurl.so.4", "libssl.so.3", "libarchive.so.13"} <= loaded
    assert (project.root / "dbt_packages/tools/dbt_project.yml").exists()


def test_openssl_defaults_to_the_system_certificate_directory(
    project: Project, monkeypatch
) -> None:
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    model = "{{ config(materialized='table') }} select '{{ env_var('SSL_CERT_DIR') }}' as path"
    project.write_files({"models/one.sql": model})
    for variables, expected in [({}, "/etc/ssl/certs"), ({"SSL_CERT_DIR": "/custom"}, "/custom")]:
        project.run_command("run", env=variables)
        assert project.fetch_value("select path from one") == expected


def test_uninstalling_leaves_nothing(wheel: Path, tmp_path: Path) -> None:
    venv = make_venv(tmp_path)
    before = {path for path in venv.rglob("*") if path.is_file()}
    install_requirement(venv, wheel)
    toolchain.run_pip("--python", venv, "uninstall", "--yes", "drumlin")
    assert {path for path in venv.rglob("*") if path.is_file()} == before
