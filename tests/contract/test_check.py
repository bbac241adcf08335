"""`drumlin check` and `drumlin lineage` on every warehouse. The build is the oracle."""

import json

import pytest

from contract.test_plan import fetch_relation_names

SOURCES = """
sources:
  - name: raw
    schema: "{{ target.schema }}"
    tables:
      - {name: raw_orders, columns: [{name: id}]}
      - {name: raw_shops}
"""
ORDERS = "{{ source('raw', 'raw_orders') }}"
SHOPS = "{{ source('raw', 'raw_shops') }}"


@pytest.fixture
def shop(project):
    project.execute_sql("create table raw_orders (id int, shop_id int, amount int, seen timestamp)")
    project.execute_sql("insert into raw_orders values (1, 1, 10, '2026-01-02')")
    project.execute_sql("create table raw_shops (id int, city varchar(20))")
    project.write_files({"models/sources.yml": SOURCES})
    return project


def run_check(project, flags=""):
    result = project.run_command(f"check --output json {flags}", exit_code=(0, 1))
    document = json.loads(result.output)
    assert result.exit_code == bool(document["errors"])
    return document


def get_error_codes(document):
    return {error["name"]: error["code"] for error in document["errors"]}


def get_gap_names(document):
    return {gap["name"] for gap in document["not_analysed"]}


def get_failed_names(project):
    return {
        name.split(".")[2] for name, status in project.read_statuses().items() if status == "error"
    }


def test_it_reports_the_nodes_that_the_build_fails(shop):
    shop.write_files(
        {
            "seeds/fees.csv": "fee\n1\n",
            "models/stg.sql": f"select id, amount from {ORDERS}",
            "models/valid.sql": f"select o.id, city from {ORDERS} o join {SHOPS} s on s.id = shop_id",
            "models/unknown.sql": "select shop_id from {{ ref('stg') }}",
            "models/of_seed.sql": "select fees from {{ ref('fees') }} as rates",
            "models/uneven.sql": f"select * from {ORDERS} union all select * from {SHOPS}",
            "tests/singular.sql": "select * from {{ ref('stg') }} where amuont < 0",
            "models/schema.yml": "models: [{name: valid, columns: [{name: town, data_tests: [unique]}]}]",
        }
    )
    before = fetch_relation_names(shop)
    document = run_check(shop)
    assert fetch_relation_names(shop) == before
    assert get_error_codes(document) == {
        "unknown": "unknown_column",
        "of_seed": "unknown_column",
        "uneven": "column_count_mismatch",
        "singular": "unknown_column",
        "unique_valid_town": "unknown_column",
    }
    assert document["summary"]["not_analysed"] == document["summary"]["partly_analysed"] == 0
    shop.run_command("build --exclude singular", exit_code=1)
    assert get_failed_names(shop) == set(get_error_codes(document)) - {"singular"}


def test_it_lists_each_schema_once_and_works_offline_from_that_catalog(shop):
    shop.write_files(
        {
            "models/orders.sql": f"select amuont from {ORDERS}",
            "models/shops.sql": f"select city from {SHOPS}",
        }
    )
    document = run_check(shop, "--offline")
    assert document["errors"] == []  # the declared columns may be incomplete
    assert get_gap_names(document) == {"orders", "shops"}
    assert get_error_codes(run_check(shop)) == {"orders": "unknown_column"}
    assert shop.read_file("logs/dbt.log").count("Listing the columns of") == 1
    shop.execute_sql("drop table raw_orders")
    document = run_check(shop, "--offline")
    assert (get_error_codes(document), get_gap_names(document)) == (
        {"orders": "unknown_column"},
        set(),
    )
    assert run_check(shop)["errors"] == []  # a loader may create the table


def test_a_macro_gets_the_columns_of_an_unbuilt_or_changed_parent(shop):
    listing = "adapter.get_columns_in_relation(ref('stg')) | map(attribute='name') | join(', ')"
    shop.write_files(
        {
            "models/stg.sql": f"select id, amount from {ORDERS}",
            "models/listed.sql": f"select {{{{ {listing} }}}} from {{{{ ref('stg') }}}}",
            "models/total.sql": "select sum(amount) as total from {{ ref('listed') }}",
        }
    )
    assert run_check(shop)["summary"] == {
        "queries": 3,
        "errors": 0,
        "not_analysed": 0,
        "partly_analysed": 0,
    }
    shop.run_command("run")
    shop.write_files({"models/stg.sql": f"select id, amount as net from {ORDERS}"})
    assert get_error_codes(run_check(shop, "-s total listed")) == {"total": "unknown_column"}


def test_a_contract_is_compared_by_name_and_type(shop):
    queries = {
        "kept": "id, seen",
        "retyped": "seen as id, seen",
        "extended": "id, seen, amount",
        "reduced": "id",
    }
    columns = [{"name": "id", "data_type": "int"}, {"name": "seen", "data_type": "timestamp"}]
    config = {"materialized": "table", "contract": {"enforced": True}}
    models = [{"name": name, "config": config, "columns": columns} for name in queries]
    shop.write_files(
        {f"models/{name}.sql": f"select {queries[name]} from {ORDERS}" for name in queries}
    )
    shop.write_files({"models/schema.yml": json.dumps({"models": models})})
    broken = {"retyped", "extended", "reduced"}
    assert get_error_codes(run_check(shop)) == dict.fromkeys(broken, "contract_mismatch")
    shop.run_command("run", exit_code=1)
    assert get_failed_names(shop) == broken


def test_lineage_follows_values_and_not_filters(shop):
    shop.write_files(
        {
            "models/stg.sql": f"select *, amount * 2 as gross from {ORDERS} where seen is not null",
            "models/cities.sql": "select city, sum(gross + amount) as total from {{ ref('stg') }} o"
            f" join {SHOPS} s on s.id = o.shop_id group by city",
        }
    )
    assert shop.run_command("lineage cities.total").output.splitlines() == [
        "cities.total",
        "├─ stg.amount",
        "│  └─ raw_orders.amount",
        "└─ stg.gross",
        "   └─ raw_orders.amount",
    ]
    result = shop.run_command("lineage raw.raw_orders.amount --downstream --output json")
    assert {
        column["id"]: column["downstream"] for column in json.loads(result.output)["columns"]
    } == {
        "raw_orders.amount": ["stg.amount", "stg.gross"],
        "stg.amount": ["cities.total"],
        "stg.gross": ["cities.total"],
        "cities.total": [],
    }
