"""The binder against DuckDB's and PostgreSQL's own. DRUMLIN_BINDER_QUERIES sets the query count."""

import os
import random
from collections.abc import Sequence

from binder.generator import SCHEMA, TABLES, QueryGenerator, generate_typed_query, misspell_column
from binder.oracle import Binder, Binding, Columns, Oracle, find_difference

QUERY_COUNT = int(os.environ.get("DRUMLIN_BINDER_QUERIES", "400"))

# Each query is valid on at least one warehouse.
UNUSUAL_QUERIES = """
select o from orders o
select to_json(o.*), o.to_json, (o).id from orders o
select rowid, orders.rowid, user, current_user from orders
select ctid, xmin, user, current_schema from orders
select main.orders.id, ORDERS.Amount from orders
select * from (select id, id, id as id_1 from orders) as repeated
select * from (values (1, 'a'), (2.5, null)) as v
select * from generate_series(1, 3) as n, unnest(array[1]) as u(element)
select n.n, ordinality from generate_series(1, 3) with ordinality as n
select generate_series, n from generate_series(1, 3) as n
select key, value from jsonb_each('{}')
select value, e from jsonb_array_elements('[]') as e
select j.region, j.* from (customers join regions using (region)) as j
with recursive n(i) as (select 1 union all select i + 1 from n where i < 3) select * from n
with recursive a as (select * from b), b as (select 1 as x) select x from a
with orders as (select id + 1 as next_id from orders) select * from orders
with unused as (select missing from orders) select 1 as one
select id from orders union select region from regions order by region
select id + 1 from orders union select region from regions order by id + 1
(select id from orders) order by amount
select distinct on (x) id as x from orders
select id as x, sum(amount) over w from orders window w as (partition by x), unused as (order by y)
select abs(id), count(*) from orders group by abs
select id as x, grouping(id) from orders group by rollup (x)
select max(id) as amount from orders having amount > 0
select * exclude (amount) replace (1.5 as id) rename (customer_id as buyer) from orders
select columns(* exclude (id)) from orders
select "max(id)" from (select max(id) from orders)
select amount from (select columns('amo.*') from orders)
select max(columns(*)) from orders
select s.a, s.*, s['b'] from (select {'a': 1, 'b': 'x'} as s)
select a from (select unnest({'a': 1}) as s)
select unnest(numbers) as n, label.upper(), typed.label.lower() from typed
select list_transform(numbers, lambda x: x + small), [y for y in numbers if y > big] from typed
select #2, alias.x from (select 1 as a, 2 as x) order by #1
select unnamed_subquery.id from (select id from orders)
select * from orders as o semi join customers using (customer_id)
select * from orders union all by name select 1 as ID, 2 as extra
select * from customers pivot (sum(amount) for region in (1, 2 as two))
select * from customers pivot (sum(amount) as total, count(*) as n for region in (1))
select * from customers unpivot (measure for name in (region, amount))
select * from orders, (select id + 1 as next_id) order by all
select current_date from (select 1 as current_date)
select trim(label), 1::int, label::text, case when flag then 1 end, array[1], (1, 2) from typed
select 1 as aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeeeffffffffffgggggggggg
""".strip().splitlines()


def compare_queries(
    binder: Binder, oracle: Oracle, queries: Sequence[str]
) -> list[tuple[Binding, Columns | None]]:
    """Fail if the binder claims anything wrong about a query that the warehouse accepts."""
    oracle.execute_sql(SCHEMA)
    tables = {name: oracle.describe_query(f"select * from {name}") or [] for name in TABLES}
    bindings = binder.bind_queries(oracle.dialect, tables, queries)
    results = [
        (b, oracle.describe_query(query)) for b, query in zip(bindings, queries, strict=True)
    ]
    differences = [
        f"{query}\n    {difference}"
        for query, (binding, expected) in zip(queries, results, strict=True)
        if expected is not None and (difference := find_difference(binding, expected))
    ]
    assert not differences, "\n".join(sorted(differences, key=len)[:20])
    return results


def test_inferred_types_are_the_warehouses(binder: Binder, oracle: Oracle) -> None:
    generator = random.Random(1)
    queries = [generate_typed_query(generator) for _ in range(QUERY_COUNT * 2)]
    valid = [binding for binding, expected in compare_queries(binder, oracle, queries) if expected]
    assert len(valid) > 0.7 * len(queries)
    assert sum(bool(binding["columns"][0]["type"]) for binding in valid) > 0.8 * len(valid)


def test_names_resolve_as_in_the_warehouse(binder: Binder, oracle: Oracle) -> None:
    generator = random.Random(2)
    queries = [QueryGenerator(generator).generate_query() for _ in range(QUERY_COUNT)]
    misspelled = [misspell_column(generator, query) for query in queries]
    results = compare_queries(binder, oracle, queries + misspelled)
    broken = [
        mutated_binding
        for (_, expected), (mutated_binding, mutated_expected) in zip(
            results[:QUERY_COUNT], results[QUERY_COUNT:], strict=True
        )
        if expected is not None and mutated_expected is None
    ]
    assert len(broken) > QUERY_COUNT / 5
    assert sum(bool(binding["errors"]) for binding in broken) >= 0.99 * len(broken)


def test_unusual_queries_get_no_false_errors(binder: Binder, oracle: Oracle) -> None:
    results = compare_queries(binder, oracle, UNUSUAL_QUERIES)
    assert sum(expected is not None for _, expected in results) >= 15


def test_unknown_tables_cause_no_errors_and_hide_no_reads(binder: Binder, oracle: Oracle) -> None:
    generator = random.Random(3)
    queries = [QueryGenerator(generator).generate_query() for _ in range(QUERY_COUNT)]
    results = compare_queries(binder, oracle, queries)
    tables = {"orders": oracle.describe_query("select * from orders") or []}
    for query, (binding, expected), partial in zip(
        queries, results, binder.bind_queries(oracle.dialect, tables, queries), strict=True
    ):
        if expected is None or binding["gaps"]:
            continue
        assert find_difference(partial, expected) is None, query
        for table, columns in binding["reads"].items():
            assert partial["reads"][table] == "all" or set(columns) <= set(
                partial["reads"][table]
            ), query
