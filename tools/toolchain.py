"""Installs the pinned compiler, libraries and tools into .toolchain.

This module runs on the system's Python before the toolchain exists, so it requires only Python 3.9
and pip. Every download goes through the registry's own client, which applies the user's mirror
settings. The conda and pip clients verify each package against the SHA-256 in the registry's index.
Archives from which files are extracted must also match a SHA-256 that is pinned here or in
tools/pins.
"""

from __future__ import annotations

import fcntl
import hashlib
import importlib.util
import json
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PINS = ROOT / "tools" / "pins"
TOOLCHAIN_DIRECTORY = (ROOT / ".toolchain").resolve()
ENV = TOOLCHAIN_DIRECTORY / "env"
BIN = ENV / "bin"
DUCKDB = TOOLCHAIN_DIRECTORY / "duckdb"
SITE = TOOLCHAIN_DIRECTORY / "site"
NOTICES = (
    TOOLCHAIN_DIRECTORY / "notices"
)  # one directory of license files for each component not from conda
CXX = BIN / "x86_64-conda-linux-gnu-g++"
SYSROOT = ENV / "x86_64-conda-linux-gnu" / "sysroot"
BINUTILS = ENV / "x86_64-conda-linux-gnu" / "bin"
GLIBC_MINOR_VERSION = 28  # of the sysroot in conda.txt, and so the oldest that the wheel supports

# 0.25.0 is the last release that supports Python 3.9.
RATTLER = "py-rattler==0.30.2" if sys.version_info >= (3, 10) else "py-rattler==0.25.0"
# DuckDB publishes its shared library on npm, and its C header in the source archive on PyPI.
DUCKDB_LIBRARY = "@duckdb/node-bindings-linux-x64@2.0.1-r.2"
DUCKDB_LIBRARY_SHA256 = "54e7d80e9a4ff43c1b630bba24b9c5a60720797bc1d7ea3d4aa1644ba090cd54"
DUCKDB_SOURCE = "duckdb==2.0.1"
DUCKDB_SOURCE_SHA256 = "5b3f493140e35b75298ee0fc606d98e3065e8601e64fe81b09326de7a6fd68e0"


