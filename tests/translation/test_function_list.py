"""Keeps the function rules, their cases and their documentation in agreement."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from translation.case_file import CASE_FILES, read_cases

DOCUMENTATION = Path(__file__).parents[2] / "docs" / "snowflake-functions.md"


@pytest.fixture(scope="module")
def is_supported(translator_program: Path) -> dict[str, bool]:
    """Whether each function that has a rule is translated."""
    output = subprocess.run([translator_program, "--rules"], capture_output=True, check=True).stdout
    functions: dict[str, bool] = json.loads(output)
    assert functions["dateadd"] and not functions["hash"]
    return functions


def read_documented_names(heading: str) -> set[str]:
    section = DOCUMENTATION.read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return set(re.findall(r"`(\w+)`", section))


def test_every_supported_function_has_a_case_with_a_value(is_supported: dict[str, bool]) -> None:
    called_names = {
        name
        for path in CASE_FILES
        for case in read_cases(path)
        if case.expected and not case.expects_failure()
        for name in re.findall(r"(\w+)\(", case.sql.lower())
    }
    assert {name for name in is_supported if is_supported[name]} - called_names == set()


def test_the_documentation_lists_exactly_the_rules(is_supported: dict[str, bool]) -> None:
    supported_names = {name for name in is_supported if is_supported[name]}
    assert read_documented_names("Supported functions") == supported_names
    assert read_documented_names("Rejected functions") == set(is_supported) - supported_names
