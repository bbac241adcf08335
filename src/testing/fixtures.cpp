#include "testing/fixtures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "common/error.h"
#include "common/text.h"
#include "sql/data_type.h"

namespace drumlin {
namespace {

std::string render_fixture_literal(const Syntax& syntax, const Value& value) {
  std::vector<std::string> parts;
  if (value.is_list()) {
    for (const Value& item : value.as_list()) {
      parts.push_back(render_fixture_literal(syntax, item));
    }
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }
  if (value.is_dict()) {
    for (const auto& [key, item] : value.as_dict()) {
      parts.push_back(fmt::format("{}: {}", syntax.render_literal(key.to_str()),
                                  render_fixture_literal(syntax, item)));
    }
    return fmt::format("{{{}}}", fmt::join(parts, ", "));
  }
  if (!value.has_value()) {
    return "null";
  }
  const bool is_unquoted = value.is_bool() || value.is_int() || value.is_float();
  return is_unquoted ? value.to_str() : syntax.render_literal(value.to_str());
}

std::string render_cells(const Syntax& syntax, const Dict& row, const Columns& columns,
                         const TextCast& cast_text) {
  List values(columns.size());
  for (const auto& [name, value] : row) {
    if (const Column* column = find_column(columns, name.to_str())) {
      values[column - columns.data()] = value;
    }
  }
  std::vector<std::string> cells;
  cells.reserve(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (values[i].is_string() && columns[i].type.category != TypeCategory::Text) {
      cells.push_back(cast_text(render_fixture_literal(syntax, values[i]), columns[i].type.name));
      continue;
    }
    // A cast to fixed-length text would silently truncate the value.
    const DataType type = columns[i].type.length ? syntax.get_text_type() : columns[i].type;
    cells.push_back(
        syntax.render_exact_cast(render_fixture_literal(syntax, values[i]), type, type));
  }
  return join_strings(cells, ", ");
}

}  // namespace

Columns find_fixture_columns(const List& rows, const Columns& columns, std::string_view owner) {
  std::set<const Column*> named;
  for (const Value& row : rows) {
    for (const auto& [name, value] : row.as_dict()) {
      const Column* column = find_column(columns, name.to_str());
      if (column == nullptr) {
        throw Error(fmt::format("Invalid column name: '{}' in unit test fixture for {}.",
                                name.to_str(), owner))
            .with_kind(ErrorKind::Compilation)
            .with_hint("its columns are " + join_strings(get_column_names(columns), ", "));
      }
      named.insert(column);
    }
  }
  Columns result;
  for (const Column* column : named) {
    result.push_back(*column);
  }
  return result;
}

std::string render_fixture_query(const Syntax& syntax, const List& rows, const Columns& columns,
                                 const TextCast& cast_text) {
  std::vector<std::string> tuples;
  for (const Value& row : rows) {
    tuples.push_back(render_cells(syntax, row.as_dict(), columns, cast_text));
  }
  if (rows.empty()) {
    tuples.push_back(render_cells(syntax, {}, columns, cast_text));
  }
  const std::string source =
      syntax.supports_expressions_in_values()
          ? fmt::format("values\n  ({})", fmt::join(tuples, "),\n  ("))
          : fmt::format("\n  select {}", fmt::join(tuples, "\n  union all select "));
  return fmt::format("select * from ({}\n) as fixture ({}){}", source, render_column_list(columns),
                     rows.empty() ? " where false" : "");
}

}  // namespace drumlin
