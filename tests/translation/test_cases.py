from pathlib import Path

import pytest

from translation.case_file import CASE_FILES, is_expected_outcome, read_cases, run_case
from translation.translator import Translator


@pytest.mark.parametrize("path", CASE_FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_translated_sql_has_the_expected_values(path: Path, translator_program: Path) -> None:
    failures = []
    with Translator(translator_program) as translator:
        for case in read_cases(path):
            outcome = run_case(translator, case)
            if not is_expected_outcome(case, outcome):
                failures.append(
                    f"{path.name}:{case.line_number}: {case.sql}\n  expected: {case.expected}\n"
                    f"  actual:   {outcome[:400]}\n  DuckDB:   {translator.last_sql[:600]}"
                )
    if failures:
        pytest.fail("\n".join(failures), pytrace=False)
