#include "materialization/check_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "common/text.h"
#include "sql/expression.h"
#include "sql/parser/parse.h"

namespace drumlin {
namespace {

/// Returns the select list entry `entry` without a final `[as] alias`.
std::string remove_alias(const std::string& entry, std::string_view alias, const Syntax& syntax) {
  if (const auto parsed = parse_expressions(entry, syntax)) {
    return std::string(parsed->tree.get_text(parsed->items.front().expression->span));
  }
  const std::string lower_entry = to_lower(entry);
  for (const std::string& name : {std::string(alias), syntax.quote_identifier(alias)}) {
    for (const std::string& suffix : {" as " + to_lower(name), " " + to_lower(name)}) {
      if (lower_entry.ends_with(suffix)) {
        return entry.substr(0, entry.size() - suffix.size());
      }
    }
  }
  return entry;
}

}  // namespace

Key expand_check_columns(Session& session, const Key& check_cols, const std::string& query,
                         const Columns& columns) {
  Key expanded;
  const auto add_column = [&](const Column& column) {
    expanded.push_back({.source_text = column.get_quoted_name()});
  };
  if (check_cols.empty()) {
    std::ranges::for_each(columns, add_column);
  }
  for (const KeyPart& entry : check_cols) {
    if (as_identifier(entry.source_text) || find_column(columns, entry.source_text) != nullptr) {
      add_column(require_column("check_cols", entry.source_text, columns));
      continue;
    }
    Columns selected;
    try {
      selected = session.describe_query(
          fmt::format("select {}\nfrom {} subq", entry.source_text, parenthesize_query(query)));
    } catch (Error& error) {
      error.message =
          fmt::format("check_cols entry '{}' is invalid: {}", entry.source_text, error.message);
      throw;
    }
    for (const Column& result : selected) {
      if (selected.size() == 1 && find_column(columns, result.name) == nullptr) {
        expanded.push_back(
            {.source_text = remove_alias(entry.source_text, result.name, session.get_dialect())});
      } else {
        add_column(require_column("check_cols", result.get_quoted_name(), columns));
      }
    }
  }
  return expanded;
}

}  // namespace drumlin
