"""Run two days of the pipeline in examples/tpch and its reports, in a copy at build/demo."""

import argparse
import shutil
import tempfile
from pathlib import Path

from tools import tpch_data
from tools.build import RELEASE_BUILD
from tools.toolchain import run_command
from tools.tpch_data import ORDER_KEYS, TABLES, Connection

SCALE = 0.05
CHANGED_CUSTOMERS = """
    select * replace (if(c_custkey = 1, 'AUTOMOBILE', c_mktsegment) as c_mktsegment)
    from generated_customer"""
ROWS_BY_LOAD = """
    select _loaded_at, count(*) as added, sum(count(*)) over (order by _loaded_at) as total
    from dev_marts.fct_order_items group by _loaded_at order by _loaded_at"""
CUSTOMER_HISTORY = """
    select market_segment, dbt_valid_from, dbt_valid_to
    from dev_snapshots.snap_customers where customer_key = 1 order by dbt_valid_from"""


def print_heading(text: str) -> None:
    print(f"\n{text}", flush=True)


def write_source_file(db: Connection, directory: Path, name: str, query: str) -> None:
    path = directory / "landing" / f"{name}.parquet"
    path.parent.mkdir(parents=True, exist_ok=True)
    db.sql(query).write_parquet(str(path))
    [(row_count,)] = db.read_parquet(str(path)).count("*").fetchall()
    print(f"  {path.relative_to(directory)}: {row_count:,} rows")


def write_first_day_files(db: Connection, directory: Path) -> None:
    print_heading("Day 1: the orders placed before July 1998 land, with their customers and parts.")
    for table in TABLES:
        name = f"{table}/day_1" if table in ORDER_KEYS else table
        write_source_file(db, directory, name, tpch_data.build_first_day_query(table))


def write_second_day_files(db: Connection, directory: Path) -> None:
    print_heading(
        "Day 2: the other orders land, and the customer extract has customer 1 in AUTOMOBILE."
    )
    for table in ORDER_KEYS:
        write_source_file(db, directory, f"{table}/day_2", tpch_data.build_second_day_query(table))
    write_source_file(db, directory, "customer", CHANGED_CUSTOMERS)


def run_commands(executable: Path, directory: Path, *commands: str) -> None:
    for command in commands:
        print_heading(f"$ drumlin {command}")
        run_command(executable, command, "--project-dir", ".", "--profiles-dir", ".", cwd=directory)


def print_changes(directory: Path) -> None:
    with tpch_data.connect(directory / "tpch.duckdb") as db:
        print_heading("Rows of fct_order_items, by the load that brought them:")
        for loaded_at, added, total in db.execute(ROWS_BY_LOAD).fetchall():
            print(f"  {loaded_at:%F %T.%f}  {added:>+9,} rows, making {total:,}")
        print_heading("Customer 1 in snap_customers:")
        for segment, start, end in db.execute(CUSTOMER_HISTORY).fetchall():
            state = f"closed at {end:%F %T.%f}" if end else "current"
            print(f"  {start:%F %T.%f}  {segment:<10}  {state}")


def run_demo(executable: Path, directory: Path) -> None:
    """Run both days in `directory`, which must not exist yet."""
    shutil.copytree(tpch_data.PROJECT, directory)
    tpch_data.add_reports(directory)
    with tempfile.TemporaryDirectory() as generated, tpch_data.connect() as db:
        tpch_data.generate_tables(Path(generated), SCALE)
        tpch_data.register_tables(db, Path(generated))
        for write_day_files in (write_first_day_files, write_second_day_files):
            write_day_files(db, directory)
            run_commands(executable, directory, "load", "build")
    print_heading(
        "The reports are plain table models, and only their affected keys were recomputed.\n"
        "Nothing has changed since, so another build reuses the tables and the test results."
    )
    run_commands(executable, directory, "build")
    print_changes(directory)


def main() -> None:
    argparse.ArgumentParser(prog="./dev demo", description=__doc__).parse_args()
    RELEASE_BUILD.build_targets("drumlin")
    directory = RELEASE_BUILD.directory / "demo"
    shutil.rmtree(directory, ignore_errors=True)
    run_demo(RELEASE_BUILD.executable, directory)
    print_heading(f"The project and its database are in {directory}")


if __name__ == "__main__":
    main()
