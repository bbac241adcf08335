"""Translates a query or DML into DuckDB's SQL, with a placeholder for each relation's name."""

import json
import re
from decimal import Decimal

import sqlglot
from fakesnow import transforms
from sqlglot import exp

from server import datatypes
from server.text import encode_case, make_compilation_error

# fakesnow's rewrites of expressions. Its others guess types, or keep a catalog of their own.
REWRITES = [
    getattr(transforms, name)
    for name in [
        "try_parse_json",
        "split",
        "indices_to_json_extract",
        "json_extract_cast_as_varchar",
        "json_extract_cased_as_varchar",
        "json_extract_precedence",
        "flatten_value_cast_as_varchar",
        "flatten",
        "regex_replace",
        "regex_substr",
        "values_columns",
        "to_date",
        "to_decimal",
        "to_timestamp",
        "to_variant",
        "object_construct",
        "array_size",
        "array_agg_within_group",
        "array_agg",
        "object_agg",
        "array_construct_etc",
        "dateadd_date_cast",
        "dateadd_string_literal_timestamp_cast",
        "datediff_string_literal_timestamp_cast",
        "sha256",
    ]
]
REWRITTEN = (exp.Func, exp.Bracket, exp.Lateral, exp.Values, exp.WithinGroup, exp.TableFromRows)
PLACEHOLDER = re.compile("\x02(.*?)\x03")
COUNTS = {
    exp.Substring: ("start", "length"),
    exp.Left: ("expression",),
    exp.Right: ("expression",),
    exp.Repeat: ("times",),
    exp.SplitPart: ("part_index",),
    exp.DateAdd: ("expression",),
}
SESSION_FUNCTIONS = {
    exp.CurrentDatabase: "database",
    exp.CurrentSchema: "schema",
    exp.CurrentWarehouse: "warehouse",
    exp.CurrentRole: "role",
    exp.CurrentUser: "user",
}


def parse_sql(sql):
    try:
        tree = sqlglot.parse_one(sql, read="snowflake", error_message_context=0)
    except sqlglot.errors.SqlglotError as error:
        location = (getattr(error, "errors", None) or [{"line": 1, "col": 1, "highlight": ""}])[0]
        position = max(0, location["col"] - len(location["highlight"]))
        raise make_compilation_error(
            f"syntax error line {location['line']} at position {position} "
            f"unexpected '{location['highlight']}'."
        ) from None
    if not isinstance(tree, exp.Query | exp.Insert | exp.Update | exp.Delete | exp.Merge):
        raise make_compilation_error(f"the test server cannot run: {sql.strip()[:80]}")
    for name in tree.find_all(exp.Identifier):
        if not name.quoted:
            name.set("this", name.this.upper())
    check_values(tree)
    check_correlation(tree)
    return tree


def check_values(tree):
    """VALUES takes only constants, which semi-structured and spatial values are not."""
    for values in tree.find_all(exp.Values):
        for node in values.find_all(exp.Cast, exp.Array, exp.Struct, exp.ToVariant):
            if not isinstance(node, exp.Cast) or node.is_type("variant", "object", "array"):
                message = f"Invalid expression [{node.sql('snowflake')}] in VALUES clause"
                raise make_compilation_error(message, 2014, "22000")


def check_correlation(tree):
    """A correlated EXISTS takes at most one predicate that reads only the outer row."""
    for exists in tree.find_all(exp.Exists):
        inner = {clause.alias_or_name for clause in exists.find_all(exp.Table, exp.Subquery)}
        outer_predicates = [
            predicate
            for predicate in exists.find_all(exp.Predicate)
            if (tables := {column.table for column in predicate.find_all(exp.Column)})
            and not tables & (inner | {""})
            and not isinstance(predicate, exp.Is)
        ]
        if len(outer_predicates) > 1:
            raise make_compilation_error(
                "Unsupported subquery type cannot be evaluated", 2031, "42601"
            )


