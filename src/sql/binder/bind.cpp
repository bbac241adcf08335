#include "sql/binder/bind.h"

#include <algorithm>

#include "sql/binder/binder.h"

namespace drumlin {

BoundQuery bind_query(const ParsedQuery& query, const Syntax& syntax, const SchemaLookup& lookup) {
  return binding::Binder(query, syntax, lookup).bind_root();
}

TableSchema get_output_schema(const BoundQuery& query) {
  const NameRules rules = query.syntax->get_binding_rules().get_name_rules();
  std::vector<BoundColumn> columns;
  for (const OutputColumn& column : query.get_output().columns) {
    columns.push_back({.name = column.name, .type = column.type});
  }
  std::deque<std::string> new_names;
  if (rules.renames_duplicate_columns) {
    binding::rename_duplicate_columns(columns, new_names);
  }
  TableSchema schema{.is_open = query.get_output().is_open};
  schema.columns.reserve(columns.size());
  for (const BoundColumn& column : columns) {
    if (column.name.empty()) {
      schema.is_open = true;
    } else {
      schema.columns.push_back(query.syntax->make_column(std::string(column.name), *column.type));
      schema.columns.back().max_name_bytes = rules.max_name_bytes;
    }
  }
  return schema;
}

std::vector<const ast::Window*> get_windows(const ast::Expression& call, const BoundQuery& query) {
  if (call.call == nullptr || !call.call->window) {
    return {};
  }
  std::vector<const ast::Window*> windows{&*call.call->window};
  const ast::Query* owner = query.get_expression(call).owner;
  while (owner != nullptr && windows.back()->base_name) {
    const auto base = std::ranges::find_if(owner->windows, [&](const ast::NamedWindow& window) {
      return equals_ignoring_case(window.name.name, windows.back()->base_name->name);
    });
    if (base == owner->windows.end() || std::ranges::contains(windows, &base->window)) {
      break;
    }
    windows.push_back(&base->window);
  }
  return windows;
}

std::string resolve_identifier(const ast::Identifier& identifier, const Syntax& syntax) {
  const std::string_view name =
      truncate_name(identifier.name, syntax.get_binding_rules().get_name_rules().max_name_bytes);
  return identifier.is_quoted ? std::string(name) : syntax.fold_identifier(name);
}

}  // namespace drumlin
