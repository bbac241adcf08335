"""What `verify` does alike on every warehouse but is costly to show there, and DuckDB's own types."""

import re
import shutil

import pytest

from contract.test_verify_tables import read_saved_rows, render_model

CHANGES = {
    "-1::hugeint": "0",
    "-0.01::decimal(38, 2)": "0",
    "[]::int[]": "[null]",
    "{'a': null::int}": "null",
    "map {'a': 1}": "map {'a': 2}",
    "'{\"a\": 1}'::json": "'{\"a\": 2}'",
    "'nan'::double": "null",
    "interval 1 day": "interval 1 month",
    "'\\xAA'::blob": "'\\xAB'::blob",
    "''": "null",
}


@pytest.mark.parametrize("config", ["unique_key='id'", ""])
def test_checksums_of_a_large_table_miss_no_type(project, config):
    cells = ", ".join(f"{value} as c{index}" for index, value in enumerate(CHANGES))
    project.execute_sql(f"create table raw as select range as id, {cells} from range(20000)")
    project.write_files({"models/wide.sql": render_model(config)})
    project.run_command("run")
    project.run_command("verify")
    for index, value in enumerate(CHANGES.values()):
        project.execute_sql(f"update raw set c{index} = {value} where id = {index}")
    count = len(CHANGES)
    summary = f"{count} differing" if config else f"{count} missing, {count} extra"
    assert project.run_command("verify", exit_code=1).contains(summary)
    project.run_command("verify --repair --delete")
    assert project.fetch_value("select count(*) from (from raw except all from wide)") == 0
    assert project.fetch_value("select count(*) from wide") == 20000


@pytest.mark.parametrize("twice", [False, True])
def test_wide_drift_is_reported_as_a_repair_finds_it(project, twice):
    project.execute_sql("""
        create table raw as select range as id, nullif(range % 3, 0) as part, range as fare,
            'a' as note, 1 as same from range(30000);
        create view outside as select *, now() as seen from raw""")
    project.write_files(
        {"models/trips.sql": render_model("unique_key=['id', 'part']", "from outside")}
    )
    project.run_command("run")
    project.execute_sql("""
        update raw set fare = fare + 2 where id >= 5; update raw set note = null where id % 100 = 7;
        delete from raw where id % 1000 = 999; delete from trips where id % 2000 = 0""")
    if twice:
        project.execute_sql("insert into trips from trips where id = 1")

    def parse_details(flags):
        output = project.run_command(f"verify {flags}", exit_code=1).output
        return re.findall(r"(?m)^ +(id = .*|[\d,]+ \w+ rows, .*)$", output), output

    found, output = parse_details("")
    assert f"15 missing, {30 + twice} extra, 29951 differing" in output
    assert "excluded seen" in output
    assert "29,951 differing rows, in fare (29,951 rows), note (300 rows):" in found
    assert len(found) == 33
    assert found == parse_details("--repair")[0]


def test_verify_runs_no_hook_and_leaves_nothing(project):
    project.execute_sql("create table raw as select 1 as id; create table log (n int)")
    hook = "insert into log values (1)"
    project.write_files(
        {
            "dbt_project.yml": f"name: shop\nprofile: shop\non-run-start: {hook}\n",
            "models/built.sql": render_model(f"pre_hook='{hook}', post_hook='{hook}'"),
            "models/unbuilt.sql": render_model("schema='elsewhere'"),
        }
    )
    project.run_command("run -s built")
    project.execute_sql("insert into raw values (0)")
    queries = ["show all tables", "from duckdb_schemas() select schema_name", "from log"]
    queries += ["from built", "from _drumlin_records"]
    before = (
        [project.fetch_rows(query) for query in queries],
        project.read_file("target/run_results.json"),
    )
    assert project.run_command("verify", exit_code=1).contains("hooks were not run")
    assert before == (
        [project.fetch_rows(q) for q in queries],
        project.read_file("target/run_results.json"),
    )


