"""Each entry of inventory.yml has a test, a reason or a rejection."""

import ast
import re

import pytest

from support.inventory import (
    INVENTORY,
    TESTS_DIRECTORY,
    check_rejection,
    list_entries,
    list_rejected_entries,
)

STATUSES = {"implemented", "irrelevant", "rejected"}


def read_test_source(reference):
    """The text of a case or a file, or of one test function with its decorators (`FILE::NAME`)."""
    path, _, function_name = reference.partition("::")
    text = (TESTS_DIRECTORY / path).read_text(encoding="utf-8")
    if not function_name:
        return text
    [function] = [n for n in ast.parse(text).body if getattr(n, "name", "") == function_name]
    return ast.unparse(function)


def test_each_entry_has_one_status():
    for section, entries in INVENTORY.items():
        for name, entry in entries.items():
            [status] = entry.keys() & STATUSES
            assert status == "rejected" or entry[status], f"{section}: {name}"


def test_each_implemented_setting_occurs_in_its_test():
    unmentioned = []
    for section, name in list_entries("implemented"):
        pattern = re.sub("[-_]", "[-_]", name.lstrip("-"))
        source = read_test_source(INVENTORY[section][name]["implemented"])
        if not re.search(rf"(?<![a-z]){pattern}(?![a-z])", source):
            unmentioned.append((section, name))
    assert unmentioned == []


@pytest.mark.parametrize(("section", "name"), list_rejected_entries("duckdb"))
def test_a_rejected_setting_is_reported(project, section, name):
    check_rejection(project, section, name)
