"""The errors that are reported for an invalid project."""

import pytest

from support import Project

PROJECT_HEADER = "name: shop\nversion: '1.0'\nprofile: shop\n"
ONE = "select 1 as id"


def render_snapshot(settings: str) -> str:
    return f"{{% snapshot boats %}}{{{{ config({settings}) }}}} {ONE} {{% endsnapshot %}}"


def test_all_errors_are_reported_together_with_their_lines(project: Project) -> None:
    project.write_files(
        {
            "models/orders.sql": ONE,
            "models/broken.sql": "select 1\n{% if %}",
            "models/below_broken.sql": "select * from {{ ref('broken') }}",
            "models/misspelt.sql": "\n\nselect * from {{ ref('ordres') }},\n{{ source('yard', 'crats') }}",
            "models/docs.md": "{% docs money %}Euros{% enddocs %}",
            "models/all.yml": (
                "sources: [{name: yard, tables: [{name: carts}]}]\n"
                "models:\n"
                "  - name: orders\n"
                "    description: \"{{ doc('monye') }}\"\n"
                "    data_tests:\n"
                "      - unique: {column_name: id, config: {severity: wran}}\n"
            ),
        }
    )
    result = project.run_command("parse", exit_code=2)
    for phrase in [
        "models/broken.sql:2",
        "models/misspelt.sql:3",
        "did you mean 'orders'",
        "models/misspelt.sql:4",
        "did you mean 'yard.carts'",
        "models/all.yml:4",
        "did you mean 'money'",
        "models/all.yml:6",
        "did you mean 'warn'",
    ]:
        assert result.contains(phrase)
    assert not result.contains("below_broken")


def test_an_invalid_properties_file_causes_no_errors_in_its_models(
    project: Project,
) -> None:
    project.write_files(
        {"models/s.yml": "sources: [", "models/carts.sql": "{{ source('yard', 'a') }}"}
    )
    result = project.run_command("parse", exit_code=2)
    assert result.contains("models/s.yml")
    assert not result.contains("carts")


INVALID_PROJECTS = {
    "two models with one name": (
        {"models/a/pots.sql": ONE, "models/b/pots.sql": ONE},
        ["models/a/pots.sql", "models/b/pots.sql"],
    ),
    "a snapshot's table in another letter case": (
        {
            "snapshots/boats.sql": render_snapshot(
                "unique_key='id', strategy='check', check_cols='all'"
            ),
            "models/fleet.sql": "{{ config(alias='BOATS') }}" + ONE,
        },
        ["model.shop.fleet", "snapshot.shop.boats"],
    ),
    "a disabled parent": (
        {"models/a.sql": "{{ config(enabled=false) }}" + ONE, "models/b.sql": "{{ ref('a') }}"},
        ["models/b.sql:1", "is disabled"],
    ),
    "a private model": (
        {
            "models/a.sql": "{{ config(group='sales', access='private') }}" + ONE,
            "models/b.sql": "{{ ref('a') }}",
            "models/groups.yml": "groups: [{name: sales, owner: {name: Sales}}]",
        },
        ["private to the 'sales' group"],
    ),
    "an unknown group": ({"models/a.sql": "{{ config(group='sales') }}"}, ["Invalid group"]),
    "a model described twice": (
        {
            "models/a.sql": ONE,
            "models/one.yml": "models: [{name: a}]",
            "models/two.yml": "models: [{name: a}]",
        },
        ["models/one.yml:1", "models/two.yml:1"],
    ),
    "text for a switch": (
        {"models/a.sql": "{{ config(enabled='false') }}"},
        ["`enabled` must be true or false"],
    ),
    "text for a switch in the project file": (
        {
            "dbt_project.yml": PROJECT_HEADER + "models:\n  shop:\n    +enabled: 'no'\n",
            "models/a.sql": ONE,
        },
        ["dbt_project.yml:6", "`enabled` must be true or false"],
    ),
    "one column for check_cols": (
        {
            "snapshots/b.sql": render_snapshot(
                "unique_key='id', strategy='check', check_cols='berth'"
            )
        },
        ["check_cols=['berth']"],
    ),
    "a timestamp snapshot with no column": (
        {"snapshots/b.sql": render_snapshot("unique_key='id', strategy='timestamp'")},
        ["updated_at"],
    ),
    "two macros with one name": (
        {f"macros/{name}.sql": "{% macro m() %}{% endmacro %}" for name in "ab"},
        ["macros/a.sql:1", "macros/b.sql:1"],
    ),
    "a misspelt project setting": (
        {"dbt_project.yml": PROJECT_HEADER + "model_paths: [sql]\n"},
        ["dbt_project.yml:4", "did you mean 'model-paths'"],
    ),
    "another version of dbt": (
        {"dbt_project.yml": PROJECT_HEADER + "require-dbt-version: '>=1.0.0,<1.5.0'\n"},
        ["--no-version-check"],
    ),
    "packages not installed": ({"packages.yml": "packages: [{local: kit}]"}, ["drumlin deps"]),
    "an unknown profile": (
        {"dbt_project.yml": PROJECT_HEADER.replace("profile: shop", "profile: shpo")},
        ["did you mean 'shop'"],
    ),
    "an unsupported warehouse": (
        {"profiles.yml": "shop: {target: dev, outputs: {dev: {type: bigquery}}}"},
        ["bigquery", "duckdb, postgres, snowflake"],
    ),
    "a naming macro that gives nothing": (
        {
            "macros/m.sql": "{% macro generate_schema_name(custom, node) %}{% endmacro %}",
            "models/a.sql": ONE,
        },
        ["generate_schema_name returned an empty name"],
    ),
    "a missing fixture": (
        {
            "models/a.sql": ONE,
            "tests/fixtures/spring.csv": "id\n1\n",
            "models/a.yml": "unit_tests: [{name: t, model: a, given: [], "
            "expect: {format: csv, fixture: sprign}}]",
        },
        ["did you mean 'spring'"],
    ),
}


@pytest.mark.parametrize("error_name", INVALID_PROJECTS)
def test_an_invalid_project_is_reported(project: Project, error_name: str) -> None:
    files, phrases = INVALID_PROJECTS[error_name]
    project.write_files(files)
    result = project.run_command("parse", exit_code=2)
    for phrase in phrases:
        assert result.contains(phrase), result.output


@pytest.mark.parametrize(
    ("event", "files"),
    [
        ("NoNodeForYamlKey", {"models/a.yml": "models: [{name: absent}]"}),
        ("NodeNotFoundOrDisabled", {"tests/t.sql": "select * from {{ ref('absent') }}"}),
        ("MacroNotFoundForPatch", {"macros/m.yml": "macros: [{name: absent}]"}),
        (
            "UnusedResourceConfigPath",
            {"dbt_project.yml": PROJECT_HEADER + "models: {shop: {absent: {+tags: x}}}"},
        ),
    ],
)
def test_a_warning_fails_by_its_dbt_name(
    project: Project, event: str, files: dict[str, str]
) -> None:
    project.write_files(files)
    assert project.run_command("parse").contains("absent")
    project.run_command(["parse", "--warn-error-options", f"{{error: [{event}]}}"], exit_code=2)


def test_a_misspelled_key_is_reported_but_never_fails(project: Project) -> None:
    project.write_files({"models/a.sql": ONE, "models/a.yml": "models: [{name: a, colums: []}]"})
    assert project.run_command("parse --warn-error").contains("did you mean 'columns'")