def get_table_name(table):
    return [part.name for part in table.parts]


def find_cte(table):
    """The query of the CTE that a table's name means, if it means one."""
    node, inside = table, set()
    while node and not table.db:
        inside.add(id(node))
        clause = node.args.get("with_")
        for cte in clause.expressions if clause else []:
            if id(cte) in inside and not clause.args.get("recursive"):
                break
            if cte.alias == table.name:
                return cte
        node = node.parent
    return None


def make_call(name, *arguments):
    return exp.Anonymous(this=name, expressions=list(arguments))


def make_cast(value, duck_type, kind=exp.Cast):
    return kind(this=value, to=exp.DataType(this=exp.DataType.Type.USERDEFINED, kind=duck_type))


def get_cast_type(node):
    return datatypes.normalize_type(node.to.sql("snowflake"))


def apply_session_formats(value, base, session):
    """The operand of a cast to `base`. A format other than AUTO stands for DD/MM/YYYY HH24:MI."""
    parameters = session.parameters
    if base == "VARCHAR" and value.find(exp.Column) and session.has_vectors():
        value = make_call("_sf_not_vector", value)
    if base == "VARCHAR" and "TIMESTAMP_OUTPUT_FORMAT" in parameters:
        return make_call("_sf_day_first", value)
    if base.startswith("TIMESTAMP") and "TIMESTAMP_INPUT_FORMAT" in parameters:
        value = make_call("_sf_not_text", value)
    if base == "TIMESTAMP_NTZ" and parameters.get("TIMEZONE", "UTC") != "UTC":
        return make_call("_sf_wall_time", value, exp.convert(session.get_offset_minutes()))
    return value


def parse_with_auto_format(node):
    """Translates TO_DATE, TO_TIME or TO_TIMESTAMP_* with the format AUTO; None for any other node."""
    if node.text("format") != "AUTO":
        return None
    name = {exp.TsOrDsToDate: "DATE", exp.TsOrDsToTime: "TIME"}.get(type(node))
    name = name or node.args["target_type"].sql("snowflake")
    return make_cast(node.this, datatypes.get_storage_type(datatypes.normalize_type(name)))


def make_strict_cast(node, session):
    target_type = get_cast_type(node)
    base, sizes = datatypes.parse_type(target_type)
    value, stored = node.this, datatypes.get_storage_type(target_type)
    if isinstance(node, exp.TryCast):
        value = make_call("_sf_string", value)
    else:
        value = apply_session_formats(value, base, session)
    if base == "NUMBER" and sizes[0] < 38:
        value = make_cast(value, f"DECIMAL({sizes[0]},{sizes[1]})", type(node))
    if stored == "JSON":
        return make_call("to_json", value)
    if stored == "DATE":  # as fakesnow's rewrites recognise it
        return type(node)(this=value, to=node.to)
    value = make_cast(value, stored, type(node))
    if base == "VARCHAR" and sizes[0] < datatypes.MAX_VARCHAR_LENGTH:
        return make_call("_sf_sized", value, exp.Literal.number(sizes[0]))
    return value


def rewrite_node(node, session):
    if isinstance(node, exp.Div):
        node.set("expression", make_call("_sf_divisor", node.expression))
    elif isinstance(node, exp.Trim):
        node.set("this", make_cast(node.this, "VARCHAR"))
    elif type(node) in SESSION_FUNCTIONS:
        return exp.convert(getattr(session, SESSION_FUNCTIONS[type(node)]))
    elif isinstance(node, exp.Cast) and not node.this.find(exp.JSONExtract, exp.Bracket):
        return make_strict_cast(node, session)
    elif isinstance(node, exp.TimeToStr) and "%f_nine" in node.text("format"):
        return make_cast(node.this, "VARCHAR")  # DuckDB's own text is ISO 8601.
    elif parsed := parse_with_auto_format(node):
        return parsed
    elif isinstance(node, REWRITTEN) and not isinstance(node, exp.Connector):
        for argument in COUNTS.get(type(node), ()):
            if (count := node.args.get(argument)) and count.find(exp.Column):
                node.set(argument, make_cast(count, "BIGINT"))
        for rewrite in REWRITES:
            node = rewrite(node)
    return node


