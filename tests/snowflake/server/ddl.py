"""Statements that define objects. Each commits the open transaction first."""

import copy
import re
from dataclasses import replace
from datetime import UTC, datetime

from server import datatypes
from server.catalog import Column, Relation, Schema
from server.text import (
    PART,
    compile_pattern,
    make_compilation_error,
    make_not_found_error,
    parse_name,
    parse_string_literal,
    quote_duckdb_name,
    split_list,
    split_parenthesized,
)

SETTING = compile_pattern(
    r"(copy grants|copy tags|cluster by|with tag|with row access policy NAME on|immutable where)\s*"
    r"|(clone|like) (NAME)\s*|(\w+)\s*=\s*(STRING|NAME)\s*"
)
COLUMN = compile_pattern(
    rf"({PART})(?: (?!comment\b)(double precision|character varying|timestamp with\w* time zone|\w+)"
    r"(\s*\((?:float,|int,)?[\d,\s]*\))?)?(.*)"
)
TABLE_CONSTRAINT = compile_pattern(r"(constraint|primary key|unique|foreign key|check)\b")


def make_already_exists_error(name):
    return make_compilation_error(f"Object '{name}' already exists.", 2002, "42710")


def parse_collation(text):
    found = compile_pattern("collate (STRING)").search(text)
    return found and parse_string_literal(found[1])


def parse_column(text):
    name, base, sizes, remainder = COLUMN.fullmatch(text).groups("")
    comment = compile_pattern("comment (STRING)").search(remainder)
    return Column(
        parse_name(name)[0],
        base and datatypes.normalize_type(base + sizes),
        not_null=bool(compile_pattern("not null").search(remainder)),
        comment=comment and parse_string_literal(comment[1]),
        collation=parse_collation(remainder),
    )


def parse_columns(text):
    if compile_pattern(r"\bcheck\s*\(").search(text):
        raise make_compilation_error("Unsupported feature 'CHECK'.", 2, "0A000")
    return [parse_column(item) for item in split_list(text) if not TABLE_CONSTRAINT.match(item)]


def extract_settings(remainder):
    settings = {}
    while found := SETTING.match(remainder):
        remainder = remainder[found.end() :]
        key = " ".join((found[1] or found[2] or found[4]).lower().split())
        value = found[3] or found[5] or ""
        if found[1] and not key.startswith("copy"):
            value, remainder = split_parenthesized(remainder)
        settings[key] = parse_string_literal(value) if value[:1] in ("'", "$") else value
    return settings, remainder


def reject_duplicate_names(columns):
    names = [column.name for column in columns]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise make_compilation_error(f"duplicate column name '{repeated[0]}'", 2025, "42S21")


def define_relation(session, new, kind, remainder):
    """Set the columns and rows of a new relation. `remainder` is the SQL after its name."""
    if remainder.startswith("("):
        listed, remainder = split_parenthesized(remainder)
        new.columns = parse_columns(listed)
    new.settings, remainder = extract_settings(remainder)
    rows = None
    if model_name := new.settings.get("clone") or new.settings.get("like"):
        model = session.require_relation(parse_name(model_name))
        if "clone" in new.settings and "transient" in model.modifiers and not new.modifiers:
            raise make_compilation_error("Transient object cannot be cloned to a permanent object.")
        new.columns = copy.deepcopy(model.columns)
        new.grants = set(model.grants) if "copy grants" in new.settings else set()
        new.policies = list(model.policies) if "clone" in new.settings else []
        rows = f"from {model.rows}" if "clone" in new.settings else None
    elif found := compile_pattern(r"as\b(.*)").fullmatch(remainder):
        new.source = found[1].strip()
        new.query, query_columns = session.compile_query(found[1])
        if new.columns and len(new.columns) != len(query_columns):
            raise make_compilation_error("Invalid column definition list")
        pairs = zip(new.columns or query_columns, query_columns, strict=True)
        new.columns = [
            replace(declared, type=declared.type or inferred.type) for declared, inferred in pairs
        ]
        rows = session.resolve_relations(new.query, applies_policies=True)
    elif remainder or not new.columns:
        raise make_compilation_error(f"syntax error unexpected '{remainder[:30]}'.")
    reject_duplicate_names(new.columns)
    if "dynamic" in new.modifiers and "warehouse" not in new.settings:
        raise make_compilation_error("Missing option(s): WAREHOUSE")
    if kind == "table":
        new.rows = session.account.create_storage_table(new.columns, rows)


def create_relation(session, replaces, modifiers, kind, if_absent, name_text, remainder):
    name, kind = session.qualify_name(parse_name(name_text)), kind.lower()
    modifiers = {"temporary" if word == "temp" else word for word in modifiers.lower().split()}
    container = session.get_schema(name).relations
    if "temporary" in modifiers:
        container = session.temporary.setdefault(name[:2], {})
    old = container.get(name[2])
    if old and if_absent:
        return f"{name[2]} already exists, statement succeeded."
    if old and (
        not replaces or get_relation_kind(old) != ("dynamic " * ("dynamic" in modifiers) + kind)
    ):
        raise make_already_exists_error(name[2])
    new = Relation([], modifiers=modifiers, home=name[:2], altered_at=datetime.now(UTC))
    define_relation(session, new, kind, remainder)
    if old and "copy grants" in new.settings:
        new.grants = old.grants
    container[name[2]] = new
    release_storage(session, old)
    return f"{kind.title()} {name[2]} successfully created."


