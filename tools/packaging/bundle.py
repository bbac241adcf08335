"""Copies the shared libraries and data files that the executable loads into the wheel.

auditwheel cannot do this: it replaces a native command with a Python script, and does not detect
libraries that are loaded with dlopen.
"""

import re
import shutil
import subprocess
from pathlib import Path

from tools import toolchain

ENV = toolchain.TOOLCHAIN_DIRECTORY / "wheel" / "env"
# Libraries search their installation prefix for configuration files and plug-ins. pip builds under
# /tmp, where any user could create those files later, so conda configures them for this prefix,
# which only root can create.
RUNTIME_PREFIX = "/opt/drumlin"

DLOPENED_LIBRARIES = (
    "libarchive.so.13",
    "libcrypto.so.3",
    "libcurl.so.4",
    "libduckdb.so",
    "libpq.so.5",
)
GLIBC = re.compile(r"(ld-linux-x86-64|lib(c|dl|m|pthread|resolv|rt|util))\.so\.\d")

DBT_SCRIPT = """#!/bin/sh
exec "$(dirname "$(readlink -f "$0")")/../../../bin/drumlin" "$@"
"""


def install_libraries() -> None:
    """Install the pins of wheel.txt, taking each missing version from conda.txt."""
    build_pins = {pin.partition("==")[0]: pin for pin in toolchain.read_pins("conda")}
    pins = [build_pins.get(pin, pin) for pin in toolchain.read_pins("wheel")]
    toolchain.ensure_installed(
        "wheel",
        [str(ENV), RUNTIME_PREFIX, *pins],
        lambda: toolchain.create_conda_environment(ENV, pins, RUNTIME_PREFIX),
    )


def run_readelf(option: str, *files: Path) -> str:
    command = [toolchain.BINUTILS / "readelf", option, *files]
    return subprocess.check_output(list(map(str, command)), text=True, env={"LC_ALL": "C"})


def read_needed_libraries(file: Path) -> list[str]:
    """Return the DT_NEEDED entries of `file` that are not part of glibc."""
    names = re.findall(r"\(NEEDED\).*\[(.+)\]", run_readelf("--dynamic", file))
    return [name for name in names if not GLIBC.fullmatch(name)]


def find_libraries(executable: Path) -> dict[str, Path]:
    """Map the soname of each library that `executable` may load, except glibc, to its file."""
    libraries: dict[str, Path] = {}
    pending = [*DLOPENED_LIBRARIES, *read_needed_libraries(executable)]
    while pending:
        name = pending.pop()
        if name not in libraries:
            libraries[name] = (toolchain.DUCKDB if name == "libduckdb.so" else ENV) / "lib" / name
            if not libraries[name].exists():
                raise SystemExit(f"dev: add the package of {name} to tools/pins/wheel.txt")
            pending += read_needed_libraries(libraries[name])
    return libraries


def check_glibc_version(files: list[Path]) -> None:
    """Raise SystemExit if one of `files` requires a newer glibc than the wheel's tag states."""
    for file in files:
        versions = re.findall(r"Name: GLIBC_2\.(\d+)", run_readelf("--version-info", file))
        if (required := max(map(int, versions), default=0)) > toolchain.GLIBC_MINOR_VERSION:
            raise SystemExit(
                f"dev: {file.name} requires glibc 2.{required}, "
                f"expected at most 2.{toolchain.GLIBC_MINOR_VERSION}"
            )


def write_bundle(libraries: dict[str, Path], directory: Path) -> None:
    """Write `libraries`, the time zone database and the `dbt` alias under `directory`."""
    (directory / "lib").mkdir(parents=True)
    for name, source in libraries.items():
        destination = directory / "lib" / name
        toolchain.run_command(
            toolchain.BINUTILS / "strip", "--strip-unneeded", "-o", destination, source
        )

    zoneinfo = directory / "share/zoneinfo"  # libstdc++ finds it relative to its own file
    zoneinfo.mkdir(parents=True)
    for name in ("tzdata.zi", "leapseconds"):
        shutil.copyfile(ENV / "share/zoneinfo" / name, zoneinfo / name)

    alias = directory / "bin/dbt"  # not on the PATH, where dbt Core may be installed
    alias.parent.mkdir()
    alias.write_text(DBT_SCRIPT)
    alias.chmod(0o755)
