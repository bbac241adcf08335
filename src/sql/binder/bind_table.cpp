#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "sql/binder/binder.h"

// Binds the tables of a `from` clause, other than joins and pivots.
namespace drumlin::binding {
namespace {

/// Returns the set operation that a recursive CTE's `body` consists of, or null.
const ast::Query* find_set_operation(const ast::Query& body) {
  const ast::Query* query = &body;
  while (query->kind == ast::QueryKind::Parenthesized) {
    query = query->operands.front();
  }
  return query->kind == ast::QueryKind::SetOperation ? query : nullptr;
}

}  // namespace

/// `lateral` is `outer` extended by the tables to the left of `table`.
Namespace Binder::bind_table(const ast::TableReference& table, const Scope* lateral,
                             const Scope* outer) {
  BoundTable& bound = get_bound(table);
  std::string_view name;
  switch (table.kind) {
    case ast::TableKind::Join:
      return bind_join(table, lateral, outer);
    case ast::TableKind::Pivot:
    case ast::TableKind::Unpivot:
      return bind_pivot_table(table, lateral, outer);
    case ast::TableKind::Named:
      if (!bind_cte_reference(table)) {
        bind_external_table(table);
      }
      name = get_name(table.name.back());
      break;
    case ast::TableKind::Subquery:
      bind_query(*table.query, table.is_lateral || names_.has_implicit_lateral ? lateral : outer);
      bound.query = table.query;
      copy_query_columns(bound, *table.query, table.column_aliases);
      break;
    case ast::TableKind::Function:
      bind_table_function(table, lateral);
      name = table.function->name.empty() ? "" : get_name(table.function->name.back());
      break;
    case ast::TableKind::File:
      bound.is_open = true;
      report_gap("the columns of " + std::string(result_.tree->get_text(table.source_span)),
                 table.source_span);
      break;
  }
  apply_column_aliases(bound, table.column_aliases);
  return expose_table(table, table.alias ? get_name(*table.alias) : name);
}

bool Binder::bind_cte_reference(const ast::TableReference& table) {
  if (table.name.size() != 1) {
    return false;
  }
  const std::string_view name = get_name(table.name.front());
  for (const CteScope& scope : std::views::reverse(cte_scopes_)) {
    const auto match = scope.names.find_name(name);
    if (!match) {
      continue;
    }
    const ast::CommonTableExpression& cte = scope.query->ctes[match->index];
    const bool is_recursive = std::ranges::contains(query_stack_, cte.query);
    const ast::Query* operation = is_recursive ? find_set_operation(*cte.query) : nullptr;
    if (is_recursive &&
        (operation == nullptr || !is_query_bound_[operation->operands.front()->index])) {
      continue;  // Outside a recursive term, the name is that of an outer CTE or a stored table.
    }
    BoundTable& bound = get_bound(table);
    bound.cte = &cte;
    bound.query = cte.query;
    bound.is_recursive_reference = is_recursive;
    used_bodies_[current_body_->index].push_back(cte.query);
    if (is_recursive) {
      used_bodies_[cte.query->index].push_back(cte.query);
      copy_query_columns(bound, *operation->operands.front(), cte.column_aliases);
      for (BoundColumn& column : bound.columns) {
        column.type = operation->operands.size() == 2 ? column.type : unknown_type_;
      }
    } else if (is_query_bound_[cte.query->index] && !match->is_repeated) {
      copy_query_columns(bound, *cte.query, cte.column_aliases);
    } else {
      bound.is_open = true;
      report_gap(fmt::format("the columns of the CTE {}", name), table.source_span);
    }
    if (get_bound(*cte.query).is_correlated) {
      mark_correlated(scope.depth);
    }

    return true;
  }
  return false;
}

void Binder::bind_external_table(const ast::TableReference& table) {
  std::string key;
  for (const ast::Identifier& part : table.name) {
    key += names_.ignores_case ? to_lower(part.name) : std::string(get_name(part));
    key += '\0';
  }
  const auto [entry, is_new] = external_indexes_.try_emplace(
      std::move(key), static_cast<std::uint32_t>(result_.external_tables.size()));
  if (is_new) {
    result_.external_tables.push_back(
        {.name = &table.name, .schema = lookup_ ? lookup_(table.name) : nullptr});
  }
  BoundTable& bound = get_bound(table);
  bound.external_index = entry->second;
  const TableSchema* schema = result_.external_tables[entry->second].schema.get();
  // A past version of a table may have other columns.
  bound.is_open = schema == nullptr || schema->is_open || !table.time_travel.empty();
  if (bound.is_open) {
    report_gap("the columns of " + std::string(result_.tree->get_text(table.source_span)),
               table.source_span);
  }
  if (schema != nullptr) {
    bound.columns.reserve(schema->columns.size());
    for (const Column& column : schema->columns) {
      bound.columns.push_back({.name = column.name, .type = &column.type});
    }
  }
}

void Binder::bind_table_function(const ast::TableReference& table, const Scope* lateral) {
  bind_expression(*table.function,
                  {.parent = lateral, .depth = query_stack_.size(), .is_lateral_boundary = true});
  const bool is_known = table.function->kind == ast::ExpressionKind::Call &&
                        get_bound(*table.function).function.kind != FunctionKind::Unknown;
  TableSchema schema =
      is_known ? functions_.get_table_columns(table, result_) : TableSchema{.is_open = true};
  BoundTable& bound = get_bound(table);
  bound.is_open = schema.is_open;
  for (Column& column : schema.columns) {
    bound.columns.push_back(
        {.name = store_name(std::move(column.name)), .type = store_type(std::move(column.type))});
  }
  if (table.has_ordinality) {
    bound.columns.push_back({.name = store_name(result_.syntax->fold_identifier("ordinality")),
                             .type = store_type(types_.resolve_type_name("bigint", result_))});
  }
  if (bound.is_open) {
    report_gap("the columns of " + std::string(result_.tree->get_text(table.source_span)),
               table.source_span);
  }
}

void Binder::copy_query_columns(BoundTable& table, const ast::Query& query,
                                const ast::Identifiers& aliases) {
  const BoundSelect& select = get_bound(query);
  table.is_open = select.is_open;
  table.columns.reserve(select.columns.size());
  for (const OutputColumn& column : select.columns) {
    table.columns.push_back({.name = column.name, .type = get_column_type(column.type)});
  }
  if (!aliases.empty()) {
    apply_column_aliases(table, aliases);
  } else if (names_.renames_duplicate_columns) {
    rename_duplicate_columns(table.columns, result_.owned_names);
  }
}

void Binder::apply_column_aliases(BoundTable& table, const ast::Identifiers& aliases,
                                  std::size_t first_column) {
  if (aliases.empty()) {
    return;
  }
  if (table.is_open) {
    // The positions of the listed columns are not known, so any of them may have been renamed.
    table.columns.resize(first_column);
    table.columns.resize(first_column + aliases.size(), {.type = unknown_type_});
    if (!table.derivations.empty()) {
      table.derivations.resize(first_column);
      table.derivations.resize(table.columns.size());
    }
  }
  const auto columns = std::span(table.columns).subspan(first_column);
  for (std::size_t index = 0; index < std::min(aliases.size(), columns.size()); ++index) {
    columns[index].name = get_name(aliases[index]);
  }
  if (names_.renames_duplicate_columns) {
    rename_duplicate_columns(columns, result_.owned_names);
  }
}

Namespace Binder::expose_table(const ast::TableReference& table, std::string_view name,
                               std::size_t first_column) {
  const BoundTable& bound = get_bound(table);
  Namespace exposed;
  ScopeTable& entry =
      exposed.tables.emplace_back(ScopeTable{.table = &table,
                                             .name = name,
                                             .column_names = make_name_index(),
                                             .first_column = first_column,
                                             .is_merged = std::vector<bool>(bound.columns.size()),
                                             .has_unknown_names = bound.is_open});
  exposed.columns.reserve(bound.columns.size());
  for (std::uint32_t index = 0; index < bound.columns.size(); ++index) {
    entry.column_names.append_name(index < first_column ? "" : bound.columns[index].name);
    if (index >= first_column) {
      exposed.columns.push_back({&table, index});
      entry.has_unknown_names = entry.has_unknown_names || bound.columns[index].name.empty();
    }
  }
  return exposed;
}

}  // namespace drumlin::binding
