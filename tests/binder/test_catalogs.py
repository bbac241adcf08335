"""The built-in function catalogs against the warehouses' own."""

from collections import defaultdict
from collections.abc import Iterable

from binder.oracle import Binder, DuckDbOracle
from support.postgres import Postgres

# Each row describes one overload: its name, its kind, whether it is volatile, and its result type.
type Overload = tuple[str, str, bool, str | None]


def check_catalog(binder: Binder, dialect: str, overloads: Iterable[Overload]) -> int:
    """Fail if the binder contradicts `overloads`. Return how many of the functions it knows."""
    by_name = defaultdict(list)
    for overload in overloads:
        by_name[overload[0]].append(overload)
    queries = [f'select "{name}"(x, x) from unknown' for name in by_name]
    differences = []
    known_count = 0
    for name, binding in zip(by_name, binder.bind_queries(dialect, {}, queries), strict=True):
        function = binding["function"]
        if function["kind"] == "unknown":
            continue
        known_count += 1
        _, kinds, volatilities, types = zip(*by_name[name], strict=True)
        inferred_type = binding["columns"][0]["type"] if binding["columns"] else ""
        if function["kind"] not in kinds and "macro" not in kinds:
            differences.append(f"{name} is {kinds}, not {function['kind']}")
        if any(volatilities) and function["is_deterministic"]:
            differences.append(f"{name} is volatile")
        if inferred_type and set(types) - {None, inferred_type}:
            differences.append(f"{name} returns {set(types)}, not {inferred_type}")
    assert not differences, "\n".join(differences)
    return known_count


def test_duckdb_functions(binder: Binder) -> None:
    # A function of a zoned timestamp depends on the time zone, which is no volatility here.
    overloads = DuckDbOracle().connection.execute(
        """
        select function_name, function_type,
          stability = 'VOLATILE' and function_name <> 'error'
            or stability = 'CONSISTENT_WITHIN_QUERY' and len(parameters) = 0,
          return_type
        from duckdb_functions()
        where regexp_full_match(function_name, '[a-z0-9_]+')
          and function_name not in ('regexp_extract', 'regexp_extract_all')
        """
    )
    assert check_catalog(binder, "duckdb", overloads.fetchall()) > 450


def test_postgres_functions(binder: Binder, postgres: Postgres) -> None:
    overloads = postgres.fetch_rows(
        """
        select proname::text,
          case when proretset then 'table' when prokind = 'a' then 'aggregate'
               when prokind = 'w' then 'window' else 'scalar' end,
          provolatile = 'v' or provolatile = 's' and pronargs = 0 and proname !~ '_build_',
          format_type(prorettype, null)
        from pg_proc where pronamespace = 'pg_catalog'::regnamespace
        """
    )
    assert check_catalog(binder, "postgres", overloads) > 220


def test_duckdb_quotes_keywords_in_default_names(binder: Binder) -> None:
    oracle = DuckDbOracle()
    keywords = [row[0] for row in oracle.connection.sql("from duckdb_keywords()").fetchall()]
    calls = ", ".join(f'max("{keyword}")' for keyword in keywords)
    columns = ", ".join(f'1 as "{keyword}"' for keyword in set(keywords))
    query = f"select {calls} from (select {columns})"
    [binding] = binder.bind_queries("duckdb", {}, [query])
    expected = oracle.describe_query(query) or []
    assert [column["name"] for column in binding["columns"]] == [name for name, _ in expected]
