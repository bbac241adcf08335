"""The database, backup and journal that commit 7a53150 wrote open and continue. See README.md."""

import json
import tarfile
from datetime import datetime
from pathlib import Path

import pytest

from contract.test_stale_logic import find_stale_tables
from support import Project
from support.site import read_site_data
from upgrade.create_archive import JOURNAL, ROOT_PLACEHOLDER, create_project

ARCHIVE = Path(__file__).with_name("7a53150.tar.xz")
COUNT_LOGIC_RECORDS = "select count(*) from _drumlin_records where kind = 'logic'"
JANUARY, FEBRUARY, MARCH = (datetime(2026, month, 1) for month in (1, 2, 3))
ORDERS = [(1, 1000), (2, 2000), (3, 3000)]
VERSIONS = [("bronze", JANUARY, FEBRUARY), ("silver", FEBRUARY, None)]


def extract_project(root: Path, executable: Path) -> Project:
    project = create_project(root, executable)
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(root, filter="data")
    project.write_files({JOURNAL: project.read_file(JOURNAL).replace(ROOT_PLACEHOLDER, str(root))})
    return project


@pytest.fixture(params=["untouched", "after_write"])
def project(request: pytest.FixtureRequest, tmp_path: Path, executable: Path) -> Project:
    """The archived state, either untouched or after this build has added records to each schema.

    A change of the records' format may take effect on the first write, so each test runs on both.
    """
    project = extract_project(tmp_path, executable)
    if request.param == "after_write":
        project.write_files(
            {
                "models/added.sql": "{{ config(materialized='incremental') }} select 1 as id",
                "models/added.yml": "sources: [{name: extra, schema: raw, tables:"
                " [{name: added, config: {meta: {load: {files: added.csv}}}}]}]",
                "added.csv": "id\n1\n",
            }
        )
        project.run_command("load -s source:extra --target-path other_target")
        project.run_command("run -s added --target-path other_target")
    return project


def fetch_orders(project: Project) -> list[tuple]:
    return project.fetch_rows("select id, cents from fct_orders order by id")


def fetch_source_ids(project: Project) -> list[int]:
    return [id for (id,) in project.fetch_rows("select id from raw.orders order by id")]


def fetch_quantities(project: Project, table: str) -> list[tuple]:
    return project.fetch_rows(f"select year(occurred_on), quantity from {table} order by 1")


def fetch_versions(project: Project) -> list[tuple]:
    return project.fetch_rows("select tier, dbt_valid_from, dbt_valid_to from members order by 2")


def check_load_continues(project: Project) -> None:
    project.write_files({"landing/c.csv": "id,amount\n2,25\n4,40\n"})
    project.run_command("load")
    assert fetch_source_ids(project) == [1, 2, 2, 3, 4]
    project.run_command("run -s +fct_orders")
    assert fetch_orders(project) == [(1, 1000), (2, 2500), (3, 3000), (4, 4000)]


def check_pending_batch_is_filled(project: Project) -> None:
    project.execute_sql("update raw_events set quantity = '2'")
    project.run_command("run -s +yearly_events")
    expected = [(2020, 1), (2021, 2), (2022, 1), (2023, 1)]
    assert fetch_quantities(project, "yearly_events") == expected


def check_snapshot_continues(project: Project) -> None:
    project.execute_sql("update raw_members set tier = 'gold', updated_at = '2026-03-01'")
    project.run_command("snapshot --warn-error")
    expected = [VERSIONS[0], ("silver", FEBRUARY, MARCH), ("gold", MARCH, None)]
    assert fetch_versions(project) == expected


def test_the_archive_has_every_record_kind_in_format_version_1(tmp_path, executable):
    project = extract_project(tmp_path, executable)
    records = "(from main._drumlin_records union all from raw._drumlin_records)"
    kinds = {"batch", "history", "loaded_file", "logic", "run", "snapshot"}
    stored = project.fetch_rows(f"select format_version, kind from {records}")
    assert set(stored) == {(1, kind) for kind in kinds}
    states = project.fetch_rows(
        f"select split_part(detail, ' ', 1) from {records} where kind = 'batch'"
    )
    assert {state for (state,) in states} == {"adopted", "owed", "restarted", "written"}
    assert project.read_json("vault/manifest.json")["format_version"] == 1


def test_no_file_is_loaded_twice(project):
    project.run_command("load")
    assert fetch_source_ids(project) == [1, 2, 3]


