"""Seeds, `load`, and sources that `backup` and `restore` bring from Snowflake."""

import pytest

from support import Project

SOURCES = "sources: [{name: raw, database: \"{{ var('raw', target.database) }}\", schema: landing, tables: [{name: events}]}]"
SHOW_TYPES = """{% macro show_types(relation) %}
  {% for column in adapter.get_columns_in_relation(relation) %}{{ print(column.name ~ '=' ~ column.dtype) }}{% endfor %}
{% endmacro %}"""


def read_types(project, relation):
    project.write_files({"macros/show_types.sql": SHOW_TYPES})
    output = project.run_command(f"run-operation show_types --args 'relation: {relation}'").output
    return [line for line in output.splitlines() if "=" in line and " " not in line]


def test_a_seed_has_snowflakes_names_and_types(project):
    project.write_files(
        {
            "seeds/orders.csv": 'id,ratio,total,body,tags,placed\n1,0.5,2,"{""b"": 1, ""a"": 2}",[3],2025-01-01 10:00 +02:00\n',
            "seeds/schema.yml": """
            seeds:
              - name: orders
                config:
                  column_types: {total: "number(10, 2)", body: variant, tags: array, placed: timestamp_tz}""",
            "models/read.sql": """select body = parse_json('{"a":2,"b":1}') as a, tags[0]::string as b, hour(placed) as c
            from {{ ref('orders') }}""",
        }
    )
    project.run_command("build")
    assert read_types(project, "orders") == [
        "ID=NUMBER",
        "RATIO=FLOAT",
        "TOTAL=NUMBER",
        "BODY=VARIANT",
        "TAGS=ARRAY",
        "PLACED=TIMESTAMP_TZ",
    ]
    assert project.fetch_rows("select a, b, c::int from read") == [(True, "3", 10)]


def test_load_stores_nested_values_as_variants(project):
    project.write_files(
        {
            "models/sources.yml": SOURCES.replace(
                "{name: events}", "{name: events, config: {meta: {load: {files: '*.jsonl'}}}}"
            ),
            "models/read.sql": "select id, body:user.name::string as name from {{ source('raw', 'events') }}",
        }
    )
    for number in (1, 2):
        project.write_files(
            {
                f"{number}.jsonl": f'{{"id": {number}, "body": {{"user": {{"name": "n{number}"}}}}}}\n'
            }
        )
        project.run_command("load")
    project.run_command("run")
    assert project.fetch_rows("from read order by 1") == [(1, "n1"), (2, "n2")]
    assert read_types(project, "landing.events") == [
        "ID=NUMBER",
        "BODY=VARIANT",
        "_LOADED_AT=TIMESTAMP_NTZ",
        "_LOADED_FILE=VARCHAR",
    ]


@pytest.fixture
def production(server_pool, tmp_path_factory, executable):
    root = tmp_path_factory.mktemp("production")
    with server_pool.create_database("snowflake", root) as warehouse:
        project = Project(root, executable, warehouse)
        project.execute_sql("""
            create schema landing;
            create table landing.events (id number, body variant, tags array);
            insert into landing.events select 1, parse_json('{"kind": "a"}'), array_construct(5)
            union all select 2, parse_json('{"kind": "b"}'), array_construct(6, 7)""")
        project.write_files({"models/sources.yml": SOURCES})
        yield project


def test_a_sample_of_a_snowflake_source_is_restored_only_locally(project, production):
    samples = production.root / "samples"
    production.run_command(f"backup --to {samples} -s source:raw --where 'id > 1' --limit 10")
    project.write_files(
        {
            "models/sources.yml": SOURCES,
            "models/read.sql": "select id, body:kind::string as kind, array_size(tags) as size from {{ source('raw', 'events') }}",
        }
    )
    assert project.run_command(f"restore --from {samples} -t dev --vars 'raw: raw'").contains(
        "a sample"
    )
    project.run_command("run --vars 'raw: raw'")
    assert project.fetch_rows("select id::int, kind, size::int from read") == [(2, "b", 2)]
    result = project.run_command("backup --to vault -s source:raw --vars 'raw: raw'", exit_code=1)
    assert result.contains("was restored from a sample")

    project.write_profile(dialect="duckdb", path="plain.duckdb")
    assert project.run_command(f"restore --from {samples} -t dev", exit_code=1).contains(
        "only a sample"
    )

    project.write_profile()
    production.run_command("backup --to vault -s source:raw")
    project.run_command(f"restore --from {production.root}/vault --origin dev --vars 'raw: raw'")
    project.run_command("backup --to vault -s source:raw --vars 'raw: raw'")
    assert project.read_json("vault/manifest.json")["tables"][0]["rows"] == 2
