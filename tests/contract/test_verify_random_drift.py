"""Injects random drift: `verify` must find exactly that, and a repair must equal a rebuild.

DRUMLIN_SEEDS sets the number of seeds.
"""

import os
import random
import re
from collections import Counter, defaultdict

import pytest

from contract.test_verify_tables import read_saved_rows, render_model

SEEDS = range(int(os.environ.get("DRUMLIN_SEEDS", "1")))
COLUMNS = ("id", "site", "fare", "note")
CELLS = {"fare": [None, 0, -1, 7], "note": [None, "", "a", "A", "it's"]}
# Each model's config, and the function that identifies its rows.
MODELS = {
    "merged": ("incremental_strategy='merge', unique_key=['id', 'site']", lambda row: row[:2]),
    "by_expression": (
        "incremental_strategy='merge', unique_key=\"id || '-' || coalesce(site, '?')\"",
        lambda row: row[:2],
    ),
    "many_a_key": ("incremental_strategy='delete+insert', unique_key='id'", lambda row: row[0]),
    "appended": ("incremental_strategy='append'", lambda row: row),
    "overwritten": ("incremental_strategy='insert_overwrite'", lambda row: row),
}


def render_values(rows):
    def render_literal(cell):
        return "null" if cell is None else "'" + str(cell).replace("'", "''") + "'"

    return ", ".join("(" + ", ".join(map(render_literal, row)) + ")" for row in rows)


def generate_row(rng, key):
    return (*key, *(rng.choice(cells) for cells in CELLS.values()))


def add_drift(rng, rows):
    stored = [generate_row(rng, (100 + number, None)) for number in range(rng.randrange(3))]
    for row in rows:
        other = generate_row(rng, row[:2])
        stored += rng.choices(
            [[row], [], [other], [row, row], [other, other], [row, other]], [20, 2, 3, 1, 1, 1]
        )[0]
    return stored


def group_by_key(rows, get_key):
    groups = defaultdict(Counter)
    for row in rows:
        groups[get_key(row)][row] += 1
    return groups


def compute_expected_result(stored, rebuilt, get_key):
    """The counts of drift, and the table after a repair that may not delete."""
    counts, after = Counter(), Counter()
    actual, expected = group_by_key(stored, get_key), group_by_key(rebuilt, get_key)
    for key in actual.keys() | expected.keys():
        extra_count, missing_count = (
            (actual[key] - expected[key]).total(),
            (expected[key] - actual[key]).total(),
        )
        pairs = min(extra_count, missing_count)
        counts += Counter(missing=missing_count - pairs, extra=extra_count - pairs, differing=pairs)
        after += actual[key] if extra_count > missing_count else expected[key]
    has_no_key = get_key(COLUMNS) == COLUMNS
    is_rejected = has_no_key and counts["missing"] and counts["extra"]
    return counts, Counter(stored) if is_rejected else after


def parse_reported_counts(output, name):
    found = re.search(rf"\.{name} differs from a rebuild: (.*)", output, re.IGNORECASE)
    counts = re.findall(r"(\d+) (\w+)", found[1]) if found else []
    return Counter({kind: int(count) for count, kind in counts})


@pytest.mark.parametrize("seed", SEEDS)
def test_injected_drift_is_found_and_repaired(project, seed):
    rng = random.Random(seed)
    rebuilt = [generate_row(rng, (id, site)) for id in range(15) for site in (None, "", "east")]
    project.execute_sql(
        "create table raw (id int, site varchar, fare int, note varchar);"
        f"insert into raw values {render_values(rebuilt)}"
    )
    project.write_files(
        {f"models/{name}.sql": render_model(config) for name, (config, _) in MODELS.items()}
    )
    project.run_command("run")
    stored = {name: add_drift(rng, rebuilt) for name in MODELS}
    for name, rows in stored.items():
        project.execute_sql(f"delete from {name}; insert into {name} values {render_values(rows)}")

    def fetch_table(name):
        return Counter(project.fetch_rows(f"select * from {name}"))

    expected = {
        name: compute_expected_result(stored[name], rebuilt, MODELS[name][1]) for name in MODELS
    }
    output = project.run_command("verify", exit_code=1).output
    for name, (counts, _) in expected.items():
        assert parse_reported_counts(output, name) == counts, name
        assert fetch_table(name) == Counter(stored[name])

    project.run_command(
        "verify --repair", exit_code=int(any(c["extra"] for c, _ in expected.values()))
    )
    for name, (_, after) in expected.items():
        assert fetch_table(name) == after, name

    project.run_command("verify --repair --delete")
    for name in MODELS:
        assert fetch_table(name) == Counter(rebuilt), name
    lost = sum((Counter(rows) - Counter(rebuilt) for rows in stored.values()), Counter())
    assert Counter(
        tuple(row[column] for column in COLUMNS) for row in read_saved_rows(project)
    ) == {
        tuple(cell if cell is None else str(cell) for cell in row): count
        for row, count in lost.items()
    }
