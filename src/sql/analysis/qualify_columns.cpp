#include "sql/analysis/qualify_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "sql/binder/bind.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

/// Returns the offset of each unqualified reference to one of `columns`, or nullopt if the
/// references are not certain.
std::optional<std::vector<std::size_t>> find_column_offsets(std::string_view expression,
                                                            std::span<const Column> columns,
                                                            const Syntax& syntax) {
  constexpr std::string_view prefix = "select ";
  constexpr std::string_view table_name = "_drumlin_row";
  const auto parsed =
      parse_query(fmt::format("{}{}\nfrom {}", prefix, expression, table_name), syntax);
  if (!parsed) {
    return std::nullopt;
  }
  const auto schema = std::make_shared<TableSchema>(Columns(columns.begin(), columns.end()));
  const BoundQuery query = bind_query(*parsed, syntax, [&](const ast::Identifiers& name) {
    return name.back().name == table_name ? schema : nullptr;
  });
  if (std::ranges::any_of(query.tables, &BoundTable::is_open) || !parsed->tree.stars.empty()) {
    return std::nullopt;
  }
  std::vector<std::size_t> offsets;
  for (const ast::Expression& node : parsed->tree.expressions) {
    const Resolution& resolution = query.get_resolution(node);
    if (resolution.kind == ResolutionKind::Column &&
        resolution.column.table == parsed->root->from) {
      offsets.push_back(node.span.begin - prefix.size());
    }
  }
  return offsets;
}

/// Evaluates `expression` in a subquery whose only table is a copy of the row of `alias`.
std::string render_on_row_copy(std::string_view expression, std::span<const Column> columns,
                               std::string_view alias) {
  Columns used_columns;
  std::ranges::copy_if(columns, std::back_inserter(used_columns), [&](const Column& column) {
    return contains_identifier(expression, column.name);
  });
  if (used_columns.empty()) {
    return std::string(expression);
  }
  return fmt::format("(select {}\nfrom (select {}) as _drumlin_row)", expression,
                     render_column_list(used_columns, alias));
}

}  // namespace

std::string qualify_columns(std::string_view expression, std::span<const Column> columns,
                            std::string_view alias, const Syntax& syntax) {
  std::optional<std::vector<std::size_t>> offsets =
      find_column_offsets(expression, columns, syntax);
  if (!offsets) {
    return render_on_row_copy(expression, columns, alias);
  }
  std::string qualified(expression);
  std::ranges::sort(*offsets, std::greater());
  for (const std::size_t offset : *offsets) {
    qualified.insert(offset, fmt::format("{}.", alias));
  }
  return qualified;
}

}  // namespace drumlin
