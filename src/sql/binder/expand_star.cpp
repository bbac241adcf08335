#include <algorithm>

#include "sql/binder/binder.h"

// Expands `*`, `t.*` and `columns(...)`.
namespace drumlin::binding {
namespace {

void append_input_column(StarExpansion& expansion, ColumnId input, const BoundQuery& query) {
  const BoundColumn& column = query.get_column(input);
  expansion.columns.push_back({.name = column.name, .type = column.type, .input = input});
}

void append_open_table(StarExpansion& expansion, const ScopeTable& table, const BoundQuery& query) {
  if (query.get_table(*table.table).is_open) {
    expansion.open_tables.push_back(table.table);
    expansion.is_open = true;
  }
}

std::vector<std::string_view> get_names(const StarExpansion& expansion) {
  std::vector<std::string_view> names;
  names.reserve(expansion.columns.size());
  for (const OutputColumn& column : expansion.columns) {
    names.push_back(column.name);
  }
  return names;
}

bool has_all_names(const StarExpansion& expansion) {
  return !expansion.is_open && !std::ranges::contains(expansion.columns, "", &OutputColumn::name);
}

}  // namespace

void Binder::bind_star(const ast::Expression& star, const Scope& scope) {
  StarExpansion& expansion = result_.owned_expansions.emplace_back();
  get_bound(star).expansion = &expansion;
  const Scope* input_scope = &scope;
  while (input_scope->lambda != nullptr) {
    input_scope = input_scope->parent;
  }
  const ast::Expression* pattern = star.star->pattern;
  if (pattern != nullptr && pattern->kind == ast::ExpressionKind::Star) {
    bind_child(star, pattern, scope);
    expansion = *get_bound(*pattern).expansion;
    return;
  }
  if (!star.operands.empty()) {
    bind_child(star, star.operands.front(), scope);
    expand_struct(star, result_.get_type(*star.operands.front()), expansion);
  } else if (!star.name.empty()) {
    expand_qualified_star(star, *input_scope, expansion);
  } else if (const Namespace* from = input_scope->from) {
    expansion.columns.reserve(from->columns.size());
    for (const ColumnId column : from->columns) {
      append_input_column(expansion, column, result_);
      if (from->has_uncertain_types) {
        expansion.columns.back().type = unknown_type_;
      }
    }
    for (const ScopeTable& table : from->tables) {
      append_open_table(expansion, table, result_);
    }
  }
  exclude_columns(star, *input_scope, expansion);
  replace_columns(star, scope, expansion);
  rename_columns(star, expansion);
  if (pattern != nullptr) {
    const ScopedLeniency leniency(*this, true);
    bind_child(star, pattern, scope);
    expansion.is_superset = true;
  }
  if (expansion.is_superset) {
    expansion.is_open = true;
    report_gap("the columns of " + std::string(result_.tree->get_text(star.span)), star.span);
  }
}

void Binder::expand_qualified_star(const ast::Expression& star, const Scope& scope,
                                   StarExpansion& expansion) {
  for (const Scope* current = &scope; current != nullptr; current = current->parent) {
    const auto tables = current->from != nullptr ? find_tables(*current->from, star.name)
                                                 : std::vector<const ScopeTable*>();
    for (const ScopeTable* table : tables) {
      for (std::size_t index = table->first_column; index < table->is_merged.size(); ++index) {
        append_input_column(expansion, {table->table, static_cast<std::uint32_t>(index)}, result_);
      }
      append_open_table(expansion, *table, result_);
    }
    if (!tables.empty()) {
      mark_correlated(current->depth);
      expansion.is_superset = tables.size() > 1;
      return;
    }
    if (current->from != nullptr && names_.has_dotted_fields &&
        !find_columns(*current->from, get_name(star.name.front())).matches.empty()) {
      break;
    }
  }
  NameSearch search;
  if (!resolve_name(star, star.name, scope, search)) {
    const ScopedLeniency leniency(
        *this, !search.open_tables.empty() || may_be_defined_elsewhere(star, scope));
    report_unknown_table(star.name.back(), scope);
  }
  expand_struct(star, *std::exchange(get_bound(star).type, unknown_type_), expansion);
}

void Binder::expand_struct(const ast::Expression& star, const DataType& type,
                           StarExpansion& expansion) {
  expansion.is_superset = type.category != TypeCategory::Struct;
  for (std::size_t index = 0; index < type.member_names.size(); ++index) {
    expansion.columns.push_back(
        {.name = type.member_names[index], .type = &type.members[index], .expression = &star});
  }
}

bool Binder::match_star_column(const ast::Identifiers& name, const OutputColumn& column,
                               const Scope& scope) {
  if (name.size() == 1 || scope.from == nullptr) {
    return true;
  }
  const auto tables = find_tables(*scope.from, std::span(name).first(name.size() - 1));
  return std::ranges::contains(tables, column.input.table, &ScopeTable::table);
}

void Binder::exclude_columns(const ast::Expression& star, const Scope& scope,
                             StarExpansion& expansion) {
  const std::vector<ast::Identifiers>& excluded = star.star->exclude;
  if (excluded.empty()) {
    return;
  }
  const std::vector<std::string_view> names = get_names(expansion);
  NameIndex index = make_name_index();
  for (const std::string_view name : names) {
    index.append_name(name);
  }
  const ScopedLeniency leniency(*this, !has_all_names(expansion));
  std::vector<bool> is_excluded(names.size());
  for (const ast::Identifiers& name : excluded) {
    const auto match = index.find_name(get_name(name.back()));
    if (!match) {
      report_unknown_column(name.back(), " in the exclude list", names);
      continue;
    }
    if (name.size() > 1 && star.name.empty() && scope.from != nullptr && scope.from->has_using) {
      expansion.is_superset = true;  // The other side's column of `using` may reappear.
      continue;
    }
    const std::size_t end = match->is_repeated ? names.size() : match->index + 1;
    for (std::size_t column = match->index; column < end; ++column) {
      if (match_names(names[column], names[match->index]) &&
          match_star_column(name, expansion.columns[column], scope)) {
        is_excluded[column] = true;
      }
    }
  }
  std::size_t kept_count = 0;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (!is_excluded[column]) {
      expansion.columns[kept_count++] = expansion.columns[column];
    }
  }
  expansion.columns.resize(kept_count);
}

