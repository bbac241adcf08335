"""One login: its names, temporary tables and transaction.

Transactions are READ COMMITTED. A transaction writes to a private workspace for each table, which
follows what others commit. UPDATE, DELETE and MERGE lock the table until it ends; INSERT does not.
"""

import json
import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime

from server import datatypes
from server.catalog import Column
from server.policies import apply_policies
from server.text import SqlError, decode_case, make_not_found_error, quote_duckdb_name
from server.translate import PLACEHOLDER, infer_exact_types, parse_sql, translate_to_duckdb

MAX_LOCK_WAITERS = 20
TOO_MANY_WAITERS = (
    625,
    "57014",
    "Your statement was aborted because the number of waiters for this lock exceeds the 20 "
    "statements limit.",
)
IDLE_SECONDS = 300  # after which a transaction that blocks another is aborted


@dataclass
class TableWorkspace:
    base: str  # the committed rows that it was made from
    rows: str


class Session:
    def __init__(self, account, login, user, parameters, defaults):
        self.account = account
        self.user = user
        self.database, self.schema, self.warehouse, self.role = login
        self.defaults = defaults  # the account's parameters
        self.parameters = defaults | {name.upper(): value for name, value in parameters.items()}
        self.last_rows = None
        self.temporary = {}
        self.last_columns = []
        self.in_transaction = False
        self.touched = set()
        self.aborted = threading.Event()
        self.active_at = time.monotonic()

    def is_enabled(self, parameter, default=False):
        return str(self.parameters.get(parameter, default)).lower() == "true"

    def get_offset_minutes(self):
        """DuckDB stores no offset, so every TIMESTAMP_TZ has the one that the test chose."""
        return self.parameters.get("TEST_OFFSET_MINUTES", 0)

    def has_vectors(self):
        return any(
            column.type.startswith("VECTOR")
            for schema in self.account.databases.get(self.database, {}).values()
            for relation in schema.relations.values()
            for column in relation.columns
        )

    def qualify_name(self, parts, home=None):
        return (*(home or (self.database, self.schema))[: 3 - len(parts)], *parts)

    def get_schemas(self, database):
        if database not in self.account.databases:
            raise make_not_found_error("Database", database)
        return self.account.databases[database]

    def get_schema(self, name):
        if name[1] not in self.get_schemas(name[0]):
            raise make_not_found_error("Schema", ".".join(map(str, name[:2])))
        return self.get_schemas(name[0])[name[1]]

    def get_container(self, name):
        """A temporary table shadows a permanent one of the same name."""
        temporary = self.temporary.get(name[:2], {})
        return temporary if name[2] in temporary else self.get_schema(name).relations

    def find_relation(self, parts, home=None):
        name = self.qualify_name(parts, home)
        if name[1] == "INFORMATION_SCHEMA":
            return None
        return self.get_container(name).get(name[2])

    def require_relation(self, parts, home=None):
        if relation := self.find_relation(parts, home):
            return relation
        raise make_not_found_error("Object", ".".join(self.qualify_name(parts, home)))

    def resolve_relations(self, marked, home=None, applies_policies=False):
        """Translated SQL with each relation's rows, as this session now sees them."""
        from server.show import build_information_schema_view

        def render_visible_rows(mark):
            name = self.qualify_name(json.loads(mark[1]), home)
            if name[1] == "INFORMATION_SCHEMA":
                return build_information_schema_view(self, name)
            relation = self.require_relation(name)
            if relation.rows is None:
                names = ", ".join(quote_duckdb_name(column.name) for column in relation.columns)
                query = self.resolve_relations(relation.query, relation.home, applies_policies)
                return f"(from ({query}) as v({names}))"
            rows = (
                self.get_workspace(relation).rows if self in relation.workspaces else relation.rows
            )
            is_protected = applies_policies and relation.policies
            return apply_policies(self, relation, rows) if is_protected else rows

        return PLACEHOLDER.sub(render_visible_rows, marked)

    def compile_query(self, sql):
        """A query's translation and its columns."""
        tree = parse_sql(sql)
        exact = infer_exact_types(tree, self)
        marked = translate_to_duckdb(tree, self)
        bound = self.account.duck.sql(self.resolve_relations(marked))
        if exact is None or len(exact) != len(bound.columns):
            exact = [(None, None)] * len(bound.columns)
        return marked, [
            Column(decode_case(name), known or datatypes.convert_duckdb_type(str(found)))
            for name, found, (_, known) in zip(bound.columns, bound.types, exact, strict=True)
        ]

    def lock_table(self, table):
        deadline = time.monotonic() + float(self.parameters.get("LOCK_TIMEOUT", 43200))
        while (lock_holder := table.locked_by) not in (None, self):
            self.check_abort_flag()
            if time.monotonic() > deadline:
                raise SqlError(625, "57014", "Your statement was aborted: a lock was not granted.")
            if time.monotonic() - lock_holder.active_at > IDLE_SECONDS:
                lock_holder.end_transaction(commit=False)
            if table.waiter_count >= MAX_LOCK_WAITERS:
                raise SqlError(*TOO_MANY_WAITERS)
            table.waiter_count += 1
            self.account.changed.wait(0.05)
            table.waiter_count -= 1
        if self.in_transaction:
            table.locked_by = self
            self.touched.add(table)

    def check_abort_flag(self):
        if self.aborted.is_set():
            raise SqlError(604, "57014", "SQL execution canceled")

    def prepare_write(self, parts, locks):
        """The table, made ready for a statement that changes its rows."""
        self.in_transaction |= not self.is_enabled("AUTOCOMMIT", default=True)
        if locks:
            self.lock_table(self.require_relation(parts))
        table = self.require_relation(parts)
        if table.rows is None or "dynamic" in table.modifiers:
            raise SqlError(2203, "42601", f"SQL compilation error: {parts[-1]} is not a table")
        table.altered_at = datetime.now(UTC)
        if self not in table.workspaces and (self.in_transaction or table.workspaces):
            copy = self.account.create_storage_table(table.columns, f"from {table.rows}")
            table.workspaces[self] = TableWorkspace(base=table.rows, rows=copy)
            self.touched.add(table)
        if self not in table.workspaces:
            table.commit_time = time.time_ns()
        return table

    def get_workspace(self, table):
        workspace = table.workspaces[self]
        if workspace.base != table.rows:
            removed = f"from {workspace.base} except all from {workspace.rows}"
            added = f"from {workspace.rows} except all from {workspace.base}"
            query = f"(from {table.rows} except all ({removed})) union all ({added})"
            stale, workspace = (
                workspace,
                TableWorkspace(table.rows, self.account.create_storage_table(table.columns, query)),
            )
            table.workspaces[self] = workspace
            self.release_storage(table, stale.base, stale.rows)
        return workspace

    def release_storage(self, table, *names):
        referenced = {table.rows, *(workspace.base for workspace in table.workspaces.values())}
        self.account.drop_storage_tables(*set(names) - referenced)

    def end_transaction(self, commit):
        for table in self.touched:
            if self in table.workspaces:
                workspace = self.get_workspace(table) if commit else table.workspaces[self]
                del table.workspaces[self]
                table.rows = workspace.rows if commit else table.rows
                table.commit_time = time.time_ns() if commit else table.commit_time
                self.release_storage(table, workspace.base, workspace.rows)
            if table.locked_by is self:
                table.locked_by = None
        self.touched.clear()
        self.in_transaction = False
        self.account.changed.notify_all()

    def close_session(self):
        self.end_transaction(commit=False)
        for tables in self.temporary.values():
            self.account.drop_storage_tables(*(table.rows for table in tables.values()))
