#pragma once

#include <cstddef>
#include <expected>
#include <string>

#include "sql/parser/ast.h"
#include "sql/syntax.h"

namespace drumlin {

/// The maximum nesting of parentheses, subqueries and prefix operators.
inline constexpr std::size_t max_sql_nesting = 200;
/// The maximum height of a syntax tree, which bounds the recursion of every analysis.
inline constexpr std::size_t max_sql_height = 1000;

/// Why a text is opaque: it is invalid, exceeds a limit, or has syntax that the parser lacks.
struct ParseFailure {
  std::string message;
  ast::Span span;
  bool exceeds_limit = false;
};

struct ParsedQuery {
  ast::SyntaxTree tree;
  const ast::Query* root = nullptr;
};

/// A comma-separated list of expressions, each with an optional alias.
struct ParsedExpressions {
  ast::SyntaxTree tree;
  std::vector<ast::SelectItem> items;
};

/// Parses one query, which may end with semicolons.
std::expected<ParsedQuery, ParseFailure> parse_query(std::string sql, const Syntax& syntax);

/// Parses a SQL fragment from a setting, such as a `unique_key` or a predicate.
std::expected<ParsedExpressions, ParseFailure> parse_expressions(std::string sql,
                                                                 const Syntax& syntax);

}  // namespace drumlin
