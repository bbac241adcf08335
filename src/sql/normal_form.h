#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sql/lexer.h"

namespace drumlin {

/// Removes from `sql` what cannot change its meaning: comments, whitespace, the case of unquoted
/// words, `where true` and trailing semicolons. All database and schema names in `qualifiers` are
/// normalized to the same text.
std::string normalize_sql(std::string_view sql, LexicalRules rules,
                          std::span<const std::string> qualifiers = {});

}  // namespace drumlin
