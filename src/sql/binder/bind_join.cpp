#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "sql/binder/binder.h"

// Binds joins, with their `using` and `natural` columns.
namespace drumlin::binding {
namespace {

void append_namespace(Namespace& target, Namespace source) {
  std::ranges::move(source.tables, std::back_inserter(target.tables));
  target.columns.append_range(source.columns);
  target.using_columns.append_range(source.using_columns);
  target.has_uncertain_types = target.has_uncertain_types || source.has_uncertain_types;
  target.has_using = target.has_using || source.has_using;
}

void hide_column(Namespace& side, ColumnId column) {
  std::ranges::find(side.tables, column.table, &ScopeTable::table)->is_merged[column.index] = true;
}

bool has_unknown_names(const Namespace& side) {
  return std::ranges::any_of(side.tables, &ScopeTable::has_unknown_names);
}

/// Whether the join returns only its left side's columns.
bool is_filtering_join(const ast::TableReference& join) {
  return join.join_type == ast::JoinType::Semi || join.join_type == ast::JoinType::Anti;
}

}  // namespace

Namespace Binder::bind_join(const ast::TableReference& join, const Scope* lateral,
                            const Scope* outer) {
  Namespace joined = bind_table(*join.left, lateral, outer);
  const Scope scope{
      .parent = lateral, .depth = query_stack_.size(), .from = &joined, .query = outer->query};
  Namespace right = bind_table(*join.right, &scope, outer);
  if (join.is_natural || !join.using_columns.empty()) {
    merge_join_columns(join, joined, right);
  }
  const auto left_table_count = std::ssize(joined.tables);
  const std::size_t left_column_count = joined.columns.size();
  append_namespace(joined, std::move(right));
  for (const ast::Expression* condition : {join.match_condition, join.condition}) {
    if (condition != nullptr) {
      bind_expression(*condition, scope);
    }
  }
  if (is_filtering_join(join)) {
    joined.tables.erase(joined.tables.begin() + left_table_count, joined.tables.end());
    joined.columns.resize(left_column_count);
  }
  return join.alias ? expose_aliased_join(join, joined) : std::move(joined);
}

void Binder::merge_join_columns(const ast::TableReference& join, Namespace& left,
                                Namespace& right) {
  BoundTable& bound = get_bound(join);
  bound.has_unknown_join_keys =
      join.is_natural && (has_unknown_names(left) || has_unknown_names(right));
  std::vector<ColumnId> merged_columns;
  std::map<ColumnSet::value_type, ColumnId> replacements;  // A null table removes the column.
  for (const ast::Identifier& name : get_join_names(join, left, right)) {
    const std::optional<ColumnId> left_column = find_join_column(left, name);
    const std::optional<ColumnId> right_column = find_join_column(right, name);
    ColumnId merged;
    if (left_column && right_column) {
      bound.join_keys.push_back({*left_column, *right_column});
      merged = merge_join_key(join, bound.join_keys.back());
    } else {
      bound.has_unknown_join_keys = true;
      const bool is_right_join = join.join_type == ast::JoinType::Right;
      merged = (is_right_join ? right_column : left_column).value_or(ColumnId());
    }
    for (const auto& [side, column] : {std::pair(&left, left_column), {&right, right_column}}) {
      if (column) {
        if (*column != merged) {
          hide_column(*side, *column);
        }
        const bool keeps_position =
            !names_.lists_using_columns_first && (side == &left || !left_column);
        replacements[make_column_key(*column)] = keeps_position ? merged : ColumnId();
      }
    }
    left.using_columns.push_back(merged);
    if (merged.table != nullptr && names_.lists_using_columns_first) {
      merged_columns.push_back(merged);
    }
  }
  for (Namespace* side : {&left, &right}) {
    for (ColumnId& column : side->columns) {
      const auto replacement = replacements.find(make_column_key(column));
      column = replacement == replacements.end() ? column : replacement->second;
    }
    std::erase(side->columns, ColumnId());
  }
  left.columns.insert_range(left.columns.begin(), merged_columns);
  left.has_using = true;
  left.has_uncertain_types = left.has_uncertain_types || bound.has_unknown_join_keys;
  if (!bound.columns.empty()) {
    left.tables.push_back(std::move(expose_table(join, "").tables.front()));
  }
}

std::vector<ast::Identifier> Binder::get_join_names(const ast::TableReference& join,
                                                    const Namespace& left, const Namespace& right) {
  std::vector<ast::Identifier> candidates = join.using_columns;
  if (join.is_natural) {
    for (const ColumnId column : left.columns) {
      const std::string_view name = result_.get_column(column).name;
      if (!find_columns(right, name).matches.empty()) {
        candidates.push_back({.name = std::string(name), .is_quoted = true, .span = join.span});
      }
    }
  }
  std::vector<ast::Identifier> names;
  NameIndex seen_names = make_name_index();
  for (const ast::Identifier& candidate : candidates) {
    if (!seen_names.find_name(get_name(candidate))) {
      seen_names.append_name(get_name(candidate));
      names.push_back(candidate);
    }
  }
  return names;
}

std::optional<ColumnId> Binder::find_join_column(const Namespace& side,
                                                 const ast::Identifier& name) {
  const ColumnSearch search = find_columns(side, get_name(name));
  if (search.matches.size() > 1) {
    const ScopedLeniency leniency(*this,
                                  !names_.rejects_ambiguous_columns || !search.open_tables.empty());
    report_error(ErrorCode::AmbiguousColumn,
                 fmt::format("column '{}' is ambiguous: one side of the join has it more than once",
                             name.name),
                 name.span);
  }
  if (!search.matches.empty()) {
    return search.matches.front();
  }
  std::vector<std::string_view> candidates;
  candidates.reserve(side.columns.size());
  for (const ColumnId column : side.columns) {
    candidates.push_back(result_.get_column(column).name);
  }
  const bool is_pseudo_column = std::ranges::any_of(names_.pseudo_columns, [&](const auto& column) {
    return match_names(column.name, get_name(name));
  });
  const ScopedLeniency leniency(*this, !search.open_tables.empty() || is_pseudo_column);
  report_unknown_column(name, " on one side of the join", candidates);
  return std::nullopt;
}

ColumnId Binder::merge_join_key(const ast::TableReference& join, JoinKey key) {
  const BoundColumn& left = result_.get_column(key.left);
  const BoundColumn& right = result_.get_column(key.right);
  const bool changes_type = names_.unifies_using_types && *left.type != *right.type;
  if (join.join_type != ast::JoinType::Full && !changes_type) {
    return join.join_type == ast::JoinType::Right ? key.right : key.left;
  }
  const std::array<TypedValue, 2> values{
      {{.type = left.type, .is_column = true}, {.type = right.type, .is_column = true}}};
  BoundTable& bound = get_bound(join);
  bound.columns.push_back({.name = left.name, .type = find_common_type(values)});
  ColumnDerivation& derivation = bound.derivations.emplace_back();
  if (join.join_type != ast::JoinType::Right) {
    derivation.inputs.push_back(key.left);
  }
  if (join.join_type == ast::JoinType::Right || join.join_type == ast::JoinType::Full) {
    derivation.inputs.push_back(key.right);
  }
  return {&join, static_cast<std::uint32_t>(bound.columns.size() - 1)};
}

Namespace Binder::expose_aliased_join(const ast::TableReference& join, const Namespace& joined) {
  BoundTable& bound = get_bound(join);
  const std::size_t first_column = bound.columns.size();
  for (const ColumnId column : joined.columns) {
    const BoundColumn copy = result_.get_column(column);
    bound.columns.push_back(copy);
    bound.derivations.push_back({.inputs = {column}});
  }
  bound.is_open = std::ranges::any_of(
      joined.tables, [&](const ScopeTable& table) { return get_bound(*table.table).is_open; });
  if (names_.renames_duplicate_columns) {
    rename_duplicate_columns(std::span(bound.columns).subspan(first_column), result_.owned_names);
  }
  apply_column_aliases(bound, join.column_aliases, first_column);
  return expose_table(join, get_name(*join.alias), first_column);
}

}  // namespace drumlin::binding
