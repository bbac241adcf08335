#include "adapter/value_codec.h"

#include <fmt/format.h>

#include "adapters/duckdb/duckdb.h"
#include "common/error.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

class DuckDbCodec final : public ValueCodec {
 public:
  std::string render_exact_text(const std::string& value, const DataType& /*type*/) const override {
    return fmt::format("cast({} as varchar)", value);
  }

  void read_pages(Session& /*session*/, const std::string& /*query*/,
                  const std::function<void(std::span<const List>)>& /*consume*/) const override {
    throw Error("cannot read rows in pages: this warehouse exports tables directly to files");
  }

  StringMap<std::string> read_collations(Session& session, const Relation& table) const override {
    // DuckDB's catalog shows collations only in the table's CREATE statement.
    const Dialect& dialect = session.get_dialect();
    const QueryResult found = session.execute_sql(fmt::format(
        "select sql from duckdb_tables() where lower(database_name) = lower({}) and "
        "lower(schema_name) = lower({}) and lower(table_name) = lower({})",
        table.database.empty() ? "current_database()" : dialect.render_literal(table.database),
        dialect.render_literal(table.schema), dialect.render_literal(table.identifier)));
    const std::string statement = found.get_scalar().to_str();
    StringMap<std::string> collations;
    SqlLexer lexer(statement, dialect.get_lexical_rules());
    std::string column;
    int depth = 0;
    SqlToken previous{};
    while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
      if (depth == 1 && (previous.matches_word("(") || previous.matches_word(","))) {
        column = as_identifier(token->text).value_or("");
      } else if (depth == 1 && (previous.matches_word("collate") ||
                                ((previous.matches_word(".") || token->matches_word(".")) &&
                                 collations.contains(column)))) {
        collations[column] += token->text;
      }
      depth += get_depth_change(*token);
      previous = *token;
    }
    return collations;
  }

  std::string get_native_type(const std::string& portable) const override {
    return portable.starts_with("VARCHAR(") ? "VARCHAR" : portable;
  }

  std::vector<std::string> get_portable_types(const DataType& type) const override {
    return {type.name};
  }
};

}  // namespace

const ValueCodec& get_duckdb_codec() {
  static const DuckDbCodec codec;
  return codec;
}

}  // namespace drumlin
