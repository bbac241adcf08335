"""Varies the literal arguments of the function cases, because many rules treat literals specially."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pytest

from translation.case_file import CASE_FILES, Case, read_cases, run_case
from translation.translator import Translator

# A number or a string that is a whole argument or array element.
LITERAL = re.compile(
    r"""(?<=[(\[ ])(-?\d+(\.\d+)?|'([^'\\]|\\.|'')*')(?=[,)\]]|::)|'([^'\\]|\\.)*'"""
)
SAMPLED_LITERAL_COUNT = 1
# The scale of these results, or the choice among alternatives, depends on what is a literal.
LITERAL_DEPENDENT_CALL = re.compile(r"\b(round|ceil|floor|trunc|coalesce|regexp_substr\w*)\(")
FUNCTION_FILES = [path for path in CASE_FILES if path.parent.name == "functions"]


def sample_literals(case: Case) -> Iterator[tuple[str, str, str]]:
    """Yield the text before a literal, the literal, and the text after it."""
    expressions = re.split(r"\sfrom (?:values|\()", case.sql)[0]
    matches = [match for match in LITERAL.finditer(expressions) if match[1]]
    for match in random.Random(case.sql).sample(matches, min(len(matches), SAMPLED_LITERAL_COUNT)):
        yield case.sql[: match.start()], match[0], case.sql[match.end() :]


def is_valid_variation(case: Case, outcome: str) -> bool:
    if LITERAL_DEPENDENT_CALL.search(case.sql):
        return not outcome.startswith("invalid translation")
    return outcome == case.expected or outcome.startswith("rejected ")


@pytest.mark.parametrize("path", FUNCTION_FILES, ids=lambda path: path.stem)
def test_a_rule_accepts_a_subquery_or_null_for_a_literal(
    path: Path, translator_program: Path
) -> None:
    failures = []
    with Translator(translator_program) as translator:
        for case in read_cases(path):
            if not case.expected:
                run_case(translator, case)
            if not case.expected or case.expects_failure():
                continue
            for prefix, literal, suffix in sample_literals(case):
                sql = f"{prefix}(select {literal}){suffix}"
                outcome = run_case(translator, replace(case, sql=sql))
                if not is_valid_variation(case, outcome):
                    failures.append(
                        f"{sql}\n  expected: {case.expected}\n  actual: {outcome[:200]}"
                    )
                sql = f"{prefix}null{suffix}"
                outcome = run_case(translator, replace(case, sql=sql))
                if outcome.startswith("invalid translation"):
                    failures.append(f"{sql}\n  {outcome[:200]}")
    if failures:
        pytest.fail("\n".join(failures), pytrace=False)
