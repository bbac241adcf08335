"""Collects the license text of each third-party component of the wheel from its package."""

import json
import re
import shutil
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from tools import toolchain
from tools.packaging import bundle

# Matches the license files of DuckDB and of its vendored code in DuckDB's source archive.
DUCKDB_LICENSE = re.compile(
    r".*/external/duckdb/(((src|third_party|extension/(icu|json|parquet))/.*)?(LICENSE|NOTICE)[^/]*)"
)
GCC_LICENSE = "GPL-3.0-only WITH GCC-exception-3.1"

# Packages that the wheel contains in a form other than a shared library.
EMBEDDED = ("cli11", "cpp-httplib", "libboost-headers", "pcre2", "rapidjson", "tzdata", "yaml")

# Licenses that permit binary redistribution, with a notice, in a program under another license.
PERMISSIVE = {
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSD-3-Clause-Attribution",
    "BSL-1.0",
    GCC_LICENSE,
    "LicenseRef-Public-Domain",
    "MIT",
    "OLDAP-2.8",
    "PostgreSQL",
    "Zlib",
    "bzip2-1.0.6",
    "curl",
}
# Licenses that permit it only for a shared library that the user can replace.
REPLACEABLE = {"LGPL-2.1-only", "LGPL-2.1-or-later"}

PREFACE = """drumlin includes the following software, each part under its own license.

The shared libraries are in lib/drumlin/lib, where each can be replaced by another build. They are
conda-forge's builds of the versions named, without their debugging symbols. Each project publishes
its source at the address given, and conda-forge publishes the recipe and any patches of each
build. libpsl contains the Public Suffix List (https://publicsuffix.org/list/), which is under the
Mozilla Public License 2.0.
"""


def extract_licenses(archive: Path, directory: Path) -> None:
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    with tarfile.open(archive) as source:
        for member in source:
            match = DUCKDB_LICENSE.fullmatch(member.name)
            if match and (file := source.extractfile(member)):
                (directory / match[1].replace("/", "-")).write_bytes(file.read())


def install_duckdb_notices() -> None:
    def download_licenses() -> None:
        with tempfile.TemporaryDirectory(dir=toolchain.TOOLCHAIN_DIRECTORY) as temporary:
            archive = toolchain.download_duckdb_source(Path(temporary))
            extract_licenses(archive, toolchain.NOTICES / "duckdb")

    pins = [toolchain.DUCKDB_SOURCE, DUCKDB_LICENSE.pattern]
    toolchain.ensure_installed("duckdb-notices", pins, download_licenses)


def check_license(package: dict[str, Any]) -> None:
    allowed = PERMISSIVE if package["name"] in EMBEDDED else PERMISSIVE | REPLACEABLE
    if not set(package["license"].split(" AND ")) <= allowed:
        raise SystemExit(
            f"dev: {package['name']} is under {package['license']}, which "
            "tools/packaging/notices.py does not list as redistributable"
        )


def list_license_files(directory: Path) -> list[Path]:
    files = sorted(path for path in directory.rglob("*") if path.is_file())
    if not files:
        raise SystemExit(f"dev: there is no license text in {directory}")
    return files


def format_section(title: str, files: list[Path]) -> str:
    texts = (
        f"--- {file.name}\n\n{file.read_text('utf-8', 'replace').rstrip()}\n" for file in files
    )
    return "\n".join(["=" * 80, title, "=" * 80, "", *texts])


def format_package_section(package: dict[str, Any]) -> str:
    check_license(package)
    info = bundle.ENV / "info"
    if package["license"] == GCC_LICENSE:
        # GCC's packages contain only the runtime exception, so the GPL's text comes from binutils.
        home = "https://gcc.gnu.org/"
        files = [bundle.ENV / name for name in package["files"] if "/licenses/" in name]
        files.append(toolchain.ENV / "info/binutils_impl_linux-64/licenses/COPYING3")
    else:
        home = json.loads((info / package["name"] / "about.json").read_bytes()).get("home", "")
        files = list_license_files(info / package["name"] / "licenses")
    return format_section(
        f"{package['name']} {package['version']} ({package['license']})\n{home}", files
    )


def format_notices(libraries: list[Path]) -> str:
    """Return NOTICES.txt for a wheel of `libraries`. Raise SystemExit on a forbidden license."""
    files = {library.resolve() for library in libraries}
    packages = [
        package
        for package in toolchain.read_conda_packages(bundle.ENV)
        if package["name"] in EMBEDDED or any(bundle.ENV / f in files for f in package["files"])
    ]
    directories = sorted(toolchain.NOTICES.iterdir())
    others = [
        format_section(directory.name, list_license_files(directory)) for directory in directories
    ]
    return "\n".join([PREFACE, *others, *map(format_package_section, packages)])
