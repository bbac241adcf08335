"""Selection methods and the forms of `ls`. Pass --tool to check that dbt gives the same results."""

import json

import pytest

MODELS = "--resource-type model"
NO_INDIRECT_SELECTION = "--indirect-selection empty"


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ("staging.stg_*", "stg_ships stg_crews"),
        ("berths_v2 berths.v1", "berths.v1 berths.v2"),
        ("tag:w*", "voyages"),
        ("source:yard.ships+1", "yard.ships stg_ships source_not_null_yard_ships_id"),
        ("models/**/stg_s*.sql ./seeds/", "stg_ships ports"),
        ("ledger.sql file:ports", "ledger ports"),
        ("package:tides", "tide_table"),
        ("config.meta.owners:bo config.severity:WARN", "stg_crews unique_stg_ships_id"),
        ("test_type:singular test_name:pos*", "every_voyage_has_a_port positive_voyages_fee"),
        ("group:accounts,resource_type:model access:public", "ledger voyages"),
        ("version:prerelease version:old", "berths.v10 berths.v1"),
        ("1+exposure:board", "board voyages fees"),
        ("1+saved_query:daily_fees semantic_model:shop.*", "daily_fees fees trips"),
        ("unit_test:ledger* resource_type:function", "ledger_keeps_fees twice"),
        ("selector:early,resource_type:snapshot", "ship_history"),
        ("blank retired", "blank"),
    ],
)
def test_methods(names, selection, expected):
    assert names(f"{NO_INDIRECT_SELECTION} --select {selection}") == set(expected.split())


def test_a_selector_sets_its_own_indirect_mode_and_renders_its_default(harbour):
    listed_names = harbour.run_command(
        "--quiet ls --output name", env={"CAREFUL": "yes"}
    ).output.split()
    assert listed_names == ["voyages", "positive_voyages_fee"]


def test_what_ls_prints_selects_the_same_nodes(harbour):
    flags = f"--quiet ls {NO_INDIRECT_SELECTION} --exclude-resource-type unit_test"
    full_output = harbour.run_command(flags).output
    assert harbour.run_command([*flags.split(), "-s", *full_output.split()]).output == full_output


def test_json_shows_nested_keys_and_omits_absent_ones(harbour):
    keys = "name config.meta.checked freshness"
    result = harbour.run_command(
        f"--quiet ls {MODELS} -s stg_crews --output json --output-keys {keys}"
    )
    assert json.loads(result.output) == {"name": "stg_crews", "config.meta.checked": True}


def test_matching_nothing_warns(harbour):
    assert harbour.run_command("ls -s voyages nothing").contains(
        "'nothing' does not match any enabled nodes"
    )
    harbour.run_command("--warn-error ls -s voyages nothing", exit_code=2)


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        ("-s tags:daily", "not a valid method name"),
        ("-s version:newest", "prerelease"),
        ("-s state:modified", "no comparison"),
        ("--selector lately", "late"),
        ("-m voyages -s ledger", "models"),
    ],
)
def test_invalid_selectors_are_reported(harbour, flags, phrase):
    assert harbour.run_command(f"ls {flags}", exit_code=2).contains(phrase)


def test_selectors_that_use_each_other_are_rejected(harbour):
    entries = "[{name: a, definition: 'selector:b'}, {name: b, definition: 'selector:a'}]"
    harbour.write_files({"selectors.yml": f"selectors: {entries}"})
    assert harbour.run_command("ls --selector a", exit_code=2).contains("circular dependency")
