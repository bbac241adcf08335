"""A project with one of everything that the documentation site shows, and `docs serve` run in it."""

import json
import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from support.project import Project

SITE_DATA = re.compile(r'(?<=id="data">).*?(?=</script>)')
PROPERTIES = """
sources:
  - name: till
    schema: "{{ target.schema }}"
    tables: [{name: receipts, description: What the till printed}]
models:
  - name: orders
    description: One row for each **order**. See [the guide](https://docs.invalid/orders).
    columns:
      - {name: id, description: The number on the receipt, data_tests: [unique]}
      - {name: state, data_tests: [{accepted_values: {arguments: {values: [placed]}}}]}
      - {name: coupon, description: Planned for spring}
macros:
  - {name: cents, description: Pounds as pence, arguments: [{name: amount, type: string}]}
exposures:
  - {name: takings, type: dashboard, owner: {name: Finance}, depends_on: ["ref('totals')"]}
"""
FILES = {
    "macros/cents.sql": "{% macro cents(amount) %}{{ amount }} * 100{% endmacro %}",
    "models/properties.yml": PROPERTIES,
    "models/staging/stg_receipts.sql": "select * from {{ source('till', 'receipts') }}",
    "models/marts/orders.sql": """
        {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id') }}
        select id, state, {{ cents('price') }} as pence from {{ ref('stg_receipts') }}""",
    "models/marts/totals.sql": "select sum(pence) as pence from {{ ref('orders') }}",
    "seeds/regions.csv": "code\nnorth\n",
    "snapshots/receipt_history.sql": """
        {% snapshot receipt_history %}
        {{ config(strategy='timestamp', unique_key='id', updated_at='changed_at',
                  dbt_valid_to_current="cast('9999-12-31' as timestamp)",
                  snapshot_meta_column_names={'dbt_valid_from': 'since'}) }}
        select * from {{ source('till', 'receipts') }}
        {% endsnapshot %}""",
}


def build_two_days(project: Project) -> None:
    """On the second day one receipt changes, so that a test fails, and another is added."""
    project.write_files(FILES)
    project.execute_sql(
        "create table receipts (id integer, state varchar, price integer, changed_at timestamp);"
        "insert into receipts values (1, 'placed', 5, '2026-03-01'), (2, 'placed', 7, '2026-03-01')"
    )
    project.run_command("build")
    project.execute_sql(
        "update receipts set state = 'refunded', changed_at = '2026-03-11' where id = 1;"
        "insert into receipts values (3, 'placed', 9, '2026-03-11')"
    )
    project.run_command("build", exit_code=1)


def build_failed_runs(project: Project) -> None:
    """`amounts` fails on a row value, and is skipped in the next run because `people` fails."""
    table = "{{ config(materialized='table') }}"
    project.write_files(
        {
            "models/people.sql": f"{table} select name from guests",
            "models/amounts.sql": f"{table}\nselect cast(name as integer) as amount\n"
            "from {{ ref('people') }}",
            "models/report.sql": "select * from {{ ref('amounts') }}",
        }
    )
    project.execute_sql("create table guests as select 'Zelda O''Hara' as name")
    project.run_command("build", exit_code=1)
    project.execute_sql("alter table guests rename column name to title")
    project.run_command("build", exit_code=1)
    project.run_command("docs generate --static")


def read_site_data(project: Project) -> dict[str, Any]:
    """The data that index.html passes to its scripts, with the nodes by name."""
    [text] = SITE_DATA.findall(project.read_file("target/index.html"))
    data = json.loads(text)
    return data | {"nodes": {node["name"]: node for node in data["nodes"]}}


def check_histories(project: Project) -> None:
    """Check the table histories that the site has after `build_two_days`, on any warehouse."""
    nodes = read_site_data(project)["nodes"]
    orders, versions = nodes["orders"]["history"], nodes["receipt_history"]["history"]
    assert (orders["rows"], orders["stale"]) == (3, False)
    counts = [write["counts"] for write in orders["writes"]]
    assert counts == [
        {"inserted": 2, "updated": 0, "deleted": 0},
        {"inserted": 1, "updated": 2, "deleted": 0},
    ]
    first, day = 1_772_323_200_000, 86_400_000
    assert versions == {
        "rows": 4,
        "current": 3,
        "period": "day",
        "periods": [
            {"at": first, "opened": 2, "closed": 0},
            {"at": first + 10 * day, "opened": 2, "closed": 1},
        ],
    }


@contextmanager
def serve_docs(project: Project, options: str = "--no-browser", **env: object) -> Iterator[str]:
    """Yield the server's URL. On exit, SIGINT must stop the server with exit code 0."""
    with project.start_command(f"docs serve --port 0 {options}", env) as server:
        try:
            assert server.stdout is not None
            yield next(line.split()[-1] for line in server.stdout if "Serving docs at" in line)
            server.send_signal(signal.SIGINT)
            assert server.wait(timeout=60) == 0
        finally:
            server.kill()
