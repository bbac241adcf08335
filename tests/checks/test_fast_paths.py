"""The fast paths for dbt's standard tests give the same results as the tests' SQL."""

import random
from typing import Any

import pytest
import yaml

from support import Project

INTEGERS = ["0", "1", "-1", "2", "127", "-128"]
VALUES = {
    "tinyint": INTEGERS,
    "integer": [*INTEGERS, "4096", "2147483647"],
    "bigint": [*INTEGERS, "2305843009213693952", "4611686018427387905", "-9223372036854775808"],
    "ubigint": ["0", "1", "2", "18446744073709551615"],
    "hugeint": [*INTEGERS, "18446744073709551615", "18446744073709551617"],
    "decimal(9, 1)": ["0", "1", "1.4", "2"],
    "double": ["0", "'-0.0'", "1", "1.4", "'nan'", "'-nan'"],
    "varchar": ["'a'", "'A'", "''", "'é'", "'e'"],
    "varchar collate nocase": ["'a'", "'A'", "'b'"],
    "varchar collate noaccent": ["'é'", "'e'", "'b'"],
    "varchar collate nfc": ["'\u00e9'", "'e\u0301'", "'b'"],
    "varchar collate de": ["'\u00e9'", "'e\u0301'", "'b'"],
    "interval": ["'1 day'", "'24 hours'", "'1 month'", "'30 days'"],
    "integer[]": ["[]", "[null]", "[1]", "[1, 2]"],
}
NUMBERS = ["tinyint", "integer", "bigint", "ubigint", "hugeint", "decimal(9, 1)", "double"]


def render_create_table(name: str, column_type: str, values: list[str]) -> str:
    rows = "".join(f"insert into {name} values ({v}, {i});" for i, v in enumerate(values))
    return f"create table {name} (k {column_type}, n integer); {rows}"


def make_test_pair(
    test: str, name: str, where: str | None, **arguments: str
) -> list[dict[str, Any]]:
    """The standard test, and one with an equivalent threshold that disables the fast path."""
    return [
        {test: {"name": f"{name}_{form}", "arguments": arguments, "config": config}}
        for form, config in [
            ("quick", {"where": where}),
            ("plain", {"where": where, "warn_if": "> 0"}),
        ]
    ]


@pytest.mark.parametrize("seed", range(3))
def test_fast_paths_agree_with_the_standard_queries(project: Project, seed: int) -> None:
    rng = random.Random(seed)
    statements = []
    tables: list[dict[str, Any]] = []
    for i, child_type in enumerate([*VALUES] * 4):
        parent_type = rng.choice(NUMBERS) if child_type in NUMBERS else child_type
        child = rng.choices([*VALUES[child_type], "null"], k=rng.randrange(4))
        parent = [v for v in [*VALUES[parent_type], "null"] if rng.random() < 0.8]
        statements += [
            render_create_table(f"child{i}", child_type, child),
            render_create_table(f"parent{i}", parent_type, parent),
        ]
        where = rng.choice([None, None, "n > 0"])
        tests = make_test_pair("unique", f"u{i}", where) + make_test_pair(
            "relationships", f"r{i}", where, to=f"source('main', 'parent{i}')", field="k"
        )
        if rng.random() < 0.6:
            tests += make_test_pair("not_null", f"n{i}", rng.choice([None, where]))
        tables += [
            {"name": f"child{i}", "columns": [{"name": "k", "data_tests": tests}]},
            {"name": f"parent{i}"},
        ]
    project.execute_sql("".join(statements))
    project.write_files(
        {"models/s.yml": yaml.safe_dump({"sources": [{"name": "main", "tables": tables}]})}
    )
    project.run_command("test", exit_code=1)

    results = {
        result["unique_id"].split(".")[2]: (result["status"], result["failures"])
        for result in project.read_json("target/run_results.json")["results"]
    }
    fast_path_results = {
        name[:-6]: result for name, result in results.items() if name.endswith("_quick")
    }
    standard_results = {
        name[:-6]: result for name, result in results.items() if name.endswith("_plain")
    }
    assert fast_path_results == standard_results
    for kind in "urn":
        assert {"pass", "fail"} <= {
            standard_results[name][0] for name in standard_results if name.startswith(kind)
        }


@pytest.mark.parametrize(
    ("collation", "first", "second"),
    [("nocase", "a", "A"), ("noaccent", "e", "é"), ("nfc", "\u00e9", "e\u0301")],
)
def test_collated_duplicates_fail(
    project: Project, collation: str, first: str, second: str
) -> None:
    project.write_files(
        {
            "models/m.sql": f"select k collate {collation} as k "
            f"from (values ('{first}'), ('{second}')) t(k)",
            "models/m.yml": "models: [{name: m, columns: [{name: k, data_tests: [unique]}]}]",
        }
    )
    assert project.run_command("build", exit_code=1).contains("Got 1 result")


def test_a_proved_test_does_not_run_its_query(project: Project) -> None:
    project.write_files(
        {
            "models/m.sql": "select range as k from range(10000)",
            "models/m.yml": """
                models:
                  - name: m
                    columns:
                      - name: k
                        data_tests:
                          - unique
                          - relationships: {arguments: {to: "ref('m')", field: k}}
            """,
        }
    )
    assert not project.run_command("build --debug").contains("should_error")
    assert project.run_command("build --debug --store-failures").contains("should_error")


@pytest.mark.parametrize(
    ("last", "failing"), [("499999", set()), ("0", {"unique"}), ("-1", {"relationships"})]
)
def test_one_invalid_row_is_found_by_a_parallel_scan(
    project: Project, last: str, failing: set[str]
) -> None:
    project.execute_sql(
        "create table parent as select range as k from range(500000);"
        f"create table child as from parent where k < 499999 union all select {last}"
    )
    to_parent = {"relationships": {"arguments": {"to": "source('main', 'parent')", "field": "k"}}}
    child = {"name": "child", "columns": [{"name": "k", "data_tests": ["unique", to_parent]}]}
    sources = [{"name": "main", "tables": [{"name": "parent"}, child]}]
    project.write_files({"models/s.yml": yaml.safe_dump({"sources": sources})})
    result = project.run_command("test --debug", exit_code=int(bool(failing)))
    failed = [name for name, status in project.read_statuses().items() if status == "fail"]
    assert {name.split("_")[1] for name in failed} == failing
    assert result.contains("should_error") == bool(failing)


@pytest.mark.parametrize(
    ("config", "keys", "is_proved", "failing"),
    [
        ("", "1, 2", True, 0),
        (", incremental_strategy='delete+insert'", "1, 1", False, 1),
        (", meta={'null_keys': 'match'}", "1, null", False, 1),
        (", incremental_strategy='append'", "1, 1, null", False, 2),
        (", post_hook='insert into {{ this }} values (1), (null)'", "1, 2", False, 2),
    ],
)
def test_a_first_builds_key_check_proves_the_key_tests(
    project: Project, config: str, keys: str, is_proved: bool, failing: int
) -> None:
    project.write_files(
        {
            "models/m.sql": f"{{{{ config(materialized='incremental', unique_key='k'{config}) }}}}"
            f"select unnest([{keys}]) as k",
            "models/m.yml": "models: [{name: m, columns: [{name: k, data_tests: [unique, not_null]}]}]",
        }
    )
    assert (
        project.run_command("build --debug --no-reuse", exit_code=min(failing, 1)).contains(
            "On test."
        )
        != is_proved
    )
    results = project.read_json("target/run_results.json")["results"]
    assert sum(result["status"] == "fail" for result in results) == failing
