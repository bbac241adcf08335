"""materialize.py DEFINITIONS [ASSET...]: runs in Dagster's environment, and prints what happened."""

import json
import runpy
import sys

from dagster import AssetSelection, materialize

if __name__ == "__main__":
    defs = runpy.run_path(sys.argv[1])["defs"]
    selection = AssetSelection.assets(*sys.argv[2:]) if sys.argv[2:] else None
    result = materialize(defs.assets, resources=defs.resources, selection=selection)
    materializations = [
        event.materialization for event in result.get_asset_materialization_events()
    ]
    assets = {
        materialization.asset_key.path[-1]: {
            key: str(item.value) for key, item in materialization.metadata.items()
        }
        for materialization in materializations
    }
    checks = {check.check_name: check.passed for check in result.get_asset_check_evaluations()}
    print("RESULT", json.dumps({"assets": assets, "checks": checks}))
