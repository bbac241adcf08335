#include "adapters/postgres/connection.h"

#include <fmt/format.h>

#include <charconv>

#include "adapter/bulk_loader.h"
#include "adapter/catalog.h"
#include "adapter/column_listing.h"
#include "adapters/postgres/pg_connection.h"
#include "adapters/postgres/postgres.h"
#include "common/hash.h"
#include "common/log.h"
#include "project/model_config.h"
#include "sql/lexer.h"

namespace drumlin {
namespace {

Column make_reported_column(std::string name, std::string_view type_name) {
  Column column = get_postgres_dialect().make_column(std::move(name), type_name);
  column.max_name_bytes = max_identifier_bytes;
  return column;
}

constexpr std::string_view relation_kinds = "relkind in ('r', 'p', 'f', 'v', 'm')";
constexpr std::string_view relation_kind_sql =
    "case relkind when 'v' then 'view' when 'm' then 'materialized_view' else 'table' end";

/// Overrides role and database defaults that would change how values and type names are exchanged
/// as text. Above READ COMMITTED, a table that another run has just replaced would appear empty,
/// and nodes that write records concurrently would fail to serialize.
constexpr std::string_view session_settings_sql =
    "set datestyle = iso; set intervalstyle = postgres; set extra_float_digits = 3; "
    "set bytea_output = hex; set array_nulls = on; set quote_all_identifiers = off; "
    "set default_transaction_isolation = 'read committed'";

std::string get_stored_name(const std::string& name, bool quoted) {
  return quoted ? name : get_postgres_dialect().fold_identifier(name);
}

std::string render_name_literal(const std::string& name, bool quoted) {
  return get_postgres_dialect().render_literal(get_stored_name(name, quoted));
}

/// A condition on pg_class.
std::string render_schema_condition(const Relation& relation) {
  if (relation.schema.empty()) {
    return "pg_catalog.pg_table_is_visible(oid)";
  }
  if (relation.schema == "pg_temp") {
    return "relnamespace = pg_catalog.pg_my_temp_schema()";
  }
  return fmt::format("relnamespace = (select oid from pg_catalog.pg_namespace where nspname = {})",
                     render_name_literal(relation.schema, relation.quoted.schema));
}

/// The key must be the same in every release, so that different versions exclude each other.
std::int64_t compute_advisory_lock_key(const Relation& relation) {
  const std::string digest =
      compute_sha256_hex(fmt::format("drumlin {}.{}",
                                     get_postgres_dialect().quote_identifier(
                                         get_stored_name(relation.schema, relation.quoted.schema)),
                                     get_postgres_dialect().quote_identifier(get_stored_name(
                                         relation.identifier, relation.quoted.identifier))));
  std::int64_t lock_key = 0;
  std::from_chars(digest.data(), digest.data() + 15, lock_key, 16);
  return lock_key;
}

/// A SQL expression that is true if row-level security applies to the current role on `table`.
std::string build_row_security_probe(const Relation& table) {
  return fmt::format("pg_catalog.row_security_active(({}))", render_oid_query(table));
}

std::string render_validation_function(int server_version) {
  return fmt::format(
      "create or replace function {}(text, text) returns boolean {}", validation_function_name,
      server_version >= 160000
          ? "language sql as 'select pg_catalog.pg_input_is_valid($1, $2)'"
          // An explicit cast truncates long text. The caller's round-trip check detects that.
          : "language plpgsql as $$ begin execute format('select cast(%L as %s)', $1, $2); "
            "return true; exception when data_exception or integrity_constraint_violation "
            "then return false; end $$");
}

/// Appends a cell in COPY's text format.
void append_cell(std::string& data, const Value& cell, bool is_bytes) {
  if (!cell.has_value()) {
    data += "\\N";
    return;
  }
  data += is_bytes ? "\\\\x" : "";
  std::string_view rest = cell.as_string();
  constexpr std::string_view special = "\\\t\n\r";
  for (std::size_t next = 0; (next = rest.find_first_of(special)) != std::string_view::npos;) {
    data += rest.substr(0, next);
    data += '\\';
    data += std::string_view("\\tnr").at(special.find(rest[next]));
    rest.remove_prefix(next + 1);
  }
  data += rest;
}

class PostgresConnection final : public Connection, public Catalog, public BulkLoader {
 public:
  explicit PostgresConnection(const Dict& profile)
      : connection_(profile),
        database_(profile.get_value("database").to_str()),
        setup_sql_(session_settings_sql) {
    if (const Value& role = profile.get_value("role"); role.is_truthy()) {
      setup_sql_ += "; set role " + (as_identifier(role.to_str())
                                         ? role.to_str()
                                         : get_postgres_dialect().quote_identifier(role.to_str()));
    }
    connection_.execute_sql(setup_sql_);
  }