void Binder::replace_columns(const ast::Expression& star, const Scope& scope,
                             StarExpansion& expansion) {
  if (star.star->replace.empty()) {
    return;
  }
  NameIndex names = make_name_index();
  for (const OutputColumn& column : expansion.columns) {
    names.append_name(column.name);
  }
  const bool knows_all_names = has_all_names(expansion);
  for (const ast::SelectItem& item : star.star->replace) {
    bind_child(star, item.expression, scope);
    if (!item.alias) {
      expansion.is_superset = true;
      continue;
    }
    const OutputColumn column{.name = get_name(*item.alias),
                              .type = get_bound(*item.expression).type,
                              .expression = item.expression};
    if (const auto match = names.find_name(column.name)) {
      expansion.columns[match->index] = column;
      expansion.is_superset = expansion.is_superset || match->is_repeated;
    } else if (knows_all_names) {
      report_unknown_column(*item.alias, " in the replace list", names.get_names());
    } else {
      expansion.columns.push_back(column);
      expansion.is_superset = expansion.is_superset || !expansion.is_open;
    }
  }
}

/// An unknown name is not reported, because DuckDB ignores it.
void Binder::rename_columns(const ast::Expression& star, StarExpansion& expansion) {
  const std::vector<ast::StarRename>& renames = star.star->rename;
  if (renames.empty()) {
    return;
  }
  NameIndex old_names = make_name_index();
  for (const ast::StarRename& rename : renames) {
    old_names.append_name(get_name(rename.column.back()));
  }
  std::vector<bool> is_applied(renames.size());
  for (OutputColumn& column : expansion.columns) {
    if (const auto match = old_names.find_name(column.name)) {
      const ast::StarRename& rename = renames[match->index];
      // With a qualifier, only one of the columns that have the name is renamed.
      const bool is_uncertain =
          match->is_repeated || (rename.column.size() > 1 && is_applied[match->index]);
      expansion.is_superset = expansion.is_superset || is_uncertain;
      is_applied[match->index] = true;
      column.name = get_name(rename.new_name);
    }
  }
}

}  // namespace drumlin::binding
