"""JSON files keep every digit and every key."""

from decimal import Decimal

import pytest

from support.files import FileImporter, Sample

FIRST, SECOND = '{"id": 1, "name": "Zürich"}', '{"name": "", "id": 2}'


@pytest.fixture
def importer(project):
    return FileImporter(project, "load")


def make_sample(content, **options):
    return Sample(content, extension="json", **options)


def test_ordinary_forms_give_the_same_table(importer):
    samples = {
        "lines": make_sample(f"{FIRST}\r\n  \r\n{SECOND}"),
        "byte_order_mark": make_sample(f"\ufeff{FIRST}\n{SECOND}\n"),
        "listed": make_sample(f"[\n  {FIRST},\n  {SECOND},\n]\n"),
        "indented": make_sample(f"// export\n{FIRST}\n{SECOND}".replace(", ", ",\n  ")),
        "utf_16": make_sample(
            f"{FIRST}\n{SECOND}".encode("utf-16"), settings={"encoding": "utf-16"}
        ),
    }
    importer.import_samples(samples)
    for name in samples:
        assert importer.read_rows(name) == [("1", "Zürich"), ("2", "")], name


def test_malformed_files_are_rejected_with_their_line(importer):
    rejected = {
        "truncated_array": (f"[{FIRST},\n{SECOND}", "line 2"),
        "truncated_line": (f'{FIRST}\n{{"id": 2, "na', "line 2"),
        "scalar": (f"{FIRST}\n\n7\n", "line 3"),
        "nested_array": (f"[[{FIRST}]]", "line 1"),
        "repeated_key": ('{"id": 1, "id": 2}', "twice"),
        "keys_in_two_cases": ('{"id": 1}\n{"ID": 2}', "same column"),
        "other_encoding": (FIRST.encode("cp1252"), "`encoding`"),
        "deep": ('{"a": ' + "[" * 5000 + "]" * 5000 + "}", "limit"),
    }
    messages = importer.import_samples(
        {name: make_sample(text) for name, (text, _) in rejected.items()}, exit_code=1
    )
    for name, (_, expected) in rejected.items():
        assert "Error" in messages[name] and expected in messages[name], name


def test_nested_number_that_a_double_would_change_is_rejected(importer, project):
    types = {"fee": "struct(id bigint, parts double[])"}
    messages = importer.import_samples(
        {
            "rounded": make_sample('{"fee": {"id": 1, "parts": [9007199254740993]}}', types=types),
            "exact": make_sample('{"fee": {"id": 9007199254740993, "parts": [0.1]}}', types=types),
        },
        exit_code=1,
    )
    assert "9007199254740993" in messages["rounded"] and "does not fit" in messages["rounded"]
    assert project.fetch_rows("select fee.id, fee.parts[1] from exact") == [(9007199254740993, 0.1)]


def test_nested_numbers_keep_every_digit(importer, project):
    number = "1.123456789012345678"
    line = f'{{"fee": {{"amount": {number}, "parts": [{number}]}}}}'
    struct = "struct(amount decimal(38,{0}), parts decimal(38,{0})[])"
    project.execute_sql(f"create table stored (fee {struct.format(18)})")
    messages = importer.import_samples(
        {
            "inferred": make_sample(line),
            "stored": make_sample(line),
            "declared": make_sample(line, types={"fee": struct.format(18)}),
            "too_narrow": make_sample(line, types={"fee": struct.format(17)}),
        },
        exit_code=1,
    )
    assert importer.read_rows("inferred") == [(line[8:-1].replace(" ", ""),)]
    for table in ("stored", "declared"):
        assert project.fetch_rows(f"select fee.amount, fee.parts[1] from {table}") == [
            (Decimal(number),) * 2
        ]
    assert "does not fit" in messages["too_narrow"]
