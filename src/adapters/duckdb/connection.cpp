#include "adapters/duckdb/connection.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "adapter/catalog.h"
#include "adapter/column_listing.h"
#include "adapter/key_scanner.h"
#include "adapters/duckdb/duckdb.h"
#include "adapters/duckdb/integer_collector.h"
#include "adapters/duckdb/result_reader.h"
#include "adapters/duckdb/snowflake_hint.h"
#include "common/error.h"
#include "common/text.h"
#include "sql/expression.h"
#include "sql/statement.h"

namespace drumlin {
namespace {

/// Converts DuckDB's `report` to an Error. Its trailing `LINE 3: text` and caret line become the
/// error's location.
Error parse_database_error(std::string_view report) {
  constexpr std::string_view marker = "\nLINE ";
  const std::size_t marker_offset = report.rfind(marker);
  Error error = Error(std::string(trim_whitespace(report.substr(0, marker_offset))))
                    .with_kind(ErrorKind::Database);
  if (marker_offset != std::string_view::npos) {
    const std::vector<std::string> lines = split_string(report.substr(marker_offset + 1), "\n");
    const std::string& source_line = lines.front();
    std::from_chars(source_line.data() + marker.size() - 1, source_line.data() + source_line.size(),
                    error.location.line);
    const std::size_t text_start = std::min(source_line.find(": ") + 2, source_line.size());
    error.excerpt = source_line.substr(text_start);
    const std::size_t caret = lines.size() > 1 ? lines[1].find('^') : std::string::npos;
    if (caret != std::string::npos && caret >= text_start && !error.excerpt.starts_with("...")) {
      error.location.column = static_cast<int>(caret - text_start) + 1;
    }
  }
  // The C API gives no error type for a statement that it cannot extract.
  if (report.starts_with("Parser Error") && report.contains("syntax error")) {
    error.code = ErrorCode::SqlSyntax;
  }
  error.hint = suggest_snowflake_dialect(error);
  return error;
}

/// Converts `location`, which is relative to a statement, to a location in the SQL text in which
/// `preceding_sql` precedes that statement.
void offset_location(Location& location, std::string_view preceding_sql) {
  if (location.line == 1 && location.column > 0) {
    location.column += static_cast<int>(preceding_sql.size() - (preceding_sql.rfind('\n') + 1));
  }
  if (location.line > 0) {
    location.line += static_cast<int>(std::ranges::count(preceding_sql, '\n'));
  }
}

/// DuckDB rejects a depth above 1,000, but only after a parse whose memory use grows with the
/// depth.
void reject_deep_nesting(std::string_view sql) {
  constexpr int max_depth = 5000;
  if (sql.size() <= max_depth) {
    return;
  }
  int depth = 0;
  SqlLexer lexer(sql, get_duckdb_dialect().get_lexical_rules());
  while (const std::optional<SqlToken> token = lexer.read_token()) {
    depth += get_depth_change(*token);
    if (depth > max_depth) {
      throw Error(fmt::format("the SQL nests parentheses deeper than the limit of {}", max_depth))
          .with_kind(ErrorKind::Database);
    }
  }
}

std::string render_text_literal(std::string_view text) {
  return get_duckdb_dialect().render_literal(text);
}

/// A condition on a catalog function's `database_name`.
std::string render_database_condition(const Relation& relation) {
  return fmt::format(
      "lower(database_name) = lower({})",
      relation.database.empty() ? "current_database()" : render_text_literal(relation.database));
}

std::string render_schema_condition(const Relation& schema) {
  return fmt::format("{} and lower(schema_name) = lower({})", render_database_condition(schema),
                     render_text_literal(schema.schema));
}

DuckDbHandle<duckdb_connection> open_connection_handle(duckdb_database database) {
  DuckDbHandle<duckdb_connection> connection(get_duckdb_api().disconnect);
  if (get_duckdb_api().connect(database, connection.get_address()) != DuckDBSuccess) {
    throw Error("cannot connect to DuckDB").with_kind(ErrorKind::Database);
  }
  return connection;
}

class DuckDbConnection final : public Connection, public Catalog, public KeyScanner {
 public:
  explicit DuckDbConnection(duckdb_database database)
      : connection_(open_connection_handle(database)), collector_(connection_.get()) {
    get_duckdb_api().connection_get_client_context(connection_.get(), context_.get_address());
  }

