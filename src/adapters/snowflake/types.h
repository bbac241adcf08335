#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Snowflake's type names, in the format of DESCRIBE.
#include "sql/data_type.h"

namespace drumlin {

struct TypeSizes {
  std::int64_t length = 16'777'216;
  std::int64_t precision = 38;
  std::int64_t scale = 0;
  std::int64_t second_digits = 9;
};

/// Returns the full type name for `name`, the type as a result or the information schema reports
/// it.
std::string format_snowflake_type(std::string_view name, TypeSizes sizes = {});

/// The type's name without its sizes, in upper case.
std::string get_snowflake_base_type(std::string_view type);

/// Whether values of the type are JSON.
bool is_semi_structured(const DataType& type);

bool is_vector(const DataType& type);

/// The SQL for the text of `value`: ISO 8601 for a time, JSON for a nested value, hexadecimal for
/// bytes. A plain cast would follow the session's output formats.
std::string render_snowflake_to_text(std::string_view value, const DataType& type);

/// The inverse of `render_snowflake_to_text`. Returns `text` unchanged if an implicit cast is
/// sufficient.
std::string render_snowflake_from_text(std::string_view text, const DataType& type);

}  // namespace drumlin
