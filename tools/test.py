"""Build, then run the named test suites. Other options are passed to pytest."""

import argparse
import itertools
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from tools.build import CORE_COUNT, SANITIZER_ENVIRONMENT, add_preset_options, get_build
from tools.toolchain import ROOT, get_environment

TESTS = ROOT / "tests"
# Not run by default, because each installs large programs or requires a browser.
OPTIONAL_SUITES = {"browser", "install", "integrations", "peers"}


def find_suites() -> list[str]:
    """Return the directories of tests/ that contain pytest files."""
    return sorted({path.relative_to(TESTS).parts[0] for path in TESTS.glob("*/**/test_*.py")})


def select_suites(requested: list[str], available: list[str]) -> list[str]:
    """Return the suites to run. Raise ValueError if a requested name is not a suite or `all`."""
    if unknown := set(requested) - {"all", *available}:
        raise ValueError(
            f"no suite {', '.join(sorted(unknown))}; the suites are {', '.join(available)}"
        )
    if "all" in requested:
        return available
    return requested or [suite for suite in available if suite not in OPTIONAL_SUITES]


def format_summary(report: Path) -> str:
    cases = list(ElementTree.parse(report).iter("testcase"))
    outcomes = [{child.tag for child in case} for case in cases]
    failed = sum(bool(tags & {"failure", "error"}) for tags in outcomes)
    skipped = sum("skipped" in tags for tags in outcomes)
    line = f"{len(cases) - failed - skipped} passed, {failed} failed"
    return f"{line}, {skipped} skipped" if skipped else line


def main() -> int:
    available = find_suites()
    parser = argparse.ArgumentParser(
        prog="./dev test",
        usage="%(prog)s [all | SUITE ...] [OPTION ...]",
        description=f"{__doc__} The suites are {', '.join(available)}. `all` runs every suite, and "
        f"the default is every suite except {', '.join(sorted(OPTIONAL_SUITES))}.",
        allow_abbrev=False,
    )
    add_preset_options(parser)
    options, arguments = parser.parse_known_args()
    requested = list(itertools.takewhile(lambda argument: not argument.startswith("-"), arguments))
    try:
        suites = select_suites(requested, available)
    except ValueError as error:
        parser.error(str(error))

    build = get_build(options.preset)
    build.build_targets("drumlin", "unit_tests")
    report = build.directory / "test_report.xml"
    report.unlink(missing_ok=True)
    command = [sys.executable, "-m", "pytest", "-q", f"-n{CORE_COUNT}", f"--junit-xml={report}"]
    command += [str(TESTS / suite) for suite in suites] + arguments[len(requested) :]
    variables = get_environment(DRUMLIN_BUILD=str(build.directory), **SANITIZER_ENVIRONMENT)
    exit_code = subprocess.run(command, cwd=ROOT, env=variables, check=False).returncode
    if report.exists():
        print(format_summary(report))
    return exit_code


if __name__ == "__main__":
    sys.exit(main())
