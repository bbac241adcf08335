"""Time drumlin, dbt Core and dbt v2. bench/README.md describes the rows and the method."""

import argparse
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from bench import growth, postgres_day, scenarios
from bench.report import format_outcomes
from bench.runner import BenchmarkSettings, Outcome, run_scenario
from bench.tables import SNAPSHOT_TIME_COLUMNS
from bench.targets import PEERS, BenchmarkTarget
from tools.build import CORE_COUNT, RELEASE_BUILD
from tools.peers import install_peer

DIRECTORY = RELEASE_BUILD.directory / "bench"
NO_REUSE = "no-reuse"


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("project", nargs="?", type=Path, help="a dbt project to time instead of the workloads")
    add("--rows", nargs="+", metavar="ROW", help="the rows to time (all)")
    peers = [*PEERS, NO_REUSE]
    add("--peers", nargs="*", choices=peers, default=peers, help="the peers to time (all)")
    add("--repeats", type=int, default=3, help="runs of each tool in each row (3)")
    add("--models", nargs="+", type=int, metavar="N", help="sizes of `wide`, for all of its rows")
    add("--seed", type=int, default=1, help="the seed of `wide` (1)")
    add("--scale", type=float, default=1, help="the scale factor of TPC-H (1)")
    add("--schema", default="main", help="the profile's schema (main)")
    add("--threads", type=int, default=4, help="the profile's threads (4)")
    add("--memory", default="", metavar="SIZE", help="the profile's memory_limit, such as 4GB")
    add("--unstable", nargs="+", default=[], metavar="COLUMN", help="timestamp or random columns")
    add("--executable", type=Path, help="the drumlin to time (builds the checkout's)")
    return parser


def select_scenarios(options: argparse.Namespace) -> list[scenarios.Scenario]:
    if options.project:
        return [scenarios.create_custom_scenario(options.project)]
    sizes = {
        scenarios.create_cold_start_scenario: [2_000, 10_000],
        scenarios.create_edit_scenario: [2_000],
        scenarios.create_rebuild_scenario: [500],
    }
    wide = [
        create_scenario(n, options.seed)
        for create_scenario in sizes
        for n in options.models or sizes[create_scenario]
    ]
    others = scenarios.create_micro_scenarios(options.seed)
    tpch = [
        create_scenario(options.scale, DIRECTORY / "generated")
        for create_scenario in (
            scenarios.create_tpch_scenario,
            scenarios.create_reports_scenario,
            scenarios.create_reports_load_scenario,
        )
    ]
    return [*wide, *tpch, *others]


def report_row(heading: str, outcomes: list[Outcome]) -> bool:
    """Print the row, and return whether every tool succeeded and built the same tables."""
    print(f"\n{heading}", *format_outcomes(outcomes), sep="\n", flush=True)
    return not any(outcome.failure or outcome.differing_tables for outcome in outcomes)


def main() -> int:
    parser = build_parser()
    options = parser.parse_args()
    if options.project and not (options.project / "dbt_project.yml").is_file():
        parser.error(f"{options.project} has no dbt_project.yml")
    if options.project and options.project.resolve().is_relative_to(DIRECTORY.resolve()):
        parser.error(f"{DIRECTORY} is emptied first; copy the project out of it")
    if options.repeats < 1 or min(options.models or [2]) < 2:
        parser.error("needs at least one repeat and two models")
    selected = select_scenarios(options)
    known_rows = list(dict.fromkeys(row for scenario in selected for row in scenario.list_rows()))
    known_rows += [] if options.project else [*growth.ROWS, postgres_day.ROW]
    if unknown := set(options.rows or []) - set(known_rows):
        parser.error(f"no row {', '.join(sorted(unknown))}; the rows are {', '.join(known_rows)}")

    if not options.executable:
        RELEASE_BUILD.build_targets("drumlin")
    targets = [
        BenchmarkTarget("drumlin", (options.executable or RELEASE_BUILD.executable).absolute())
    ]
    targets += [peer for name, peer in PEERS.items() if name in options.peers]
    for peer in targets[1:]:
        install_peer(peer.pins)
    if NO_REUSE in options.peers:
        variables = {"DBT_REUSE": "false"}
        targets.append(replace(targets[0], label="drumlin --no-reuse", variables=variables))
    settings = BenchmarkSettings(
        rows=options.rows or known_rows,
        repeats=options.repeats,
        schema=options.schema,
        threads=options.threads,
        memory=options.memory,
        unstable_columns=[*SNAPSHOT_TIME_COLUMNS, *options.unstable],
    )
    shutil.rmtree(DIRECTORY, ignore_errors=True)

    print(f"Cores: {CORE_COUNT}. Threads: {settings.threads}. Repeats: {settings.repeats}.")
    print("Wall time and ratio to drumlin as median (range), and peak memory.", flush=True)
    all_passed = True
    for number, scenario in enumerate(selected):
        for command, outcomes in run_scenario(scenario, targets, settings, DIRECTORY / str(number)):
            heading = f"{command.row}: `{command.arguments}` on {scenario.title}"
            all_passed &= report_row(heading, outcomes)
    if postgres_day.ROW in settings.rows:
        outcomes = postgres_day.measure_row(targets, settings, options.scale, DIRECTORY)
        all_passed &= report_row(f"{postgres_day.ROW}: `build` on PostgreSQL", outcomes)
    for line in growth.report_growth(targets[0], settings, DIRECTORY):
        print(line, flush=True)
    if not all_passed:
        print(f"\nA tool failed or the tables differ. The projects are in {DIRECTORY}")
    elif len(targets) > 1:
        print("\nThe tools' tables agree.")
    return 0 if all_passed else 1


if __name__ == "__main__":
    sys.exit(main())
