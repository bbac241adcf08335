"""The two days of examples/tpch, on any warehouse."""

from pathlib import Path

from support.project import Project, Variables
from tools import demo, tpch_data


def run_tpch_example(project: Project, generated: Path, target: str, env: Variables = None) -> None:
    """Load and build each day in a copy of the example, and check what it leaves."""
    items = "select count(*), count(distinct order_item_key) from dev_marts.fct_order_items"

    with tpch_data.connect() as db:
        tpch_data.generate_tables(generated, demo.SCALE)
        tpch_data.register_tables(db, generated)
        for write_day_files, rows in (
            (demo.write_first_day_files, 295_635),
            (demo.write_second_day_files, 299_814),
        ):
            write_day_files(db, project.root)
            project.run_command(f"load --target {target}", env=env)
            project.run_command(f"build --target {target}", env=env)
            assert project.fetch_rows(items) == [(rows, rows)]

    history = [
        (segment, end is None) for segment, _, end in project.fetch_rows(demo.CUSTOMER_HISTORY)
    ]
    assert history == [("BUILDING", False), ("AUTOMOBILE", True)]

    # Customer 1 has moved since, and each order still counts once, in the segment that it had.
    reported = project.fetch_rows("""
        select market_segment, sum(net_revenue) from dev_marts.agg_segment_revenue
        group by 1 order by 1""")
    assert reported == project.fetch_rows("""
        select case when customer_key = 1 then 'BUILDING' else market_segment end, sum(net_amount)
        from dev_marts.fct_order_items join dev_marts.dim_customers using (customer_key)
        group by 1 order by 1""")