  QueryResult execute_sql(std::string_view sql, std::size_t max_rows) override {
    if (sql.contains(validation_function_name)) {
      connection_.execute_sql(render_validation_function(connection_.get_server_version()));
    }
    return connection_.execute_sql(sql, max_rows);
  }

  void cancel_statement() override { connection_.cancel_statement(); }
  std::optional<bool> is_in_transaction() const override { return connection_.is_in_transaction(); }
  bool is_disconnected() override { return connection_.is_disconnected(); }

  Catalog& get_catalog() override { return *this; }
  BulkLoader* get_bulk_loader() override { return this; }

  std::optional<Relation> find_relation(const Relation& relation) override {
    if (!is_in_current_database(relation)) {
      return std::nullopt;
    }
    const std::vector<Relation> found =
        query_relations(relation, fmt::format("oid = ({})", render_oid_query(relation)));
    return found.empty() ? std::nullopt : std::optional(found.front());
  }

  std::vector<Relation> list_relations(const Relation& schema) override {
    require_current_database(schema);
    return query_relations(
        schema, fmt::format("{} and {}", render_schema_condition(schema), relation_kinds));
  }

  std::vector<std::string> list_schemas(const Relation& database) override {
    require_current_database(database);
    return fetch_rows("select array_agg(nspname) from pg_catalog.pg_namespace")
        .at(0)
        .at(0)
        .as_strings();
  }

  Columns get_columns(const Relation& relation) override {
    Columns found;
    for (const List& row :
         query_attributes(relation, "pg_catalog.format_type(atttypid, atttypmod)")) {
      found.push_back(make_reported_column(row[0].to_str(), row[1].to_str()));
    }
    return found;
  }

  std::vector<RelationColumns> list_columns(const Relation& schema) override {
    require_current_database(schema);
    const std::vector<List> rows = fetch_rows(fmt::format(
        "select relname, attname, pg_catalog.format_type(atttypid, atttypmod) "
        "from pg_catalog.pg_class join pg_catalog.pg_attribute on attrelid = pg_class.oid "
        "where {} and {} and attnum > 0 and not attisdropped order by attrelid, attnum",
        render_schema_condition(schema), relation_kinds));
    return group_listed_columns(schema, rows, [](const List& row) {
      return make_reported_column(row[1].to_str(), row[2].to_str());
    });
  }

  Columns describe_query(std::string_view query) override {
    const PqHandle<PGresult> description = connection_.describe_statement(query);
    std::vector<std::string> type_expressions;
    std::vector<std::string> unresolved_types;
    for (int i = 0; i < get_libpq().PQnfields(description.get()); ++i) {
      const std::string type =
          fmt::format("pg_catalog.format_type({}, {})", get_libpq().PQftype(description.get(), i),
                      get_libpq().PQfmod(description.get(), i));
      type_expressions.push_back(type);
      if (!type_names_.contains(type)) {
        unresolved_types.push_back(type);
      }
    }
    if (!unresolved_types.empty()) {
      const List names = fetch_rows("select " + join_strings(unresolved_types, ", ")).at(0);
      for (std::size_t i = 0; i < unresolved_types.size(); ++i) {
        type_names_[unresolved_types[i]] = names[i].to_str();
      }
    }
    Columns found;
    for (const std::string& expression : type_expressions) {
      const int index = static_cast<int>(found.size());
      found.push_back(make_reported_column(get_libpq().PQfname(description.get(), index),
                                           type_names_.at(expression)));
    }
    return found;
  }

  RelationMetadata get_relation_metadata(const Relation& relation) override {
    RelationMetadata found;
    for (const List& row : fetch_rows(fmt::format(
             "select pg_get_userbyid(relowner), coalesce(obj_description(oid, 'pg_class'), '') "
             "from pg_catalog.pg_class where oid = ({})",
             render_oid_query(relation)))) {
      found = {.owner = row[0].to_str(), .comment = row[1].to_str()};
    }
    for (const List& row :
         query_attributes(relation, "coalesce(col_description(attrelid, attnum), '')")) {
      found.column_comments[row[0].to_str()] = row[1].to_str();
    }
    return found;
  }

  std::optional<std::string> find_access_policy(const Relation& table) override {
    const bool hides_rows =
        fetch_rows("select " + build_row_security_probe(table)).at(0).at(0).is_truthy() &&
        !can_access_all_rows(table);
    return hides_rows ? std::optional<std::string>("row-level security policy") : std::nullopt;
  }

  void apply_node_config(const Config& config) override {
    const Value& materialization = config.get_value("materialized");
    const bool keeps_stored_rows = !materialization.is_truthy() ||
                                   materialization == "incremental" ||
                                   materialization == "snapshot" || materialization == "seed";
    checks_row_security_ =
        keeps_stored_rows && !config.get_parsed().meta.is_policy_exempt.get_value();
  }