def test_a_changed_file_is_rejected(project):
    project.write_files({"landing/deleted_rows.csv": "id,amount\n9,91\n"})
    assert project.run_command("load", exit_code=1).contains("deleted_rows.csv")
    assert fetch_source_ids(project) == [1, 2, 3]


def test_the_incremental_model_merges_a_new_file(project):
    check_load_continues(project)


def test_the_microbatch_model_fills_only_its_pending_batch(project):
    check_pending_batch_is_filled(project)


def test_a_preexisting_microbatch_table_resumes_at_its_last_preexisting_batch(project):
    project.execute_sql("update raw_events set quantity = '2'")
    project.run_command("run -s preexisting_events")
    expected = [(2020, 1), (2021, 1), (2022, 2), (2023, 1)]
    assert fetch_quantities(project, "preexisting_events") == expected


def test_the_snapshot_adds_a_version(project):
    check_snapshot_continues(project)


def test_a_model_cannot_replace_the_snapshot(project):
    (project.root / "snapshots/members.sql").unlink()
    project.write_files({"models/members.sql": "{{ config(materialized='table') }} select 1 as id"})
    project.run_command("run -s members", exit_code=1)
    assert fetch_versions(project) == VERSIONS


def test_plan_finds_nothing_stale_until_the_logic_changes(project):
    nodes = json.loads(project.run_command("plan --output json").output)["nodes"]
    assert [node["name"] for node in nodes if node["refusal"]] == []
    assert find_stale_tables(project) == {}
    model = project.read_file("models/stg_orders.sql")
    project.write_files({"models/stg_orders.sql": model.replace("amount", "-amount as amount")})
    assert find_stale_tables(project) == {"fct_orders": ["stg_orders:SQL"]}


def test_migrating_the_logic_records_keeps_a_fresh_table_fresh(project):
    model = project.read_file("models/stg_orders.sql")
    project.run_command("run -s +fct_orders")
    assert find_stale_tables(project) == {}
    record_count = project.fetch_value(COUNT_LOGIC_RECORDS)
    project.run_command("run -s +fct_orders")
    assert project.fetch_value(COUNT_LOGIC_RECORDS) == record_count
    project.write_files({"models/stg_orders.sql": model.replace("amount", "amount, 1 as unread")})
    assert find_stale_tables(project) == {}
    project.write_files({"models/stg_orders.sql": model.replace("amount", "-amount as amount")})
    assert find_stale_tables(project) == {"fct_orders": ["stg_orders:SQL"]}


def test_migrating_the_logic_records_keeps_a_stale_table_stale(project):
    model = project.read_file("models/stg_orders.sql")
    project.write_files({"models/stg_orders.sql": model.replace("amount", "-amount as amount")})
    for _ in range(2):
        assert project.run_command("run -s +fct_orders").contains("older logic of stg_orders")
    project.run_command("run -s logic:stale --full-refresh")
    assert find_stale_tables(project) == {}


def test_verify_passes_until_a_row_changes(project):
    command = "verify -s fct_orders preexisting_events members"
    assert project.run_command(command).contains("PASS=3")
    project.execute_sql("update fct_orders set cents = 0 where id = 1")
    project.run_command(command, exit_code=1)
    project.run_command(f"{command} --repair")
    assert fetch_orders(project) == ORDERS


def test_retry_does_not_repeat_the_model_that_committed(project):
    assert project.fetch_value("select run_count from run_summary") == 1
    project.run_command("retry")
    assert project.fetch_value("select run_count from run_summary") == 2


def test_the_site_reads_the_row_counts_of_earlier_runs(project):
    project.run_command("docs generate")
    writes = read_site_data(project)["nodes"]["fct_orders"]["history"]["writes"]
    assert sum(write["counts"]["inserted"] for write in writes) == len(ORDERS)


def test_restore_over_the_same_tables_changes_nothing(project):
    project.run_command("restore --from vault")
    assert fetch_versions(project) == VERSIONS
    assert fetch_orders(project) == ORDERS
    assert fetch_source_ids(project) == [1, 2, 3]


def test_restored_tables_continue_from_the_records_of_the_backup(project):
    project.execute_sql(
        "drop schema raw cascade; drop table _drumlin_records;"
        "drop table fct_orders; drop table yearly_events; drop table members"
    )
    project.run_command("restore --from vault")
    assert fetch_versions(project) == VERSIONS
    assert fetch_orders(project) == ORDERS
    check_load_continues(project)
    check_pending_batch_is_filled(project)
    check_snapshot_continues(project)


def test_a_backup_that_was_already_merged_is_not_merged_again(project):
    project.run_command("restore --from first_vault")
    assert fetch_versions(project) == VERSIONS
