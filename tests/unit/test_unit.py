"""Makes each GoogleTest test of each layer a pytest test, run in a process of its own."""

import subprocess
from pathlib import Path

import pytest

from support import find_build_directory
from support.project import COMMAND_TIMEOUT_SECONDS


def list_tests(program: Path) -> list[str]:
    """The full names in a listing that has a line per suite and an indented line per test."""
    names, suite = [], ""
    for line in subprocess.check_output([program, "--gtest_list_tests"], text=True).splitlines():
        if line.startswith(" "):
            names.append(suite + line.split()[0])
        else:
            suite = line.split()[0]
    return names


def find_tests() -> list[object]:
    root, program_directory = Path(__file__).parent, find_build_directory() / "unit"
    layers = sorted({str(path.parent.relative_to(root)) for path in root.rglob("*_test.cpp")})
    programs = {layer: program_directory / f"{layer.replace('/', '_')}_test" for layer in layers}
    return [
        pytest.param(program, name, id=f"{layer}/{name}")
        for layer, program in programs.items()
        for name in (list_tests(program) if program.exists() else ["not built"])
    ]


@pytest.mark.parametrize(("program", "name"), find_tests())
def test_unit(program: Path, name: str, tmp_path: Path) -> None:
    process = subprocess.run(
        [program, f"--gtest_filter={name}"],
        cwd=tmp_path,
        capture_output=True,
        errors="replace",
        timeout=COMMAND_TIMEOUT_SECONDS,
    )
    if process.returncode == 0 and f"[       OK ] {name} " in process.stdout:
        return
    if process.returncode == 0 and f"[  SKIPPED ] {name} " in process.stdout:
        pytest.skip(process.stdout)
    pytest.fail(f"exit code {process.returncode}\n{process.stdout}{process.stderr}", pytrace=False)
