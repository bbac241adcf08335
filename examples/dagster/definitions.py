"""examples/tpch as Dagster assets: the tables that `drumlin load` fills, and all that reads them."""

import os
from pathlib import Path

from dagster import AssetExecutionContext, AssetSpec, Definitions, MaterializeResult, multi_asset
from dagster_dbt import DbtCliResource, dbt_assets, get_asset_keys_by_output_name_for_source

EXAMPLES = Path(__file__).resolve().parents[1]
PROJECT = Path(os.environ.get("TPCH_PROJECT", EXAMPLES / "tpch")).resolve()
DRUMLIN = DbtCliResource(project_dir=PROJECT, dbt_executable="drumlin")

# A parse takes milliseconds, so the manifest is made whenever these definitions are loaded.
MANIFEST = DRUMLIN.cli(["parse", "--quiet"]).wait().get_artifact("manifest.json")


@dbt_assets(manifest=MANIFEST)
def built(context: AssetExecutionContext, drumlin: DbtCliResource):
    yield from drumlin.cli(["build"], context=context).stream()


SOURCES = get_asset_keys_by_output_name_for_source([built], "tpch").values()


@multi_asset(specs=[AssetSpec(key) for key in SOURCES])
def loaded(drumlin: DbtCliResource):
    drumlin.cli(["load"]).wait()
    for key in SOURCES:
        yield MaterializeResult(asset_key=key)


defs = Definitions(assets=[loaded, built], resources={"drumlin": DRUMLIN})
