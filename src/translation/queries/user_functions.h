#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sql/parser/parser.h"
#include "translation/queries/scope.h"

// Functions that the user defines in SQL. A call is replaced by the translated body.
namespace drumlin::translation {

struct FunctionParameter {
  std::string name;
  Type type;
  const ast::Expression* default_value = nullptr;
};

struct FunctionDefinition {
  ast::Identifiers name;
  bool has_existence_clause = false;
  std::vector<FunctionParameter> parameters;
  Type result_type;
  std::vector<FunctionParameter> result_columns;  ///< Of a table function.
  bool returns_null_on_null_input = false;
  std::string language = "sql";
  std::string body;

  /// Returns the text that identifies this overload: `(NUMBER, VARCHAR)`.
  std::string render_signature() const;
};

/// Parses the part of a `create function` statement after the keyword `function`.
FunctionDefinition parse_function_definition(SqlParser& parser, Context& context);

TypedSql inline_scalar_function(Scope& scope, const ast::Expression& call);
/// Returns nullopt after a rejection.
std::optional<TranslatedQuery> inline_table_function(Scope& scope, const ast::Expression& call);

}  // namespace drumlin::translation
