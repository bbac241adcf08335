"""TPC-H data for the demo and the benchmark, split into two days."""

import shutil
from pathlib import Path

import duckdb

from tools.toolchain import BIN, ROOT, run_command

PROJECT = ROOT / "examples" / "tpch"
REPORTS = ROOT / "examples" / "tpch_reports"
TABLES = ("customer", "lineitem", "nation", "orders", "part", "region", "supplier")
ORDER_KEYS = {"lineitem": "l_orderkey", "orders": "o_orderkey"}
SECOND_DAY_ORDERS = "select o_orderkey from generated_orders where o_orderdate >= date '1998-07-01'"

type Connection = duckdb.DuckDBPyConnection


def add_reports(project: Path) -> None:
    shutil.copytree(REPORTS / "models", project / "models", dirs_exist_ok=True)


def generate_tables(directory: Path, scale: float) -> None:
    options = ["--quiet", "--scale-factor", str(scale), "--tables", ",".join(TABLES)]
    run_command(BIN / "tpchgen-cli", "parquet", *options, "--output-dir", directory)


def connect(database: Path | str = ":memory:") -> Connection:
    return duckdb.connect(database, config={"autoinstall_known_extensions": False})


def register_tables(db: Connection, directory: Path) -> None:
    """Register each file that `generate_tables` wrote to `directory` as generated_TABLE."""
    for table in TABLES:
        db.register(f"generated_{table}", db.read_parquet(str(directory / f"{table}.parquet")))


def build_first_day_query(table: str) -> str:
    """Return a query for the rows of `table`, excluding orders placed on or after 1998-07-01."""
    where = f"{ORDER_KEYS[table]} not in ({SECOND_DAY_ORDERS})" if table in ORDER_KEYS else "true"
    return f"select * from generated_{table} where {where}"


def build_second_day_query(table: str) -> str:
    """Return a query for the rows that the first day excludes. `table` must be in ORDER_KEYS."""
    return f"select * from generated_{table} where {ORDER_KEYS[table]} in ({SECOND_DAY_ORDERS})"
