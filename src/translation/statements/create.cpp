#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "translation/casts.h"
#include "translation/queries/queries.h"
#include "translation/queries/user_functions.h"
#include "translation/statements/column_definitions.h"

namespace drumlin::translation {
namespace {

/// `create table` or `create view`, after the keyword.
class RelationCreator {
 public:
  RelationCreator(Statement& statement, std::string_view keyword, bool is_temporary)
      : statement_(statement),
        parser_(statement.parser),
        keyword_(keyword),
        is_temporary_(is_temporary) {}

  void translate_definition() {
    Translation& result = statement_.result;
    result.has_existence_clause = parser_.accept_keys({"if", "not", "exists"});
    result.target = statement_.read_relation_name();
    skip_properties();
    if (parser_.is_at("(") && !parser_.is_query_start()) {
      read_columns();
      skip_properties();
    }
    if (parser_.is_at_any({"like", "clone"})) {
      copy_table();
    } else if (parser_.accept_key("as") || parser_.is_query_start() || columns_.empty()) {
      create_from_query();
    } else {
      append_create_statement(render_columns());
    }
    if (is_temporary_) {
      register_temporary_relation();
    }
  }

 private:
  /// Skips clustering, comments, retention and the other properties that have no local meaning.
  void skip_properties() {
    while (!statement_.is_at_end() && !parser_.is_at_any({"as", "like", "clone", "select", "("})) {
      reject_policy(statement_);
      if (parser_.is_at_any({"default_ddl_collation", "template", "at", "before"})) {
        Origin{statement_.context, parser_.peek_token().span}.reject_unsupported(
            "CREATE TABLE with " + to_upper(parser_.peek_token().key));
      }
      const bool has_arguments =
          parser_.is_at("(", 1) &&
          parser_.is_at_any({"by", "linear", "tag", "=", "on", "at", "before"});
      parser_.read_token();
      if (has_arguments) {
        parser_.skip_group();
      }
    }
  }

  void read_columns() {
    parser_.expect_key("(");
    do {
      if (!accept_table_constraint(statement_)) {
        columns_.push_back(read_column_definition(statement_));
      }
    } while (parser_.accept_key(","));
    parser_.expect_key(")");
  }

  std::string render_columns() const {
    std::vector<std::string> definitions;
    for (const ColumnDefinition& column : columns_) {
      if (!column.type) {
        statement_.get_origin_from(0).reject_invalid(
            "column type", fmt::format("column {} has no type", column.name));
      }
      definitions.push_back(column.render_sql());
    }
    return '(' + join_strings(definitions, ", ") + ')';
  }

  std::string render_name() const {
    return is_temporary_ ? quote_name(statement_.result.target.name)
                         : statement_.context.render_name(statement_.result.target);
  }

  void append_create_statement(std::string_view definition) {
    const Translation& result = statement_.result;
    statement_.append_sql(fmt::format(
        "create {}{}{} {}{} {}", result.replaces_existing ? "or replace " : "",
        is_temporary_ ? "temporary " : "", keyword_,
        result.has_existence_clause ? "if not exists " : "", render_name(), definition));
  }

  void copy_table() {
    const bool copies_rows = parser_.read_token().key == "clone";
    const std::string source = statement_.render_relation(statement_.read_relation_name());
    skip_properties();
    append_create_statement(
        fmt::format("as select * from {}{}", source, copies_rows ? "" : " limit 0"));
  }

  void create_from_query() {
    const ast::Query& syntax = *parser_.parse_query();
    const Origin origin = statement_.root.get_origin(syntax.span);
    TranslatedQuery query = columns_.empty() ? translate_result_query(statement_.root, syntax)
                                             : translate_query(statement_.root, syntax);
    if (!query.is_open) {
      query = convert_columns(origin, std::move(query));
    }
    append_create_statement("as " + query.sql);
    for (const ColumnDefinition& column : columns_) {
      const std::string prefix = fmt::format("alter table {} alter column {} set ", render_name(),
                                             quote_name(column.name));
      if (column.is_not_null) {
        statement_.append_sql(prefix + "not null");
      }
      if (!column.default_sql.empty()) {
        statement_.append_sql(prefix + "default " + column.default_sql);
      }
    }
  }

