"""Runs project/ with a released executable, and archives the state that it leaves.

PYTHONPATH=tests python -m upgrade.create_archive EXECUTABLE ARCHIVE
"""

import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from support import DuckDb, Project

PROJECT_DIRECTORY = Path(__file__).with_name("project")
JOURNAL = "target/run_journal.jsonl"
ROOT_PLACEHOLDER = "{root}"  # replaces the project's absolute path in the journal
ARCHIVED_PATHS = [DuckDb.FILE, "first_vault", "vault", JOURNAL]


def create_project(root: Path, executable: Path) -> Project:
    shutil.copytree(PROJECT_DIRECTORY, root, dirs_exist_ok=True)
    return Project(root, executable, DuckDb(root))


def build_orders(project: Project) -> None:
    """Write `loaded_file`, `logic` and `run` records."""
    project.run_command("load")
    # Only the records now show that deleted_rows.csv was loaded.
    project.execute_sql("delete from raw.orders where id = 9")
    project.run_command("run -s +fct_orders")


def build_events(project: Project) -> None:
    """Write `batch` records: 2021 fails and stays pending, and one table predates drumlin."""
    project.execute_sql("""
        create table raw_events as
        select make_date(year, 6, 1) as occurred_on, if(year = 2021, 'invalid', '1') as quantity
        from range(2020, 2024) as years(year);
        create table preexisting_events as
        select occurred_on, 1 as quantity from raw_events where occurred_on < '2023-01-01'""")
    window = "--event-time-start {}-01-01 --event-time-end 2024-01-01"
    project.run_command(f"run -s +yearly_events {window.format(2020)}", exit_code=1)
    project.run_command(f"run -s preexisting_events {window.format(2023)}")
    project.execute_sql("update raw_events set quantity = '1'")


def build_members(project: Project) -> None:
    """Write `snapshot` and `history` records: the table is lost, restarted and restored."""
    project.execute_sql(
        "create table raw_members as select 1 as id, 'bronze' as tier,"
        " timestamp '2026-01-01' as updated_at"
    )
    project.run_command("snapshot")
    project.run_command("backup --to first_vault")
    project.execute_sql(
        "drop table members; update raw_members set tier = 'silver', updated_at = '2026-02-01'"
    )
    project.run_command("snapshot")
    project.run_command("restore --from first_vault")


def kill_run_after_commit(project: Project) -> None:
    """Leave a journal in which `run_log` has started and not ended, although it has committed."""
    project.run_command("run -s run_log+")
    with project.start_command("run -s run_log+", {"STALL": "yes"}) as process:
        try:
            assert any("stalling" in line for line in process.stdout)
        finally:
            process.kill()
    project.execute_sql("checkpoint")


def reset_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main() -> None:
    executable, archive_path = map(Path, sys.argv[1:])
    with tempfile.TemporaryDirectory() as directory:
        project = create_project(Path(directory), executable.absolute())
        build_orders(project)
        build_events(project)
        build_members(project)
        project.run_command("backup --to vault -s members fct_orders yearly_events source:raw")
        kill_run_after_commit(project)
        journal = project.read_file(JOURNAL).replace(directory, ROOT_PLACEHOLDER)
        project.write_files({JOURNAL: journal})
        with tarfile.open(archive_path, "w:xz") as archive:
            for path in ARCHIVED_PATHS:
                archive.add(project.root / path, path, filter=reset_owner)


if __name__ == "__main__":
    main()
