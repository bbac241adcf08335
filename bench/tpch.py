"""Loads TPC-H batches directly into the `raw` schema, as dbt has no command that loads files.

Each batch has a fixed load time, so the same input gives every tool the same tables.
"""

from collections.abc import Callable
from pathlib import Path

from tools import tpch_data
from tools.tpch_data import ORDER_KEYS, TABLES, Connection

type Batch = Callable[[Connection], None]


def render_sample_predicate(key: str, modulus: int = 100) -> str:
    """A predicate that picks one scattered key in `modulus`, whatever the DuckDB version."""
    return f"(({key}) * 48271 % 2147483647) % {modulus} = 0"


def build_day_query(table: str, day_index: int = 0) -> str:
    """Return a query for one day of the rows of `table` that the initial batch excludes."""
    orders = f"select o_orderkey from generated_orders where o_orderdate = date '1998-07-01' + {day_index}"
    return f"select * from generated_{table} where {ORDER_KEYS[table]} in ({orders})"


def load_initial_batch(db: Connection) -> None:
    """Create the raw tables, without the orders placed from July 1998 on."""
    db.execute("create schema raw")
    for table in TABLES:
        db.execute(
            f"create table raw.{table} as select *, timestamp '2026-01-01' as _loaded_at "
            f"from ({tpch_data.build_first_day_query(table)})"
        )


def load_next_batch(db: Connection) -> None:
    """Append the remaining orders and their lines, and move customer 1 to another segment."""
    now = "timestamp '2026-01-02'"
    for table in ORDER_KEYS:
        db.execute(
            f"insert into raw.{table} select *, {now} from ({tpch_data.build_second_day_query(table)})"
        )
    db.execute(
        f"update raw.customer set c_mktsegment = 'AUTOMOBILE', _loaded_at = {now} "
        "where c_custkey = 1"
    )


def load_corrections(db: Connection) -> None:
    """Replace 1% of the lines, orders and customers with changed copies."""
    now = "timestamp '2026-01-03'"
    for table, key, change in (
        ("lineitem", "l_orderkey * 8 + l_linenumber", "l_discount + 0.01 as l_discount"),
        ("orders", "o_orderkey", "o_totalprice + 1 as o_totalprice"),
        ("customer", "c_custkey", "c_acctbal + 100 as c_acctbal"),
    ):
        sample_clause = f"from raw.{table} where {render_sample_predicate(key)}"
        db.execute(
            f"insert into raw.{table} select * replace ({change}, {now} as _loaded_at) {sample_clause}"
        )
        db.execute(f"delete {sample_clause} and _loaded_at < {now}")


def load_day(db: Connection) -> None:
    """Append the orders of 1998-07-01 and their lines."""
    for table in ORDER_KEYS:
        db.execute(
            f"insert into raw.{table} select *, timestamp '2026-01-02' from ({build_day_query(table)})"
        )


def load_untracked_changes(db: Connection) -> None:
    """Delete and update a few old rows without changing `_loaded_at`, so no watermark finds them."""
    for table, key in ORDER_KEYS.items():
        db.execute(f"delete from raw.{table} where {render_sample_predicate(key, 10007)}")
    db.execute(
        "update raw.orders set o_orderdate = o_orderdate - 40, o_custkey = 1 "
        f"where {render_sample_predicate('o_orderkey', 10009)}"
    )
    db.execute(
        f"update raw.part set p_brand = 'Brand#99' where {render_sample_predicate('p_partkey', 5003)}"
    )


def change_every_line(db: Connection) -> None:
    db.execute("update raw.lineitem set l_discount = l_discount + 0.01")


def write_landing_files(project: Path, generated: Path, is_initial: bool) -> None:
    """Write the files from which `drumlin load` loads the initial batch, or else the next day."""
    with tpch_data.connect() as db:
        tpch_data.register_tables(db, generated)
        for table in TABLES if is_initial else ORDER_KEYS:
            name = f"{table}/{'initial' if is_initial else 'day'}" if table in ORDER_KEYS else table
            query = tpch_data.build_first_day_query(table) if is_initial else build_day_query(table)
            path = project / "landing" / f"{name}.parquet"
            path.parent.mkdir(parents=True, exist_ok=True)
            db.sql(query).write_parquet(str(path))


def load_batch(batch: Batch, generated: Path, database: Path) -> None:
    with tpch_data.connect(database) as db:
        tpch_data.register_tables(db, generated)
        batch(db)
