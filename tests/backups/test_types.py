"""Values are restored exactly, in the original warehouse and in the others."""

import shutil
from datetime import date, datetime
from decimal import Decimal

import pytest

MODEL = {"models/kept.sql": "{{ config(materialized='table') }} select 1 as id"}
TEXTS = ["", "null", " a'b\"\\c\t\n,é", "\\N"]
SHARED = {
    "boolean": ["true"],
    "bigint": ["-9223372036854775808"],
    "decimal(38,10)": ["9999999999999999999999999999.0000000001"],
    "double precision": ["nan", "-inf", "0.30000000000000004", "5e-324"],
    "varchar(12)": TEXTS,
    "date": ["0001-01-01", "9999-12-31"],
    "time": ["01:02:03.000004"],
    "timestamp": ["9999-12-31 23:59:59.999999"],
    "timestamptz": ["2026-03-01 08:00:00.000001+05:30"],
}
STANDARD = SHARED | {
    "real": ["0.1"],
    "timestamp(3)": ["infinity", "2026-03-01 08:00:00.001"],
    "timetz": ["01:02:03+05:30"],
    "interval": ["1 month -2 days 3 microseconds", "-1 year 3 days"],
    "uuid": ["550e8400-e29b-41d4-a716-446655440000"],
    "json": ['{"a":  1.10}', "null"],
    "bytea": [r"\x00", ""],
}
WAREHOUSE_SPECIFIC = {
    "duckdb": STANDARD
    | {
        "hugeint": [str(2**127 - 1)],
        "uhugeint[]": [f"[{2**128 - 1}, NULL]"],
        "timestamp_ns": ["2026-03-01 08:00:00.123456789"],
        "enum('a', 'b;c')": ["b;c"],
        "varchar[]": ["['NULL', NULL, ' a', '']", "[]"],
        "integer[2]": ["[1, 2]"],
        'struct("a b" interval, c varchar)': ["{'a b': 3 microseconds, 'c': 'NULL'}"],
        "map(varchar, integer)": ["{a=1}"],
        "union(a integer, b varchar)": ["1"],
        "bit": ["0101"],
    },
    "postgres": STANDARD
    | {
        "numeric": ["1.50", "NaN", "1" + "0" * 50 + ".1"],
        "numeric(5,2)": ["NaN", "1.5"],
        "character(4)": ["a"],
        "timestamp(0)": ["0044-03-15 10:00:00 BC"],
        "timestamptz(0)": ["0044-03-15 10:00:00+01 BC", "-infinity"],
        "text[]": ['{"NULL",NULL,"a\\"b\\\\",""}', "{}"],
        "integer[]": ["{{1,2},{3,4}}", "[0:1]={1,2}", "{5}"],
        "jsonb": ['{"a": [1.10]}'],
        "inet": ["10.0.0.1/8"],
        "int4range": ["[1,5)"],
    },
    "snowflake": SHARED | {"number(38,0)": ["9" * 38], "binary": ["AB"]},
}


def get_warehouse_type(project):
    return project.warehouse.get_profile()["type"]


def create_typed_table(project, values):
    """Create the table `kept` with a column for each type, and a last row of nulls."""

    def render_cell(kind, texts, index):
        if index >= len(texts):
            return f"cast(null as {kind})"
        text = texts[index].replace("'", "''")
        text = text.replace("\\", "\\\\") if get_warehouse_type(project) == "snowflake" else text
        return f"cast('{text}' as {kind})"

    columns = ", ".join(f"c{n} {kind}" for n, kind in enumerate(values))
    project.write_files(MODEL)
    project.execute_sql(f'create table kept (id integer, {columns}, "Odd ""name""" integer)')
    for index in range(max(map(len, values.values())) + 1):
        cells = ", ".join(render_cell(kind, texts, index) for kind, texts in values.items())
        project.execute_sql(f"insert into kept select {index}, {cells}, 7")


def fetch_contents(project):
    kind = get_warehouse_type(project)
    if kind == "postgres":
        types = """select attname, format_type(atttypid, atttypmod) from pg_attribute
            where attrelid = 'kept'::regclass and attnum > 0 order by attnum"""
    else:
        types = "describe table kept"
    rows = project.warehouse.fetch_text_rows("select * from kept order by id")
    return [row[:2] for row in project.fetch_rows(types)], rows


def transfer_backup(source, target, **expected):
    source.run_command("backup --to vault -s kept")
    target.write_files(MODEL)
    shutil.copytree(source.root / "vault", target.root / "vault", dirs_exist_ok=True)
    return target.run_command("restore --from vault", **expected)


def test_every_type_is_restored_exactly(project):
    create_typed_table(project, WAREHOUSE_SPECIFIC[get_warehouse_type(project)])
    before = fetch_contents(project)
    project.run_command("backup --to vault -s kept")
    project.execute_sql("drop table kept")
    project.run_command("restore --from vault")
    assert fetch_contents(project) == before
    assert project.run_command("restore --from vault").contains("No-op")

    project.execute_sql("delete from kept")
    project.run_command("backup --to vault -s kept")
    project.execute_sql("drop table kept")
    project.run_command("restore --from vault")
    assert fetch_contents(project) == (before[0], [])


