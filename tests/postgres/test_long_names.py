"""PostgreSQL truncates identifiers to 63 bytes."""

import pytest

LONG_NAME = "é" * 35  # Byte 63 is inside a character.
STORED_NAME = "é" * 31
SOURCES = (
    "sources: [{name: main, tables: [{name: a, config: {meta: {load: {files: 'in/*.csv'}}}}]}]"
)


def test_load_matches_a_long_header_to_its_stored_column(project):
    project.write_files({"models/sources.yml": SOURCES, "in/1.csv": f"id,{LONG_NAME}\n1,abc\n"})
    project.run_command("load")
    project.write_files({"in/2.csv": f"id,{LONG_NAME}\n2,1.50\n"})
    project.run_command("load")
    assert project.fetch_rows(f"select {STORED_NAME} from a order by id") == [("abc",), ("1.50",)]


def test_a_seed_with_a_long_header_keeps_its_table(project):
    project.write_files({"seeds/a.csv": f"id,{LONG_NAME}\n1,2\n"})
    project.run_command("seed")
    oid = project.fetch_value("select 'a'::regclass::oid")
    project.run_command("seed")
    assert project.fetch_rows("select tableoid, * from a") == [(oid, 1, 2)]


@pytest.mark.parametrize(("command", "path"), [("seed", "seeds/b.csv"), ("load", "in/1.csv")])
def test_headers_that_collide_when_truncated_are_rejected(project, command, path):
    project.write_files({"models/sources.yml": SOURCES, path: f"{LONG_NAME}a,{LONG_NAME}b\n1,2\n"})
    assert project.run_command(command, exit_code=1).contains(
        f"{LONG_NAME}a and {LONG_NAME}b have the same name"
    )


def test_settings_may_name_a_long_column(project):
    key, value = "k" * 70, "v" * 70
    query = f"select 1 as {key}, {{{{ var('value') }}}} as {value}"
    project.write_files(
        {
            "models/a.sql": "{{ config(materialized='incremental', incremental_strategy='merge',"
            f" unique_key='{key}', merge_update_columns=['{value}']) }}}} {query}",
            "snapshots/b.sql": f"{{% snapshot b %}}{{{{ config(unique_key='{key}',"
            f" strategy='check', check_cols=['{value}']) }}}} {query} {{% endsnapshot %}}",
        }
    )
    project.run_command("build --vars 'value: 1'")
    project.run_command("build --vars 'value: 2'")
    assert project.fetch_rows("table a") == [(1, 2)]
    assert project.fetch_rows(f"select {value} from b order by 1") == [(1,), (2,)]
