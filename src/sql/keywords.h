#pragma once

#include <string_view>

namespace drumlin {

/// True if `word`, unquoted and in any letter case, may denote something other than a column in
/// DuckDB or Snowflake.
bool is_reserved_word(std::string_view word);

}  // namespace drumlin
