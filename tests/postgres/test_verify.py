"""`verify` and `load` with PostgreSQL's types, limits and concurrent sessions."""

from contract.test_verify_tables import render_model


def test_types_with_no_equality_are_compared(project):
    project.execute_sql(
        "create table raw (id int, body json, place point, tags int[], notes json[]);"
        """insert into raw select n, '{"a": 1}', '(1,2)', '{}', null from generate_series(1, 4) n"""
    )
    project.write_files(
        {"models/keyed.sql": render_model("unique_key='id'"), "models/bare.sql": render_model("")}
    )
    project.run_command("run")
    project.run_command("verify")
    project.execute_sql(
        """update raw set body = '{"a": 2}' where id = 1;"""
        "update raw set place = '(1,3)' where id = 2; update raw set tags = null where id = 3"
    )
    result = project.run_command("verify --repair --delete")
    assert result.contains("3 differing rows, in body (1 row), place (1 row), tags (1 row)")
    assert result.contains("3 inserted, 0 updated, 3 deleted")
    project.run_command("verify")


def test_two_concurrent_repairs_insert_a_row_once(project):
    project.execute_sql(
        "create table raw (id int); insert into raw values (1); create table trips (id int);"
        "create function slowly() returns trigger language plpgsql as"
        " 'begin perform pg_sleep(1); return new; end';"
        "create trigger slow before insert on trips for each row execute function slowly()"
    )
    project.write_files({"models/trips.sql": render_model("")})
    with project.start_command("verify --repair") as first:
        project.run_command("verify --repair")
        first.communicate()
    assert first.returncode == 0
    assert project.fetch_rows("select id from trips") == [(1,)]


def test_load_rejects_what_jsonb_or_a_negative_scale_would_lose(project):
    table = "{name: events, config: {meta: {load: {files: '*.jsonl'}}}}"
    document = '{"a": 1, "a": 2}'
    project.write_files(
        {
            "models/sources.yml": f"sources: [{{name: main, tables: [{table}]}}]",
            "1.jsonl": f'{{"body": {document}}}\n',
        }
    )
    assert project.run_command("load", exit_code=1).contains("duplicate key")
    project.execute_sql("create table events (body json)")
    project.run_command("load")
    assert (
        project.fetch_value("select replace(cast(body as text), ' ', '') from events")
        == '{"a":1,"a":2}'
    )

    types = "seeds: [{name: sizes, config: {column_types: {size: 'numeric(5,-2)'}}}]"
    project.write_files({"seeds/sizes.yml": types, "seeds/sizes.csv": "size\n1200\n0\n-300.00\n"})
    project.run_command("seed")
    project.write_files({"seeds/sizes.csv": "size\n1250\n"})
    assert project.run_command("seed", exit_code=1).contains("1250")


def test_a_table_of_850_columns_is_repaired(project):
    columns = ", ".join(f"n + {index} as c{index}" for index in range(850))
    project.execute_sql(
        "create table numbers (id int, n int); insert into numbers values (1, 1), (2, 2)"
    )
    project.execute_sql(
        f"create view raw as select id, 'a' as kind, cast(null as varchar(3)) as note, {columns} from numbers"
    )
    project.write_files(
        {"models/keyed.sql": render_model("unique_key='id'"), "models/bare.sql": render_model("")}
    )
    snapshot = (
        "{{ config(unique_key='id', strategy='check', check_cols=['c0']) }} select * from raw"
    )
    project.write_files(
        {"snapshots/versions.sql": f"{{% snapshot versions %}}{snapshot}{{% endsnapshot %}}"}
    )
    project.run_command("build")
    project.execute_sql(
        "update numbers set n = 0 where id = 1; insert into keyed select * from raw where id = 2"
    )
    project.execute_sql("insert into versions select * from versions where id = 2")
    project.execute_sql("update versions set dbt_valid_to = '2000-01-01' where id = 1")
    assert project.run_command("verify --repair --delete").contains("c849 '850' -> '849'")
    for name in ("keyed", "bare"):
        assert project.fetch_rows(f"select id, c849 from {name} order by id") == [
            (1, 849),
            (2, 851),
        ]
    assert project.fetch_rows("select id, c849 from versions order by id") == [(1, 850), (2, 851)]


def test_duplicate_json_keys_are_not_dropped_by_jsonb(project):
    project.execute_sql(
        r"""create table raw (id int, body json); insert into raw values (1, '{"a":  "\u0022\\"}');"""
        "create table documents as select id, cast(body as jsonb) as body from raw"
    )
    project.write_files({"models/documents.sql": render_model("unique_key='id'", tail="")})
    project.run_command("verify")
    project.execute_sql(r"""update raw set body = '{"a": 1, "a": "\"\\"}'""")
    assert project.run_command("verify", exit_code=1).contains("1 differing")
    for command in ("verify --repair", "run"):
        assert project.run_command(command, exit_code=1).contains("column body")