def test_a_repair_that_fails_changes_nothing(project):
    project.execute_sql(
        "create table raw as select * from (values (1, 10), (2, -1)) as t(id, fare);"
        "create table trips (id int, fare int check (fare >= 0));"
        "insert into trips values (1, 9), (3, 30)"
    )
    project.write_files({"models/trips.sql": render_model("unique_key='id'")})
    project.run_command("verify --repair --delete", exit_code=1)
    assert project.fetch_rows("from trips order by id") == [(1, 9), (3, 30)]


def test_rows_with_no_key_get_a_new_column_in_place(project):
    project.execute_sql("create table raw as select * from (values (1), (1), (2)) as t(id)")
    config = "on_schema_change='append_new_columns'"
    project.write_files({"models/trips.sql": render_model(config)})
    project.run_command("run")
    project.write_files(
        {"models/trips.sql": render_model(config, "select id, -id as fee from raw")}
    )
    project.run_command("verify --repair")
    assert project.fetch_rows("from trips order by id") == [(1, -1), (1, -1), (2, -2)]


def test_a_table_that_is_repaired_whole_is_no_longer_stale(project):
    project.execute_sql("create table raw as select range as id from range(3)")
    for factor in (2, 3):
        project.write_files(
            {
                "models/priced.sql": f"select id, id * {factor} as fare from raw",
                "models/trips.sql": render_model(
                    "unique_key='id'", "select * from {{ ref('priced') }}"
                ),
            }
        )
        project.run_command("run")
    project.run_command("verify --repair --where 'id = 1'")
    assert project.run_command("plan").contains("stale")
    project.run_command("verify --repair")
    assert not project.run_command("plan").contains("stale")


def test_the_rules_for_keys_apply_to_the_rebuild(project):
    project.execute_sql("create table raw as select 1 as id, 1 as version")
    merge = "unique_key='id', incremental_strategy='merge'"
    project.write_files(
        {
            "models/strict.sql": render_model(merge),
            "models/latest.sql": render_model(f"{merge}, meta={{'keep_latest_by': 'version'}}"),
        }
    )
    project.run_command("run")
    project.execute_sql("insert into raw values (1, 2)")
    assert project.run_command("verify --repair", exit_code=1).contains("a rebuild would fail")
    assert project.fetch_rows("from strict union all from latest") == [(1, 1), (1, 2)]


def test_a_repair_keeps_a_timestamp_that_runs_preserve(project):
    project.execute_sql("create table raw as select 1 as id, 10 as fare")
    query = """select raw.*, now() as updated,
        {% if is_incremental() %} coalesce(old.created, now()) {% else %} now() {% endif %} as created
        from raw {% if is_incremental() %} left join {{ this }} as old using (id) {% endif %}"""
    project.write_files({"models/trips.sql": render_model("unique_key='id'", query, tail="")})
    project.run_command("run")
    project.execute_sql("update trips set fare = 9, created = '2020-06-01', updated = '2020-06-01'")
    project.run_command("verify --repair")
    assert project.fetch_rows("select fare, year(created), updated > created from trips") == [
        (10, 2020, True)
    ]


def test_a_model_that_reads_itself_is_never_emptied(project):
    project.execute_sql("create table raw as select 1 as id")
    skip = "{% if GUARD %} where id not in (select id from {{ this }}) {% endif %}"
    project.write_files(
        {
            "models/blind.sql": render_model("", tail=skip.replace("GUARD", "load_relation(this)")),
            "models/wary.sql": render_model(
                "", tail=skip.replace("GUARD", "load_relation(this) and not flags.FULL_REFRESH")
            ),
        }
    )
    project.run_command("run")
    project.run_command("verify -s wary")
    assert project.run_command("verify -s blind --repair --delete", exit_code=1).contains(
        "reads its own table"
    )
    assert project.fetch_rows("from blind") == [(1,)]


@pytest.mark.parametrize(
    "flags",
    ["--delete", "--where ''", "--where 'true); drop table raw; select (1'", '--where "\'"'],
)
def test_invalid_flag_combinations_are_rejected(project, flags):
    assert project.run_command(f"verify {flags}", exit_code=2).contains(flags.split()[0])


