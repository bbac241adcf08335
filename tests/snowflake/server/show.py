"""SHOW, DESCRIBE and the information schema."""

import re

import pyarrow as pa

from server import datatypes, results
from server.ddl import get_relation_kind
from server.text import (
    make_compilation_error,
    make_not_found_error,
    parse_name,
    parse_string_literal,
)

MAX_ROW_COUNT = 10000
DYNAMIC_SETTINGS = {
    "target_lag": None,
    "warehouse": None,
    "refresh_mode": "INCREMENTAL",
    "scheduler": "ENABLE",
    "initialization_warehouse": "NONE",
}
OBJECT_COLUMNS = [
    "name",
    "database_name",
    "schema_name",
    "kind",
    "comment",
    "cluster_by",
    "rows",
    "is_dynamic",
    "is_iceberg",
    "is_secure",
    "automatic_clustering",
    "immutable_where",
] + list(DYNAMIC_SETTINGS)


def matches_pattern(name, literal):
    if not literal:
        return True
    regex = re.escape(parse_string_literal(literal)).replace("%", ".*").replace("_", ".")
    return re.fullmatch(regex, name, re.I | re.S)


def resolve_schema_name(session, name_text):
    name = session.qualify_name([*parse_name(name_text or ""), ""])[:2]
    if name[1] not in session.account.databases.get(name[0], {}):
        raise make_compilation_error(
            "Object does not exist, or operation cannot be performed.", 2043, "02000"
        )
    return name


def select_page(names, limit, after):
    if int(limit or 0) > MAX_ROW_COUNT or (not limit and len(names) > MAX_ROW_COUNT):
        raise make_compilation_error(
            f"The result set size exceeded the max number of rows({MAX_ROW_COUNT})"
        )
    later = [name for name in sorted(names) if not after or name > parse_string_literal(after)]
    return later[: int(limit or MAX_ROW_COUNT)]


def make_object_row(session, location, name, relation, with_modifiers):
    settings, modifiers = relation.settings, relation.modifiers
    kind = "VIEW" if relation.rows is None else "TABLE"
    if with_modifiers:
        kind = next((t.upper() for t in ("transient", "temporary") if t in modifiers), kind)
    return [
        name,
        *location,
        kind,
        settings.get("comment", ""),
        f"LINEAR({settings['cluster by']})" if "cluster by" in settings else "",
        session.account.count_rows(relation.rows) if relation.rows else 0,
        "Y" if "dynamic" in modifiers else "N",
        "N",
        str("secure" in modifiers).lower(),
        settings.get("automatic_clustering", "OFF"),
        settings.get("immutable where", "NONE"),
        *(settings.get(key, default) for key, default in DYNAMIC_SETTINGS.items()),
    ]


def show_objects(session, object_kind, like_pattern, name_text, limit, after):
    location, object_kind = (
        resolve_schema_name(session, name_text),
        " ".join(object_kind.lower().split()),
    )
    found = session.get_schema(location).relations | session.temporary.get(location, {})
    names = [
        name
        for name, relation in found.items()
        if matches_pattern(name, like_pattern)
        and (object_kind == "objects" or get_relation_kind(relation).endswith(object_kind[:-1]))
    ]
    rows = [
        make_object_row(session, location, name, found[name], object_kind == "tables")
        for name in select_page(names, limit, after)
    ]
    return results.make_listing(OBJECT_COLUMNS, rows, numbers=["rows"])


def show_schemas(session, name_text, limit, after):
    names = session.get_schemas(parse_name(name_text)[0] if name_text else session.database)
    return results.make_listing(["name"], [[name] for name in select_page(names, limit, after)])


def show_functions(session, name_text):
    resolve_schema_name(session, name_text)
    return results.make_listing(["catalog_name", "schema_name", "name", "is_builtin"], [])


def show_grants(session, name_text):
    grants = [
        ("OWNERSHIP", session.role),
        *sorted(session.require_relation(parse_name(name_text)).grants),
    ]
    rows = [[privilege, "ROLE", role] for privilege, role in grants]
    return results.make_listing(["privilege", "granted_to", "grantee_name"], rows)


def show_parameter(session, literal):
    name = parse_string_literal(literal).upper()
    return results.make_listing(["key", "value"], [[name, session.parameters.get(name, "")]])


def show_parameters(session):
    return results.make_listing(["key", "value"], sorted(session.parameters.items()))


