"""Reads tests/settings/inventory.yml, and applies its rejected settings to a project."""

from pathlib import Path
from typing import Any

import yaml

from support.project import Project

TESTS_DIRECTORY = Path(__file__).parents[1]
INVENTORY: dict[str, dict[str, dict[str, Any]]] = yaml.safe_load(
    (TESTS_DIRECTORY / "settings/inventory.yml").read_text(encoding="utf-8")
)


def list_entries(status: str) -> list[tuple[str, str]]:
    """The section and the name of each entry that has `status`."""
    return [
        (section, name)
        for section, entries in INVENTORY.items()
        for name, entry in entries.items()
        if status in entry
    ]


def list_rejected_entries(warehouse_type: str) -> list[tuple[str, str]]:
    return [
        (section, name)
        for section, name in list_entries("rejected")
        if INVENTORY[section][name].get("warehouse", "duckdb") == warehouse_type
    ]


def check_rejection(project: Project, section: str, name: str) -> None:
    """Build a project that works, add the setting, and expect an error that names it."""
    entry = INVENTORY[section][name]
    setting = {name: entry["rejected"]}
    config = {"materialized": "table"} | entry.get("config", {})

    def write_model(settings: dict[str, Any]) -> None:
        query = "select 1 as id, current_date as day"
        project.write_files({"models/one.sql": f"{{{{ config({settings!r}) }}}} {query}"})

    write_model(config)
    project.write_files(entry.get("files", {}))
    arguments = [entry.get("command", "build")]
    project.run_command(arguments)
    if section == "config":
        write_model(config | setting)
    elif section == "flag":
        text = project.read_file("dbt_project.yml") + yaml.safe_dump({"flags": setting})
        project.write_files({"dbt_project.yml": text})
    elif section == "command_line":
        arguments += entry["rejected"].split()
    else:
        project.write_profile(**setting)
    output = project.run_command(arguments, exit_code=(1, 2)).output
    assert name.lstrip("-").replace("-", "_") in output.replace("-", "_"), output