def test_union_values_differ_by_their_member(project):
    project.execute_sql(
        "create table raw (id union(n int, s text), body union(n int, s text));"
        "insert into raw values (union_value(n := 1), union_value(n := 5));"
        "insert into raw values (union_value(s := '1'), union_value(n := null::int));"
        "insert into raw values (union_value(n := null::int), null)"
    )
    project.write_files({"models/keyed.sql": render_model("unique_key='id'", tail="")})
    project.run_command("run")
    project.run_command("verify")
    project.execute_sql("update raw set body = union_value(s := body::text)")
    assert project.run_command("verify --repair").contains("0 inserted, 3 updated")
    assert project.fetch_rows("select distinct union_tag(body) from keyed") == [("s",)]
    assert '{"n":5}' in [row["body"] for row in read_saved_rows(project)]


def test_checksums_see_a_change_of_case_under_a_collation(project):
    project.execute_sql(
        "create table raw as select ('k' || i) collate nocase as id, 'v' collate nocase as name "
        "from range(20000) t(i)"
    )
    project.write_files({"models/keyed.sql": render_model("unique_key='id'", tail="")})
    project.run_command("run")
    project.execute_sql(
        "update raw set id = 'K1' where id = 'k1'; update raw set name = 'V' where id = 'k2'"
    )
    assert project.run_command("verify --repair").contains("0 inserted, 2 updated")


def test_a_pivot_without_an_in_list_is_verified_and_repaired(project):
    project.execute_sql(
        "create table raw as from (values (1, 'a', 1), (2, 'b', 2)) t(id, kind, amount)"
    )
    pivot = "pivot raw on kind using sum(amount) group by id"
    project.write_files({"models/wide.sql": render_model("unique_key='id'", pivot, "")})
    project.run_command("run")
    assert project.run_command("verify").contains("matches a rebuild, 2 rows")
    project.execute_sql("insert into raw values (3, 'a', 3), (1, 'b', 4)")
    assert project.run_command("verify --repair").contains("1 inserted, 1 updated")
    assert project.fetch_rows("from wide order by id") == [(1, 1, 4), (2, None, 2), (3, 3, None)]


def test_saved_rows_are_synced_before_the_commit_and_survive_clean(project):
    project.execute_sql("create table raw as select 1 as id, 10 as fare")
    project.write_files({"models/trips.sql": render_model("unique_key='id'")})
    project.run_command("run")
    project.execute_sql("update raw set fare = 11")
    project.run_command("verify --repair")
    project.write_files({"target/verify/other.txt": ""})
    assert project.run_command("clean").contains("Kept")
    [path] = [path for path in (project.root / "target").rglob("*") if path.is_file()]
    assert read_saved_rows(project) == [{"id": "1", "fare": "10"}]

    if shutil.which("strace") is None:
        pytest.skip("the order of fsync calls is observed with strace")
    project.execute_sql("update raw set fare = 12")
    command = ["-f", "-y", "-e", "trace=fsync,fdatasync", str(project.executable)]
    project.executable = shutil.which("strace")
    calls = project.run_command([*command, "verify", "--repair"]).output
    commit = calls.index(".duckdb.wal>")
    assert calls.index(".csv>") < calls.index(f"{path.parent}>") < commit


def test_a_repair_of_a_query_that_cannot_be_parsed_is_rejected(project):
    project.execute_sql("create table raw as select 1 as id, 10 as fare")
    project.write_files(
        {
            "models/trips.sql": "{{ config(materialized='incremental', unique_key='id') }}\n"
            "select id, coalesce(*columns('fare')) as fare, current_date as loaded_on from raw"
        }
    )
    project.run_command("run")
    project.execute_sql("update trips set loaded_on = '2020-01-01'")
    assert project.run_command("verify --repair", exit_code=1).contains("cannot parse")
    assert project.fetch_value("select year(loaded_on) from trips") == 2020
