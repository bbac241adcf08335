"""`verify` on snapshots."""

from datetime import datetime

import pytest

from contract.test_verify_tables import read_saved_rows

SNAPSHOT = """
{{% snapshot boats_history %}}
{{{{ config(unique_key=['id', 'port'], strategy='timestamp', updated_at='updated_at',
  hard_deletes='new_record', meta={{'allow_empty': true}}, {setting}
  snapshot_meta_column_names={{'dbt_valid_from': 'since', 'dbt_valid_to': 'till'}}) }}}}
select * from boats
{{% endsnapshot %}}
"""
# (id, berth, dbt_scd_id, first day, last day), as dbt leaves them, and after the repair.
CORRUPTED = [
    (1, "sound", "a", 1, 2),
    (1, "after a gap", "b", 3, None),
    (2, "twice", "c", 1, None),
    (2, "twice", "c", 1, None),
    (3, "never closed", "d", 1, None),
    (3, "later", "e", 4, None),
    (4, "left", "f", 1, 5),
    (4, "deletion", "g", 5, 1),
    (4, "returned", "f", 1, None),
    (5, "dated ahead, deleted", "h", 8, 2),
    (6, "wrong end", "i", 3, 2),
    (6, "next", "j", 5, None),
]
REPAIRED = [
    (1, "after a gap", 3, None),
    (1, "sound", 1, 2),
    (2, "twice", 1, None),
    (3, "later", 4, None),
    (3, "never closed", 1, 4),
    (4, "deletion", 1, 1),
    (4, "left", 1, 1),
    (4, "returned", 1, None),
    (5, "dated ahead, deleted", 8, 8),
    (6, "next", 5, None),
    (6, "wrong end", 3, 5),
]


@pytest.mark.parametrize("current", [None, datetime(9999, 12, 31)])
def test_a_history_that_dbt_corrupted_is_repaired_and_continues(project, current):
    def make_date(number):
        return datetime(2024, 3, number) if number else current

    def render_literal(time):
        return f"'{time}'" if time else "null"

    setting = f"dbt_valid_to_current=\"cast('{current}' as timestamp)\"," if current else ""
    project.write_files({"snapshots/boats.sql": SNAPSHOT.format(setting=setting)})
    rows = ", ".join(
        f"({key}, null, '{berth}', '{make_date(start)}', '{scd}', '{make_date(start)}', '{make_date(start)}', {render_literal(make_date(end))}, 'False')"
        for key, berth, scd, start, end in CORRUPTED
    )
    project.execute_sql(
        "create table boats (id int, port int, berth varchar, updated_at timestamp);"
        "create table boats_history (id int, port int, berth varchar, updated_at timestamp,"
        " dbt_scd_id varchar, dbt_updated_at timestamp, since timestamp, till timestamp,"
        f" dbt_is_deleted varchar); insert into boats_history values {rows}"
    )
    assert project.run_command("snapshot", exit_code=1).contains(
        "drumlin verify --repair --select boats_history"
    )
    project.run_command("verify --where \"berth = 'sound'\"")
    found = project.run_command("verify", exit_code=1)
    assert found.contains("2 keys with more than one current row: id = '2', port is null id = '3'")
    assert found.contains("1 key with an id that another version has")

    assert project.run_command("verify --repair", exit_code=1).contains("--delete")
    assert project.fetch_value("select count(*) from boats_history") == len(CORRUPTED)
    assert {row["berth"] for row in read_saved_rows(project)} == {
        "never closed",
        "left",
        "deletion",
        "returned",
        "dated ahead, deleted",
        "wrong end",
    }
    project.run_command("verify --repair --delete")
    assert project.fetch_rows("select id, berth, since, till from boats_history order by 1, 2") == [
        (key, berth, make_date(start), make_date(end)) for key, berth, start, end in REPAIRED
    ]
    assert project.fetch_value("select count(distinct dbt_scd_id) from boats_history") == len(
        REPAIRED
    )
    project.run_command("snapshot")
    project.run_command("verify")