def get_relation_kind(relation):
    if relation.rows is None:
        return "view"
    return "dynamic table" if "dynamic" in relation.modifiers else "table"


def release_storage(session, relation):
    if relation and not relation.workspaces:
        session.account.drop_storage_tables(relation.rows)


def require_kind(session, kind, name_text):
    relation = session.require_relation(parse_name(name_text))
    if get_relation_kind(relation) != " ".join(kind.lower().split()):
        found = get_relation_kind(relation).upper()
        message = f"Object found is of type '{found}', not specified type '{kind.upper()}'."
        raise make_compilation_error(message, 2203, "42601")
    return relation


def drop_relation(session, kind, if_exists, name_text, cascade):
    if cascade and kind.lower().startswith("dynamic"):
        raise make_compilation_error("syntax error unexpected 'cascade'.")
    name = session.qualify_name(parse_name(name_text))
    if not if_exists or (name[1] in session.get_schemas(name[0]) and session.find_relation(name)):
        release_storage(session, require_kind(session, kind, name_text))
        del session.get_container(name)[name[2]]


def create_container(session, replaces, kind, if_absent, name_text):
    *parent, name = parse_name(name_text)
    if kind.lower() == "database":
        container, new = session.account.databases, {"PUBLIC": Schema()}
    else:
        container, new = session.get_schemas((parent or [session.database])[0]), Schema()
    if name in container and not (replaces or if_absent):
        raise make_already_exists_error(name)
    # Snowflake selects a new schema. The tests' own SQL is shared with warehouses that do not.
    if kind.lower() == "schema" and name not in container and session.user != "tests":
        session.database, session.schema = (parent or [session.database])[0], name
    container[name] = new if replaces else container.get(name, new)


def drop_container(session, kind, if_exists, name_text):
    *parent, name = parse_name(name_text)
    is_database = kind.lower() == "database"
    container = session.account.databases
    container = container if is_database else session.get_schemas((parent or [session.database])[0])
    if name not in container and not if_exists:
        raise make_not_found_error(kind.title(), name)
    dropped_container = container.pop(name, None)
    for schema in (
        []
        if dropped_container is None
        else dropped_container.values()
        if is_database
        else [dropped_container]
    ):
        for relation in schema.relations.values():
            release_storage(session, relation)


def reshape_table(session, table, columns, old_names=None):
    """Set the table's columns. Each keeps the values of the old column with the same name, or with
    the name at its index in `old_names`."""
    reject_duplicate_names(columns)
    known = {column.name for column in table.columns}
    old_names = old_names or [column.name for column in columns]
    cells = ", ".join(quote_duckdb_name(name) if name in known else "null" for name in old_names)
    versions = {table.rows, *(name for d in table.workspaces.values() for name in (d.base, d.rows))}
    new = {
        old: session.account.create_storage_table(columns, f"select {cells} from {old}")
        for old in versions
    }
    table.columns, table.rows = columns, new[table.rows]
    for workspace in table.workspaces.values():
        workspace.base, workspace.rows = new[workspace.base], new[workspace.rows]
    session.account.drop_storage_tables(*versions)


def get_column(table, name_text):
    [name] = parse_name(name_text)
    for column in table.columns:
        if column.name == name:
            return column
    raise make_compilation_error(f"invalid identifier '{name}'", 904)


def change_column_type(column, requested):
    """Only text can be lengthened, and only a number's precision changed."""
    (old, old_sizes), (new, new_sizes) = (
        datatypes.parse_type(column.type),
        datatypes.parse_type(requested),
    )
    allowed = {"VARCHAR": new_sizes >= old_sizes, "NUMBER": new_sizes[1:] == old_sizes[1:]}
    if old != new or not allowed.get(old, requested == column.type):
        message = f"cannot change column {column.name} from type {column.type} to {requested}"
        raise make_compilation_error(message, 2108, "22000")
    return replace(column, type=requested)


def alter_columns(session, table, changes):
    changes = split_parenthesized(changes)[0] if changes.startswith("(") else changes
    for change in split_list(changes):
        found = compile_pattern(
            rf"(?:column )?({PART}) (?:comment (STRING)|(?:set data )?type (.*))"
        )
        if not (found := found.fullmatch(change)):
            raise make_compilation_error(f"syntax error unexpected '{change[:30]}'.")
        column = get_column(table, found[1])
        if found[2]:
            column.comment = parse_string_literal(found[2])
        else:
            if parse_collation(found[3]) != column.collation:
                message = f"cannot change column {column.name}: they have incompatible collations"
                raise make_compilation_error(message, 40053, "22000")
            new = change_column_type(
                column, datatypes.normalize_type(compile_pattern(" collate .*").sub("", found[3]))
            )
            reshape_table(session, table, [new if c is column else c for c in table.columns])


