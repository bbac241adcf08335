#include "adapters/snowflake/errors.h"

#include <charconv>

#include "common/text.h"

namespace drumlin {

SnowflakeError::SnowflakeError(const std::string& text, std::int32_t vendor_code)
    : Error(text), snowflake_code(static_cast<SnowflakeCode>(vendor_code)) {
  kind = ErrorKind::Database;
  if (text.contains("syntax error")) {
    code = ErrorCode::SqlSyntax;
  }
  constexpr std::string_view line_prefix = "error line ";
  constexpr std::string_view column_prefix = " at position ";
  if (const std::size_t offset = text.find(line_prefix); offset != std::string::npos) {
    const char* const end = text.data() + text.size();
    const char* next =
        std::from_chars(text.data() + offset + line_prefix.size(), end, location.line).ptr;
    if (std::string_view(next, end).starts_with(column_prefix)) {
      std::from_chars(next + column_prefix.size(), end, location.column);
      ++location.column;
    }
  }
}

SnowflakeCode get_error_code(const Error& error) {
  const auto* reported = dynamic_cast<const SnowflakeError*>(&error);
  return reported != nullptr ? reported->snowflake_code : SnowflakeCode::None;
}

bool is_not_found_error(const Error& error) {
  const SnowflakeCode code = get_error_code(error);
  return code == SnowflakeCode::ObjectNotFound || code == SnowflakeCode::ObjectNotUsable;
}

std::string redact_driver_message(std::string_view message) {
  std::string text =
      replace_substrings(replace_substrings(message, "[Snowflake] ", ""), "[snowflake] ", "");
  for (const std::string_view label : {"Row Values:", "Duplicate field key"}) {
    if (const std::size_t offset = text.find(label); offset != std::string::npos) {
      text.replace(offset + label.size(), std::string::npos, " [redacted]");
    }
  }
  return std::string(trim_whitespace(text));
}

}  // namespace drumlin
