"""Runs one statement in a session."""

import time

import duckdb

from server import ddl, dml, metadata, policies, results, show, stages
from server.text import (
    SqlError,
    compile_pattern,
    extract_single_statement,
    make_not_found_error,
    parse_name,
    parse_string_literal,
)

DUCKDB_ERRORS = {
    duckdb.BinderException: (904, "42000", "SQL compilation error: "),
    duckdb.CatalogException: (2140, "42601", "SQL compilation error: "),
    duckdb.ParserException: (1003, "42000", "SQL compilation error: "),
    duckdb.ConstraintException: (100078, "22000", "A value is null, too long or out of range: "),
}


def begin_transaction(session):
    session.in_transaction = True


def use_object(session, object_kind, name_text):
    *parent, name = parse_name(name_text)
    if object_kind.lower() == "warehouse" and name == "MISSING":
        raise make_not_found_error("Warehouse", name, 2043)
    if object_kind.lower() == "database" and name not in session.account.databases:
        raise make_not_found_error("Database", name, 2043)
    if object_kind.lower() == "schema":
        show.resolve_schema_name(session, name_text)
    session.database = parent[0] if parent else session.database
    setattr(session, object_kind.lower(), name)


def set_parameter(session, name, value):
    session.parameters[name.upper()] = parse_string_literal(value) if value[:1] == "'" else value


def unset_parameters(session, names):
    for name in parse_name(names):
        session.parameters.pop(name, None)
    session.parameters = session.defaults | session.parameters


def wait_seconds(session, seconds):
    deadline = time.monotonic() + float(seconds)
    while time.monotonic() < deadline:
        session.check_abort_flag()
        session.account.changed.wait(0.05)


def compile_handlers(*tables):
    return [
        (compile_pattern(template), action)
        for table in tables
        for template, action in table.items()
    ]


DEFINITIONS = compile_handlers(policies.DEFINITIONS, ddl.STATEMENTS, stages.DEFINITIONS)
OTHER_HANDLERS = compile_handlers(
    show.STATEMENTS,
    stages.STATEMENTS,
    policies.STATEMENTS,
    metadata.STATEMENTS,
    {
        r"(?:begin|start)(?: transaction| work)?": begin_transaction,
        r"commit(?: work)?": lambda session: session.end_transaction(commit=True),
        r"rollback(?: work)?": lambda session: session.end_transaction(commit=False),
        r"use (warehouse|database|schema|role) (NAME)": use_object,
        r"alter session set (\w+)\s*=\s*(STRING|\w+)": set_parameter,
        r"alter session unset (.*)": unset_parameters,
        r"select (\$.*) from table\(result_scan\(last_query_id\(\)\)\) limit (\d+)": dml.scan_offsets,
        r"(?:call|select) system\$wait\((\d+)\)": wait_seconds,
        r"truncate (?:table )?(NAME)": lambda s, name: dml.change_rows(s, f"delete from {name}"),
    },
)
CHANGES_ROWS = compile_pattern(r"(insert|update|delete|merge)\b")


def dispatch_statement(session, sql, describe_only):
    statement = sql.lstrip()
    for template, action in DEFINITIONS:
        if found := template.fullmatch(statement):
            session.end_transaction(commit=True)
            metadata.record_alteration(session, statement)
            return results.make_status_result(
                action(session, *found.groups("")) or "Statement executed."
            )
    for template, action in OTHER_HANDLERS:
        if found := template.fullmatch(statement):
            return action(session, *found.groups("")) or results.make_status_result()
    if CHANGES_ROWS.match(statement):
        return dml.change_rows(session, sql)
    return dml.execute_query(session, sql, describe_only)


def execute_statement(session, text, describe_only=False):
    """A statement that fails leaves the transaction open, with its earlier changes and locks."""
    sql = extract_single_statement(text)
    with session.account.changed:
        succeeded = False
        try:
            session.account.set_time_zone(session.parameters.get("TIMEZONE", "UTC"))
            result = dispatch_statement(session, sql, describe_only)
            if session.is_enabled("QUOTED_IDENTIFIERS_IGNORE_CASE"):
                for column in result["rowtype"]:
                    column["name"] = column["name"].upper()
            succeeded = True
            return result
        except duckdb.Error as error:
            code, state, opening = DUCKDB_ERRORS.get(type(error), (100038, "22018", ""))
            raise SqlError(code, state, opening + str(error).split("\n\nLINE")[0]) from None
        finally:
            session.active_at = time.monotonic()
            if not session.in_transaction:
                session.end_transaction(commit=succeeded)
