"""Queries, and the statements that change rows."""

import re

import pyarrow as pa
from fakesnow import statement_type
from sqlglot import exp

from server import datatypes, results
from server.catalog import Column
from server.text import (
    STRING,
    SqlError,
    compile_pattern,
    parse_name,
    parse_string_literal,
    quote_duckdb_name,
)
from server.translate import get_table_name, parse_sql, translate_to_duckdb

# DuckDB's implicit cast from text does what the format AUTO does.
TEXT_CELL = r"(?:column\d+|to_\w+\(column\d+, 'AUTO'\))"
PLAIN_INSERT = compile_pattern(
    r"\s*insert into (NAME)\s*\(([^()]*)\)\s*"
    rf"(?:select (?:{TEXT_CELL}(?:, )?)+ from )?values\s*(\(.*)"
)
CELL = re.compile(rf"({STRING}|null)\s*([,)])[\s,(]*|(.)", re.I | re.S)
MOST_VALUES = 16384


def execute_query(session, sql, describe_only):
    marked, columns = session.compile_query(sql)
    session.last_columns = columns
    if describe_only:
        return results.make_query_result(columns)
    cells = [
        f"cast(#{index} as {datatypes.get_storage_type(column.type)})"
        for index, column in enumerate(columns, 1)
    ]
    rows = f"select {', '.join(cells)} from ({session.resolve_relations(marked, applies_policies=True)})"
    session.last_rows = session.account.duck.execute(rows).to_arrow_table()
    return results.make_query_result(columns, session.last_rows, session.get_offset_minutes())


def scan_offsets(session, select_list, limit):
    """The TIMESTAMP_TZ columns of the last result, each followed by its offset in minutes."""
    rows = session.last_rows[: int(limit)]
    offsets = pa.array([session.get_offset_minutes()] * len(rows), "int64")
    columns, arrays = [], []
    for number in re.findall(r"\$(\d+), datediff", select_list):
        columns += [session.last_columns[int(number) - 1], Column("OFFSET", "NUMBER(9,0)")]
        arrays += [rows.column(int(number) - 1), offsets]
    return results.make_query_result(columns, pa.table(arrays, [column.name for column in columns]))


def insert_table(session, parts, names, rows):
    """Insert an Arrow table's rows."""
    table = session.prepare_write(parts, locks=False)
    target = session.get_workspace(table).rows if session in table.workspaces else table.rows
    session.account.duck.register("arriving", rows)
    listed = ", ".join(map(quote_duckdb_name, names))
    session.account.duck.execute(f"insert into {target} ({listed}) from arriving")


def insert_strings(session, sql):
    """Runs an INSERT of nothing but strings and nulls, which can be too long to parse quickly."""
    if not (found := PLAIN_INSERT.fullmatch(sql)):
        return None
    if "TIMESTAMP_INPUT_FORMAT" in session.parameters and "'AUTO'" not in sql:
        return None
    names, cells = parse_name(found[2]), []
    for cell in CELL.finditer(found[3], 1):
        if cell[3] or (cell[2] == ")") != ((len(cells) + 1) % len(names) == 0):
            return None
        cells.append(parse_string_literal(cell[1]) if cell[1][0] in "'$" else None)
    if len(cells) > MOST_VALUES * len(names):
        raise SqlError(1795, "42601", "maximum number of expressions in a list exceeded")
    arrays = [pa.array(cells[i :: len(names)], pa.string()) for i in range(len(names))]
    insert_table(session, parse_name(found[1]), names, pa.table(arrays, names))
    return results.make_count_result(statement_type.INSERT, rows_inserted=len(arrays[0]))


def reject_duplicate_matches(session, merge):
    """ERROR_ON_NONDETERMINISTIC_MERGE, which is on by default."""
    clauses = [when for when in merge.args["whens"].expressions if when.args["matched"]]
    if not any(isinstance(when.args["then"], exp.Update) for when in clauses):
        return
    row = exp.column("ROWID", merge.this.alias_or_name)
    repeats = (
        exp.select("1")
        .from_(merge.this.copy())
        .join(merge.args["using"].copy(), on=merge.args["on"].copy())
        .where(exp.or_(*(when.args.get("condition") or exp.true() for when in clauses)))
        .group_by(row)
        .having("count(*) > 1")
    )
    if session.account.count_rows(
        f"({session.resolve_relations(translate_to_duckdb(repeats, session))})"
    ):
        message = 'Duplicate row detected during DML action\nRow Values: ["private"]'
        raise SqlError(100090, "42P18", message)


def execute_merge(session, tree):
    reject_duplicate_matches(session, tree)
    actions = {}
    for when in tree.args["whens"].expressions:
        action = when.args["then"]
        if isinstance(action, exp.Insert):
            for column in action.expression.find_all(exp.Column):
                column.set("table", exp.to_identifier(tree.args["using"].alias_or_name))
        name = {exp.Insert: "INSERT", exp.Update: "UPDATE"}.get(type(action), "DELETE")
        actions[name] = f"rows_{name.lower().rstrip('e')}ed"
    sql = session.resolve_relations(translate_to_duckdb(tree, session)) + " returning merge_action"
    applied_actions = [action for (action,) in session.account.duck.execute(sql).fetchall()]
    order = [name for name in ("INSERT", "UPDATE", "DELETE") if name in actions]
    return results.make_count_result(
        statement_type.MERGE, **{actions[n]: applied_actions.count(n) for n in order}
    )


def check_timestamp_input(session, tree, table):
    """Under a TIMESTAMP_INPUT_FORMAT, ISO text is not converted on its way into a column."""
    if "TIMESTAMP_INPUT_FORMAT" in session.parameters and isinstance(tree.expression, exp.Values):
        for column, cell in zip(
            table.columns, tree.expression.expressions[0].expressions, strict=False
        ):
            if column.type.startswith("TIMESTAMP") and cell.is_string:
                raise SqlError(100035, "22007", f"Timestamp '{cell.this}' is not recognized")


def change_rows(session, sql):
    if inserted := insert_strings(session, sql):
        return inserted
    tree = parse_sql(sql)
    target = tree.this.find(exp.Table)
    overwrites = tree.args.pop("overwrite", False)
    is_insert = isinstance(tree, exp.Insert)
    name = get_table_name(target)
    table = session.prepare_write(name, locks=overwrites or not is_insert)
    check_timestamp_input(session, tree, table)
    for update in tree.find_all(exp.Update):
        for assignment in update.expressions:
            assignment.this.set("table", None)
    if isinstance(tree, exp.Merge):
        return execute_merge(session, tree)
    duck = session.account.duck
    rows = session.get_workspace(table).rows if session in table.workspaces else table.rows
    last = overwrites and duck.execute(f"select coalesce(max(rowid), -1) from {rows}").fetchone()
    (count,) = duck.execute(
        session.resolve_relations(translate_to_duckdb(tree, session))
    ).fetchone()
    if last:
        duck.execute(f"delete from {rows} where rowid <= {last[0]}")
    if isinstance(tree, exp.Update):
        counts = {"rows_updated": count, "multi-joined_rows_updated": 0}
        return results.make_count_result(statement_type.UPDATE, **counts)
    if is_insert:
        return results.make_count_result(statement_type.INSERT, rows_inserted=count)
    return results.make_count_result(statement_type.DELETE, rows_deleted=count)
