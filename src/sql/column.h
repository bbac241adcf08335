#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/data_type.h"
#include "sql/identifier_quote.h"

namespace drumlin {

/// A column's stored name, and its type as the warehouse reports it. `Syntax::make_column` creates
/// it.
struct Column {
  std::string name;
  DataType type;
  IdentifierQuote quote;
  /// The length to which the warehouse that reported this column truncates identifiers.
  std::size_t max_name_bytes = std::string::npos;

  std::string get_quoted_name() const;
  bool operator==(const Column& other) const { return name == other.name && type == other.type; }
};

using Columns = std::vector<Column>;

/// Returns the column named `name`, preferring an exact match to a case-insensitive one, or null. A
/// `name` longer than a column's `max_name_bytes` is truncated first, as the warehouse does.
const Column* find_column(std::span<const Column> columns, std::string_view name);

/// The longest prefix of `name` that has at most `max_bytes` and ends at a character boundary.
std::string_view truncate_name(std::string_view name, std::size_t max_bytes);
/// Truncates each name, and throws if two different names then collide.
void truncate_column_names(Columns& columns, std::size_t max_bytes);

std::vector<std::string> get_column_names(std::span<const Column> columns);

/// `"a", "b"`, or with an alias `t."a", t."b"`.
std::string render_column_list(std::span<const Column> columns, std::string_view alias = "");

}  // namespace drumlin
