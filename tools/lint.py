"""Run the named static checks, or all of them."""

import argparse
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from tools.build import RELEASE_BUILD
from tools.layers import find_layer_violations
from tools.tidy import run_clang_tidy
from tools.toolchain import BIN, ROOT
from tools.vocabulary import find_vocabulary_violations
from tools.workflows import check_workflows

CPP_DIRECTORIES = [ROOT / "src", ROOT / "tests"]


def run_tool(program: str, *arguments: str | Path) -> bool:
    """Run a program of the toolchain, and return whether its exit code is 0."""
    return subprocess.run([BIN / program, *arguments], cwd=ROOT, check=False).returncode == 0


def find_cpp_files() -> list[Path]:
    paths = (path for directory in CPP_DIRECTORIES for path in directory.rglob("*"))
    return sorted(path for path in paths if path.suffix in (".h", ".cpp"))


def check_format() -> bool:
    cpp_passed = run_tool("clang-format", "--dry-run", "--Werror", *find_cpp_files())
    return run_tool("ruff", "format", "--quiet", "--diff") and cpp_passed


def report_violations(violations: Iterable[str]) -> bool:
    """Print `violations`, and return whether there are none."""
    lines = list(violations)
    for line in lines:
        print(line)
    return not lines


def main() -> int:
    checks: dict[str, Callable[[], bool]] = {
        "format": check_format,
        "layers": lambda: report_violations(find_layer_violations(ROOT)),
        "vocabulary": lambda: report_violations(find_vocabulary_violations(ROOT)),
        "ruff": lambda: run_tool("ruff", "check", "--quiet"),
        "mypy": lambda: run_tool("mypy", "--no-error-summary"),
        "workflows": check_workflows,
        "tidy": lambda: run_clang_tidy(RELEASE_BUILD, [path.resolve() for path in options.only]),
    }
    parser = argparse.ArgumentParser(prog="./dev lint", description=__doc__)
    parser.add_argument("checks", nargs="*", choices=checks)
    parser.add_argument(
        "--fix", action="store_true", help="first apply formatting and ruff's fixes"
    )
    parser.add_argument(
        "--only",
        nargs="+",
        type=Path,
        default=CPP_DIRECTORIES,
        help="files or directories for tidy",
    )
    options = parser.parse_args()
    if options.fix:
        run_tool("clang-format", "-i", *find_cpp_files())
        run_tool("ruff", "check", "--silent", "--fix")
        run_tool("ruff", "format", "--quiet")
    failed = [name for name in options.checks or checks if not checks[name]()]
    print(f"Lint failed: {', '.join(failed)}" if failed else "Lint found nothing")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
