"""An exclusion must name a case, module or test of this suite, and give a reason."""

import re
from pathlib import Path

import pytest

from contract.test_cases import CASE_NAMES
from contract.warehouses import load_descriptors


@pytest.mark.parametrize("name", load_descriptors())
def test_exclusions_name_existing_tests(name: str) -> None:
    known_keys = set(CASE_NAMES)
    for path in Path(__file__).parent.glob("test_*.py"):
        tests = re.findall(r"(?m)^def (test_\w+)", path.read_text(encoding="utf-8"))
        known_keys |= {path.stem, *(f"{path.stem}::{test}" for test in tests)}
    exclusions = load_descriptors()[name].exclusions
    assert exclusions.keys() - known_keys == set()
    assert all(exclusions.values())
