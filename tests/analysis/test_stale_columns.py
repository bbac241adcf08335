"""A table is stale only if a column that it reads has changed. A rebuild is the oracle."""

import pytest

from contract.test_stale_logic import KEYED, find_stale_tables

STAGING = "select id, fare + 1 as gross, fare, kind from raw where id > 0"


@pytest.fixture
def chain(project):
    project.execute_sql(
        "create table raw as from (values (1, 10, 'cab'), (2, 20, 'van'), (3, 30, 'van')) t(id, fare, kind)"
    )
    project.write_files(
        {
            "models/stg.sql": STAGING,
            "models/inlined.sql": "{{ config(materialized='ephemeral') }} from {{ ref('stg') }}",
            "models/mid.sql": "{{ config(materialized='table') }} select *, gross * 2 as doubled from {{ ref('inlined') }}",
            "models/by_fare.sql": KEYED + "select id, fare from {{ ref('mid') }}",
            "models/by_gross.sql": KEYED + "select id, doubled from {{ ref('mid') }}",
            "models/by_filter.sql": KEYED + "select id from {{ ref('mid') }} where kind = 'van'",
            "models/by_star.sql": KEYED + "select * from {{ ref('mid') }}",
        }
    )
    project.run_command("run")
    return project


def fetch_tables(project):
    names = ("by_fare", "by_gross", "by_filter", "by_star")
    return {name: project.fetch_rows(f"from {name} order by id") for name in names}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("fare + 1", "fare + 2"),
        (", fare,", ", -fare as fare,"),
        (", kind", ", upper(kind) as kind"),
        (", kind", ", kind, 1 as added"),
        ("id > 0", "id > 2"),
        (", kind from", ", kind from raw where id < 3 union all select 9, 1, 1, 'van' from"),
    ],
)
def test_exactly_the_tables_that_a_rebuild_changes_are_stale(chain, old, new):
    chain.write_files({"models/stg.sql": STAGING.replace(old, new)})
    stale = find_stale_tables(chain)
    before = fetch_tables(chain)
    chain.run_command("run -s +mid")
    assert find_stale_tables(chain) == stale
    chain.run_command("run --full-refresh")
    changed = {name for name, rows in fetch_tables(chain).items() if rows != before[name]}
    assert stale == {name: ["stg:SQL"] for name in changed}


def test_a_fresh_table_is_not_reported_or_rebuilt_and_a_later_change_is(chain):
    chain.write_files({"models/stg.sql": STAGING.replace("fare + 1", "fare + 2")})
    assert not chain.run_command("run -s +by_fare").contains("stale")
    assert "by_fare" not in chain.run_command("ls -s logic:stale").output
    chain.write_files({"models/stg.sql": STAGING.replace(", fare,", ", 0 as fare,")})
    assert chain.run_command("run -s +by_fare").contains("older logic of stg (SQL)")


def test_a_hook_that_may_copy_a_column_makes_every_column_count(chain):
    hook = "{{ config(post_hook='update {{ this }} set fare = gross') }}"
    chain.write_files({"models/mid.sql": hook + chain.read_file("models/mid.sql")})
    chain.run_command("run --full-refresh")
    chain.write_files({"models/stg.sql": STAGING.replace("fare + 1", "fare + 2")})
    assert "by_fare" in find_stale_tables(chain)