  /// Gives `query` the declared names and types.
  TranslatedQuery convert_columns(const Origin& origin, TranslatedQuery query) const {
    std::vector<TypedSql> values = get_column_values(query);
    if (!columns_.empty() && columns_.size() != values.size()) {
      origin.reject_invalid(
          "column count", fmt::format("{} are declared, but the query has {}",
                                      format_count(std::ssize(columns_), "column"), values.size()));
      return query;
    }
    std::vector<std::string> names;
    for (std::size_t index = 0; index < values.size(); ++index) {
      names.push_back(columns_.empty() ? query.columns[index].name : columns_[index].name);
      if (std::ranges::count(names, names.back()) > 1) {
        origin.reject_invalid("duplicate column",
                              fmt::format("duplicate column name '{}'", names.back()));
      }
      if (!columns_.empty() && columns_[index].type) {
        values[index] = cast_value(origin, values[index], *columns_[index].type);
      } else if (values[index].type.is(TypeKind::Null)) {
        values[index] = cast_value(origin, values[index], TypeKind::Text);
      }
    }
    return columns_.empty() ? query : project_query(query, values, make_result_columns(names));
  }

  void register_temporary_relation() {
    const ObjectName& target = statement_.result.target;
    std::set<ObjectName>& relations = statement_.modify_session().temporary_relations;
    if (std::ranges::any_of(relations, [&](const ObjectName& other) {
          return other != target && equals_ignoring_case(other.name, target.name);
        })) {
      statement_.get_origin_from(0).reject_unsupported(
          "temporary tables with one name", "DuckDB keeps all temporary tables in one schema");
    }
    relations.insert(target);
  }

  Statement& statement_;
  SqlParser& parser_;
  std::string_view keyword_;
  bool is_temporary_;
  std::vector<ColumnDefinition> columns_;
};

/// Skips the properties of a schema or a database.
void skip_container_properties(Statement& statement, std::string_view object_type) {
  while (!statement.is_at_end()) {
    if (statement.parser.is_at_any({"clone", "from", "default_ddl_collation"})) {
      statement.reject_remainder(fmt::format("CREATE {} with {}", object_type,
                                             to_upper(statement.parser.peek_token().key)));
    } else {
      statement.parser.skip_group();
    }
  }
}

void create_schema(Statement& statement) {
  Translation& result = statement.result;
  result.has_existence_clause = statement.parser.accept_keys({"if", "not", "exists"});
  result.target = statement.read_schema_name();
  skip_container_properties(statement, "SCHEMA");
  const std::string name = statement.context.render_name(result.target);
  if (result.replaces_existing) {
    statement.append_sql(fmt::format("drop schema if exists {} cascade", name));
  }
  statement.append_sql(
      fmt::format("create schema {}{}", result.has_existence_clause ? "if not exists " : "", name));
}

void create_database(Statement& statement) {
  Translation& result = statement.result;
  result.kind = StatementKind::CreateDatabase;
  result.has_existence_clause = statement.parser.accept_keys({"if", "not", "exists"});
  result.target.database = fold_name(statement.read_name().back());
  skip_container_properties(statement, "DATABASE");
}

/// A function in another language is stored too. A call of it is rejected.
void create_function(Statement& statement) {
  const FunctionDefinition definition =
      parse_function_definition(statement.parser, statement.context);
  Translation& result = statement.result;
  result.kind = StatementKind::CreateFunction;
  result.has_existence_clause = definition.has_existence_clause;
  result.target = statement.context.qualify_name(definition.name);
  result.function_signature = definition.render_signature();
  statement.context.render_name(result.target);  // The database must be attached.
}

}  // namespace

void translate_create(Statement& statement) {
  SqlParser& parser = statement.parser;
  statement.result.replaces_existing = parser.accept_keys({"or", "replace"});
  if (parser.is_at("or")) {
    statement.reject_remainder("CREATE OR ALTER");
    return;
  }
  bool is_temporary = false;
  while (parser.is_at_any(
             {"temporary", "temp", "volatile", "local", "global", "transient", "secure"}) ||
         (parser.is_at("external") && parser.is_at("function", 1))) {
    is_temporary = is_temporary || parser.is_at_any({"temporary", "temp", "volatile"});
    parser.read_token();
  }
  if (const std::string_view keyword = accept_relation_type(parser); !keyword.empty()) {
    RelationCreator(statement, keyword, is_temporary).translate_definition();
  } else if (accept_irrelevant_object_type(parser)) {
    statement.ignore_remainder();
  } else if (parser.accept_key("schema")) {
    create_schema(statement);
  } else if (parser.accept_key("database")) {
    create_database(statement);
  } else if (parser.accept_key("function")) {
    create_function(statement);
  } else {
    statement.reject_remainder("statement CREATE " + to_upper(parser.peek_token().key));
  }
}

}  // namespace drumlin::translation