def describe_relation(session, name_text):
    """`policy name` is null for a tag-based masking policy."""
    relation = session.require_relation(parse_name(name_text)) if name_text else None
    masks = {
        attachment.column_name: attachment.policy.name
        for attachment in (relation.policies if relation else [])
        if attachment.policy.kind == "MASKING_POLICY" and not attachment.is_tag_based
    }
    rows = [
        [
            column.name,
            column.type + (f" COLLATE '{column.collation}'" if column.collation else ""),
            "COLUMN",
            "N" if column.not_null else "Y",
            column.comment,
            masks.get(column.name),
        ]
        for column in (relation.columns if relation else session.last_columns)
    ]
    return results.make_listing(["name", "type", "kind", "null?", "comment", "policy name"], rows)


def generate_column_rows(relation):
    for position, column in enumerate(relation.columns, 1):
        base, sizes = datatypes.parse_type(column.type)
        yield {
            "COLUMN_NAME": column.name,
            "ORDINAL_POSITION": position,
            "DATA_TYPE": "TEXT" if base == "VARCHAR" else base,
            "IS_NULLABLE": "NO" if column.not_null else "YES",
            "CHARACTER_MAXIMUM_LENGTH": sizes[0] if base == "VARCHAR" else None,
            "NUMERIC_PRECISION": sizes[0] if base == "NUMBER" else None,
            "NUMERIC_SCALE": sizes[1] if base == "NUMBER" else None,
            "DATETIME_PRECISION": sizes[0] if base.startswith("TIME") else None,
            "COMMENT": column.comment,
            "COLLATION_NAME": column.collation,
        }


def generate_table_rows(relation):
    yield {
        "TABLE_TYPE": "VIEW" if relation.rows is None else "BASE TABLE",
        "IS_TRANSIENT": "YES" if "transient" in relation.modifiers else "NO",
        "CLUSTERING_KEY": relation.settings.get("cluster by"),
        "COMMENT": relation.settings.get("comment"),
        "LAST_ALTERED": relation.altered_at,
    }


NUMBERS = (
    "ORDINAL_POSITION CHARACTER_MAXIMUM_LENGTH NUMERIC_PRECISION NUMERIC_SCALE DATETIME_PRECISION"
)
VIEWS = {
    "COLUMNS": (
        generate_column_rows,
        f"COLUMN_NAME DATA_TYPE IS_NULLABLE COLLATION_NAME {NUMBERS}",
    ),
    "TABLES": (generate_table_rows, "TABLE_TYPE IS_TRANSIENT CLUSTERING_KEY LAST_ALTERED"),
}
FIELD_TYPES = dict.fromkeys(NUMBERS.split(), pa.int64()) | {
    "LAST_ALTERED": pa.timestamp("us", "UTC")
}


def build_information_schema_view(session, name):
    database, _, view = name
    if view not in VIEWS:
        raise make_not_found_error("Object", ".".join(name))
    generate_rows, view_columns = VIEWS[view]
    rows = [
        {"TABLE_CATALOG": database, "TABLE_SCHEMA": schema_name, "TABLE_NAME": table} | row
        for schema_name, schema in session.get_schemas(database).items()
        for table, relation in schema.relations.items()
        for row in generate_rows(relation)
    ]
    names = f"TABLE_CATALOG TABLE_SCHEMA TABLE_NAME COMMENT {view_columns}".split()
    fields = pa.schema(
        [(attachment, FIELD_TYPES.get(attachment, pa.string())) for attachment in names]
    )
    session.account.duck.register(f"listed_{view}", pa.Table.from_pylist(rows, fields))
    return f"listed_{view}"


PAGE = r"(?: limit (\d+)(?: from (STRING))?)?"
STATEMENTS = {
    r"show (?:terse )?(objects|tables|views|dynamic tables)(?: like (STRING))?"
    rf"(?: in (?:schema )?(NAME))?{PAGE}": show_objects,
    rf"show (?:terse )?schemas(?: in database (NAME))?{PAGE}": show_schemas,
    r"show user functions in (?:schema )?(NAME)": show_functions,
    r"show grants on (?:table |view )?(NAME)": show_grants,
    r"show parameters in session": show_parameters,
    r"show parameters like (STRING)(?: in session)?": show_parameter,
    r"desc(?:ribe)? (?:(?:table|view) (NAME)|result last_query_id\(\))": describe_relation,
}
