"""Compares the manifest of everything.yml with the one that dbt Core 1.12.0 writes.

everything.jsonl has dbt's entries as `summarize_manifest` reduces them, one a line. The test also
passes with `--tool` set to dbt, which shows that the file is correct.
"""

import json
from pathlib import Path
from typing import Any

import yaml

from support import Project

DIRECTORY = Path(__file__).parent
SECTIONS = [
    "nodes",
    "sources",
    "exposures",
    "unit_tests",
    "functions",
    "metrics",
    "semantic_models",
]
UNSTABLE = {"created_at", "root_path"}
# dbt repeats a hook's refs, reads a function's unrendered settings from `models`, and leaves a
# disabled source's description unrendered.
KNOWN_DIFFERENCES = {
    "model.shop.orders": "refs",
    "function.shop.twice": "unrendered_config",
    "source.shop.yard.gone": "source_description",
}


def prune_empty_values(value: Any) -> Any:
    """The value without nulls and empty parts, which are most of a manifest."""
    if not isinstance(value, dict):
        return value
    parts = {key: prune_empty_values(part) for key, part in value.items() if key not in UNSTABLE}
    return {key: part for key, part in parts.items() if part not in (None, "", [], {})}


def summarize_manifest(manifest: dict[str, Any]) -> dict[str, Any]:
    entries = [entry for section in SECTIONS for entry in manifest[section].values()]
    entries += [entry | {"disabled": True} for [entry] in manifest["disabled"].values()]
    entries += [manifest["macros"]["macro.shop.cents"], manifest["docs"]["doc.shop.money"]]
    for entry in entries:
        entry.pop(KNOWN_DIFFERENCES.get(entry["unique_id"]), None)
    return {entry["unique_id"]: prune_empty_values(entry) for entry in entries}


def test_each_field_is_as_dbt_makes_it(project: Project) -> None:
    project.write_files(yaml.safe_load((DIRECTORY / "everything.yml").read_text(encoding="utf-8")))
    project.run_command("parse")
    found = summarize_manifest(project.read_json("target/manifest.json"))
    lines = (DIRECTORY / "everything.jsonl").read_text(encoding="utf-8").splitlines()
    expected = {entry["unique_id"]: entry for entry in map(json.loads, lines)}
    assert found.keys() == expected.keys()
    for unique_id, entry in expected.items():
        assert found[unique_id] == entry
