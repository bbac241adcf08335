"""After a pass, a generic test examines only the changed rows, and still finds every failure."""

import pytest
import yaml

TESTS = [
    {
        "name": "id",
        "data_tests": [{"unique": {"name": "is_unique"}}, {"not_null": {"name": "is_set"}}],
    },
    {
        "name": "status",
        "data_tests": [
            {"accepted_values": {"name": "is_known", "arguments": {"values": ["a", "b"]}}}
        ],
    },
    {
        "name": "customer",
        "data_tests": [
            {
                "relationships": {
                    "name": "has_parent",
                    "arguments": {"to": "ref('customers')", "field": "id"},
                }
            }
        ],
    },
]
MERGE = "{{ config(materialized='incremental', incremental_strategy='%s', unique_key='line') }}"
LATEST = " {% if is_incremental() %}where batch > (select max(batch) from {{ this }}){% endif %}"


@pytest.fixture
def shop(project):
    project.execute_sql(
        """create table raw_orders (line integer, id integer, status varchar, customer integer, batch integer);
        insert into raw_orders values (1, 1, 'a', 1, 1), (2, 2, 'b', 2, 1);
        create table raw_customers as select 1 as id union all select 2"""
    )
    project.write_files(
        {
            "models/schema.yml": yaml.safe_dump({"models": [{"name": "orders", "columns": TESTS}]}),
            "models/customers.sql": "select id from raw_customers",
        }
    )
    return project


def list_failed_tests(project, exit_code=1):
    project.run_command("build", exit_code=exit_code)
    return {id.split(".")[2] for id, status in project.read_statuses().items() if status == "fail"}


@pytest.mark.parametrize("config", ["", MERGE % "merge"])
def test_appended_rows_are_checked(shop, config):
    shop.write_files({"models/orders.sql": config + "select * from raw_orders" + LATEST})
    shop.run_command("build")
    shop.execute_sql("insert into raw_orders values (3, 3, 'a', 2, 2)")
    assert list_failed_tests(shop, exit_code=0) == set()
    kinds = shop.read_refresh_kinds()
    assert {kinds[name] for name in ("is_unique", "is_set", "is_known", "has_parent")} == {
        "incremental"
    }
    shop.execute_sql("insert into raw_orders values (4, 1, 'x', 1, 3), (5, null, 'a', 7, 3)")
    assert list_failed_tests(shop) == {"is_unique", "is_set", "is_known", "has_parent"}
    assert list_failed_tests(shop) == {"is_unique", "is_set", "is_known", "has_parent"}


@pytest.mark.parametrize("strategy", ["merge", "delete+insert"])
def test_replaced_rows_are_checked(shop, strategy, warehouse_type):
    shop.write_files(
        {
            "models/orders.sql": MERGE % strategy + "select * from raw_orders" + LATEST,
            "models/customers.sql": MERGE % strategy + "select id as line, id from raw_customers",
        }
    )
    shop.run_command("build")
    shop.execute_sql("update raw_orders set id = 5, batch = 2 where line = 2")
    shop.run_command("build")
    if warehouse_type == "duckdb":
        assert shop.read_refresh_kinds()["is_unique"] == "incremental"
    shop.execute_sql("update raw_orders set id = 1, batch = 3 where line = 2")
    shop.write_files(
        {"models/customers.sql": MERGE % strategy + "select 2 as line, 9 as id"},
    )
    assert list_failed_tests(shop) == {"is_unique", "has_parent"}


def test_a_view_that_combines_rows_is_tested_in_full(shop):
    shop.write_files(
        {
            "models/orders.sql": "select cast(count(*) over () as integer) as id, 'a' as status, "
            "1 as customer from raw_orders where line > 1"
        }
    )
    shop.run_command("build")
    shop.execute_sql("insert into raw_orders values (3, 3, 'a', 2, 2)")
    assert list_failed_tests(shop) == {"is_unique"}


def test_a_filter_that_compares_rows_is_tested_in_full(shop, warehouse_type):
    if warehouse_type == "postgres":
        clause = "order by line limit 5 offset 2"
    else:
        clause = "qualify row_number() over (order by line) = 3"
    tests = [
        {"not_null": {"name": "compares_rows", "config": {"where": f"true {clause}"}}},
        {"not_null": {"name": "filters_rows", "config": {"where": "line < 3"}}},
    ]
    model = {"name": "orders", "columns": [{"name": "id", "data_tests": tests}]}
    shop.write_files(
        {
            "models/orders.sql": "select * from raw_orders",
            "models/schema.yml": yaml.safe_dump({"models": [model]}),
        }
    )
    shop.run_command("build")
    shop.execute_sql("insert into raw_orders values (3, null, 'a', 2, 2)")
    assert list_failed_tests(shop) == {"compares_rows"}
    if warehouse_type != "snowflake":
        assert shop.read_refresh_kinds()["filters_rows"] == "incremental"
