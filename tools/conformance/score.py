"""Compares drumlin's outcomes with dbt's, and with the list of known failures."""

import json
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

REQUIRED_PASS_RATE = 0.95

type Outcomes = dict[str, bool]


def read_outcomes(path: Path) -> Outcomes:
    """Map each test to whether it passed and ran a command, according to its last line."""
    outcomes = map(json.loads, path.read_text().splitlines() if path.exists() else [])
    return {each["test"]: each["passed"] and each["ran_a_command"] for each in outcomes}


def read_known_failures(path: Path) -> dict[str, str]:
    """Map each listed test to the reason that it fails."""
    groups = tomllib.loads(path.read_text()).get("failure", [])
    return {test: group["reason"] for group in groups for test in group["tests"]}


@dataclass(frozen=True)
class Score:
    counted: set[str]  # the tests that passed on dbt and ran a command
    failed: set[str]  # the counted tests that failed on drumlin
    known: dict[str, str]

    @classmethod
    def from_baseline(cls, baseline: Outcomes, outcomes: Outcomes, known: dict[str, str]) -> Self:
        counted = {test for test, passed in baseline.items() if passed}
        return cls(counted, {test for test in counted if not outcomes.get(test)}, known)

    @classmethod
    def from_partial_baseline(
        cls, baseline: Outcomes, outcomes: Outcomes, known: dict[str, str]
    ) -> Self:
        """Count each test in `outcomes` unless `baseline` shows that it fails on dbt."""
        assumed = {test: baseline.get(test, True) for test in outcomes}
        return cls.from_baseline(assumed, outcomes, known)

    @property
    def pass_rate(self) -> float:
        return 1 - len(self.failed) / len(self.counted) if self.counted else 0

    @property
    def matches_known_failures(self) -> bool:
        return self.failed == set(self.known)

    @property
    def is_acceptable(self) -> bool:
        return self.matches_known_failures and self.pass_rate >= REQUIRED_PASS_RATE

    def format_failures(self) -> list[str]:
        known = set(self.known)
        return [
            *(f"Known: {test}\n  {self.known[test]}" for test in sorted(self.failed & known)),
            *(f"Fails, but is not listed: {test}" for test in sorted(self.failed - known)),
            *(f"Listed, but does not fail: {test}" for test in sorted(known - self.failed)),
        ]

    def format_pass_rate(self) -> str:
        passed_count = len(self.counted) - len(self.failed)
        return (
            f"drumlin passes {passed_count} of the {len(self.counted)} tests that dbt passes: "
            f"{self.pass_rate:.1%} ({REQUIRED_PASS_RATE:.0%} is required)"
        )
