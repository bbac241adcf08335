"""How Cosmos and dagster-dbt call the executable. tests/integrations runs the real ones."""

import json
import re
from pathlib import Path

from support import Project

LISTED = "name unique_id resource_type depends_on original_file_path tags config freshness fqn"
FILES = {
    "landing/a.csv": "id\n1\n",
    "models/parcels.sql": "{{ config(materialized='table') }} from {{ source('raw', 'scans') }}",
    "models/sources.yml": """
sources:
  - name: raw
    tables:
      - name: scans
        colums: []
        config:
          freshness: {warn_after: {count: 1, period: day}}
          loaded_at_field: _loaded_at
          meta: {load: {files: 'landing/*.csv'}}
""",
}


def create_symlink_copy(project: Project, directory: Path) -> Project:
    """Create a directory of symlinks to the project's entries, as Cosmos does for each command."""
    copy = Project(directory, project.executable, project.warehouse)
    copy.write_profile(path=str(project.warehouse.path))
    (directory / "dbt_project.yml").unlink()
    for name in ("dbt_project.yml", "landing", "models"):
        (directory / name).symlink_to(project.root / name)
    return copy


def test_a_symlink_directory_is_listed_with_its_own_paths(project: Project, tmp_path: Path) -> None:
    project.write_files(FILES)
    output = create_symlink_copy(project, tmp_path / "a").run_command(
        f"ls --output json --output-keys {LISTED}"
    )
    assert output.contains("colums")
    assert "Error" not in output.output  # which Cosmos treats as a failure
    model, source = (json.loads(line) for line in output.output.splitlines() if line[:1] == "{")
    assert set(model) == set(LISTED.split()) - {"freshness"}
    assert model["original_file_path"] == "models/parcels.sql"
    assert model["depends_on"]["nodes"] == [source["unique_id"]]
    assert source["freshness"]["warn_after"] == {"count": 1, "period": "day"}


def test_symlink_directories_share_the_loaded_file_records(
    project: Project, tmp_path: Path
) -> None:
    project.write_files(FILES)
    create_symlink_copy(project, tmp_path / "monday").run_command("load")
    project.write_files({"landing/b.csv": "id\n2\n"})
    create_symlink_copy(project, tmp_path / "tuesday").run_command("load")
    project.run_command("load")
    rows = project.fetch_rows("select id, _loaded_file from raw.scans order by id")
    assert rows == [(1, "landing/a.csv"), (2, "landing/b.csv")]


def test_a_reader_of_json_events_finds_the_manifest_while_nodes_run(project: Project) -> None:
    project.write_files(
        {
            "models/seen.sql": "{{ config(materialized='table') }}"
            " select content from read_text('target/manifest.json')"
        }
    )
    project.run_command("build --log-format json")
    assert "model.shop.seen" in json.loads(project.fetch_value("select content from seen"))["nodes"]
    assert project.read_json("target/manifest.json")["nodes"]["model.shop.seen"]["compiled"]


def test_the_first_version_shown_is_that_of_dbt_core(project: Project) -> None:
    assert re.findall(r"\d+\.\d+\.\d+", project.run_command("--version").output)[0] == "1.12.8"
