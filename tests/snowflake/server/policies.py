"""Row access and masking policies, attached directly or through a tag.

They apply to queries and to CREATE TABLE AS, whose result has no policy. DML ignores them.
"""

from dataclasses import dataclass

from fakesnow import statement_type
from sqlglot import exp

from server import results
from server.text import PART, parse_name, parse_string_literal, quote_duckdb_name
from server.translate import parse_sql, translate_to_duckdb


@dataclass
class Policy:
    name: str
    kind: str  # ROW_ACCESS_POLICY or MASKING_POLICY
    owner_role: str
    body: str  # an expression in which every column reference is the policy's one argument

    def render_expression(self, session, column_name):
        tree = parse_sql(f"select {self.body}")
        for column in tree.find_all(exp.Column):
            column.set("this", exp.to_identifier(column_name, quoted=True))
        return translate_to_duckdb(tree, session).removeprefix("SELECT ")


@dataclass
class Attachment:
    policy: Policy
    column_name: str
    is_tag_based: bool = False


def get_policies(session):
    return session.get_schema(session.qualify_name([""])).policies


def create_policy(session, kind, name_text, body):
    [name] = parse_name(name_text)
    kind = "_".join([*kind.upper().split(), "POLICY"])
    get_policies(session)[name] = Policy(name, kind, session.role, body)


def set_tag_policy(session, tag, policy):
    policies = get_policies(session)
    policies["tag", *parse_name(tag)] = policies[parse_name(policy)[0]]


def attach_policy(session, table, column, key, is_tag_based=False):
    attachment = Attachment(get_policies(session)[key], parse_name(column)[0], is_tag_based)
    session.require_relation(parse_name(table)).policies.append(attachment)


def apply_policies(session, relation, rows):
    """A DuckDB table expression for what `session` may see of the table `rows`."""
    cells = {column.name: quote_duckdb_name(column.name) for column in relation.columns}
    condition = "true"
    for attachment in relation.policies:
        expression = attachment.policy.render_expression(session, attachment.column_name)
        if attachment.policy.kind == "MASKING_POLICY":
            cells[attachment.column_name] = (
                f"{expression} as {quote_duckdb_name(attachment.column_name)}"
            )
        else:
            condition = expression
    return f"(select {', '.join(cells.values())} from {rows} where {condition})"


def list_visible_policies(session, literal):
    """A role sees only the policies on which it has a privilege."""
    table = session.require_relation(parse_name(parse_string_literal(literal)))
    return [
        attachment.policy
        for attachment in table.policies
        if attachment.policy.owner_role == session.role
    ]


def list_references(session, literal):
    rows = [[policy.kind, policy.name] for policy in list_visible_policies(session, literal)]
    return results.make_listing(["POLICY_KIND", "POLICY_NAME"], rows, statement_type.SELECT)


COLUMN = rf"alter table (NAME) modify column ({PART})"
DEFINITIONS = {
    r"create (row access|masking) policy (NAME) as \(.*?\) returns \w+ -> (.*)": create_policy,
    r"create tag NAME": lambda session: None,
    r"alter tag (NAME) set masking policy (NAME)": set_tag_policy,
    rf"alter table (NAME) add row access policy (NAME) on \(({PART})\)": (
        lambda session, table, name, column: attach_policy(session, table, column, name.upper())
    ),
    rf"{COLUMN} set masking policy (NAME)": (
        lambda session, table, column, name: attach_policy(session, table, column, name.upper())
    ),
    rf"{COLUMN} set tag (NAME) = (?:STRING)": lambda session, table, column, tag: attach_policy(
        session, table, column, ("tag", tag.upper()), is_tag_based=True
    ),
}
STATEMENTS = {
    r"select policy_kind, policy_name from table\(NAME\.information_schema\.policy_references\("
    r"ref_entity_name => (STRING), ref_entity_domain => 'table'\)\)": list_references,
}
