#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/column.h"
#include "sql/lexer.h"

// Splits and composes SQL fragments by their tokens, so it also accepts what the parser does not.
namespace drumlin {

/// Returns 1 for `(`, `[` or `{`, -1 for their closing counterparts, and otherwise 0.
int get_depth_change(const SqlToken& token);

/// Splits `text` at the commas at nesting depth 0, and trims each item.
std::vector<std::string> split_sql_list(std::string_view text, LexicalRules rules);

/// Whether `name` occurs in `sql` as an identifier, quoted or not, ignoring case.
bool contains_identifier(std::string_view sql, std::string_view name);

/// Wraps `query` in parentheses, on separate lines so that a trailing line comment cannot include
/// the closing parenthesis.
std::string parenthesize_query(std::string_view query);

/// Returns `(a) and (b)`, or `true` if `conditions` is empty.
std::string render_conjunction(std::span<const std::string> conditions);
/// Returns `(a) or (b)`, or `false` if `conditions` is empty.
std::string render_disjunction(std::span<const std::string> conditions);

}  // namespace drumlin
