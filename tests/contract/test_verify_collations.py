"""`verify` on collated text."""

from contract.collation import create_case_insensitive_type
from contract.test_verify_tables import render_model


def test_keys_match_by_collation_and_values_by_bytes(project):
    text = create_case_insensitive_type(project)
    project.execute_sql(
        f"create table raw (code {text}, name {text});"
        "insert into raw values ('a', 'mcdonald'), ('b', 'smith'), ('c', 'same')"
    )
    project.write_files(
        {
            "models/keyed.sql": render_model("unique_key='code'", tail=""),
            "models/bare.sql": render_model("", tail=""),
        }
    )
    project.run_command("run")
    project.execute_sql("update raw set name = 'McDonald' where code = 'a'")
    project.execute_sql("update raw set code = 'B' where code = 'b'")
    result = project.run_command("verify", exit_code=1)
    assert result.contains("keyed differs from a rebuild: 2 differing")
    assert result.contains("bare differs from a rebuild: 2 missing, 2 extra")
    project.run_command("verify --repair -s keyed")
    project.run_command("verify --repair --delete -s bare")
    for name in ("keyed", "bare"):
        expected = [("a", "McDonald"), ("B", "smith"), ("c", "same")]
        assert project.fetch_rows(f"select * from {name} order by code") == expected


def test_versions_that_differ_in_case_are_not_exact_copies(project):
    text = create_case_insensitive_type(project)
    project.execute_sql(
        f"create table raw (id int, name {text}); insert into raw values (1, 'ann')"
    )
    config = "{{ config(unique_key='id', strategy='check', check_cols='all') }}"
    project.write_files(
        {
            "snapshots/names.sql": f"{{% snapshot names %}}{config} select * from raw {{% endsnapshot %}}"
        }
    )
    project.run_command("snapshot")
    project.execute_sql(
        "insert into names select id, 'ANN', dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to from names"
    )
    project.run_command("verify --repair --delete")
    assert sorted(project.fetch_rows("select name from names")) == [("ANN",), ("ann",)]
