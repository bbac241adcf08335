"""Run dbt's adapter test suite on drumlin, and compare the outcomes with those of dbt."""

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tools import toolchain
from tools.build import RELEASE_BUILD
from tools.conformance.score import Score, read_known_failures, read_outcomes
from tools.peers import OFFLINE_ENVIRONMENT, PEER_DIRECTORY, install_peer

WAREHOUSES = Path(__file__).with_name("warehouses")
BASELINE_DIRECTORY = toolchain.TOOLCHAIN_DIRECTORY / "conformance"
DISABLED_HUB = {"DBT_PACKAGE_HUB_URL": "http://127.0.0.1:9"}
PYTEST_COMPLETED = (0, 1, 5)  # the exit codes for: all passed, some failed, none was selected
NO_TRACEBACKS = ("--tb=no", "--no-summary")


def build_clock_library(directory: Path) -> Path:
    library, source = directory / "clock.so", Path(__file__).with_name("clock.cpp")
    options = ["-std=c++23", "-shared", "-fPIC", "-nostdlib++"]
    toolchain.run_command(toolchain.CXX, *options, source, "-o", library)
    return library


def run_suite(warehouse: str, outcome_file: Path, *options: str) -> None:
    """Run the tests that have no outcome in `outcome_file`, and append their outcomes to it."""
    peer = PEER_DIRECTORY / f"conformance-{warehouse}"
    (suite,) = peer.glob("lib/*/site-packages/dbt/tests/adapter")
    variables = toolchain.get_environment(
        **OFFLINE_ENVIRONMENT,
        **DISABLED_HUB,
        PYTHONPATH=str(toolchain.ROOT),
        DRUMLIN_PYTHON=str(peer / "bin/python"),
    )
    command = [str(peer / "bin/python"), "-P", "-m", "pytest", str(suite), f"--rootdir={suite}"]
    command += ["-c", os.devnull, "-o", "python_files=*.py", "-p", "no:cacheprovider"]
    command += ["-p", "dbt.tests.fixtures.project", "-p", "tools.conformance.plugin", "-q"]
    command += ["--disable-warnings", f"--warehouse={warehouse}", f"--outcomes={outcome_file}"]
    with tempfile.TemporaryDirectory() as temporary:
        exit_code = subprocess.run([*command, *options], cwd=temporary, env=variables).returncode
    if exit_code not in PYTEST_COMPLETED:
        raise SystemExit(f"dev: exit code {exit_code} from pytest")


def run_baseline(warehouse: str, *options: str) -> dict[str, bool]:
    """Run the suite on dbt, reusing the outcomes that are cached for the same pins."""
    pins = "\n".join(toolchain.read_pins(f"conformance-{warehouse}"))
    pins_hash = hashlib.sha256(pins.encode()).hexdigest()[:12]
    outcome_file = BASELINE_DIRECTORY / f"{warehouse}-{pins_hash}.jsonl"
    BASELINE_DIRECTORY.mkdir(exist_ok=True)
    print(f"Running on dbt, except for the tests that are cached in {outcome_file}", flush=True)
    run_suite(warehouse, outcome_file, *NO_TRACEBACKS, *options)
    return read_outcomes(outcome_file)


def run_drumlin(warehouse: str, executable: Path, *options: str) -> dict[str, bool]:
    print(f"Running on {executable}", flush=True)
    with tempfile.TemporaryDirectory() as temporary:
        outcome_file = Path(temporary, "outcomes.jsonl")
        clock_library = build_clock_library(Path(temporary))
        options = (f"--executable={executable}", f"--clock-library={clock_library}", *options)
        run_suite(warehouse, outcome_file, *options)
        return read_outcomes(outcome_file)


def check_known_failures(
    warehouse: str, executable: Path, known: dict[str, str], expression: str | None
) -> bool:
    """Return whether drumlin's failures match `known`. dbt runs only the unlisted failures."""
    selection = ["-k", expression] if expression else []
    outcomes = run_drumlin(warehouse, executable, *NO_TRACEBACKS, *selection)
    if expression:
        known = {test: reason for test, reason in known.items() if test in outcomes}
    unlisted = [test for test, passed in outcomes.items() if not passed and test not in known]
    baseline = {}
    if unlisted:
        baseline = run_baseline(warehouse, *(f"--class-of={test}" for test in unlisted))
    score = Score.from_partial_baseline(baseline, outcomes, known)
    print(*score.format_failures(), sep="\n")
    print(f"drumlin passes {sum(outcomes.values())} tests, with {len(known)} listed failures")
    return bool(outcomes) and score.matches_known_failures


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev conformance", description=__doc__)
    names = sorted(path.stem for path in WAREHOUSES.glob("*.toml"))
    parser.add_argument("--warehouse", choices=names, default="duckdb")
    parser.add_argument("--tool", type=Path, help="an executable to test, instead of a new build")
    parser.add_argument("-k", metavar="EXPRESSION", help="run only the matching tests")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--baseline", action="store_true", help="run only on dbt")
    mode.add_argument(
        "--check",
        action="store_true",
        help="only check the list of known failures; dbt runs only the unlisted failures",
    )
    options = parser.parse_args()
    if options.baseline and options.k:
        parser.error("argument -k: not allowed with argument --baseline")

    install_peer(f"conformance-{options.warehouse}")
    if options.baseline:
        baseline = run_baseline(options.warehouse)
        print(f"dbt runs a command and passes in {sum(baseline.values())} of {len(baseline)} tests")
        return 0
    if options.tool is None:
        RELEASE_BUILD.build_targets("drumlin")
    executable = (options.tool or RELEASE_BUILD.executable).absolute()
    known = read_known_failures(WAREHOUSES / f"{options.warehouse}.toml")
    if options.check:
        return 0 if check_known_failures(options.warehouse, executable, known, options.k) else 1
    if options.k:
        outcomes = run_drumlin(
            options.warehouse, executable, "--tb=short", "--show-capture=stdout", "-k", options.k
        )
        return 0 if outcomes and all(outcomes.values()) else 1

    baseline = run_baseline(options.warehouse)
    outcomes = run_drumlin(options.warehouse, executable, *NO_TRACEBACKS)
    score = Score.from_baseline(baseline, outcomes, known)
    print(*score.format_failures(), score.format_pass_rate(), sep="\n")
    return 0 if score.is_acceptable else 1


if __name__ == "__main__":
    sys.exit(main())
