"""A project with every strategy and snapshot mode, each with a reference table."""

import itertools
from datetime import datetime

from history.reference import Incremental, Snapshot
from history.sources import FIRST_DAY

KEY = ["shop", "item"]
FAR_FUTURE = datetime(9999, 12, 31)
NEW_ROWS = """
{% if is_incremental() %} where updated_at > (select max(updated_at) from {{ this }}) {% endif %}
"""
FIXED_TIME_FILES = {
    "macros/clock.sql": """
{% macro snapshot_get_time() %}cast('{{ env_var("CLOCK") }}' as timestamp){% endmacro %}
"""
}
SOURCES = {
    "models/sources.yml": """
sources:
  - name: raw
    schema: "{{ target.schema }}"
    tables: [{name: raw_items, config: {event_time: sold_on}}]
"""
}
SELECT = "select * from {{ source('raw', 'raw_items') }}"


def render_model(**config):
    settings = {"materialized": "incremental"} | config
    is_microbatch = settings["incremental_strategy"] == "microbatch"
    return f"{{{{ config({settings!r}) }}}}\n{SELECT}{'' if is_microbatch else NEW_ROWS}"


def generate_incremental_models():
    """The models' files, and their reference tables by name."""
    variants = {
        "appended": ("append", {}, {}),
        "merged": ("merge", {"unique_key": KEY}, {}),
        "merged_in_part": (
            "merge",
            {"unique_key": KEY, "merge_exclude_columns": ["sold_on"]},
            {"keeps_first_day": True},
        ),
        "replaced": ("delete+insert", {"unique_key": KEY}, {}),
        "overwritten": ("insert_overwrite", {}, {}),
        "emptied": ("insert_overwrite", {"meta": {"allow_empty": True}}, {"allows_empty": True}),
        "partitioned": (
            "insert_overwrite",
            {"partition_by": "item", "meta": {"overwrite": "partitions"}},
            {"partitioned": True},
        ),
        "batched": (
            "microbatch",
            {"event_time": "sold_on", "batch_size": "day", "begin": str(FIRST_DAY)},
            {},
        ),
    }
    files, tables = dict(SOURCES), {}
    for policy in ("ignore", "append_new_columns", "sync_all_columns"):
        for variant, (strategy, config, options) in variants.items():
            name = f"{variant}_{policy}"
            files[f"models/{name}.sql"] = render_model(
                incremental_strategy=strategy, on_schema_change=policy, **config
            )
            tables[name] = Incremental(strategy=strategy, on_schema_change=policy, **options)
    return files, tables


def generate_snapshots():
    """The snapshots' files, and their reference tables by name."""
    strategies = {
        "checked": {"strategy": "check", "check_cols": "all"},
        "checked_dated": {"strategy": "check", "check_cols": "all", "updated_at": "updated_at"},
        "stamped": {"strategy": "timestamp", "updated_at": "updated_at"},
    }
    files, tables = SOURCES | FIXED_TIME_FILES, {}
    modes = itertools.product(
        strategies, ("ignore", "invalidate", "new_record"), (None, FAR_FUTURE)
    )
    for variant, hard_deletes, current_end in modes:
        name = f"{variant}_{hard_deletes}{'_ended' if current_end else ''}"
        config = strategies[variant] | {"unique_key": KEY, "hard_deletes": hard_deletes}
        if current_end:
            config["dbt_valid_to_current"] = f"cast('{current_end}' as timestamp)"
            config["meta"] = {"allow_empty": True}
        files[f"snapshots/{name}.sql"] = (
            f"{{% snapshot {name} %}}{{{{ config({config!r}) }}}}{SELECT}{{% endsnapshot %}}"
        )
        tables[name] = Snapshot(
            strategy=config["strategy"],
            dated="updated_at" in config,
            hard_deletes=hard_deletes,
            current_end=current_end,
            allows_empty=bool(current_end),
        )
    return files, tables
