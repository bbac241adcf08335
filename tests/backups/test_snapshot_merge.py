"""Restoring a snapshot merges the backup with the table's current history."""

import json
import os
import random
import shutil

import pytest

TIMESTAMP = {"strategy": "timestamp", "updated_at": "changed_at"}
CHECK = {"strategy": "check", "check_cols": ["tier"]}
FAR_FUTURE_CONFIG = {"dbt_valid_to_current": "cast('9999-12-31' as timestamp)"}
INTEGRITY_VIOLATIONS = """
    with versions as (
        select *, nullif(dbt_valid_to, cast('9999-12-31' as timestamp)) as ended from members)
    select 'id', dbt_scd_id from versions group by 2 having count(*) > 1
    union all select 'backwards', dbt_scd_id from versions where ended < dbt_valid_from
    union all select 'overlap', a.dbt_scd_id from versions a join versions b
    on a.id = b.id and a.dbt_scd_id <> b.dbt_scd_id
    and (a.ended is null or b.dbt_valid_from < a.ended)
    and (b.ended is null or a.dbt_valid_from < b.ended)"""
STARTS = "select id, tier, dbt_scd_id, dbt_updated_at, dbt_valid_from from members"


def configure_snapshot(project, config):
    snapshot = {"name": "members", "relation": "source('raw', 'raw_members')"}
    project.write_files(
        {
            "snapshots/members.yml": json.dumps(
                {"snapshots": [snapshot | {"config": {"unique_key": "id"} | config}]}
            ),
            "models/raw.yml": "sources: [{name: raw, schema: main, tables: [{name: raw_members}]}]",
        }
    )


def run_snapshot(project, members, extra=""):
    """Runs the snapshot on (id, tier, month of the change)."""
    rows = ", ".join(f"({key}, '{tier}', '2026-{month:02}-01')" for key, tier, month in members)
    project.execute_sql(f"""
        drop table if exists raw_members;
        create table raw_members as select id, cast(tier as varchar) as tier,
            cast(changed_at as timestamp) as changed_at{extra}
        from (values {rows}) as v(id, tier, changed_at)""")
    return project.run_command("snapshot")


def fetch_versions(project):
    """Each version as (id, tier, start month, end month), where 0 means the run time."""

    def get_month(time):
        is_sources = time and time.year == 2026 and time.day == 1 and not time.microsecond
        return None if not time or time.year == 9999 else time.month if is_sources else 0

    rows = project.fetch_rows(
        "select id, tier, dbt_valid_from, dbt_valid_to from members order by 1, 3"
    )
    return [(key, tier, get_month(start), get_month(end)) for key, tier, start, end in rows]


def test_the_backup_is_merged_before_a_restarted_history(project):
    configure_snapshot(project, TIMESTAMP | {"hard_deletes": "invalidate"})
    first = [(1, "a", 1), (2, "same", 1), (3, "gone", 1), (4, "back", 1), (5, "late", 5)]
    assert not run_snapshot(project, first, ", 'x' as dropped").contains("restore")
    run_snapshot(project, [(1, "b", 2), *first[1:3], first[4]], ", 'x' as dropped")
    project.run_command("backup --to vault")
    saved = set(project.fetch_rows(STARTS))
    project.execute_sql("drop table members")

    fresh = [(1, "c", 3), first[1], first[3], (5, "early", 4), (6, "new", 3)]
    assert run_snapshot(project, fresh, ", 7 as added").contains("drumlin restore")
    assert project.run_command("backup --to vault", exit_code=1).contains("no longer has")
    assert project.run_command("restore --from vault").contains("merged")

    merged = [
        *[(1, "a", 1, 2), (1, "b", 2, 3), (1, "c", 3, None), (2, "same", 1, None)],
        *[(3, "gone", 1, 0), (4, "back", 1, 0), (4, "back", 0, None)],
        *[(5, "late", 5, 0), (5, "early", 0, None), (6, "new", 3, None)],
    ]
    assert fetch_versions(project) == merged
    assert saved <= set(project.fetch_rows(STARTS))
    assert project.fetch_rows("select dropped, added from members where id = 2") == [("x", 7)]
    assert project.fetch_rows(INTEGRITY_VIOLATIONS) == []
    assert project.run_command("restore --from vault").contains("No-op")
    assert run_snapshot(project, fresh, ", 7 as added").contains("0 opened, 0 closed")

    run_snapshot(project, [(1, "d", 4), *fresh[1:]], ", 7 as added")
    continued = fetch_versions(project)
    assert project.run_command("restore --from vault", exit_code=1).contains("has continued")
    assert fetch_versions(project) == continued
    project.run_command("backup --to vault")


