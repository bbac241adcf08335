#pragma once

#include <expected>
#include <string>
#include <string_view>

namespace drumlin::translation {

struct RegexPattern {
  std::string text;  ///< In the syntax of RE2, which DuckDB uses.
  int group_count = 0;
};

/// Converts a POSIX extended regular expression with Snowflake's backslash sequences. The error
/// names the syntax that Snowflake lacks.
///
/// POSIX prefers the longest alternative and RE2 the first, so alternatives of fixed lengths are
/// sorted by descending length. POSIX has no lazy quantifiers: `x+?` is the greedy `(x+)?`.
std::expected<RegexPattern, std::string> convert_regex_pattern(std::string_view pattern);

}  // namespace drumlin::translation