def get_environment(**overrides: str) -> dict[str, str]:
    """Return os.environ without the variables that would select another Python or other flags."""
    excluded = ["PYTHONHOME", "PYTHONPATH", "PIP_REQUIRE_VIRTUALENV", "CXXFLAGS", "LDFLAGS"]
    excluded += ["PIP_CONSTRAINT", "PIP_PREFIX", "PIP_REQUIRE_HASHES", "PIP_TARGET"]
    inherited = {name: value for name, value in os.environ.items() if name not in excluded}
    quiet = {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_ROOT_USER_ACTION": "ignore"}
    return {**inherited, **quiet, "PIP_USER": "0", "PYTHONNOUSERSITE": "1", **overrides}


def run_command(*command: object, cwd: Path = ROOT, env: dict[str, str] | None = None) -> None:
    """Run `command`, and raise SystemExit if its exit code is not 0."""
    arguments = [str(argument) for argument in command]
    exit_code = subprocess.run(
        arguments, cwd=cwd, env=env or get_environment(), check=False
    ).returncode
    if exit_code != 0:
        raise SystemExit(f"dev: exit code {exit_code} from {Path(arguments[0]).name}")


def run_pip(*arguments: object) -> None:
    run_command(BIN / "python", "-m", "pip", "--quiet", *arguments)


def read_pins(name: str) -> list[str]:
    """Return the lines of tools/pins/`name`.txt without comments, with each `-r` line expanded."""
    pins = []
    for line in (PINS / f"{name}.txt").read_text().splitlines():
        if line.startswith("-r "):
            pins += read_pins(Path(line[3:]).stem)
        elif line and not line.startswith("#"):
            pins.append(line)
    return pins


def ensure_installed(
    component: str, pins: list[str], install_component: Callable[[], None]
) -> None:
    """Call `install_component` unless it last succeeded for `component` with the same `pins`."""
    stamp = TOOLCHAIN_DIRECTORY / "installed" / component
    expected = "\n".join(pins)
    stamp.parent.mkdir(parents=True, exist_ok=True)
    with stamp.open("a+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # another process may be installing the component
        file.seek(0)
        if file.read() != expected:
            print(f"Installing {component} into {TOOLCHAIN_DIRECTORY}", flush=True)
            file.truncate(0)
            install_component()
            file.write(expected)


def read_conda_packages(prefix: Path) -> list[dict[str, Any]]:
    records = sorted((prefix / "conda-meta").glob("*.json"))
    return [json.loads(record.read_text(encoding="utf-8")) for record in records]


def copy_licenses(prefix: Path) -> None:
    """Copy each package's license files, which conda does not install, to `prefix`/info/NAME."""
    for package in read_conda_packages(prefix):
        source = Path(package["extracted_package_dir"], "info")
        destination = prefix / "info" / package["name"]
        if (source / "licenses").is_dir():
            shutil.copytree(source / "licenses", destination / "licenses")
            shutil.copy(source / "about.json", destination)


def create_conda_environment(
    prefix: Path, specs: list[str], runtime_prefix: str | None = None
) -> None:
    """Create the conda environment `prefix`, replacing any existing one.

    With `runtime_prefix`, the packages are configured as if they were installed in that directory.
    """
    pip_module = importlib.util.find_spec("pip")
    if pip_module is None or pip_module.origin is None:
        raise SystemExit(f"dev: {sys.executable} has no pip; install it, or use another Python")
    shutil.rmtree(prefix, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=TOOLCHAIN_DIRECTORY) as temporary:
        client, cache = Path(temporary, "client"), Path(temporary, "cache")
        options = ["--quiet", "--only-binary", ":all:", "--target", str(client)]
        # pip is run by its path, because it may be in the user site or in an isolated build.
        run_command(sys.executable, Path(pip_module.origin).parent, "install", *options, RATTLER)
        command = [sys.executable, ROOT / "tools" / "install_conda.py", prefix, cache, *specs]
        if runtime_prefix:
            command.append(f"--runtime-prefix={runtime_prefix}")
        run_command(*command, env=get_environment(PYTHONPATH=str(client)))
        copy_licenses(prefix)


def install_conda_pins(name: str) -> Path:
    """Install tools/pins/`name`.txt into .toolchain/`name` if necessary, and return that prefix."""
    prefix, pins = TOOLCHAIN_DIRECTORY / name, read_pins(name)
    ensure_installed(name, [str(prefix), *pins], lambda: create_conda_environment(prefix, pins))
    return prefix


def extract_file(archive: Path, member_suffix: str, destination: Path) -> None:
    with tarfile.open(archive) as tar:
        member = next(member for member in tar if member.name.endswith(member_suffix))
        content = tar.extractfile(member)
        assert content is not None
        destination.parent.mkdir(parents=True, exist_ok=True)
        destination.unlink(missing_ok=True)  # a running program may have the old file mapped
        with destination.open("wb") as file:
            shutil.copyfileobj(content, file)


def verify_checksum(file: Path, expected_sha256: str) -> None:
    actual = hashlib.sha256(file.read_bytes()).hexdigest()
    if actual != expected_sha256:
        raise SystemExit(f"dev: {file.name} has SHA-256 {actual}, expected {expected_sha256}")


def download_duckdb_source(directory: Path) -> Path:
    # pip runs the archive's build backend to read its metadata, so pip must verify the hash first.
    requirements = directory / "requirements.txt"
    requirements.write_text(f"{DUCKDB_SOURCE} --hash=sha256:{DUCKDB_SOURCE_SHA256}\n")
    run_pip(
        "download", "--no-deps", "--no-binary", "duckdb", "--dest", directory, "-r", requirements
    )
    return next(directory.glob("*.tar.gz"))


def download_npm_package(package: str, sha256: str, directory: Path) -> Path:
    """Download the archive of `package` into a new subdirectory of `directory`, and return it."""
    destination = Path(tempfile.mkdtemp(dir=directory))
    options = ["--silent", "--no-update-notifier", "--cache", str(directory / "npm")]
    run_command(BIN / "node", BIN / "npm", "pack", *options, package, cwd=destination)
    archive = next(destination.glob("*.tgz"))
    verify_checksum(archive, sha256)
    return archive


def install_duckdb() -> None:
    with tempfile.TemporaryDirectory(dir=TOOLCHAIN_DIRECTORY) as temporary:
        library = download_npm_package(DUCKDB_LIBRARY, DUCKDB_LIBRARY_SHA256, Path(temporary))
        extract_file(library, "/libduckdb.so", DUCKDB / "lib/libduckdb.so")
        source = download_duckdb_source(Path(temporary))
        extract_file(source, "/external/duckdb/src/include/duckdb.h", DUCKDB / "include/duckdb.h")


def install_site_scripts() -> None:
    """Install the scripts that the documentation site embeds, and their license files."""
    with tempfile.TemporaryDirectory(dir=TOOLCHAIN_DIRECTORY) as temporary:
        for package, sha256, *files in map(str.split, read_pins("site")):
            archive = download_npm_package(package, sha256, Path(temporary))
            for file in files:
                extract_file(archive, f"package/{file}", SITE / Path(file).name)
            with tarfile.open(archive) as tar:
                license_file = next(name for name in tar.getnames() if "package/LICENSE" in name)
            name = Path(package.rpartition("@")[0]).name
            extract_file(archive, license_file, NOTICES / name / "LICENSE")


def get_environment_pins() -> list[str]:
    """Return the inputs of .toolchain/env, including its path, which its programs contain."""
    return [str(ENV), *read_pins("conda")]


def install_toolchain(for_tests: bool = True) -> None:
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise SystemExit("dev: the toolchain is for x86-64 Linux only")
    if (ROOT / ".toolchain").is_symlink():
        return  # shared with another checkout, whose pins determine its contents
    packages = read_pins("python")
    ensure_installed(
        "compiler-and-libraries",
        get_environment_pins(),
        lambda: create_conda_environment(ENV, read_pins("conda")),
    )
    install_conda_pins("linker")
    if for_tests:
        ensure_installed(
            "python-packages",
            get_environment_pins() + packages,
            lambda: run_pip("install", "--only-binary", ":all:", *packages),
        )
    ensure_installed("duckdb", [DUCKDB_LIBRARY_SHA256, DUCKDB_SOURCE_SHA256], install_duckdb)
    ensure_installed("site-scripts", read_pins("site"), install_site_scripts)
