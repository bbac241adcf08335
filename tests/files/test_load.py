"""What the load cases cannot express: moved projects, file times, compression and large files."""

import gzip
import os
import shutil
import time
from pathlib import Path

import pytest

from support import DuckDb, Project


def declare_source(project: Project, files: str) -> None:
    table = f"{{name: parcels, config: {{meta: {{load: {{files: '{files}'}}}}}}}}"
    project.write_files({"models/sources.yml": f"sources: [{{name: raw, tables: [{table}]}}]"})


def test_a_moved_project_reloads_nothing(
    project: Project, tmp_path_factory: pytest.TempPathFactory
) -> None:
    declare_source(project, "in/*.csv")
    project.write_files({"in/a.csv": "id\n1\n"})
    project.run_command("load")
    root = Path(shutil.move(project.root, tmp_path_factory.mktemp("elsewhere") / "new [1]"))
    moved = Project(root, project.executable, DuckDb(root))
    moved.write_files({"in/b.csv": "id\n2\n"})
    moved.run_command("load")
    assert moved.fetch_rows("select id, _loaded_file from raw.parcels order by 1") == [
        (1, "in/a.csv"),
        (2, "in/b.csv"),
    ]


def test_a_change_that_keeps_size_and_time_is_seen(project: Project) -> None:
    declare_source(project, "in/*.csv")
    project.write_files({"in/a.csv": "id\n1\n"})
    time.sleep(3.1)  # until the file is old enough for its modification time to be trusted
    project.run_command("load")
    before = (project.root / "in/a.csv").stat()
    project.write_files({"in/a.csv": "id\n2\n"})
    os.utime(project.root / "in/a.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.run_command("load", exit_code=1).contains("in/a.csv has changed")


def test_compressed_files_load_and_unknown_formats_are_reported(project: Project) -> None:
    declare_source(project, "in/*")
    project.write_files(
        {
            "in/a.CSV.gz": gzip.compress(b"id;van\n1;a\n"),
            "in/b.jsonl.gz": gzip.compress(b'{"id": 2, "van": "b"}\n'),
            "in/c.xlsx": b"PK",
        }
    )
    assert project.run_command("load", exit_code=1).contains("cannot infer the format of in/c.xlsx")
    assert project.fetch_rows("select id, van from raw.parcels order by 1") == [(1, "a"), (2, "b")]


@pytest.mark.parametrize("command", ["load", "seed"])
def test_the_last_of_many_rows_counts_for_the_types(project: Project, command: str) -> None:
    declare_source(project, "seeds/*.csv")
    project.write_profile(settings={"preserve_insertion_order": False})
    rows = "".join(f"{i},{i},{i}\n" for i in range(50_000))
    project.write_files({"seeds/parcels.csv": f"id,code,kilos\n{rows}-1,007,0.5\n"})
    project.run_command(command)
    table = "raw.parcels" if command == "load" else "parcels"
    assert project.fetch_value(f"select count(*) from {table}") == 50_001
    assert project.fetch_rows(f"select code, kilos from {table} where id = -1") == [("007", 0.5)]


def test_a_json_key_on_the_last_line_is_a_column(project: Project) -> None:
    declare_source(project, "in/*")
    project.write_files({"in/a.jsonl": '{"id": 1}\n' * 50_000 + '{"id": 2, "note": "late"}\n'})
    project.run_command("load")
    assert project.fetch_value("select note from raw.parcels where id = 2") == "late"
