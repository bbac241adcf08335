"""GET_DDL and SYSTEM$LAST_CHANGE_COMMIT_TIME, in a select list without `from`."""

import time

from fakesnow import statement_type

from server import policies, results
from server.text import (
    compile_pattern,
    make_compilation_error,
    parse_name,
    parse_string_literal,
    split_list,
)

ALTER_TABLE = compile_pattern(r"alter table (?!if\b)(NAME)")


def quote_name(name):
    return '"' + name.replace('"', '""') + '"'


def quote_text(text):
    return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


def render_column(column, has_type):
    return (
        quote_name(column.name)
        + f" {column.type}" * has_type
        + " NOT NULL" * column.not_null
        + (f" COLLATE {quote_text(column.collation)}" if column.collation else "")
        + (f" COMMENT {quote_text(column.comment)}" if column.comment else "")
    )


def get_ddl(session, literal):
    """Shows directly attached policies to every role, without their names."""
    name = parse_name(parse_string_literal(literal))
    relation = session.require_relation(name)
    is_view, settings = relation.rows is None, relation.settings
    columns = ",\n\t".join(render_column(column, not is_view) for column in relation.columns)
    parts = [
        "create or replace",
        *sorted(relation.modifiers),
        "view" if is_view else "TABLE",
        quote_name(name[-1]),
        *([f"cluster by ({settings['cluster by']})"] if "cluster by" in settings else []),
        f"(\n\t{columns}\n)",
        *(
            f"WITH {attachment.policy.kind.replace('_', ' ')} #UNKNOWN_POLICY"
            for attachment in relation.policies
            if not attachment.is_tag_based
        ),
        *([f"COMMENT={quote_text(settings['comment'])}"] if settings.get("comment") else []),
        *([f"as {relation.source}"] if is_view else []),
    ]
    return " ".join(parts) + ";"


def get_commit_time(session, literal):
    return str(session.require_relation(parse_name(parse_string_literal(literal))).commit_time)


def record_alteration(session, statement):
    if found := ALTER_TABLE.match(statement):
        session.require_relation(parse_name(found[1])).commit_time = time.time_ns()


CELLS = {
    compile_pattern(r"get_ddl\('table', (STRING)\)"): get_ddl,
    compile_pattern(
        r"cast\(system\$last_change_commit_time\((STRING)\) as varchar\)"
    ): get_commit_time,
    compile_pattern(
        r"\(select count\(\*\) from table\(NAME\.information_schema\.policy_references\("
        r"ref_entity_name => (STRING), ref_entity_domain => 'table'\)\) where .*\)"
    ): lambda session, literal: len(policies.list_visible_policies(session, literal)),
}


def evaluate_cell(session, text):
    for template, action in CELLS.items():
        if found := template.fullmatch(text):
            return action(session, found[1])
    raise make_compilation_error(f"syntax error unexpected '{text[:30]}'.")


def select_metadata(session, select_list):
    row = [evaluate_cell(session, text) for text in split_list(select_list)]
    names = [f"C{index}" for index in range(len(row))]
    numbers = [name for name, cell in zip(names, row, strict=True) if isinstance(cell, int)]
    return results.make_listing(names, [row], statement_type.SELECT, numbers=numbers)


STATEMENTS = {r"select ((?:get_ddl|cast\(system\$last_change_commit_time)\(.*)": select_metadata}