@pytest.mark.parametrize(
    "route", ["duckdb postgres snowflake duckdb", "duckdb snowflake postgres duckdb"]
)
def test_values_survive_a_round_trip_through_the_other_warehouses(create_project, route):
    projects = [create_project(kind) for kind in route.split()]
    create_typed_table(projects[0], SHARED | {"blob": [r"\x00\xff"]})
    for source, target in zip(projects, projects[1:], strict=False):
        transfer_backup(source, target)
        assert [text for (text,) in target.fetch_rows("select c4 from kept order by id")] == [
            *TEXTS,
            None,
        ]
        assert target.fetch_value('select min("Odd ""name""") from kept') == 7
    (names, rows), (names_after, rows_after) = (
        fetch_contents(projects[0]),
        fetch_contents(projects[-1]),
    )
    assert rows_after == rows
    assert [name for name, _ in names_after] == [name for name, _ in names]


def test_duckdb_and_postgres_exchange_additional_types(create_project):
    duck, postgres, round_trip = map(create_project, ["duckdb", "postgres", "duckdb"])
    lists = {
        "varchar[]": WAREHOUSE_SPECIFIC["duckdb"]["varchar[]"],
        "date[]": ["[2026-03-01, infinity]"],
    }
    values = (
        STANDARD | lists | {"json": ["null"], "hugeint": ["9" * 38], "date": ["0044-03-15 (BC)"]}
    )
    create_typed_table(duck, values)
    transfer_backup(duck, postgres)
    transfer_backup(postgres, round_trip)
    assert fetch_contents(round_trip)[1] == fetch_contents(duck)[1]


def test_unsized_and_nested_values_find_a_type(create_project):
    postgres, duck, other = map(create_project, ["postgres", "duckdb", "postgres"])
    create_typed_table(
        postgres, {"numeric": ["1.5", "-12345678901234567890.000001"], "inet": ["10.0.0.1/8"]}
    )
    assert transfer_backup(postgres, duck).contains("c1 is text here")
    assert duck.fetch_value("select min(c0) from kept") == Decimal("-12345678901234567890.000001")

    duck.execute_sql("""create or replace table kept as select {'a': [1, 2]} as nested,
        date '2026-03-01' as day, timestamp_ns '2026-03-01 08:00:00.000001' as fine""")
    transfer_backup(duck, other)
    assert other.fetch_rows("select * from kept") == [
        ({"a": [1, 2]}, date(2026, 3, 1), datetime(2026, 3, 1, 8, 0, 0, 1))
    ]


@pytest.mark.parametrize(
    "source, target, kind, text",
    [
        ("duckdb", "postgres", "timestamp_ns", "2026-03-01 08:00:00.123456789"),
        ("duckdb", "postgres", "json", r'"\u0000"'),
        ("duckdb", "snowflake", "hugeint", str(2**127 - 1)),
        ("duckdb", "snowflake", "date", "infinity"),
        ("postgres", "duckdb", "numeric", "0." + "1" * 39),
        ("postgres", "duckdb", "numeric(5,2)", "NaN"),
        ("postgres", "duckdb", "integer[]", "[0:1]={1,2}"),
    ],
)
def test_values_that_another_warehouse_cannot_store_are_rejected(
    create_project, source, target, kind, text
):
    source, target = create_project(source), create_project(target)
    create_typed_table(source, {kind: [text]})
    assert transfer_backup(source, target, exit_code=1).contains("column c0")
    tables = "select count(*) from information_schema.tables where lower(table_name) = 'kept'"
    assert target.fetch_value(tables) == 0


def test_a_table_of_many_pages_loses_no_row(create_project):
    duck, postgres, snowflake, round_trip = map(
        create_project, ["duckdb", "postgres", "snowflake", "duckdb"]
    )
    duck.write_files(MODEL)
    duck.execute_sql("create table kept as select i as id from range(50001) as numbers(i)")
    for source, target in ((duck, postgres), (postgres, snowflake), (snowflake, round_trip)):
        transfer_backup(source, target)
    assert round_trip.fetch_rows("select count(*), count(distinct id) from kept") == [
        (50001, 50001)
    ]


def test_snowflakes_variants_are_json_elsewhere(create_project):
    snowflake, duck = create_project("snowflake"), create_project("duckdb")
    snowflake.write_files(MODEL)
    snowflake.execute_sql(
        """create table kept as select 1 as id, parse_json('{"a":[1,"x"]}') as v"""
    )
    before = fetch_contents(snowflake)
    assert not transfer_backup(snowflake, duck).contains("is text here")
    assert duck.fetch_rows("select typeof(v), v->>'$.a[1]' from kept") == [("JSON", "x")]
    snowflake.execute_sql("drop table kept")
    snowflake.run_command("restore --from vault")
    assert fetch_contents(snowflake) == before