  QueryResult execute_sql(std::string_view sql, std::size_t max_rows) override {
    if (sql.contains('\0')) {
      throw Error("the SQL contains a NUL character").with_kind(ErrorKind::Database);
    }
    reject_deep_nesting(sql);
    // Each statement is sent separately, starting at its first token. For several statements,
    // DuckDB returns the first result and reports wrong error locations.
    QueryResult last;
    for (const std::string_view statement :
         split_statements(sql, get_duckdb_dialect().get_lexical_rules())) {
      const std::string_view text =
          strip_leading_comments(statement, get_duckdb_dialect().get_lexical_rules());
      try {
        last = execute_statement(text, max_rows);
      } catch (Error& error) {
        offset_location(error.location, std::string_view(sql.begin(), text.begin()));
        throw;
      }
    }
    return last;
  }

  void cancel_statement() override { get_duckdb_api().interrupt(connection_.get()); }

  Catalog& get_catalog() override { return *this; }
  KeyScanner* get_key_scanner() override { return this; }

  std::optional<Relation> find_relation(const Relation& relation) override {
    if (relation.database.empty() || relation.schema.empty()) {
      return find_on_search_path(relation);
    }
    // The catalog can only be read inside a transaction. Outside one, `open_catalog_handle` returns
    // null.
    if (open_catalog_handle("system").get() != nullptr) {
      return find_in_catalog(relation);
    }
    execute_sql("begin", 0);
    std::optional<Relation> found = find_in_catalog(relation);
    execute_sql("commit", 0);
    return found;
  }

  std::vector<Relation> list_relations(const Relation& schema) override {
    const std::string condition = render_schema_condition(schema);
    const QueryResult result = execute_sql(
        fmt::format("select table_name, 'table' from duckdb_tables() where {0} union all "
                    "select view_name, 'view' from duckdb_views() where {0} and not internal",
                    condition),
        all_rows);
    std::vector<Relation> relations;
    relations.reserve(result.rows.size());
    for (const List& row : result.rows) {
      relations.push_back(
          schema.with_identifier(row[0].to_str()).with_kind(*parse_relation_kind(row[1].to_str())));
    }
    return relations;
  }

  std::vector<std::string> list_schemas(const Relation& database) override {
    const QueryResult result = execute_sql(
        "select schema_name from duckdb_schemas() where " + render_database_condition(database),
        all_rows);
    std::vector<std::string> names;
    names.reserve(result.rows.size());
    for (const List& row : result.rows) {
      names.push_back(row[0].to_str());
    }
    return names;
  }

  Columns get_columns(const Relation& relation) override {
    return find_relation(relation) ? describe_columns(relation.render_name()) : Columns();
  }

  /// A view has no columns in the result. The catalog has those that it had when it was created,
  /// which differ from its current ones if a table has changed since.
  std::vector<RelationColumns> list_columns(const Relation& schema) override {
    const std::string condition = render_schema_condition(schema);
    const QueryResult result = execute_sql(
        fmt::format(
            "select table_name, column_name, data_type, column_index from duckdb_columns() "
            "where {0} and table_oid in (select table_oid from duckdb_tables()) union all "
            "select view_name, null, null, 0 from duckdb_views() where {0} and not internal "
            "order by 1, 4",
            condition),
        all_rows);
    return group_listed_columns(schema, result.rows, [](const List& row) {
      return get_duckdb_dialect().make_column(row[1].to_str(), row[2].to_str());
    });
  }

  Columns describe_query(std::string_view query) override {
    // No newline precedes `query`, so that error line numbers match it.
    return describe_columns(
        fmt::format("({}\n)", strip_terminator(query, get_duckdb_dialect().get_lexical_rules())));
  }

  /// Each of DuckDB's catalog functions reads the whole catalog, so comments are read only once.
  RelationMetadata get_relation_metadata(const Relation& relation) override {
    if (!comments_) {
      comments_ = read_comments();
    }
    return (*comments_)[to_lower(relation.database + "." + relation.get_label())];
  }

  bool scan_integers(std::string_view query,
                     const std::function<void(std::span<const std::uint64_t>)>& consume) override {
    Value scanned_count;
    const std::size_t consumed_count = collector_.collect_values(consume, [&] {
      const std::string count_query =
          fmt::format("select count({}(tapped)) from ({}\n) as scanned(tapped)",
                      collector_.get_function_name(), query);
      scanned_count = execute_statement(count_query, 1).get_scalar();
    });
    // The caller cannot rely on the values if the query plan skipped or repeated a row.
    return std::cmp_equal(consumed_count, scanned_count.as_int());
  }

