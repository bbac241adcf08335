"""Runs one case of tests/cases, whose README describes the format."""

import re
import shutil
from collections.abc import Mapping
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import yaml

from support.project import Project, contains_phrase

DIRECTORY = Path(__file__).parents[1] / "cases"

USER_TABLES = (
    "(select * from information_schema.tables where lower(left(table_name, 8)) <> '_drumlin') "
    "as user_tables"
)

# Each kind of step, and the other keys that it may have.
STEP_KEYS = {
    "run": {"env", "exit", "error_codes", "results", "contains", "excludes"},
    "sql": set(),
    "query": {"rows"},
    "file": {"contains", "excludes"},
    "write": set(),
    "remove": set(),
    "copy": {"to"},
}

type Step = dict[str, Any]


def list_case_names() -> list[str]:
    """Every case, as DIRECTORY/NAME."""
    return sorted(
        str(path.relative_to(DIRECTORY).with_suffix("")) for path in DIRECTORY.rglob("*.yml")
    )


def run_case(name: str, project: Project, sql_rewrites: Mapping[str, Any] | None = None) -> None:
    """`sql_rewrites` maps patterns to replacements that translate the case to another dialect."""
    text = (DIRECTORY / f"{name}.yml").read_text(encoding="utf-8")
    text = text.replace("{user_tables}", USER_TABLES)
    for pattern, replacement in (sql_rewrites or {}).items():
        text = re.sub(pattern, replacement, text)
    case = yaml.safe_load(text)
    project.write_files(case.get("files", {}))
    for number, step in enumerate(case["steps"], 1):
        try:
            run_step(step, project)
        except Exception as error:
            error.add_note(f"in step {number} of tests/cases/{name}.yml")
            raise


def run_step(step: Step, project: Project) -> None:
    kind = next((key for key in STEP_KEYS if key in step), None)
    if kind is None or step.keys() - {kind} - STEP_KEYS[kind]:
        raise ValueError(f"invalid step keys {sorted(step)}")
    root = project.root
    match step:
        case {"run": arguments}:
            result = project.run_command(
                arguments, exit_code=step.get("exit", 0), env=step.get("env")
            )
            check_text(f"the output of `{arguments}`", result.output, step)
            if "error_codes" in step:
                assert project.read_error_codes() == sorted(step["error_codes"]), result.output
            for unique_id, fields in step.get("results", {}).items():
                check_result_fields(project, unique_id, fields)
        case {"sql": statements}:
            project.execute_sql(statements.replace("{root}", str(root)))
        case {"query": query, "rows": rows}:
            actual = project.warehouse.fetch_text_rows(query.replace("{root}", str(root)))
            assert actual == [tuple(map(format_cell, row)) for row in rows], query
        case {"file": name}:
            check_text(name, project.read_file(name), step)
        case {"write": files}:
            project.write_files(files)
        case {"remove": name}:
            (root / name).unlink()
        case {"copy": source, "to": destination}:
            shutil.copytree(root / source, root / destination)
        case _:
            raise ValueError(f"unknown step {step}")


def check_result_fields(project: Project, unique_id: str, fields: Mapping[str, Any]) -> None:
    """`fields` maps dotted paths in the node's result to their expected values."""
    [result] = [entry for entry in project.read_results() if entry["unique_id"] == unique_id]
    for path, expected in fields.items():
        assert reduce(getitem, path.split("."), result) == expected, f"{path} of {result}"


def check_text(description: str, text: str, step: Step) -> None:
    for phrase in step.get("contains", []):
        if not contains_phrase(text, phrase):
            raise AssertionError(f"{description} lacks {phrase!r}\n{text}")
    for phrase in step.get("excludes", []):
        if contains_phrase(text, phrase):
            raise AssertionError(f"{description} contains {phrase!r}\n{text}")


def format_cell(cell: object) -> str | None:
    if isinstance(cell, bool):
        return str(cell).lower()
    return None if cell is None else str(cell)
