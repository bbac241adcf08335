"""The `snowflake_local` target of examples/tpch."""

import shutil

from tools import demo, tpch_data

LOOKBACK = """
{{ config(materialized='incremental', unique_key='order_item_key') }}
select order_item_key, _loaded_at as updated_at from {{ ref('int_order_items__enriched') }}
{% if is_incremental() %}
where updated_at >= (select dateadd(hour, -3, max(updated_at)) from {{ this }})
{% endif %}"""


def test_a_lookback_reaches_every_row(project, tmp_path_factory):
    shutil.copytree(tpch_data.PROJECT, project.root, dirs_exist_ok=True)
    project.write_files({"models/marts/lookback.sql": LOOKBACK})
    generated = tmp_path_factory.mktemp("generated")
    tpch_data.generate_tables(generated, demo.SCALE)
    with tpch_data.connect() as db:
        tpch_data.register_tables(db, generated)
        for write_day_files in (demo.write_first_day_files, demo.write_second_day_files):
            write_day_files(db, project.root)
            project.run_command("load -t snowflake_local")
            project.run_command("build -t snowflake_local")
    with tpch_data.connect(project.root / "snowflake_local.duckdb") as db:
        for table in ("lookback", "fct_order_items"):
            counts = f"select count(*), count(distinct order_item_key) from dev_marts.{table}"
            assert db.execute(counts).fetchall() == [(299_814, 299_814)]
        segments = "select sum(line_count) from dev_marts.agg_segment_revenue"
        assert db.execute(segments).fetchall() == [(299_814,)]
