"""Small projects for the commands that the `wide` and TPC-H scenarios do not cover."""

import random
from pathlib import Path

PROJECT_FILE = "name: micro\nprofile: micro\n"

EVENTS = """\
{{{{ config(materialized='table', event_time='happened_at') }}}}
select
    n as event_id,
    n % 97 as account_id,
    cast('2025-01-01' as timestamp) + (n % {hours}) * interval '1 hour' as happened_at
from generate_series(1, {rows}) as numbers(n)
"""

DAILY_EVENTS = """\
{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='happened_at',
          batch_size='day', begin='2025-01-01') }}
select * from {{ ref('events') }}
"""

UNIT_TEST = """\
  - name: totals_{number}
    model: totals
    given:
      - input: ref('payments')
        rows: [{{account_id: 1, amount: {number}}}, {{account_id: 1, amount: 2}}]
    expect:
      rows: [{{account_id: 1, total: {total}}}]
"""


def write_project_files(project: Path, files: dict[str, str]) -> None:
    for name, text in ({"dbt_project.yml": PROJECT_FILE} | files).items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)


def write_large_seed(project: Path, rows: int, seed: int) -> None:
    rng = random.Random(seed)
    lines = (
        f"{n},customer {rng.randrange(10**6)},{rng.randrange(10**5) / 100},"
        f"2025-{rng.randint(1, 12):02}-{rng.randint(1, 28):02},{rng.choice(['true', 'false'])}\n"
        for n in range(rows)
    )
    write_project_files(
        project, {"seeds/payments.csv": "id,payer,amount,paid_on,refunded\n" + "".join(lines)}
    )


def write_year_of_events(project: Path, rows: int) -> None:
    events = EVENTS.format(rows=rows, hours=365 * 24)
    write_project_files(
        project, {"models/events.sql": events, "models/daily_events.sql": DAILY_EVENTS}
    )


def write_unit_tests(project: Path, count: int) -> None:
    totals = "select account_id, sum(amount) as total from {{ ref('payments') }} group by 1"
    tests = "".join(UNIT_TEST.format(number=n, total=n + 2) for n in range(count))
    write_project_files(
        project,
        {
            "models/payments.sql": "select 1 as account_id, cast(1 as integer) as amount",
            "models/totals.sql": totals,
            "models/totals.yml": f"unit_tests:\n{tests}",
        },
    )
