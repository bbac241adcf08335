#pragma once

#include <optional>
#include <string>
#include <vector>

#include "translation/function_rule.h"
#include "translation/queries/scope.h"

namespace drumlin::translation {

// expressions.cpp

TypedSql translate_expression(Scope& scope, const ast::Expression& expression);
std::vector<TypedSql> translate_each(Scope& scope,
                                     std::span<const ast::Expression* const> expressions);
/// Translates `expression` and converts it to a Boolean.
TypedSql translate_condition(Scope& scope, const ast::Expression& expression);
/// Parses a type name, or records a rejection and returns Unknown.
Type resolve_type(const Origin& origin, std::string_view type_name);

// predicates.cpp

TypedSql translate_comparison(Scope& scope, const ast::Expression& comparison);
TypedSql translate_between(Scope& scope, const ast::Expression& between);
TypedSql translate_in(Scope& scope, const ast::Expression& membership);
TypedSql translate_quantified(Scope& scope, const ast::Expression& comparison);
TypedSql translate_like(Scope& scope, const ast::Expression& like);

// intervals.cpp

/// Translates `value + interval` or `value - interval`.
TypedSql add_interval(Scope& scope, TypedSql value, const ast::Expression& interval,
                      bool is_subtracted);
/// Returns the DuckDB INTERVAL for the offset of a window frame.
std::string translate_interval(Scope& scope, const ast::Expression& interval);

// references.cpp

TypedSql resolve_column(Scope& scope, const ast::Identifiers& name, ast::Span span);
/// Resolves `$1`, `t.$1` or `$variable`.
TypedSql resolve_parameter(Scope& scope, const ast::Expression& parameter);
/// Translates the expression of `entry`, unless that is done.
void translate_entry(Scope& scope, SelectEntry& entry);
/// Returns the name in the constant argument of `identifier(...)`.
std::optional<ast::Identifiers> evaluate_identifier(Scope& scope, const ast::Expression& call);

struct StarExpansion {
  std::vector<Variable> columns;
  bool is_open = false;
};
StarExpansion expand_star(Scope& scope, const ast::Expression& star);

// calls.cpp

TypedSql translate_call(Scope& scope, const ast::Expression& call);

// windows.cpp

/// Sets `over`, `partition_by` and `order_by` of `clauses`.
void translate_window(Scope& scope, const ast::Window& window, FunctionClass function_class,
                      TranslatedClauses& clauses);
bool has_nulls_first(const ast::SortKey& key);
/// Returns `value` in a form that DuckDB does not read as a column position.
TypedSql disambiguate_constant(TypedSql value);

}  // namespace drumlin::translation