def translate_to_duckdb(tree, session):
    """Rewrite the tree, and render it with placeholders for `Session.resolve_relations`."""
    nodes = list(tree.walk())
    for table in nodes:
        is_named = isinstance(table, exp.Table) and isinstance(table.this, exp.Identifier)
        if is_named and not find_cte(table):
            mark = exp.Var(this=f"\x02{json.dumps(get_table_name(table))}\x03")
            if not table.alias and not isinstance(table.parent, exp.Schema | exp.Insert):
                table.set("alias", exp.TableAlias(this=table.this))
            for key, value in (("this", mark), ("db", None), ("catalog", None)):
                table.set(key, value)
    for node in reversed(nodes):
        if isinstance(node, exp.Identifier):
            node.args.update(this=encode_case(node.this), quoted=True)
        elif isinstance(node, exp.Column):
            node.args.update(db=None, catalog=None)
        elif parent := node.parent:
            key, index = node.arg_key, node.index
            if (new := rewrite_node(node, session)) is not node:
                parent.set(key, new, index)
    return tree.sql("duckdb", copy=False, unsupported_level=sqlglot.ErrorLevel.IGNORE)


def infer_exact_type(value, sources):
    """The type of a literal, a cast or a column, whose size DuckDB does not keep."""
    value = value.unalias().unnest()
    if isinstance(value, exp.Cast):
        return get_cast_type(value)
    if isinstance(value, exp.Null):
        return datatypes.TEXT
    if isinstance(value, exp.Literal) and value.is_string:
        return f"VARCHAR({max(1, len(value.this))})"
    if isinstance(value, exp.Literal) and "e" not in value.this.lower():
        _, digits, exponent = Decimal(value.this).as_tuple()
        return f"NUMBER({max(len(digits), 1 - exponent)},{-exponent})"
    if isinstance(value, exp.Column):
        for alias, columns in sources:
            if value.table in ("", alias) and value.name in dict(columns or []):
                return dict(columns)[value.name]
    return None


def merge_union_types(left, right):
    if left is None or right is None:
        return None
    return [
        (a[0], datatypes.find_common_type(a[1], b[1])) for a, b in zip(left, right, strict=False)
    ]


def infer_exact_types(query, session):
    """A query's columns as (name, `infer_exact_type`), or None if even the names are unknown."""
    if isinstance(query, exp.Table) and isinstance(query.this, exp.Identifier):
        if cte := find_cte(query):
            is_plain = not cte.alias_column_names and not cte.parent.args.get("recursive")
            return infer_exact_types(cte.this, session) if is_plain else None
        relation = session.find_relation(get_table_name(query))
        return relation and [(column.name, column.type) for column in relation.columns]
    if isinstance(query, exp.Subquery):
        return None if query.alias_column_names else infer_exact_types(query.this, session)
    if isinstance(query, exp.SetOperation):
        return merge_union_types(
            infer_exact_types(query.left, session), infer_exact_types(query.right, session)
        )
    if not isinstance(query, exp.Select):
        return None
    clauses = filter(None, [query.args.get("from_"), *query.args.get("joins", [])])
    sources = [
        (clause.this.alias_or_name, infer_exact_types(clause.this, session)) for clause in clauses
    ]
    columns = []
    for value in query.expressions:
        if not value.is_star:
            columns.append((value.output_name, infer_exact_type(value, sources)))
            continue
        matching_sources = [
            listed for alias, listed in sources if value.text("table") in ("", alias)
        ]
        if None in matching_sources or any(value.find(exp.Star).args.values()):
            return None
        columns += [column for listed in matching_sources for column in listed]
    return columns
