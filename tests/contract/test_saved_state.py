"""`clone` and `diff` against the saved state of a production schema."""

import json

import pytest

from support import Project

FEED = """
{{ config(materialized='incremental', unique_key='id',
          meta={'keep_latest_by': 'lsn', 'delete_when': "op = 'D'"}) }}
select * from main.changes
"""
SNAPSHOT = """
{% snapshot snap %}
{{ config(unique_key='id', strategy='check', check_cols=['op']) }} select * from {{ ref('feed') }}
{% endsnapshot %}
"""
UNIQUE_ID = "models: [{name: fares, columns: [{name: id, data_tests: [unique]}]}]"


class Targets:
    """Builds production in the schema `prod`, and development in the default schema."""

    def __init__(self, project: Project) -> None:
        self.project = project

    def build_production(self, files: dict[str, str]) -> None:
        self.project.write_files(files)
        self.project.write_profile(schema="prod")
        self.project.run_command("build --target-path state")
        self.project.write_profile()

    def read_diffs(self, arguments: str = "", exit_code: int = 1) -> dict[str, dict]:
        command = f"diff --state state --output json {arguments}"
        document = json.loads(self.project.run_command(command, exit_code=exit_code).output.lower())
        return {entry["unique_id"].split(".")[-1]: entry for entry in document["relations"]}


@pytest.fixture
def targets(project: Project) -> Targets:
    return Targets(project)


def render_table(query: str) -> str:
    return "{{ config(materialized='table') }} " + query


def test_a_build_continues_a_cloned_model_and_snapshot(project: Project, targets: Targets) -> None:
    project.execute_sql(
        "create table changes (id int, lsn int, op varchar);"
        "insert into changes values (1, 10, 'I'), (2, 10, 'I'), (3, 10, 'D')"
    )
    targets.build_production({"models/feed.sql": FEED, "snapshots/snap.sql": SNAPSHOT})
    project.execute_sql("delete from changes; insert into changes values (2, 11, 'U'), (3, 9, 'U')")
    project.run_command("clone --state state")
    plan = project.run_command("plan --rows")
    assert plan.contains("0 inserted, 1 updated, 0 deleted")
    assert plan.contains("1 incremental, 1 snapshot. Nothing was written")

    project.run_command("build --audit")
    assert project.fetch_rows("select id, op from feed order by id") == [(1, "I"), (2, "U")]
    assert project.fetch_rows("select id, op from snap order by 1, 2") == [
        (1, "I"),
        (2, "I"),
        (2, "U"),
    ]
    assert project.fetch_rows("select distinct op from prod.feed") == [("I",)]
    assert project.fetch_value("select count(*) from prod.snap") == 2
    assert not project.run_command("build").contains("copied")


def test_diff_reports_columns_counts_and_values_by_key(project: Project, targets: Targets) -> None:
    targets.build_production(
        {
            "models/fares.sql": render_table(
                "select 1 as id, cast(10 as int) as fare, 0 as tip, random() as luck union all "
                "select 2, cast(20 as int), 0, random() union all select 3, cast(30 as int), 0, random()"
            ),
            "models/keyless.sql": "select 1 as n union all select 1",
            "models/same.sql": render_table("select 1 as n"),
            "models/unbuilt.sql": render_table("select 1 as n"),
            "models/schema.yml": UNIQUE_ID,
        }
    )
    project.write_files(
        {
            "models/fares.sql": render_table(
                "select 1 as id, cast(10 as int) as fare, 0 as tax, random() as luck union all "
                "select 2, cast(null as int), 0, random() union all select 4, cast(40 as int), 0, random()"
            ),
            "models/keyless.sql": "select 1 as n",
            "models/fresh.sql": render_table("select 1 as n"),
        }
    )
    project.run_command("run --exclude unbuilt")
    diffs = targets.read_diffs()
    assert {name: entry["status"] for name, entry in diffs.items()} == {
        "fares": "different",
        "fresh": "added",
        "keyless": "different",
        "same": "identical",
        "unbuilt": "missing",
    }
    fares = diffs["fares"]
    assert [(column["name"], column["state"] is None) for column in fares["columns"]] == [
        ("tax", True),
        ("tip", False),
    ]
    assert fares["added"] == {"count": 1, "examples": [{"key": {"id": "4"}}]}
    assert fares["removed"] == {"count": 1, "examples": [{"key": {"id": "3"}}]}
    assert fares["changed"] == {
        "count": 1,
        "examples": [{"key": {"id": "2"}, "values": {"fare": {"state": "20", "target": None}}}],
        "columns": {"fare": 1},
    }
    assert diffs["keyless"]["rows"] == {"state": 2, "target": 1}
    assert diffs["keyless"]["removed"]["count"] == 1
    assert targets.read_diffs("--select same unbuilt --defer", 0)["unbuilt"]["status"] == "skipped"

    project.run_command("parse --target-path own")
    assert project.run_command("diff --state own", exit_code=2).contains("the same relations")
    assert project.run_command("diff", exit_code=2).contains("requires --state")


def test_markdown_keeps_values_as_text(project: Project, targets: Targets) -> None:
    model = render_table("select 1 as id, 'NOTE' as note")
    targets.build_production(
        {"models/fares.sql": model.replace("NOTE", "a"), "models/schema.yml": UNIQUE_ID}
    )
    project.write_files({"models/fares.sql": model.replace("NOTE", "\n```\n<b>@team</b> | secret")})
    project.run_command("run")
    output = project.run_command("diff --state state --output markdown", exit_code=1).output
    before, block = output.lower().split("````text\n")
    assert "| `fares` | different | 1 | 1 | 0 | 0 | 1 | 0 |" in before
    assert block.splitlines()[1:] == [
        "  id = '1': note 'a' -> '\\n```\\n<b>@team</b> | secret'",
        "````",
    ]
