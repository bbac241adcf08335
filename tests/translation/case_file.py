"""Reads and checks the case files. README.md describes their format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import duckdb

from translation.translator import (
    QueryResult,
    RejectionError,
    RepresentationError,
    Translator,
    get_base_type,
)

CASE_FILES = sorted(Path(__file__).parent.glob("*/*.txt"))
# These mean that the generated SQL is invalid, and not that Snowflake's error is reproduced.
INVALID_SQL_ERRORS = (duckdb.ParserException, duckdb.BinderException, duckdb.InternalException)


@dataclass
class Case:
    line_number: int
    sql: str
    expected: str

    def expects_failure(self) -> bool:
        return self.expected.partition(" ")[0] in ("error", "rejected")


def read_cases(path: Path) -> Iterator[Case]:
    text = path.read_text()
    for match in re.finditer(r"^[^\s#].*(?:\n[ \t]+\S.*)*", text, re.MULTILINE):
        line_number = text.count("\n", 0, match.start()) + 1
        parts = re.fullmatch(r"(.*)\s=>\s(.*)", match[0], re.DOTALL)
        is_setup = match[0].startswith(("statement ", "duckdb "))
        if parts and (not is_setup or re.match(r"(error|rejected)\b", parts[2])):
            yield Case(line_number, parts[1], re.sub(r"\s*\n\s*", " ", parts[2].strip()))
        else:
            assert is_setup, f"{path}:{line_number}: the case has no ' => '"
            yield Case(line_number, match[0], "")


def render_type(actual_type: str, expected_type: str) -> str:
    """Return `actual_type` in as much detail as `expected_type`: NUMBER, NUMBER(*,2), NUMBER(9,2)."""
    if "(" not in expected_type:
        return get_base_type(actual_type)
    return re.sub(r"\(\d+,", "(*,", actual_type) if "*" in expected_type else actual_type


def render_result(result: QueryResult, expected: str) -> str:
    if expected.startswith("columns "):
        return "columns " + " | ".join(result.column_names)
    text = " ; ".join(" | ".join(row) for row in result.rows) or "no rows"
    if " :: " not in expected:
        return text
    expected_types = expected.rpartition(" :: ")[2].split(" | ")
    types = map(render_type, result.column_types, expected_types, strict=True)
    return f"{text} :: " + " | ".join(types)


def run_case(translator: Translator, case: Case) -> str:
    """Return the outcome in the notation of `case.expected`."""
    keyword, _, statement = case.sql.partition(" ")
    try:
        if keyword == "duckdb":
            translator.connection.execute(statement)
            return ""
        if keyword == "statement":
            translator.execute_statement(statement)
            return ""
        is_query = re.match(r"\(*(select|with|show|describe)\b(?!\()", case.sql, re.IGNORECASE)
        query = case.sql if is_query else f"select {case.sql}"
        return render_result(translator.execute_query(query), case.expected)
    except RejectionError as error:
        return f"rejected {error}"
    except (RepresentationError, *INVALID_SQL_ERRORS) as error:
        return f"invalid translation: {error}"
    except duckdb.Error as error:
        return f"error {error}"


def is_expected_outcome(case: Case, outcome: str) -> bool:
    if not case.expects_failure():
        return outcome == case.expected
    kind, _, message = case.expected.partition(" ")
    return outcome.startswith(f"{kind} ") and message in outcome
