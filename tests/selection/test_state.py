"""Selection by the artifacts of an earlier run, and the manifest that serves as one."""

import json

import pytest

MARTS = "models/marts/marts.yml"
SOURCES = "models/staging/sources.yml"
COMPARE = "--state saved --indirect-selection empty --select"


@pytest.fixture
def edit(harbour):
    """Saves the project's state, and returns a function that edits one of its files."""
    harbour.run_command("parse --target-path saved")

    def replace_text(file, old, new):
        assert old in harbour.read_file(file)
        harbour.write_files({file: harbour.read_file(file).replace(old, new, 1)})

    return replace_text


@pytest.mark.parametrize(
    ("file", "old", "new", "kind", "expected"),
    [
        ("models/days.sql", "01-01", "01-02", ".body", "days"),
        ("seeds/ports.csv", "1", "2", ".body", "ports"),
        ("macros/rates.sql", "%}2{", "%}3{", ".macros", "voyages"),
        ("macros/rates.sql", "< 0", "<= 0", ".macros", "positive_voyages_fee"),
        (SOURCES, "severity: warn", "severity: error", ".configs", "unique_stg_ships_id"),
        (SOURCES, "- name: crews", "- {name: crews, identifier: hands}", ".relation", "yard.crews"),
        (MARTS, "Trips.", "Sails.", ".persisted_descriptions", "voyages"),
        (MARTS, "decimal(9, 2)", "decimal(10, 2)", ".contract", "ledger"),
        (MARTS, "2999", "2998", "", "berths.v1"),
        (MARTS, "name: Bo", "name: Cy", "", "board"),
        (MARTS, "fee: 2", "fee: 3", "", "ledger_keeps_fees"),
        ("models/marts/notes.md", "costs", "earns", "", ""),
    ],
)
def test_a_change_marks_just_its_nodes(edit, names, file, old, new, kind, expected):
    edit(file, old, new)
    assert names(f"{COMPARE} state:modified") == set(expected.split())
    assert names(f"{COMPARE} state:modified{kind}") == set(expected.split())


@pytest.mark.usefixtures("edit")
def test_other_text_of_built_in_macros_is_no_change(harbour, names):
    manifest = harbour.read_json("saved/manifest.json")
    for macro in manifest["macros"].values():
        if macro["package_name"] == "dbt":
            macro["macro_sql"] = "other"
    harbour.write_files({"saved/manifest.json": json.dumps(manifest, indent=2)})
    assert names(f"{COMPARE} state:modified") == set()


@pytest.mark.parametrize(
    ("old", "new", "code", "phrase"),
    [
        ("decimal(9, 2)", "text", 0, "decimal(9, 2) -> text"),
        ("constraints: [type: not_null], ", "", 0, "not_null constraint was removed"),
        ("materialized: table", "materialized: view", 0, "from table to view"),
        (
            "[{name: id, data_type: integer}]",
            "[{name: key, data_type: integer}]",
            2,
            "id was removed",
        ),
        ("v: 10]", "{v: 10, config: {enabled: false}}]", 2, "disabled"),
    ],
)
def test_a_broken_contract_warns_and_fails_if_versioned(harbour, edit, old, new, code, phrase):
    edit(MARTS, old, new)
    assert harbour.run_command(f"ls {COMPARE} state:modified", exit_code=code).contains(phrase)
    assert not harbour.run_command(f"ls {COMPARE} state:new").contains(phrase)


@pytest.mark.parametrize("text", ['{"metadata": {"dbt_schema', "[]", "{}", ""])
def test_an_unreadable_manifest_is_reported(harbour, text):
    harbour.write_files({"saved/manifest.json": text})
    assert harbour.run_command(f"ls {COMPARE} state:new", exit_code=2).contains(
        "saved/manifest.json"
    )


def test_results_and_fresher_sources(harbour, names):
    def render_artifact(key, values):
        return json.dumps({"results": [{"unique_id": i, key: v} for i, v in values.items()]})

    statuses = {
        "model.shop.days": "error",
        "model.shop.gone": "error",
        "seed.shop.ports": "success",
    }
    ships, crews = "source.shop.yard.ships", "source.shop.yard.crews"
    before = {ships: "2026-01-01T10:00:00+00:00", crews: "2026-01-01T10:00:00+00:00"}
    after = {ships: "2026-01-01T09:00:00-02:00", crews: "2026-01-01T11:00:00+01:00"}
    harbour.write_files(
        {
            "saved/run_results.json": render_artifact("status", statuses),
            "saved/sources.json": render_artifact("max_loaded_at", before),
            "target/sources.json": render_artifact("max_loaded_at", after),
        }
    )
    assert names(f"{COMPARE} result:error source_status:fresher") == {"days", "yard.ships"}


