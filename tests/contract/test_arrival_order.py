"""Any permutation and batching of a change feed or a source history gives the reference table."""

import hashlib
import os
import random
from collections.abc import Sequence
from datetime import datetime, timedelta

import pytest

from support import Project

SEEDS = range(int(os.environ.get("DRUMLIN_SEEDS", "1")))
BATCH_COUNT = 4
# The last part is null in some keys. Delivery number N is loaded by the model `feed_N` or `snap_N`.
KEYS = [(tenant, code) for tenant in range(1, 5) for code in ("a", "b", None)]
FEED_MODEL = """
{{{{ config(materialized='incremental', incremental_strategy='{strategy}', unique_key=['tenant', 'code'],
          meta={{'keep_latest_by': 'lsn', 'delete_when': "op = 'D' -- a comment"}}) }}}}
select tenant, code, lsn, op from deliveries
where delivery = {delivery} and batch {{{{ '=' if is_incremental() else '<=' }}}} {{{{ var('batch') }}}}
"""
SNAPSHOT = """
{{% snapshot snap_{delivery} %}}
{{{{ config(strategy='timestamp', unique_key=['tenant', 'code'], updated_at='changed_at',
          meta={{'source_history': true}}, {settings}) }}}}
select tenant, code, changed_at, tier from deliveries
where delivery = {delivery} and batch = {{{{ var('batch') }}}}
{{% endsnapshot %}}
"""
END_OF_TIME = datetime(9999, 12, 31)

type Row = tuple[object, ...]


def insert_deliveries(
    project: Project, generator: random.Random, rows: Sequence[Row], delivery_count: int
) -> None:
    """Each delivery has all `rows`, and a quarter of them twice, in random batches."""
    values = []
    for delivery in range(delivery_count):
        delivered = [*rows, *generator.sample(rows, len(rows) // 4)]
        generator.shuffle(delivered)
        for row in delivered:
            cells = ", ".join("null" if cell is None else f"'{cell}'" for cell in row)
            values.append(f"({delivery}, {generator.randrange(BATCH_COUNT)}, {cells})")
    project.execute_sql("insert into deliveries values " + ", ".join(values))


def run_batches(project: Project, command: str) -> None:
    for batch in range(BATCH_COUNT):
        project.run_command(f"{command} --vars '{{batch: {batch}}}'")


@pytest.mark.parametrize("seed", SEEDS)
def test_a_change_feed_keeps_the_latest_change_of_each_key(project: Project, seed: int) -> None:
    generator = random.Random(seed)
    changes = [
        (*key, lsn, generator.choice(["U", "D", "D", None]))
        for key in KEYS
        for lsn in sorted(generator.sample(range(100), generator.randint(1, 6)))
    ]
    latest = {change[:2]: change for change in changes}
    expected = {change for change in latest.values() if change[3] != "D"}

    strategies = ["merge", "delete+insert"] * 2
    project.execute_sql(
        "create table deliveries (delivery int, batch int, tenant int, code varchar, lsn int, op varchar)"
    )
    insert_deliveries(project, generator, changes, len(strategies))
    for delivery, strategy in enumerate(strategies):
        model = FEED_MODEL.format(strategy=strategy, delivery=delivery)
        project.write_files({f"models/feed_{delivery}.sql": model})
    run_batches(project, "run")
    project.run_command(f"verify --vars '{{batch: {BATCH_COUNT}}}'")
    project.run_command(f"run --full-refresh --select feed_0 --vars '{{batch: {BATCH_COUNT}}}'")
    project.run_command("run --select feed_0 --vars '{batch: 0}'")

    for delivery in range(len(strategies)):
        actual = project.fetch_rows(f"select tenant, code, lsn, op from feed_{delivery}")
        assert sorted(actual, key=repr) == sorted(expected, key=repr), f"feed_{delivery}"


def build_reference_history(versions: Sequence[Row], current_end: datetime | None) -> list[Row]:
    """`versions` are in time order within each key."""
    history = []
    for version, following in zip(versions, [*versions[1:], None], strict=True):
        end = following[2] if following and following[:2] == version[:2] else current_end
        history.append((*version, version[2], end))
    return history


@pytest.mark.parametrize("seed", SEEDS)
def test_a_source_history_ends_each_version_at_the_next(project: Project, seed: int) -> None:
    generator = random.Random(seed)
    versions = [
        (*key, datetime(2026, 1, 1) + timedelta(days=day), generator.choice(["x", "y", None]))
        for key in KEYS
        for day in sorted(generator.sample(range(30), generator.randint(1, 6)))
    ]
    variants = [
        ("", "dbt_valid_from, dbt_valid_to", None),
        (
            "dbt_valid_to_current=\"cast('9999-12-31' as timestamp)\", "
            "snapshot_meta_column_names={'dbt_valid_from': 'starts_at', 'dbt_valid_to': 'ends_at'}",
            "starts_at, ends_at",
            END_OF_TIME,
        ),
    ]
    project.execute_sql(
        "create table deliveries"
        " (delivery int, batch int, tenant int, code varchar, changed_at timestamp, tier varchar)"
    )
    insert_deliveries(project, generator, versions, len(variants))
    for delivery, (settings, _, _) in enumerate(variants):
        snapshot = SNAPSHOT.format(settings=settings, delivery=delivery)
        project.write_files({f"snapshots/snap_{delivery}.sql": snapshot})
    run_batches(project, "snapshot")
    project.run_command("snapshot --vars '{batch: 0}'")
    project.run_command("verify --vars '{batch: 0}'")

    for delivery, (_, interval, current_end) in enumerate(variants):
        actual = project.fetch_rows(
            f"select tenant, code, changed_at, tier, {interval} from snap_{delivery}"
        )
        expected = build_reference_history(versions, current_end)
        assert sorted(actual, key=repr) == sorted(expected, key=repr), f"snap_{delivery}"
    for tenant, code, time, version_id in project.fetch_rows(
        "select tenant, code, cast(changed_at as varchar), dbt_scd_id from snap_0"
    ):
        assert version_id == hashlib.md5(f"{tenant}|{code or ''}|{time}".encode()).hexdigest()