def test_a_history_dated_by_run_time_is_merged_with_its_deletions(project):
    configure_snapshot(project, CHECK | FAR_FUTURE_CONFIG | {"hard_deletes": "new_record"})
    run_snapshot(project, [(1, "a", 1), (2, "same", 1), (3, "gone", 1), (4, "back", 1)])
    run_snapshot(project, [(1, "a", 1), (2, "same", 1), (3, "gone", 1)])
    project.run_command("backup --to vault")
    project.execute_sql("drop table members")
    fresh = [(1, "b", 1), (2, "same", 1), (4, "back", 1)]
    run_snapshot(project, fresh)
    kept = set(project.fetch_rows(STARTS))
    project.run_command("restore --from vault")

    assert kept <= set(project.fetch_rows(STARTS))
    assert project.fetch_rows(INTEGRITY_VIOLATIONS) == []
    marks = project.fetch_rows("select id, dbt_is_deleted from members order by 1, dbt_valid_from")
    assert " ".join(f"{key}{mark[0]}" for key, mark in marks) == "1F 1F 2F 2F 3F 3T 4F 4T 4F"
    assert project.fetch_value("select count(*) from members where dbt_valid_to is null") == 0
    assert not project.run_command("history members --at 2999-01-01").contains("gone")
    assert project.run_command("history members --at 2999-01-01 --key 3").contains("gone")
    assert run_snapshot(project, fresh).contains("0 opened, 0 closed")


@pytest.mark.parametrize("source, target", [("duckdb", "snowflake"), ("snowflake", "postgres")])
def test_a_snapshot_moves_and_takes_the_new_config(create_project, source, target):
    source, target = create_project(source), create_project(target)
    configure_snapshot(source, TIMESTAMP | FAR_FUTURE_CONFIG)
    run_snapshot(source, [(1, "a", 1)])
    run_snapshot(source, [(1, "b", 2)])
    source.run_command("backup --to vault")
    shutil.copytree(source.root / "vault", target.root / "vault")

    renamed = {
        "snapshot_meta_column_names": {"dbt_scd_id": "version"},
        "hard_deletes": "new_record",
    }
    configure_snapshot(target, TIMESTAMP | renamed)
    target.run_command("restore --from vault")
    (target.root / "snapshots/members.yml").unlink()
    target.write_files({"models/members.sql": "select 1 as id"})
    assert target.run_command("run", exit_code=1).contains("holds the history of a snapshot")

    (target.root / "models/members.sql").unlink()
    configure_snapshot(target, TIMESTAMP | renamed)
    assert run_snapshot(target, [(1, "c", 3)]).contains("1 opened, 1 closed")
    assert fetch_versions(target) == [(1, "a", 1, 2), (1, "b", 2, 3), (1, "c", 3, None)]
    assert target.fetch_value("select count(distinct version) from members") == 3


@pytest.mark.parametrize("config", [TIMESTAMP, CHECK])
def test_an_outdated_table_is_updated_and_an_older_history_is_unchanged(create_project, config):
    project = create_project("duckdb")
    configure_snapshot(project, config)
    for month, tier in enumerate("abc", 1):
        run_snapshot(project, [(1, tier, month), (2, "same", 1)])
        project.run_command(f"backup --to {tier}")
    complete_rows = project.fetch_rows("from members order by all")
    assert project.run_command("restore --from c").contains("No-op")
    assert project.run_command("restore --from b", exit_code=1).contains("has continued")

    for loss_statement in ("drop table members", "delete from members"):
        project.execute_sql(loss_statement)
        project.run_command("restore --from a")
        project.run_command("restore --from c")
        assert project.fetch_rows("from members order by all") == complete_rows

    project.execute_sql("alter table members rename to aside")
    run_snapshot(project, [(1, "d", 4)])
    project.run_command("backup --to later")
    project.execute_sql("drop table members; alter table aside rename to members")
    assert project.run_command("restore --from later", exit_code=1).contains(
        "older history of id = "
    )
    assert project.fetch_rows("from members order by all") == complete_rows


