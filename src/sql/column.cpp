#include "sql/column.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.h"
#include "common/text.h"
#include "common/utf8.h"

namespace drumlin {

std::string Column::get_quoted_name() const { return quote.quote_identifier(name); }

const Column* find_column(std::span<const Column> columns, std::string_view name) {
  auto found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end()) {
    found = std::ranges::find_if(columns, [&](const Column& column) {
      return equals_ignoring_case(column.name, truncate_name(name, column.max_name_bytes));
    });
  }
  return found == columns.end() ? nullptr : &*found;
}

std::string_view truncate_name(std::string_view name, std::size_t max_bytes) {
  while (max_bytes > 0 && max_bytes < name.size() && is_continuation_byte(name[max_bytes])) {
    --max_bytes;
  }
  return name.substr(0, max_bytes);
}

void truncate_column_names(Columns& columns, std::size_t max_bytes) {
  StringMap<std::string> full_names;
  for (Column& column : columns) {
    const auto [entry, is_new] =
        full_names.try_emplace(std::string(truncate_name(column.name, max_bytes)), column.name);
    if (!is_new && entry->second != column.name) {
      throw Error(fmt::format("the columns {} and {} have the same name when truncated to {} bytes",
                              entry->second, column.name, max_bytes))
          .with_hint("the warehouse truncates longer names; rename one of the columns");
    }
    column.name = entry->first;
  }
}

std::vector<std::string> get_column_names(std::span<const Column> columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column& column : columns) {
    names.push_back(column.name);
  }
  return names;
}

std::string render_column_list(std::span<const Column> columns, std::string_view alias) {
  std::string list;
  for (const Column& column : columns) {
    list += list.empty() ? "" : ", ";
    if (!alias.empty()) {
      list += alias;
      list += '.';
    }
    list += column.get_quoted_name();
  }
  return list;
}

}  // namespace drumlin