  void lock_relation(const Relation& relation) override {
    const std::int64_t lock_key = compute_advisory_lock_key(relation);
    const List state =
        fetch_rows(fmt::format("select pg_catalog.pg_try_advisory_lock({}), {}", lock_key,
                               checks_row_security_ ? build_row_security_probe(relation) : "false"))
            .at(0);
    if (state[1].is_truthy() && !can_access_all_rows(relation)) {
      release_locks();
      throw Error(fmt::format("row-level security can hide rows of {} from this role, so a write "
                              "could duplicate them",
                              relation.get_label()))
          .with_hint(
              "give the role BYPASSRLS or a policy `for all using (true)`; if it already sees "
              "every row, set `meta: {policy_exempt: true}`");
    }
    if (!state[0].is_truthy()) {
      emit_event({.message = fmt::format("Waiting for another run to finish with {}",
                                         relation.get_label())});
      wait_for_lock(lock_key);
    }
    // A table's array type is named `_NAME`, truncated. Two transactions that choose the same name
    // for one cannot both commit.
    if (relation.identifier.size() >= max_identifier_bytes - 3) {
      wait_for_lock(compute_advisory_lock_key(relation.with_identifier(
          "_" + std::string(truncate_name(relation.identifier, max_identifier_bytes - 7)))));
    }
  }

  /// Also resets the session. dbt gives each node a new connection, so a hook's settings must not
  /// affect the next node.
  void release_locks() override {
    connection_.execute_sql(
        "close all; reset session authorization; reset role; reset all; deallocate all; "
        "discard temp; select pg_catalog.pg_advisory_unlock_all(); " +
        setup_sql_);
  }

  void insert_text_rows(const Relation& table, const Columns& columns,
                        std::span<const List> rows) override {
    std::string data;
    for (const List& row : rows) {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        append_cell(data, row[i], columns[i].type.name == "bytea");
        data += i + 1 < columns.size() ? '\t' : '\n';
      }
    }
    connection_.copy_data(
        fmt::format("copy {} ({}) from stdin", table.render_name(), render_column_list(columns)),
        data);
  }

 private:
  void wait_for_lock(std::int64_t lock_key) {
    connection_.execute_sql(fmt::format("select pg_catalog.pg_advisory_lock({})", lock_key));
  }

  std::vector<List> fetch_rows(const std::string& query) {
    return connection_.execute_sql(query, all_rows).rows;
  }

  /// Whether the policies that apply to the current role provably filter no row of `table`.
  bool can_access_all_rows(const Relation& table) {
    return fetch_rows(fmt::format(R"(select bool_and(polpermissive)
  and bool_or(polcmd = '*' and pg_get_expr(polqual, polrelid) = 'true')
from pg_catalog.pg_policy where polrelid = ({}) and exists (select from unnest(polroles) as role
  where case role when 0 then true else pg_has_role(role, 'usage') end))",
                                  render_oid_query(table)))
        .at(0)
        .at(0)
        .is_truthy();
  }

  bool is_in_current_database(const Relation& relation) const {
    return relation.database.empty() || equals_ignoring_case(relation.database, database_);
  }

  void require_current_database(const Relation& relation) const {
    if (!is_in_current_database(relation)) {
      throw Error(fmt::format("Cross-db references not allowed in postgres ({} vs {})",
                              relation.database, database_));
    }
  }

  std::vector<Relation> query_relations(const Relation& schema, const std::string& condition) {
    std::vector<Relation> found;
    for (const List& row :
         fetch_rows(fmt::format("select relname, {} from pg_catalog.pg_class where {}",
                                relation_kind_sql, condition))) {
      found.push_back(
          schema.with_identifier(row[0].to_str()).with_kind(*parse_relation_kind(row[1].to_str())));
    }
    return found;
  }

  /// Returns one row per column of `relation`: its name, and `expression` evaluated on
  /// pg_attribute.
  std::vector<List> query_attributes(const Relation& relation, std::string_view expression) {
    require_current_database(relation);
    return fetch_rows(
        fmt::format("select attname, {} from pg_catalog.pg_attribute where attrelid = ({}) "
                    "and attnum > 0 and not attisdropped order by attnum",
                    expression, render_oid_query(relation)));
  }

  PgConnection connection_;
  std::string database_;
  std::string setup_sql_;
  bool checks_row_security_ = true;    ///< Whether `lock_relation` checks it for the current node.
  StringMap<std::string> type_names_;  ///< Keyed by the `format_type` call that returns the name.
};

}  // namespace

std::string render_oid_query(const Relation& relation) {
  return fmt::format("select oid from pg_catalog.pg_class where relname = {} and {} and {}",
                     render_name_literal(relation.identifier, relation.quoted.identifier),
                     render_schema_condition(relation), relation_kinds);
}

std::unique_ptr<Connection> connect_to_postgres(const Dict& profile) {
  return std::make_unique<PostgresConnection>(profile);
}

}  // namespace drumlin