@pytest.mark.parametrize("kind", ["duckdb", "postgres"])
def test_a_snapshot_dropped_with_its_schema_is_reported(create_project, kind):
    project = create_project(kind)
    configure_snapshot(project, TIMESTAMP | {"schema": "past"})
    run_snapshot(project, [(1, "a", 5)])
    project.run_command("backup --to vault")
    project.execute_sql("drop schema main_past cascade")
    assert run_snapshot(project, [(1, "b", 6)]).contains("drumlin restore")
    assert project.run_command("restore --from vault").contains("merged")
    assert not run_snapshot(project, [(1, "b", 6)]).contains("restore")

    other_project = create_project(kind)
    configure_snapshot(other_project, TIMESTAMP | {"schema": "past"})
    if kind == "duckdb":
        other_project.write_profile(path=f"./{other_project.warehouse.get_profile()['path']}")
    shutil.copytree(project.root / "target", other_project.root / "target")
    assert not run_snapshot(other_project, [(1, "a", 5)]).contains("restore")


def test_a_later_backup_fills_the_gap_that_an_earlier_one_left(create_project):
    project = create_project("duckdb")
    configure_snapshot(project, TIMESTAMP)
    for month, tier in enumerate("ab", 1):
        run_snapshot(project, [(1, tier, month)])
        project.run_command(f"backup --to {tier}")
    project.execute_sql("drop table members")
    run_snapshot(project, [(1, "c", 3)])
    project.run_command("restore --from a")
    project.run_command("restore --from b")
    assert fetch_versions(project) == [(1, "a", 1, 2), (1, "b", 2, 3), (1, "c", 3, None)]


def test_a_column_that_only_the_backup_has_is_restored(create_project):
    project = create_project("duckdb")
    configure_snapshot(project, TIMESTAMP)
    run_snapshot(project, [(1, "a", 1)], ", 'x' as dropped")
    project.run_command("backup --to vault")
    project.execute_sql("drop table members")
    run_snapshot(project, [(1, "a", 1)])
    assert project.run_command("backup --to vault", exit_code=1).contains("the column dropped")
    project.run_command("restore --from vault")
    assert project.fetch_rows("select id, dropped, dbt_valid_to from members") == [(1, "x", None)]


def test_current_rows_stay_current_in_a_zone_other_than_utc(create_project):
    project = create_project("postgres")
    project.execute_sql(f"alter database {project.warehouse.name} set timezone = 'Asia/Kolkata'")
    project.execute_sql("set timezone = 'UTC'")
    zoned = {"updated_at": "zoned", "dbt_valid_to_current": "cast('9999-12-31' as timestamptz)"}
    configure_snapshot(project, TIMESTAMP | zoned)
    extra = ", cast(changed_at as timestamptz) as zoned"
    run_snapshot(project, [(1, "a", 1)], extra)
    project.run_command("backup --to vault")
    project.execute_sql("drop table members")
    run_snapshot(project, [(1, "b", 2)], extra)
    project.run_command("restore --from vault")
    result = project.run_command("history members --key 1")
    assert result.contains("| 2026-01-01 00:00:00+00 | 2026-02-01 00:00:00+00 |")
    assert result.contains("| 2026-02-01 00:00:00+00 | current |")


@pytest.mark.parametrize("seed", range(int(os.environ.get("DRUMLIN_SEEDS", "3"))))
def test_random_losses_keep_every_guarantee(create_project, seed):
    project, rng = create_project("duckdb"), random.Random(seed)
    strategy = [TIMESTAMP, CHECK, CHECK | {"updated_at": "changed_at"}][seed % 3]
    deletes = ["ignore", "invalidate", "new_record"][(seed + seed // 3) % 3]
    configure_snapshot(
        project, strategy | {"hard_deletes": deletes} | (FAR_FUTURE_CONFIG if seed % 2 else {})
    )

    def run_random_snapshot():
        keys = rng.sample(range(60), 40)
        members = [(key, rng.choice("ab"), rng.randint(2, 5)) for key in keys]
        run_snapshot(project, members)
        return members

    for _ in range(2):
        run_random_snapshot()
    project.run_command("backup --to vault")
    saved = set(project.fetch_rows(STARTS))
    closed = "select dbt_scd_id, dbt_valid_to from members where year(dbt_valid_to) < 9999"
    ends = set(project.fetch_rows(closed))
    project.execute_sql("drop table members")
    for _ in range(rng.randint(1, 3)):
        members = run_random_snapshot()
    current = "select id, changed_at from members where coalesce(year(dbt_valid_to), 9999) = 9999"
    current_keys = {key for key, _ in project.fetch_rows(current)}
    project.run_command("restore --from vault")

    assert project.fetch_rows(INTEGRITY_VIOLATIONS) == []
    assert saved <= set(project.fetch_rows(STARTS))
    assert ends <= set(project.fetch_rows(closed))
    assert current_keys <= {key for key, _ in project.fetch_rows(current)}
    run_snapshot(project, members)
    assert project.fetch_rows(INTEGRITY_VIOLATIONS) == []
