"""`backup --limit` and `--where`, whose samples must never be taken for a whole table."""

import pytest

NUMBERS = "{{ config(materialized='table') }} " + " union all ".join(
    f"select {number} as n" for number in range(1, 7)
)


@pytest.fixture
def numbers(project):
    project.write_files({"models/numbers.sql": NUMBERS})
    project.run_command("run")
    return project


@pytest.mark.parametrize(
    ("flags", "row_count", "sample"),
    [
        ("--limit 2", 2, {"where": None, "limit": 2}),
        ("--where 'n > 2 -- comment'", 4, {"where": "n > 2 -- comment", "limit": None}),
        ("--where 'n = 1 or n > 4' --limit 5", 3, {"where": "n = 1 or n > 4", "limit": 5}),
    ],
)
def test_a_sample_has_the_selected_rows_and_a_format_version_of_its_own(
    numbers, flags, row_count, sample
):
    numbers.run_command(f"backup --to samples -s numbers {flags}")
    manifest = numbers.read_json("samples/manifest.json")
    assert manifest["format_version"] == 3
    assert [(table["rows"], table["sample"]) for table in manifest["tables"]] == [
        (row_count, sample)
    ]


def test_a_sample_replaces_neither_its_table_nor_a_generation(numbers):
    numbers.run_command("backup --to samples -s numbers --limit 2")
    result = numbers.run_command("restore --from samples --replace", exit_code=1)
    assert result.contains("only a sample")
    assert numbers.fetch_value("select count(*) from numbers") == 6
    assert numbers.run_command("backup --to samples -s numbers", exit_code=2).contains("samples")

    numbers.run_command("backup --to vault -s numbers")
    result = numbers.run_command("backup --to vault -s numbers --limit 1 --keep 1", exit_code=2)
    assert result.contains("whole tables")
    manifest = numbers.read_json("vault/manifest.json")
    assert (manifest["format_version"], manifest["tables"][0]["rows"]) == (2, 6)


@pytest.mark.parametrize(
    ("flags", "exit_code"),
    [
        ("--limit -1", 2),
        ("--where ' '", 2),
        ("--where 'n > 1) union all (select 9'", 1),
        ("--where 'true; delete from numbers'", 1),
    ],
)
def test_an_invalid_filter_is_rejected(create_project, flags, exit_code):
    project = create_project("duckdb")
    project.write_files({"models/numbers.sql": NUMBERS})
    project.run_command("run")
    result = project.run_command(f"backup --to samples -s numbers {flags}", exit_code=exit_code)
    assert result.contains(flags.split()[0] + " must be")
    assert project.fetch_value("select count(*) from numbers") == 6
