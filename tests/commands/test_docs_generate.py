"""What `docs generate` leaves in the target directory."""


def test_the_catalog_has_the_stored_comments(project):
    project.write_files(
        {"models/one.sql": "{{ config(materialized='table') }} select 1 as id, 2 as other"}
    )
    project.run_command("run")
    project.execute_sql("comment on table one is 'Ones'; comment on column one.id is 'The key'")
    project.run_command("docs generate")
    table = project.read_json("target/catalog.json")["nodes"]["model.shop.one"]
    assert table["metadata"]["comment"] == "Ones"
    assert [column["comment"] for column in table["columns"].values()] == ["The key", None]


def test_without_compiling_the_manifest_keeps_its_sql(project):
    project.write_files({"models/one.sql": "select {{ 1 + 1 }} as id"})
    project.run_command("compile")
    project.run_command("docs generate --no-compile")
    model = project.read_json("target/manifest.json")["nodes"]["model.shop.one"]
    assert model["compiled_code"] == "select 2 as id"


def test_assets_are_copied_but_never_into_themselves(project):
    project.write_files(
        {
            "dbt_project.yml": "name: shop\nprofile: shop\nasset-paths: [images/, absent, ., ..]",
            "images/flow/chart.svg": "<svg/>",
            "models/one.sql": "select 1 as id",
        }
    )
    for _ in range(2):
        assert project.run_command("docs generate").contains("asset path . is not copied")
    assert project.read_file("target/images/flow/chart.svg") == "<svg/>"
    assert not (project.root / "target/target").exists()
