#include <fmt/format.h>

#include <algorithm>

#include "sql/binder/binder.h"

// Reports the names that do not resolve.
namespace drumlin::binding {
namespace {

std::vector<std::string_view> get_visible_names(const Scope& scope) {
  std::vector<std::string_view> names;
  for (const Scope* current = &scope; current != nullptr; current = current->parent) {
    if (current->from != nullptr) {
      for (const ScopeTable& table : current->from->tables) {
        names.append_range(table.column_names.get_names());
      }
    }
    if (current->alias_visibility != AliasVisibility::Hidden) {
      names.append_range(current->aliases->get_names());
    }
  }
  std::erase(names, "");
  return names;
}

bool has_open_table(const Scope& scope) {
  for (const Scope* current = &scope; current != nullptr; current = current->parent) {
    if (current->from != nullptr &&
        std::ranges::any_of(current->from->tables, &ScopeTable::has_unknown_names)) {
      return true;
    }
  }
  return false;
}

}  // namespace

void Binder::report_unresolved_name(const ast::Expression& expression, const Scope& scope,
                                    const NameSearch& search) {
  const ast::Identifiers& parts = expression.name;
  const ScopedLeniency leniency(*this, may_be_defined_elsewhere(expression, scope));
  if (const ScopeTable* table = search.qualified_table) {
    report_unknown_column(parts[search.qualifier_size],
                          " in " + parts[search.qualifier_size - 1].name,
                          table->column_names.get_names());
  } else if (parts.size() == 1) {
    report_unknown_column(parts.front(), "", get_visible_names(scope));
  } else {
    const ScopedLeniency open_leniency(*this, has_open_table(scope));
    report_unknown_table(parts[names_.has_dotted_fields ? 0 : parts.size() - 2], scope);
  }
}

/// Whether the warehouse may resolve the name by a rule that the binder does not apply.
bool Binder::may_be_defined_elsewhere(const ast::Expression& expression, const Scope& scope) {
  const ast::Identifiers& parts = expression.name;
  if (parts.size() > 1 && names_.has_row_references && scope.from != nullptr &&
      !find_tables(*scope.from, parts).empty()) {
    return true;  // `schema.table` is a row too.
  }
  if (parts.size() > 1 || expression.kind == ast::ExpressionKind::Star) {
    const std::string qualifier = to_lower(parts.front().name);
    return std::ranges::contains(names_.row_functions, get_name(parts.back())) ||
           std::ranges::any_of(names_.implicit_qualifiers, [&](std::string_view prefix) {
             return qualifier.starts_with(prefix);
           });
  }
  for (const Scope* current = &scope; current != nullptr; current = current->parent) {
    if (current->query == nullptr) {
      continue;
    }
    // A subquery may use the alias of a later item that is a grouping key.
    const bool sees_later_items =
        names_.has_forward_aliases ||
        (current->depth < query_stack_.size() &&
         current->alias_visibility != AliasVisibility::Hidden && !current->query->group_by.empty());
    // An item such as `unnest(a_struct)` defines aliases that are not known.
    if ((current->alias_visibility != AliasVisibility::Hidden &&
         !get_bound(*current->query).open_items.empty()) ||
        (sees_later_items && is_selected_name(expression, *current->query, true))) {
      return true;
    }
  }
  return false;
}

/// Whether an item of `query` other than `expression` has the name of `expression`.
bool Binder::is_selected_name(const ast::Expression& expression, const ast::Query& query,
                              bool needs_alias) {
  const std::string& name = expression.name.back().name;
  return std::ranges::any_of(query.items, [&](const ast::SelectItem& item) {
    if (item.span.begin <= expression.span.begin && expression.span.end <= item.span.end) {
      return false;
    }
    if (item.alias) {
      return equals_ignoring_case(item.alias->name, name);
    }
    const ast::Expression& value = *item.expression;
    return !needs_alias && (value.kind == ast::ExpressionKind::Star ||
                            (value.kind == ast::ExpressionKind::Column && value.name.size() > 1 &&
                             equals_ignoring_case(value.name.back().name, name)));
  });
}

void Binder::report_ambiguous_name(const ast::Expression& expression, const Scope& scope,
                                   std::span<const ColumnId> matches) {
  const ScopedLeniency leniency(
      *this, !names_.rejects_ambiguous_columns &&
                 (scope.from->has_using || matches.front() == matches.back() ||
                  (scope.query != nullptr && is_selected_name(expression, *scope.query, false))));
  std::vector<std::string> table_names;
  for (const ScopeTable& table : scope.from->tables) {
    if (std::ranges::contains(matches, table.table, &ColumnId::table) && !table.name.empty()) {
      table_names.emplace_back(table.name);
    }
  }
  const std::string name(result_.get_column(matches.front()).name);
  if (table_names.size() > 1) {
    report_error(ErrorCode::AmbiguousColumn,
                 fmt::format("column '{}' is ambiguous: it is in {}", name,
                             join_strings(table_names, " and ")),
                 expression.span, table_names.front() + "." + name);
  } else {
    report_error(ErrorCode::AmbiguousColumn,
                 fmt::format("column '{}' is ambiguous: more than one column has that name", name),
                 expression.span);
  }
}

void Binder::report_unknown_table(const ast::Identifier& name, const Scope& scope) {
  std::vector<std::string_view> candidates;
  for (const Scope* current = &scope; current != nullptr; current = current->parent) {
    if (current->from != nullptr) {
      for (const ScopeTable& table : current->from->tables) {
        candidates.emplace_back(table.name);
      }
    }
  }
  std::erase(candidates, "");
  const ScopedLeniency leniency(*this, differs_only_in_case(name.name, candidates));
  const std::vector<std::string> names(candidates.begin(), candidates.end());
  report_error(ErrorCode::UnknownColumn, fmt::format("unknown table or alias '{}'", name.name),
               name.span, find_closest_match(name.name, names).value_or(""));
}

}  // namespace drumlin::binding
