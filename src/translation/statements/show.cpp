// `show` and `describe`, with the columns that have a local meaning.
#include <fmt/format.h>

#include "common/text.h"
#include "translation/function_rule.h"
#include "translation/queries/queries.h"
#include "translation/statements/statements.h"

namespace drumlin::translation {
namespace {

/// Pairs of a column's name and its DuckDB expression, whose type is VARCHAR.
using TextColumns = std::vector<std::pair<std::string, std::string>>;

void assign_text_query(Statement& statement, const TextColumns& columns, std::string_view clauses) {
  TranslatedQuery query;
  std::vector<std::string> items;
  for (const auto& [name, sql] : columns) {
    query.columns.push_back({.name = name, .sql_name = quote_name(name), .type = TypeKind::Text});
    items.push_back(fmt::format("cast({} as varchar) as {}", sql, quote_name(name)));
  }
  query.sql = fmt::format("select {} {}", join_strings(items, ", "), clauses);
  statement.assign_query(query);
}

/// Reads `in [database | schema] [name]`. The schema is empty for a whole database.
ObjectName read_container(Statement& statement, bool lists_schemas) {
  SqlParser& parser = statement.parser;
  const Session& session = *statement.context.session;
  ObjectName container{.database = session.database, .schema = lists_schemas ? "" : session.schema};
  if (!parser.accept_key("in")) {
    return container;
  }
  const bool is_database =
      parser.accept_key("database") || (!parser.accept_key("schema") && lists_schemas);
  const bool has_name = !statement.is_at_end() && !parser.is_at_any({"limit", "starts"});
  if (is_database) {
    return {.database = has_name ? fold_name(statement.read_name().back()) : session.database};
  }
  return has_name ? statement.read_schema_name() : container;
}

/// Reads the filters of `show`, and returns the clauses over the view `view_name`.
std::string read_listing_clauses(Statement& statement, std::string_view view_name,
                                 std::string_view name_column, std::string condition) {
  SqlParser& parser = statement.parser;
  if (parser.accept_key("like")) {
    condition += fmt::format(" and {} ilike {}", name_column, quote_text(parser.read_string()));
  }
  const ObjectName container = read_container(statement, view_name == "SCHEMATA");
  statement.context.render_name(container);  // The database must be attached.
  if (!container.schema.empty()) {
    condition += fmt::format(" and upper(table_schema) = upper({})", quote_text(container.schema));
  }
  if (parser.accept_keys({"starts", "with"})) {
    condition +=
        fmt::format(" and starts_with({}, {})", name_column, quote_text(parser.read_string()));
  }
  std::string limit;
  if (parser.is_kind(TokenKind::Number, 1) && parser.accept_key("limit")) {
    limit = fmt::format(" limit {}", parser.get_text(parser.read_token().span));
    if (parser.accept_key("from")) {
      condition += fmt::format(" and {} > {}", name_column, quote_text(parser.read_string()));
    }
  }
  const ObjectName view{.database = container.database, .name = std::string(view_name)};
  return fmt::format("from ({}) where {} order by {}{}{}", find_information_schema_view(view)->sql,
                     condition, view_name == "TABLES" ? "table_schema, " : "", name_column, limit);
}

}  // namespace

void translate_show(Statement& statement) {
  SqlParser& parser = statement.parser;
  parser.accept_key("terse");
  if (parser.accept_key("schemas")) {
    assign_text_query(
        statement,
        {{"created_on", "null"},
         {"name", "schema_name"},
         {"kind", "null"},
         {"database_name", "catalog_name"}},
        read_listing_clauses(statement, "SCHEMATA", "schema_name", "schema_name <> 'main'"));
  } else if (parser.is_at_any({"tables", "views", "objects"})) {
    const std::string_view type = parser.read_token().key;
    const std::string condition =
        type == "objects" ? "true"
                          : fmt::format("table_type {} 'VIEW'", type == "views" ? "=" : "<>");
    assign_text_query(statement,
                      {{"created_on", "null"},
                       {"name", "table_name"},
                       {"kind", "case table_type when 'VIEW' then 'VIEW' else 'TABLE' end"},
                       {"database_name", "table_catalog"},
                       {"schema_name", "table_schema"},
                       {"comment", "coalesce(\"COMMENT\", '')"},
                       {"is_dynamic", "'N'"}},
                      read_listing_clauses(statement, "TABLES", "table_name", condition));
  } else {
    statement.reject_remainder("statement SHOW " + to_upper(parser.peek_token().key));
  }
}

void translate_describe(Statement& statement) {
  SqlParser& parser = statement.parser;
  if (accept_relation_type(parser).empty()) {
    statement.reject_remainder("statement DESCRIBE " + to_upper(parser.peek_token().key));
    return;
  }
  const std::uint32_t begin = parser.get_begin();
  const ObjectName name = statement.context.get_stored_name(statement.read_relation_name());
  const auto columns = statement.context.catalog->find_columns(name);
  if (!columns) {
    statement.get_origin_from(begin).reject_missing(
        "unknown table", fmt::format("table or view {} does not exist", name.name));
    return;
  }
  std::vector<std::string> types;
  for (const StoredColumn& column : *columns) {
    const std::string type = describe_stored_type(column.duckdb_type);
    types.push_back(fmt::format("when {} then {}", quote_text(column.name),
                                quote_text(type == "VARCHAR" ? "VARCHAR(16777216)" : type)));
  }
  assign_text_query(statement,
                    {{"name", "column_name"},
                     {"type", fmt::format("case column_name {} end", join_strings(types, " "))},
                     {"kind", "'COLUMN'"},
                     {"null?", "left(\"null\", 1)"}},
                    fmt::format("from (describe {})", statement.context.render_name(name)));
}

}  // namespace drumlin::translation
