"""The suites that ./dev test runs."""

import pytest

from tools.test import select_suites

AVAILABLE = ["browser", "cases", "peers", "unit"]


@pytest.mark.parametrize(
    ("requested", "expected"),
    [([], ["cases", "unit"]), (["peers"], ["peers"]), (["all"], AVAILABLE)],
)
def test_optional_suites_run_only_when_requested(requested, expected):
    assert select_suites(requested, AVAILABLE) == expected


def test_an_unknown_suite_is_rejected():
    with pytest.raises(ValueError, match="no suite units"):
        select_suites(["all", "units"], AVAILABLE)
