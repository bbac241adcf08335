#include <fmt/format.h>

#include <algorithm>

#include "sql/binder/binder.h"

// Binds `pivot` and `unpivot`.
namespace drumlin::binding {
namespace {

using Kind = ast::ExpressionKind;

/// Returns the name of the column for the constant `value`, or an empty one if it is not certain.
std::string format_pivot_value(const ast::Expression& value, const NameRules& rules) {
  if (value.kind == Kind::String) {
    return rules.quotes_pivot_names ? fmt::format("'{}'", value.text) : value.text;
  }
  const bool is_integer =
      value.kind == Kind::Number && parse_ordinal(value.text) && !value.text.starts_with('0');
  return is_integer ? value.text : "";
}

}  // namespace

Namespace Binder::bind_pivot_table(const ast::TableReference& table, const Scope* lateral,
                                   const Scope* outer) {
  const Namespace source = bind_table(*table.left, lateral, outer);
  ColumnSet used_columns;
  const Scope scope{.parent = outer,
                    .depth = query_stack_.size(),
                    .from = &source,
                    .used_columns = &used_columns};
  if (table.kind == ast::TableKind::Pivot) {
    bind_pivot(table, scope);
  } else {
    bind_unpivot(table, scope);
  }
  BoundTable& bound = get_bound(table);
  if (bound.is_open) {
    report_gap(table.kind == ast::TableKind::Pivot ? "the columns of a pivot"
                                                   : "the columns of an unpivot",
               table.span);
  }
  if (names_.renames_duplicate_columns) {
    rename_duplicate_columns(bound.columns, result_.owned_names);
  }
  apply_column_aliases(bound, table.column_aliases);
  bound.derivations.resize(bound.columns.size());
  return expose_table(table, table.alias ? get_name(*table.alias) : source.tables.back().name);
}

void Binder::bind_pivot(const ast::TableReference& table, const Scope& scope) {
  const ast::Pivot& pivot = *table.pivot;
  const bool was_aggregated = get_bound(*query_stack_.back()).is_aggregated;
  for (const ast::SelectItem& aggregate : pivot.values) {
    bind_expression(*aggregate.expression, scope);
  }
  get_bound(*query_stack_.back()).is_aggregated = was_aggregated;
  const Scope constant_scope{.depth = scope.depth};
  for (const ast::PivotColumn& column : pivot.columns) {
    bind_expression(*column.column, scope);
    if (column.value_query != nullptr) {
      bind_query(*column.value_query, scope.parent);
    }
    const ScopedLeniency leniency(*this, true);  // A value may be a bare word.
    for (const ast::SelectItem& value : column.values) {
      bind_expression(*value.expression, constant_scope);
    }
  }
  if (pivot.default_value != nullptr) {
    bind_expression(*pivot.default_value, scope);
  }
  BoundTable& bound = get_bound(table);
  for (const ast::Expression* key : pivot.group_by) {
    bind_expression(*key, scope);
    bound.columns.push_back({.name = get_output_name(*key), .type = get_bound(*key).type});
    bound.derivations.push_back({.expressions = {key}});
  }
  if (pivot.group_by.empty()) {
    append_unused_columns(table, scope);
  }
  append_pivot_columns(table);
}

void Binder::append_pivot_columns(const ast::TableReference& table) {
  const ast::Pivot& pivot = *table.pivot;
  BoundTable& bound = get_bound(table);
  if (pivot.columns.size() != 1 || pivot.columns.front().values.empty() || pivot.values.empty()) {
    bound.is_open = true;
    return;
  }
  const ast::PivotColumn& column = pivot.columns.front();
  for (const ast::SelectItem& value : column.values) {
    const std::string prefix = value.alias ? std::string(get_name(*value.alias))
                                           : format_pivot_value(*value.expression, names_);
    for (const ast::SelectItem& aggregate : pivot.values) {
      if (prefix.empty() ||
          (aggregate.alias ? names_.quotes_pivot_names : pivot.values.size() > 1)) {
        bound.is_open = true;
        continue;
      }
      bound.columns.push_back(
          {.name = store_name(aggregate.alias ? fmt::format("{}_{}", prefix, aggregate.alias->name)
                                              : prefix),
           .type = pivot.default_value == nullptr ? get_bound(*aggregate.expression).type
                                                  : unknown_type_});
      bound.derivations.push_back(
          {.expressions = {aggregate.expression, column.column, value.expression}});
      if (pivot.default_value != nullptr) {
        bound.derivations.back().expressions.push_back(pivot.default_value);
      }
    }
  }
}

void Binder::bind_unpivot(const ast::TableReference& table, const Scope& scope) {
  const ast::Pivot& pivot = *table.pivot;
  ast::Expressions inputs;
  bool has_only_columns = true;
  for (const ast::PivotColumn& column : pivot.columns) {
    for (const ast::SelectItem& item : column.values) {
      bind_expression(*item.expression, scope);
      inputs.push_back(item.expression);
      has_only_columns = has_only_columns && item.expression->kind == Kind::Column;
    }
  }
  BoundTable& bound = get_bound(table);
  if (std::ranges::all_of(inputs, [](const ast::Expression* input) {
        return input->kind == Kind::Column || input->kind == Kind::Row;
      })) {
    append_unused_columns(table, scope);
  } else {
    bound.is_open = true;
  }
  const auto append_column = [&](const ast::Expression* name, const DataType* type) {
    if (name == nullptr || name->kind != Kind::Column) {
      bound.is_open = true;
      return;
    }
    get_bound(*name).type = type;
    bound.columns.push_back({.name = get_name(name->name.back()), .type = type});
    bound.derivations.push_back({.expressions = inputs});
  };
  for (const ast::PivotColumn& column : pivot.columns) {
    append_column(column.column, store_type(types_.resolve_type_name("varchar", result_)));
  }
  std::vector<TypedValue> values = get_typed_values(inputs, result_);
  for (TypedValue& value : values) {
    value.is_column = true;
  }
  for (const ast::SelectItem& value : pivot.values) {
    append_column(value.expression, has_only_columns ? find_common_type(values) : unknown_type_);
  }
  if (pivot.values.empty() || pivot.columns.empty()) {
    bound.is_open = true;
  }
}

void Binder::append_unused_columns(const ast::TableReference& table, const Scope& scope) {
  BoundTable& bound = get_bound(table);
  for (const ColumnId column : scope.from->columns) {
    if (!scope.used_columns->contains(make_column_key(column))) {
      bound.columns.push_back(result_.get_column(column));
      bound.derivations.push_back({.inputs = {column}});
    }
  }
  bound.is_open = std::ranges::any_of(scope.from->tables, &ScopeTable::has_unknown_names);
}

}  // namespace drumlin::binding
