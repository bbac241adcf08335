"""Which files are read, and what templates learn from the profile."""

import pytest

from support import Project

ONE = "select 1 as id"
SECRET = {"DBT_ENV_SECRET_KEY": "sesame-4471"}


def read_nodes(project: Project, arguments: str = "") -> dict[str, dict[str, object]]:
    project.run_command(f"parse {arguments}")
    found = project.read_json("target/manifest.json")["nodes"]
    return {node["name"]: node for node in found.values()}


def test_links_are_followed_and_loops_are_not(project: Project) -> None:
    project.write_files({"real/a.sql": ONE, "shared/b.sql": ONE, "single.sql": ONE})
    (project.root / "models").symlink_to("real")
    (project.root / "real/more").symlink_to("../shared")
    (project.root / "real/c.sql").symlink_to("../single.sql")
    (project.root / "real/again").symlink_to(".")
    (project.root / "shared/up").symlink_to("..")
    paths = {node["original_file_path"] for node in read_nodes(project).values()}
    assert paths == {"models/a.sql", "models/more/b.sql", "models/c.sql"}


def test_vars_file_serves_models_and_the_project_file(project: Project) -> None:
    project.write_files(
        {
            "vars.yml": "vars: {kind: table, label: pots}",
            "dbt_project.yml": "name: shop\nprofile: shop\n"
            "models: {+materialized: \"{{ var('kind') }}\"}",
            "models/a.sql": "{{ config(alias=var('label')) }}" + ONE,
        }
    )
    project.run_command("run")
    tables = "select table_name, table_type from information_schema.tables where table_schema <> '_drumlin'"
    assert project.fetch_rows(tables) == [("pots", "BASE TABLE")]


def test_each_warehouse_has_its_own_quoting_and_target(project: Project) -> None:
    project.write_files(
        {
            "models/a.sql": "{{ config(alias=target.user ~ target.get('password', '')) }}" + ONE,
            "profiles.yml": """
shop:
  outputs:
    pg: {type: postgres, host: 127.0.0.1, user: ann, pass: "a{{b", dbname: db, schema: s}
    sf: {type: snowflake, account: a, host: 127.0.0.1, user: bo, password: p, database: db, schema: s}
""",
        }
    )
    assert read_nodes(project, "--target pg")["a"]["relation_name"] == '"db"."s"."ann"'
    assert read_nodes(project, "--target sf")["a"]["relation_name"] == "db.s.bo"


def test_a_secret_serves_the_profile_and_is_never_shown(project: Project) -> None:
    project.write_profile(external_root="{{ env_var('DBT_ENV_SECRET_KEY') }}")
    project.write_files({"models/a.sql": "{{ log('root ' ~ target.external_root, true) }}" + ONE})
    result = project.run_command("parse", env=SECRET)
    assert result.contains("root *****")
    assert not result.contains("sesame")


def test_a_secret_is_rejected_in_a_model(project: Project) -> None:
    project.write_files({"models/a.sql": "select '{{ env_var('DBT_ENV_SECRET_KEY') }}'"})
    result = project.run_command("parse", exit_code=2, env=SECRET)
    assert result.contains("only in profiles.yml")
    assert not result.contains("sesame")


@pytest.mark.parametrize(
    "field",
    ["password: sesame: [", "pass: *sesame ", "password: !sesame ", "token: '{{ sesame() }}'"],
)
def test_a_broken_profile_does_not_show_its_secret(project: Project, field: str) -> None:
    project.write_files({"profiles.yml": f"shop:\n  outputs:\n    default: {{{field}}}\n"})
    result = project.run_command("parse", exit_code=2)
    assert result.contains("profiles.yml:3")
    assert not result.contains("sesame")
