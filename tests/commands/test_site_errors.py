"""The failure messages that `docs generate` publishes: useful, and without row values."""

import json
import re

from support.site import read_site_data

TABLE = "{{ config(materialized='table') }} "
FROM = " from {{ ref('people') }}"
ROW_VALUES = re.compile("zelda|hara|4711|example|sesame", re.IGNORECASE)
FAILING_MODELS = {
    "cast": (f"{TABLE}select name::int{FROM}", "Could not convert string '*****' to INT32"),
    "overflow": (f"{TABLE}select id::tinyint{FROM}", "with value ***** can't be cast"),
    "parsed": (f"{TABLE}select strptime(name, '%Y'){FROM}", 'Could not parse string "*****"'),
    "raised": (
        f"{TABLE}select error('odd guest ' || name || ' ' || email){FROM}",
        "odd guest *****",
    ),
    "misspelled": (f"{TABLE}select nmae{FROM}", 'column "nmae" not found in FROM clause'),
    "syntax": (f"{TABLE}selec 1", 'syntax error at or near "selec"'),
    "secret": (f"""{TABLE}select "{{{{ env_var('KEY') }}}}"{FROM}""", 'column "*****" not found'),
    "duplicate": (
        "{{ config(materialized='incremental', incremental_strategy='merge', unique_key='id') }}"
        f"select id{FROM}, range(2)",
        "the unique_key of duplicate repeats, as in id = '*****' (2 rows)",
    ),
    "template": (
        "{% set people = ref('people') %}{% if flags.WHICH == 'run' and execute %}"
        "{% set name = run_query('select name from ' ~ people)[0][0] %}"
        "{{ exceptions.raise_compiler_error('uninvited guest ' ~ name) }}{% endif %} select 1",
        "uninvited guest *****",
    ),
}
# Messages in the formats of the other warehouses, and what remains of each.
MESSAGES = {
    'invalid input syntax for type integer: "one"': (
        'invalid input syntax for type integer: "*****"'
    ),
    "Key (id)=(open) is duplicated.": "Key (id)=(*****) is duplicated.",
    "Failing row contains (4711, (open), null).": "Failing row contains (*****).",
    "value too long for type character varying(10)": (
        "value too long for type character varying(10)"
    ),
    "Numeric value 'it' is\nZelda' is not recognized": "Numeric value '*****' is\n*****' is not recognized",
    "invalid identifier 'ID'": "invalid identifier 'ID'",
    "unterminated 'Zelda and more": "unterminated '*****'",
    "invalid -47.11, 2026-03-01 10:00, Łódź": "invalid -*****",
}


def read_errors(project):
    [run] = read_site_data(project)["runs"]
    return {result["id"].split(".")[-1]: result.get("errors") for result in run["results"]}


def test_errors_keep_their_kind_location_and_names(project):
    project.execute_sql(
        "create table guests as select 4711 as id, 'Zelda O''Hara' as name, 'z@example.invalid' as email"
    )
    project.write_files({f"models/{name}.sql": sql for name, (sql, _) in FAILING_MODELS.items()})
    project.write_files({"models/people.sql": "select * from guests"})
    env = {"DBT_ENV_SECRET_KEY": "open sesame", "KEY": "open sesame"}
    assert project.run_command("run", exit_code=1, env=env).contains("Zelda O'Hara")
    project.run_command("docs generate", env=env)
    errors = read_errors(project)
    for name, (_, expected_text) in FAILING_MODELS.items():
        assert expected_text in errors[name][0]["message"]
    assert not ROW_VALUES.search(str(errors))
    assert errors["people"] is None
    assert errors["misspelled"][0]["kind"] == "Database Error"
    assert errors["misspelled"][0]["location"] == "target/compiled/shop/models/misspelled.sql:1:9"
    assert errors["template"][0]["kind"] == "Compilation Error"


def test_values_are_masked_in_any_message_format(project):
    project.write_files({"models/one.sql": "select id"})
    project.run_command("run", exit_code=1)
    [path] = (project.root / "target/recent_runs").iterdir()
    artifact = json.loads(path.read_text())
    heading = "Database Error in model one (models/one.sql)"
    artifact["results"][0]["message"] = "\n".join(f"{heading}\n  {text}" for text in MESSAGES)
    path.write_text(json.dumps(artifact))
    project.run_command("docs generate")
    assert [error["message"] for error in read_errors(project)["one"]] == list(MESSAGES.values())
