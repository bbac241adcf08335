"""Generations of a backup, the relation that each belongs to, and format version 1."""

import shutil
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pytest
import yaml

# Written by drumlin 0.1.0, the last release with format version 1.
VERSION_1_BACKUP = Path(__file__).with_name("format_version_1")
ORDERS = "{{ config(materialized='table') }} select {{ var('n', 0) }} as n"


def save_orders(project, number, flags="", target="dev"):
    project.run_command(f"run --vars 'n: {number}' -t {target}")
    project.run_command(f"backup --to vault -s orders -t {target} {flags}")
    return project.read_json("vault/manifest.json")["tables"][-1]["saved_at"]


def write_targets(project, **settings_by_target):
    profile = project.warehouse.get_profile()
    outputs = {name: profile | settings for name, settings in settings_by_target.items()}
    project.write_files(
        {"profiles.yml": yaml.safe_dump({"shop": {"target": "dev", "outputs": outputs}})}
    )


@pytest.fixture
def duckdb_project(create_project):
    project = create_project("duckdb")
    project.write_files({"models/orders.sql": ORDERS})
    return project


def test_restore_at_chooses_among_the_kept_generations(project):
    project.write_files({"models/orders.sql": ORDERS})
    times = [save_orders(project, number, "--keep 2") for number in (1, 2, 3)]
    assert len(list(project.root.glob("vault/*.parquet"))) == 2
    project.run_command(f"restore --from vault --at {times[1]} --replace")
    assert project.fetch_rows("select n from orders") == [(2,)]
    assert project.run_command(
        f"restore --from vault --at {times[0]} --replace", exit_code=1
    ).contains(times[1])
    project.run_command("restore --from vault --replace")
    assert project.fetch_rows("select n from orders") == [(3,)]


def test_seven_generations_are_kept_by_default(duckdb_project):
    project = duckdb_project
    for number in (0, 1, 0, 3, 4, 5, 6, 7):
        save_orders(project, number)
    oldest, shared, *others = project.read_json("vault/manifest.json")["tables"]
    assert len(others) == 5
    for table, expected in ((oldest, 1), (shared, 0)):
        project.run_command(f"restore --from vault --replace --at {table['saved_at']}")
        assert project.fetch_rows("select n from orders") == [(expected,)]
    assert project.run_command("backup --to vault --keep 0", exit_code=2).contains("at least 1")


@pytest.mark.parametrize("other", [{"schema": "other"}, {"path": "other/warehouse.duckdb"}])
def test_another_relation_is_restored_only_on_request(duckdb_project, other):
    project = duckdb_project
    (project.root / "other").mkdir()
    write_targets(project, dev={}, prod=other)
    save_orders(project, 1, target="prod")
    assert project.run_command("restore --from vault -t dev --replace", exit_code=1).contains(
        "--origin prod"
    )
    assert (
        project.fetch_rows("select * from information_schema.tables where table_schema = 'main'")
        == []
    )

    save_orders(project, 2, "--keep 1")
    save_orders(project, 3, "--keep 1", target="prod")
    project.execute_sql("drop table main.orders")
    project.run_command("restore --from vault")
    assert project.fetch_rows("select n from main.orders") == [(2,)]
    assert project.run_command("restore --from vault --origin absent", exit_code=1).contains(
        "matches none"
    )
    project.run_command("restore --from vault --origin prod --replace")
    assert project.fetch_rows("select n from main.orders") == [(3,)]


def test_a_move_to_another_warehouse_fills_only_an_empty_table(duckdb_project, create_project):
    save_orders(duckdb_project, 1)
    destination = create_project("postgres")
    destination.write_files({"models/orders.sql": ORDERS})
    shutil.copytree(duckdb_project.root / "vault", destination.root / "vault")
    destination.run_command("run")
    assert destination.run_command("restore --from vault --replace", exit_code=1).contains(
        "--origin dev"
    )
    destination.execute_sql("drop table orders")
    write_targets(destination, dev={}, prod={})
    destination.run_command("restore --from vault", env={"DBT_TARGET": "prod"}, exit_code=1)
    destination.run_command("restore --from vault --target prod")
    assert destination.fetch_rows("select n from orders") == [(1,)]


def test_a_version_1_backup_restores_also_after_newer_backups(duckdb_project):
    project = duckdb_project
    snapshot = "{{ config(unique_key='id', strategy='timestamp', updated_at='changed_at') }}"
    project.write_files(
        {
            "snapshots/members.sql": f"{{% snapshot members %}}{snapshot} select 1 {{% endsnapshot %}}"
        }
    )
    shutil.copytree(VERSION_1_BACKUP, project.root / "vault")
    saved_at = max(
        table["saved_at"] for table in project.read_json("vault/manifest.json")["tables"]
    )
    january, february = datetime(2026, 1, 1), datetime(2026, 2, 1)

    def assert_restore_succeeds(flags):
        project.execute_sql("drop table if exists orders; drop table if exists members")
        project.run_command(f"restore --from vault {flags}")
        assert project.fetch_rows("select * from orders order by id") == [
            (1, "bronze", Decimal("12.50"), january),
            (2, None, Decimal("-0.01"), january),
        ]
        versions = "select id, tier, dbt_valid_from, dbt_valid_to from members order by 1, 3"
        assert project.fetch_rows(versions) == [
            (1, "bronze", january, february),
            (1, "gold", february, None),
            (2, None, january, None),
        ]

    assert_restore_succeeds("")
    write_targets(project, dev={}, other={"path": "other.duckdb"})
    save_orders(project, 1, "--keep 1", target="other")
    assert_restore_succeeds("")
    save_orders(project, 2, "--keep 1")
    assert_restore_succeeds(f"--at {saved_at}")


def test_clean_keeps_a_backup_under_the_target_directory(duckdb_project):
    project = duckdb_project
    project.run_command("run")
    project.run_command("backup --to target/vault -s orders")
    assert project.run_command("clean").contains("Kept")
    assert [path.name for path in (project.root / "target").iterdir()] == ["vault"]
    project.run_command("restore --from target/vault")
