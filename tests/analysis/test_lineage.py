"""The names that `drumlin lineage` accepts, and what it prints where columns are unknown."""

import json

from support.site import read_site_data

FILES = {
    "models/sources.yml": "sources: [{name: raw, schema: main, tables:"
    " [{name: orders, identifier: raw_orders}]}]",
    "models/orders.sql": "select * from {{ source('raw', 'orders') }}",
    "models/totals.sql": "select sum(amount) as total from {{ ref('orders') }}",
}


def test_an_unknown_column_is_followed_through_a_star_and_no_database_is_created(project):
    project.write_files(FILES)
    for flags in ("", "--offline"):
        upstream = project.run_command(f"lineage totals.total {flags}")
        assert upstream.contains("totals.total └─ orders.amount └─ raw.orders.amount")
        assert upstream.contains("through orders may be incomplete")
    downstream = project.run_command("lineage raw.orders.amount --downstream")
    assert downstream.contains("raw.orders.amount └─ orders.amount └─ totals.total")
    project.run_command("check")
    assert not list(project.root.glob("*.duckdb*"))


def test_a_wrong_name_gets_a_suggestion(project):
    project.write_files(FILES)
    for label, expected in [
        ("", "lineage needs a column"),
        ("totals", "expected NAME.COLUMN"),
        ("totasl.total", "did you mean 'totals'?"),
        ("totals.totla", "did you mean 'total'?"),
    ]:
        assert project.run_command(f"lineage {label}", exit_code=2).contains(expected)


def test_a_shared_subtree_is_printed_once(project):
    project.execute_sql("create table raw (n int)")
    project.write_files({"models/m0.sql": "select n as a, n as b from raw"})
    for number in range(1, 40):
        query = f"select a + b as a, a - b as b from {{{{ ref('m{number - 1}') }}}}"
        project.write_files({f"models/m{number}.sql": query})
    assert len(project.run_command("lineage m39.a").output.splitlines()) < 200
    document = json.loads(project.run_command("lineage raw.n --downstream --output json").output)
    assert len(document["columns"]) == 81


def test_the_site_has_the_lineage_without_a_warehouse(project):
    project.write_files(FILES)
    project.run_command("docs generate --empty-catalog")
    nodes = read_site_data(project)["column_lineage"]
    edges = {
        (node["id"], name): [
            (nodes[i]["id"], nodes[i]["columns"][j][0])
            for i, j in zip(inputs[::2], inputs[1::2], strict=True)
        ]
        for node in nodes
        for name, *inputs in node["columns"]
    }
    assert edges["model.shop.totals", "total"] == [("model.shop.orders", "amount")]
    assert edges["model.shop.orders", "amount"] == [("source.shop.raw.orders", "amount")]
    assert not list(project.root.glob("*.duckdb*"))
