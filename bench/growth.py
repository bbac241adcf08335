"""Times drumlin alone on a project and on one of ten times its size."""

import json
import shutil
import statistics
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from bench import micro_scenarios
from bench.report import format_median_and_range
from bench.runner import BenchmarkSettings, replace_directory
from bench.scenarios import write_profile
from bench.targets import BenchmarkTarget
from tools import postgres

SIZE_FACTOR = 10
YEAR = "--event-time-start 2025-01-01 --event-time-end 2026-01-01"


@dataclass(frozen=True)
class GrowthRow:
    unit: str
    large_size: int
    write_project: Callable[[Path, int], None]
    arguments: str
    setup_arguments: str = ""  # runs first, and is not timed
    uses_postgres: bool = False


def write_tests_of_one_column(project: Path, test_count: int) -> None:
    tests = [
        {"accepted_values": {"arguments": {"values": [1, number + 2], "quote": False}}}
        for number in range(test_count)
    ]
    models = [{"name": "orders", "columns": [{"name": "id", "data_tests": tests}]}]
    files = {
        "models/orders.sql": "select 1 as id",
        "models/orders.yml": json.dumps({"models": models}),
    }
    micro_scenarios.write_project_files(project, files)


def write_wide_seed(project: Path, column_count: int) -> None:
    cells = ["{}", "text {}", "{}.25", "2025-01-{:02}", " {} "]
    header = ",".join(f"column_{index}" for index in range(column_count))
    rows = (
        ",".join(cells[index % len(cells)].format(row % 28 + 1) for index in range(column_count))
        for row in range(100)
    )
    micro_scenarios.write_project_files(project, {"seeds/wide.csv": "\n".join([header, *rows, ""])})


def write_keyed_events(project: Path, row_count: int) -> None:
    micro_scenarios.write_year_of_events(project, row_count)
    keyed = micro_scenarios.DAILY_EVENTS.replace("config(", "config(unique_key='event_id', ")
    micro_scenarios.write_project_files(project, {"models/daily_events.sql": keyed})


def write_small_files(project: Path, file_count: int) -> None:
    table = {"name": "payments", "config": {"meta": {"load": {"files": "landing/*.csv"}}}}
    files = {"models/sources.yml": json.dumps({"sources": [{"name": "raw", "tables": [table]}]})}
    for number in range(file_count):
        rows = (f"{number * 10 + row},payer {row},{row}.25,2025-01-01\n" for row in range(10))
        files[f"landing/{number:05}.csv"] = "id,payer,amount,paid_on\n" + "".join(rows)
    micro_scenarios.write_project_files(project, files)


ROWS = {
    "growth-tests": GrowthRow("tests of one column", 5_000, write_tests_of_one_column, "build"),
    "growth-columns": GrowthRow("columns of a seed", 1_500, write_wide_seed, "seed"),
    "growth-microbatch": GrowthRow(
        "rows of a keyed microbatch on PostgreSQL",
        1_000_000,
        write_keyed_events,
        f"run -s daily_events {YEAR}",
        setup_arguments="run -s events",
        uses_postgres=True,
    ),
    "growth-files": GrowthRow("small files", 5_000, write_small_files, "load"),
}


def use_empty_postgres_database(project: Path, server: postgres.Server, threads: int) -> None:
    server.execute_sql("drop database if exists bench with (force)", "create database bench")
    output = server.get_profile("bench") | {"threads": threads}
    profiles = {"micro": {"target": "dev", "outputs": {"dev": output}}}
    (project / "profiles.yml").write_text(json.dumps(profiles))


def measure_seconds(
    row: GrowthRow,
    size: int,
    drumlin: BenchmarkTarget,
    settings: BenchmarkSettings,
    directory: Path,
) -> list[float]:
    """The wall time of each repeat, each from an empty database."""
    original, project, log = directory / "original", directory / "project", directory / "output.log"
    shutil.rmtree(directory, ignore_errors=True)
    row.write_project(original, size)
    write_profile(original, settings.schema, settings.threads, settings.memory)

    def run_command(arguments: str) -> float:
        measurement = drumlin.measure_command(arguments, project, log)
        if measurement.exit_code != 0:
            raise SystemExit(f"`{arguments}` exited {measurement.exit_code}; see {log}")
        return measurement.seconds

    seconds = []
    with ExitStack() as stack:
        server = stack.enter_context(postgres.run_server()) if row.uses_postgres else None
        for _ in range(settings.repeats):
            replace_directory(project, original)
            if server:
                use_empty_postgres_database(project, server, settings.threads)
            if row.setup_arguments:
                run_command(row.setup_arguments)
            seconds.append(run_command(row.arguments))
    return seconds


def report_growth(
    drumlin: BenchmarkTarget, settings: BenchmarkSettings, directory: Path
) -> Iterator[str]:
    """Measure the rows that `rules` selects, and yield the lines of their report."""
    for name, row in ROWS.items():
        if name not in settings.rows:
            continue
        yield f"\n{name}: `{row.arguments}` by the number of {row.unit}"
        medians = []
        for size in (row.large_size // SIZE_FACTOR, row.large_size):
            seconds = measure_seconds(row, size, drumlin, settings, directory / name)
            medians.append(statistics.median(seconds))
            yield f"  {size:<21,}{format_median_and_range(seconds, 3, ' s'):<29}{medians[-1] / size * 1000:.3f} ms each"
        yield f"  {SIZE_FACTOR} times the input costs {medians[1] / medians[0]:.1f}x"
