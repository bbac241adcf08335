"""Corruption and overwriting of a backup directory, and restoring tables other than snapshots."""

import hashlib
import json
import os
import signal
import time

import pytest

SNAPSHOT = """{{% snapshot {0} %}}{{{{ config(unique_key='id', strategy='check', check_cols='all') }}}}
select 1 as id{{% endsnapshot %}}"""


@pytest.fixture
def saved(create_project):
    project = create_project("duckdb")
    project.write_files({f"snapshots/{name}.sql": SNAPSHOT.format(name) for name in ("one", "two")})
    project.run_command("snapshot")
    project.run_command("backup --to vault")
    return project


def read_backup_files(project):
    return {path.name: path.read_bytes() for path in (project.root / "vault").glob("[!.]*")}


def test_a_corrupt_backup_is_rejected_before_anything_is_restored(saved):
    intact_files = read_backup_files(saved)
    [name] = [name for name in intact_files if ".two." in name]

    def render_manifest(signed=False, version=2, **changes):
        document = json.loads(intact_files["manifest.json"]) | {"format_version": version}
        document["tables"][1] |= changes
        if signed:
            text = json.dumps(document["tables"], sort_keys=True)
            document["checksum"] = hashlib.sha256(text.encode()).hexdigest()
        return json.dumps(document)

    saved.write_files({"outside.parquet": intact_files[name]})
    saved.execute_sql("drop table one; drop table two")
    column = {"name": "id", "type": "int); select (1", "portable_type": "int"}
    for path, content, expected_message in [
        (name, intact_files[name][:-9], "truncated"),
        (name, intact_files[name][:9] + b"\xfe" + intact_files[name][10:], "checksum"),
        (name, None, "is missing"),
        ("manifest.json", None, "holds no backup"),
        ("manifest.json", intact_files["manifest.json"][:50], "cannot be read"),
        ("manifest.json", render_manifest(rows=2), "checksum"),
        ("manifest.json", render_manifest(version=4), "format version 4"),
        (
            "manifest.json",
            render_manifest(signed=True, file="../outside.parquet"),
            "in the backup directory",
        ),
        ("manifest.json", render_manifest(signed=True, columns=[column]), "is not a type"),
    ]:
        (saved.root / "vault" / path).unlink()
        saved.write_files({f"vault/{path}": content} if content else {})
        assert saved.run_command("restore --from vault", exit_code=1).contains(expected_message)
        assert saved.fetch_rows("show tables") == [("_drumlin_records",)]
        saved.write_files({f"vault/{path}": intact_files[path]})

    saved.write_files(
        {"vault/manifest.json": intact_files["manifest.json"].replace(b"\n", b"\r\n")}
    )
    saved.run_command("restore --from vault")
    assert saved.fetch_rows("select id from one union all select id from two") == [(1,), (1,)]


def test_a_backup_does_not_overwrite_a_more_complete_one(saved):
    intact_files = read_backup_files(saved)
    saved.execute_sql("drop table one")
    assert saved.run_command("backup --to vault -s one", exit_code=1).contains(
        "earlier backup is kept"
    )
    saved.run_command("snapshot")
    assert saved.run_command("backup --to vault -s one", exit_code=1).contains("--replace")
    assert read_backup_files(saved) == intact_files

    saved.run_command("backup --to vault -s one --replace --keep 1")
    assert {name for name in intact_files if name in read_backup_files(saved)} == {
        name for name in intact_files if ".one." not in name
    }
    assert len(read_backup_files(saved)) == 3
    assert saved.run_command("restore --from vault").output.count("No-op") == 2
    saved.run_command("backup --to target", exit_code=2)


def test_a_killed_backup_leaves_the_earlier_one(create_project):
    project = create_project("postgres")
    project.write_files({f"snapshots/{name}.sql": SNAPSHOT.format(name) for name in ("one", "two")})
    project.run_command("snapshot")
    project.run_command("backup --to vault")
    intact_files = read_backup_files(project)

    project.execute_sql("update one set id = 2; begin; lock table two")
    with project.start_command("backup --to vault") as backup:
        while not list(project.root.glob("vault/.*/snapshot.*")):
            assert backup.poll() is None
            time.sleep(0.02)
        assert project.run_command("backup --to vault", exit_code=2).contains("another backup")
        os.kill(backup.pid, signal.SIGKILL)
    project.execute_sql("commit")
    assert read_backup_files(project) == intact_files
    project.run_command("backup --to vault --keep 1")
    assert len(list((project.root / "vault").iterdir())) == 3


def test_newer_rows_of_a_model_are_replaced_only_on_request(project):
    model = "{{ config(materialized='incremental') }} select {{ var('n') }} + 0 as n"
    project.write_files({"models/log.sql": model})
    project.run_command("run --vars 'n: 1'")
    project.run_command("backup --to vault -s log --vars 'n: 1'")
    project.run_command("run --vars 'n: 1'")
    assert project.run_command("restore --from vault --vars 'n: 1'", exit_code=1).contains(
        "1 row that the backup"
    )
    assert project.fetch_rows("select n from log") == [(1,), (1,)]
    project.run_command("restore --from vault --replace --vars 'n: 1'")
    assert project.fetch_rows("select n from log") == [(1,)]


def test_files_loaded_after_the_backup_are_loaded_again(create_project):
    project = create_project("duckdb")
    source = "{name: raw, tables: [{name: sales, config: {meta: {load: {files: 'in/*.csv'}}}}]}"
    project.write_files({"models/raw.yml": f"sources: [{source}]", "in/1.csv": "id\n1\n"})
    project.run_command("load")
    project.run_command("backup --to vault -s source:raw")
    project.write_files({"in/2.csv": "id\n2\n"})
    project.run_command("load")
    project.execute_sql("drop table raw.sales")
    project.run_command("restore --from vault")
    project.run_command("load")
    assert project.fetch_rows("select id from raw.sales order by 1") == [(1,), (2,)]