 private:
  QueryResult execute_statement(std::string_view sql, std::size_t max_rows) {
    DuckDbHandle<duckdb_result> result(get_duckdb_api().destroy_result);
    if (get_duckdb_api().query(connection_.get(), std::string(sql).c_str(), result.get_address()) !=
        DuckDBSuccess) {
      throw_database_error(get_duckdb_api().result_error(result.get_address()));
    }
    const bool counts_rows =
        get_duckdb_api().result_return_type(result.get()) != DUCKDB_RESULT_TYPE_QUERY_RESULT;
    QueryResult query_result = read_result(*result.get_address(), counts_rows ? 1 : max_rows);
    if (counts_rows && query_result.get_scalar().is_int()) {
      query_result.rows_affected = query_result.get_scalar().as_int();
    }
    return query_result;
  }

  [[noreturn]] static void throw_database_error(const char* report) {
    throw parse_database_error(report != nullptr ? report
                                                 : "DuckDB failed without an error message");
  }

  DuckDbHandle<duckdb_catalog> open_catalog_handle(const std::string& name) const {
    return DuckDbHandle(get_duckdb_api().destroy_catalog,
                        get_duckdb_api().client_context_get_catalog(context_.get(), name.c_str()));
  }

  std::optional<Relation> find_in_catalog(const Relation& relation) const {
    const DuckDbHandle<duckdb_catalog> database = open_catalog_handle(relation.database);
    // Tables and views share one namespace, so a lookup of either type finds both.
    const DuckDbHandle entry(get_duckdb_api().destroy_catalog_entry,
                             get_duckdb_api().catalog_get_entry(
                                 database.get(), context_.get(), DUCKDB_CATALOG_ENTRY_TYPE_TABLE,
                                 relation.schema.c_str(), relation.identifier.c_str()));
    if (entry.get() == nullptr) {
      return std::nullopt;
    }
    const bool is_view =
        get_duckdb_api().catalog_entry_get_type(entry.get()) == DUCKDB_CATALOG_ENTRY_TYPE_VIEW;
    return relation.with_identifier(get_duckdb_api().catalog_entry_get_name(entry.get()))
        .with_kind(is_view ? RelationKind::View : RelationKind::Table);
  }

  std::optional<Relation> find_on_search_path(const Relation& relation) {
    const List current = execute_sql("select current_database(), current_schema()", 1).rows.at(0);
    for (const std::string& database : {std::string("temp"), current[0].to_str()}) {
      Relation complete = relation;
      complete.database = relation.database.empty() ? database : relation.database;
      complete.schema = !relation.schema.empty() ? relation.schema
                        : database == "temp"     ? "main"
                                                 : current[1].to_str();
      if (const std::optional<Relation> found = find_relation(complete)) {
        return relation.with_identifier(found->identifier).with_kind(found->kind);
      }
    }
    return std::nullopt;
  }

  std::map<std::string, RelationMetadata> read_comments() {
    const QueryResult found = execute_sql(
        "select concat_ws('.', database_name, schema_name, table_name), column_name, comment from ("
        "select database_name, schema_name, table_name, column_name, comment from duckdb_columns() "
        "union all select database_name, schema_name, table_name, null, comment from "
        "duckdb_tables() "
        "union all select database_name, schema_name, view_name, null, comment from duckdb_views()"
        ") where comment is not null",
        all_rows);
    std::map<std::string, RelationMetadata> comments;
    for (const List& row : found.rows) {
      RelationMetadata& table = comments[to_lower(row[0].to_str())];
      (row[1].has_value() ? table.column_comments[row[1].to_str()] : table.comment) =
          row[2].to_str();
    }
    return comments;
  }

  Columns describe_columns(const std::string& subject) {
    Columns found;
    for (const List& row : execute_sql("describe " + subject, all_rows).rows) {
      found.push_back(get_duckdb_dialect().make_column(row[0].to_str(), row[1].to_str()));
    }
    return found;
  }

  DuckDbHandle<duckdb_connection> connection_;
  IntegerCollector collector_;
  DuckDbHandle<duckdb_client_context> context_{get_duckdb_api().destroy_client_context};
  std::optional<std::map<std::string, RelationMetadata>> comments_;
};

}  // namespace

std::unique_ptr<Connection> connect_to_duckdb(duckdb_database database) {
  return std::make_unique<DuckDbConnection>(database);
}

}  // namespace drumlin