def move_relation(session, name, verb, name_text):
    """An unqualified new name is in the session's schema, not the table's."""
    other = session.qualify_name(parse_name(name_text))
    source_relations, target_relations = session.get_container(name), session.get_container(other)
    if "temporary" in source_relations[name[2]].modifiers:
        target_relations = session.temporary.setdefault(other[:2], {})
    if verb.lower() == "swap":
        source_relations[name[2]], target_relations[other[2]] = (
            session.require_relation(other),
            source_relations[name[2]],
        )
    elif other[2] in target_relations:
        raise make_already_exists_error(other[2])
    else:
        target_relations[other[2]] = source_relations.pop(name[2])


def check_scheduler(settings, changes):
    """Returns `settings`, in which a target lag goes with an enabled scheduler."""
    if settings.get("scheduler") == "DISABLE":
        if "target_lag" in changes:
            raise make_compilation_error("TARGET_LAG cannot be set while SCHEDULER is DISABLE")
        settings.pop("target_lag", None)
    elif "scheduler" in changes and "target_lag" not in settings:
        raise make_compilation_error("Missing option(s): TARGET_LAG")
    return settings


def alter_relation(session, kind, name_text, action):
    name = session.qualify_name(parse_name(name_text))
    table = (
        session.require_relation(name)
        if kind.lower() == "table"
        else require_kind(session, kind, name_text)
    )
    known = {column.name for column in table.columns}
    if found := compile_pattern(r"(rename|swap) (?:to|with) (NAME)").fullmatch(action):
        if "dynamic" in table.modifiers:
            require_kind(session, kind, name_text)
        move_relation(session, name, *found.groups())
    elif found := compile_pattern(rf"rename column ({PART}) to ({PART})").fullmatch(action):
        old = get_column(table, found[1])
        new = replace(old, name=parse_name(found[2])[0])
        columns = [new if column is old else column for column in table.columns]
        reshape_table(session, table, columns, [column.name for column in table.columns])
    elif found := compile_pattern(r"add (?:column )?(if not exists )?(.*)").fullmatch(action):
        added = [c for c in parse_columns(found[2]) if not (found[1] and c.name in known)]
        reshape_table(session, table, table.columns + added)
    elif found := compile_pattern(r"drop (?:column )?(if exists )?(.*)").fullmatch(action):
        names = [n for n in split_list(found[2]) if not found[1] or parse_name(n)[0] in known]
        dropped = [get_column(table, column_name) for column_name in names]
        reshape_table(session, table, [column for column in table.columns if column not in dropped])
    elif found := compile_pattern(r"(?:alter|modify)\s*(.*)").fullmatch(action):
        alter_columns(session, table, found[1])
    elif found := compile_pattern(r"(resume|suspend) recluster").fullmatch(action):
        table.settings["automatic_clustering"] = "ON" if found[1].lower() == "resume" else "OFF"
    elif action.lower() == "refresh" and "dynamic" in table.modifiers:
        table.rows = session.account.create_storage_table(
            table.columns, session.resolve_relations(table.query, table.home)
        )
    elif compile_pattern("drop clustering key").fullmatch(action):
        table.settings.pop("cluster by", None)
    else:
        settings, remainder = extract_settings(re.sub(r"(?i)^set\s+", "", action))
        if remainder:
            raise make_compilation_error(f"syntax error unexpected '{remainder[:30]}'.")
        table.settings = check_scheduler(table.settings | settings, settings)


def set_comment(session, kind, name_text, text):
    *parts, last = re.findall(PART, name_text)
    if kind.lower() == "column":
        get_column(
            session.require_relation(parse_name(".".join(parts))), last
        ).comment = parse_string_literal(text)
    else:
        require_kind(session, kind, name_text).settings["comment"] = parse_string_literal(text)


def change_grants(session, verb, privilege, name_text, role):
    grants = session.require_relation(parse_name(name_text)).grants
    change = grants.add if verb.lower() == "grant" else grants.discard
    change((privilege.upper(), parse_name(role)[0]))


KIND = "(dynamic table|table|view)"
STATEMENTS = {
    r"create (or replace )?((?:(?:transient|temporary|temp|secure|dynamic) )*)(table|view) "
    r"(if not exists )?(NAME)\s*(.*)": create_relation,
    r"create (or replace )?(database|schema) (if not exists )?(NAME)": create_container,
    rf"drop {KIND} (if exists )?(NAME)( cascade)?": drop_relation,
    r"drop (database|schema) (if exists )?(NAME)(?: cascade)?": drop_container,
    rf"alter {KIND} (?:if exists )?(NAME) (.*)": alter_relation,
    r"comment on (dynamic table|table|view|column) (NAME) is (STRING)": set_comment,
    rf"(grant|revoke) (\w+) on (?:table |view )?(NAME) (?:to|from) (?:role )?({PART})": change_grants,
}
