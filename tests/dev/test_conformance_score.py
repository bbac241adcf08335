"""The pass rate that ./dev conformance reports, and the conditions under which it fails."""

import json

import pytest

from tools.conformance.score import Score, read_outcomes

TESTS = [f"test_{number}" for number in range(20)]


def compute_score(failing, known):
    outcomes = {test: test not in failing for test in TESTS}
    baseline = dict.fromkeys(TESTS, True)
    return Score.from_baseline(baseline, outcomes, dict.fromkeys(known, "a reason"))


def test_listed_failures_are_accepted_down_to_the_required_pass_rate():
    assert compute_score(TESTS[:1], TESTS[:1]).is_acceptable
    assert not compute_score(TESTS[:2], TESTS[:2]).is_acceptable
    assert "18 of the 20" in compute_score(TESTS[:2], TESTS[:2]).format_pass_rate()


def test_the_list_of_known_failures_must_be_exact():
    assert not compute_score(TESTS[:1], []).is_acceptable
    assert not compute_score([], TESTS[:1]).is_acceptable


def test_only_tests_that_dbt_passes_count_and_a_missing_outcome_fails():
    score = Score.from_baseline({"a": True, "b": False, "c": True}, {"a": True, "b": True}, {})
    assert (score.counted, score.failed) == ({"a", "c"}, {"c"})


@pytest.mark.parametrize(
    ("baseline", "known", "expected"),
    [
        ({"fails": False}, [], True),
        ({"fails": True}, [], False),
        ({}, [], False),
        ({}, ["fails"], True),
        ({}, ["fails", "passes"], False),
        ({}, ["fails", "not_collected"], False),
    ],
)
def test_a_partial_baseline_excuses_only_failures_that_dbt_shares(baseline, known, expected):
    outcomes = {"passes": True, "fails": False}
    score = Score.from_partial_baseline(baseline, outcomes, dict.fromkeys(known, "a reason"))
    assert score.matches_known_failures == expected


def test_a_test_that_runs_no_command_does_not_pass(tmp_path):
    path = tmp_path / "outcomes.jsonl"
    lines = [{"test": str(ran), "passed": True, "ran_a_command": ran} for ran in (True, False)]
    path.write_text("\n".join(map(json.dumps, lines)))
    assert read_outcomes(path) == {"True": True, "False": False}