def test_the_manifest_links_everything(harbour):
    harbour.run_command("parse")
    manifest = harbour.read_json("target/manifest.json")
    assert manifest["parent_map"]["exposure.shop.board"] == [
        "metric.shop.fees",
        "model.shop.voyages",
    ]
    assert manifest["child_map"]["source.shop.yard.crews"][0] == "model.shop.stg_crews"
    assert "model.shop.ledger" in manifest["group_map"]["accounts"]
    assert "model.shop.retired" in manifest["disabled"]
    assert manifest["macros"]["macro.shop.fee"]["depends_on"]["macros"] == [
        "macro.shop.default__rate"
    ]
    assert manifest["selectors"]["early"]["definition"]["children_depth"] == "1"


@pytest.mark.parametrize("secret", ['pass"word\\', "true"])
def test_a_secret_is_masked_and_the_manifest_stays_comparable(project, secret):
    env = {"DBT_ENV_SECRET_KEY": secret}
    project.write_files({"models/one.sql": f"select '{secret}' as key"})
    project.run_command("parse --target-path saved", env=env)
    node = project.read_json("saved/manifest.json")["nodes"]["model.shop.one"]
    assert (node["raw_code"], node["config"]["enabled"]) == ("select '*****' as key", True)
    assert project.run_command(f"--quiet ls {COMPARE} state:modified", env=env).output == ""


def test_short_forms_of_the_semantic_layer_are_expanded(harbour, edit):
    running = "type: cumulative, filter: x > 1, type_params: {measure: fee, window: 7 days}"
    edit(MARTS, "type: simple, type_params: {measure: fee}", running)
    harbour.run_command("parse")
    metric = harbour.read_json("target/manifest.json")["metrics"]["metric.shop.fees"]
    assert metric["filter"] == {"where_filters": [{"where_sql_template": "x > 1"}]}
    assert metric["type_params"]["measure"]["name"] == "fee"
    assert metric["type_params"]["window"] == {"count": 7, "granularity": "day"}
    [exported] = harbour.read_json("target/semantic_manifest.json")["metrics"]
    assert exported["type_params"] == metric["type_params"]


def test_dbts_representations_of_a_config_call_are_no_change(project):
    project.write_files({"models/one.sql": "{{ config(alias=var('a', 'b') | upper) }} select 1"})
    project.run_command("parse --target-path saved")
    manifest = project.read_json("saved/manifest.json")
    dump = "Filter(node=Call(node=Name(name='var', ctx='load')), name='upper')"
    manifest["nodes"]["model.shop.one"]["unrendered_config"]["alias"] = dump
    project.write_files({"saved/manifest.json": json.dumps(manifest)})
    assert project.run_command(f"--quiet ls {COMPARE} state:modified").output == ""
    project.write_files({"models/one.sql": "{{ config(alias=var('a', 'b') | lower) }} select 1"})
    assert (
        project.run_command(f"--quiet ls {COMPARE} state:modified.relation").output == "shop.one\n"
    )


def test_a_config_list_that_dbt_saves_as_a_list_is_no_change(project):
    project.write_files(
        {"models/one.sql": "{{ config(unique_key=['id', var('a', 'b')]) }} select 1"}
    )
    project.run_command("parse --target-path saved")
    manifest = project.read_json("saved/manifest.json")
    manifest["nodes"]["model.shop.one"]["unrendered_config"]["unique_key"] = ["id", "var('a', 'b')"]
    project.write_files({"saved/manifest.json": json.dumps(manifest)})
    assert project.run_command(f"--quiet ls {COMPARE} state:modified").output == ""
    project.write_files(
        {"models/one.sql": "{{ config(unique_key=['id', var('a', 'c')]) }} select 1"}
    )
    assert (
        project.run_command(f"--quiet ls {COMPARE} state:modified.configs").output == "shop.one\n"
    )
