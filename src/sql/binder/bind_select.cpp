#include <fmt/format.h>

#include <algorithm>

#include "sql/binder/bind.h"
#include "sql/binder/binder.h"
#include "sql/parser/traversal.h"

// Binds the clauses of a Select.
namespace drumlin::binding {
namespace {

using Kind = ast::ExpressionKind;

/// Returns the input column that `expression` consists of, or one with a null table.
ColumnId get_plain_column(const ast::Expression& expression, const BoundQuery& query) {
  const ast::Expression& inner = ast::strip_parentheses(expression);
  const Resolution& resolution = query.get_resolution(inner);
  const bool is_plain = inner.kind == Kind::Column && resolution.kind == ResolutionKind::Column &&
                        resolution.part_count == inner.name.size();
  return is_plain ? resolution.column : ColumnId();
}

/// Records that a sort key may instead be a column that a star of `select` takes from an open
/// table.
void add_unlisted_outputs(Resolution& key, const ast::Query& select, const BoundQuery& query) {
  for (const std::uint32_t item_index : query.get_select(select).open_items) {
    if (const auto* expansion =
            query.get_expression(*select.items[item_index].expression).expansion) {
      key.open_tables.append_range(expansion->open_tables);
    }
  }
}

}  // namespace

void Binder::bind_select(const ast::Query& query, const Scope* outer) {
  Namespace from;
  if (query.from != nullptr) {
    const Scope from_scope{.parent = outer, .depth = query_stack_.size(), .query = &query};
    from = bind_table(*query.from, &from_scope, &from_scope);
  }
  SelectState state{.query = &query, .aliases = make_name_index()};
  state.scope = {.parent = outer,
                 .depth = query_stack_.size(),
                 .from = &from,
                 .query = &query,
                 .aliases = &state.aliases,
                 .alias_visibility = names_.aliases_in_select};
  BoundSelect& select = get_bound(query);
  select.is_aggregated = query.having != nullptr || !query.group_by.empty() || query.groups_by_all;
  for (std::uint32_t index = 0; index < query.items.size(); ++index) {
    bind_select_item(state, index);
  }
  select.is_open = !select.open_items.empty();

  for (const ast::Expression* condition : {query.where, query.start_with, query.connect_by}) {
    bind_clause(state, condition, names_.aliases_in_where);
  }
  bind_group_by(state);
  bind_clause(state, query.having, names_.aliases_in_having, true);
  bind_clause(state, query.qualify, names_.aliases_in_qualify, true);
  bind_sort_keys(state);
  bind_named_windows(state);
  bind_clause(state, query.limit, AliasVisibility::Hidden);
  bind_clause(state, query.offset, AliasVisibility::Hidden);
}

void Binder::bind_select_item(SelectState& state, std::uint32_t item_index) {
  const ast::SelectItem& item = state.query->items[item_index];
  const ast::Expression& expression = *item.expression;
  BoundSelect& select = get_bound(*state.query);
  bind_expression(expression, state.scope);
  if (expression.kind == Kind::Star && !item.alias) {
    append_star_columns(state, item_index);
    return;
  }
  if (may_expand_to_columns(expression)) {
    select.open_items.push_back(item_index);
    report_gap("the columns of " + std::string(result_.tree->get_text(expression.span)),
               expression.span);
    if (!item.alias) {
      return;
    }
  }
  const std::string_view name = item.alias ? get_name(*item.alias) : get_output_name(expression);
  select.columns.push_back({.name = name,
                            .type = get_bound(expression).type,
                            .expression = &expression,
                            .item_index = item_index});
  state.aliases.append_name(item.alias || expression.kind != Kind::Column ? name : "");
}

void Binder::append_star_columns(SelectState& state, std::uint32_t item_index) {
  const StarExpansion& expansion = *get_bound(*state.query->items[item_index].expression).expansion;
  BoundSelect& select = get_bound(*state.query);
  if (expansion.is_open) {
    select.open_items.push_back(item_index);
  }
  if (expansion.is_superset) {
    return;
  }
  for (const OutputColumn& column : expansion.columns) {
    select.columns.emplace_back(column).item_index = item_index;
    const bool keeps_name =
        column.input.table != nullptr && result_.get_column(column.input).name == column.name;
    state.aliases.append_name(keeps_name ? "" : column.name);
  }
}

std::string_view Binder::get_output_name(const ast::Expression& expression) {
  const ast::Expression& inner = ast::strip_parentheses(expression);
  const Resolution& resolution = get_bound(inner).resolution;
  if (const ColumnId column = get_plain_column(inner, result_);
      column.table != nullptr &&
      match_names(result_.get_column(column).name, get_name(inner.name.back()))) {
    return result_.get_column(column).name;
  }
  if (inner.kind == Kind::Column) {
    return get_name(inner.name.back());
  }
  if (inner.kind == Kind::Call && resolution.kind == ResolutionKind::Column &&
      !inner.call->has_parentheses) {
    return result_.get_column(resolution.column).name;
  }
  std::optional<std::string> name = rules_.get_default_name(expression, result_);
  return name ? truncate_name(store_name(std::move(*name)), names_.max_name_bytes) : "";
}

bool Binder::may_expand_to_columns(const ast::Expression& expression) {
  const ast::Expression& inner = ast::strip_parentheses(expression);
  if (inner.kind == Kind::Star ||
      (inner.kind == Kind::Call && functions_.may_expand_to_columns(inner, result_))) {
    return true;
  }
  if (result_.tree->stars.empty()) {
    return false;
  }
  // `columns(...)` anywhere in an expression repeats the expression for each column.
  for (ast::Expressions pending{&inner}; !pending.empty();) {
    const ast::Expression& operand = *pending.back();
    pending.pop_back();
    if (operand.star != nullptr && operand.star->pattern_operator == "columns") {
      return true;
    }
    pending.append_range(operand.operands);
  }
  return false;
}

void Binder::bind_clause(const SelectState& state, const ast::Expression* expression,
                         AliasVisibility visibility, bool follows_grouping) {
  if (expression == nullptr) {
    return;
  }
  Scope scope = state.scope;
  scope.alias_visibility = visibility;
  if (follows_grouping && get_bound(*state.query).is_aggregated) {
    scope.grouped_columns = &state.grouped_columns;
  }
  bind_expression(*expression, scope);
}

void Binder::bind_group_by(SelectState& state) {
  const ast::Query& query = *state.query;
  BoundSelect& select = get_bound(query);
  Scope scope = state.scope;
  scope.alias_visibility = names_.aliases_in_group_by;
  scope.used_columns = &state.grouped_columns;
  for (const ast::Expression* key : query.group_by) {
    bind_group_key(*key, scope);
    const ast::Expression& inner = ast::strip_parentheses(*key);
    const Resolution& resolution = get_bound(inner).resolution;
    if (resolution.kind == ResolutionKind::OutputColumn && resolution.query == &query &&
        resolution.part_count == inner.name.size()) {
      select.group_keys.push_back(make_group_key(query, resolution.index));
    } else {
      select.group_keys.push_back({.expression = key, .input = get_plain_column(*key, result_)});
    }
  }
  for (std::uint32_t index = 0; query.groups_by_all && index < select.columns.size(); ++index) {
    const ast::Expression* expression = select.columns[index].expression;
    if (expression == nullptr ||
        (!get_bound(*expression).contains_aggregate && !get_bound(*expression).contains_window)) {
      select.group_keys.push_back(make_group_key(query, index));
    }
  }
  for (GroupKey& key : select.group_keys) {
    if (key.input.table != nullptr) {
      key.expression = nullptr;
      state.grouped_columns.insert(make_column_key(key.input));
    }
  }
}

void Binder::bind_group_key(const ast::Expression& key, const Scope& scope) {
  if (key.kind == Kind::GroupingSets || key.kind == Kind::Row) {
    get_bound(key).owner = scope.query;
    for (const ast::Expression* element : key.operands) {
      bind_group_key(*element, scope);
    }
  } else if (!bind_ordinal(key, *scope.query)) {
    bind_expression(key, scope);
  }
}

GroupKey Binder::make_group_key(const ast::Query& query, std::uint32_t output_index) const {
  const OutputColumn& column = result_.get_select(query).columns[output_index];
  return {.expression = column.expression,
          .input = column.expression != nullptr ? get_plain_column(*column.expression, result_)
                                                : column.input,
          .output_index = output_index};
}

void Binder::bind_named_windows(const SelectState& state) {
  if (state.query->windows.empty()) {
    return;
  }
  std::set<const ast::Window*> used_windows;
  for (const ast::Expression& expression : result_.tree->expressions) {
    if (get_bound(expression).owner == state.query) {
      used_windows.insert_range(get_windows(expression, result_));
    }
  }
  for (const ast::NamedWindow& named_window : state.query->windows) {
    const ScopedLeniency leniency(*this, !used_windows.contains(&named_window.window));
    bind_window(nullptr, named_window.window, state.scope);
  }
}

void Binder::bind_sort_keys(const SelectState& state) {
  const ast::Query& query = *state.query;
  ast::Expressions keys = query.distinct_on;
  for (const ast::SortKey& key : query.order_by) {
    keys.push_back(key.expression);
  }
  if (keys.empty()) {
    return;
  }
  const BoundSelect& select = get_bound(query);
  NameIndex output_names = make_name_index();
  for (const OutputColumn& column : select.columns) {
    output_names.append_name(column.name);
  }
  for (const ast::Expression* key : keys) {
    if ((key->kind == Kind::Star && key->star->pattern == nullptr) || bind_ordinal(*key, query)) {
      continue;
    }
    const ast::Expression& inner = ast::strip_parentheses(
        key->kind == Kind::Collate && names_.ignores_case ? *key->operands.front() : *key);
    const std::string_view name =
        inner.kind == Kind::Column && inner.name.size() == 1 ? get_name(inner.name.front()) : "";
    auto match = state.aliases.find_name(name);
    match = match ? match : output_names.find_name(name);
    if (match && !match->is_repeated) {
      bind_output_reference(inner, query, match->index);
      get_bound(*key).type = get_bound(inner).type;
    } else {
      const ScopedLeniency leniency(*this, match || (select.is_open && !name.empty()));
      bind_clause(state, key, names_.aliases_in_order_by, true);
      if (!name.empty()) {
        add_unlisted_outputs(get_bound(inner).resolution, query, result_);
      }
    }
  }
}

bool Binder::bind_ordinal(const ast::Expression& key, const ast::Query& query) {
  const ast::Expression& inner = ast::strip_parentheses(key);
  const bool is_position = inner.kind == Kind::Parameter && inner.text.starts_with('#');
  const auto ordinal = inner.kind == Kind::Number || is_position
                           ? parse_ordinal(std::string_view(inner.text).substr(is_position ? 1 : 0))
                           : std::nullopt;
  if (!ordinal) {
    return false;
  }
  const BoundSelect& select = get_bound(query);
  const bool is_listed = *ordinal <= select.columns.size();
  if (is_listed &&
      (!select.is_open || (!select.open_items.empty() &&
                           select.columns[*ordinal - 1].item_index < select.open_items.front()))) {
    bind_output_reference(inner, query, *ordinal - 1);
    return true;
  }
  get_bound(inner).resolution.query = &query;
  if (!select.is_open) {
    report_error(ErrorCode::UnknownColumn,
                 fmt::format("position {} is not in the select list, which has {}", *ordinal,
                             format_count(std::ssize(select.columns), "column")),
                 inner.span);
  }
  return true;
}

void Binder::bind_output_reference(const ast::Expression& key, const ast::Query& query,
                                   std::uint32_t output_index) {
  const OutputColumn& column = get_bound(query).columns[output_index];
  BoundExpression& bound = get_bound(key);
  bound.type = column.type;
  bound.owner = query_stack_.back();
  bound.resolution.kind = ResolutionKind::OutputColumn;
  bound.resolution.part_count = static_cast<std::uint8_t>(key.name.size());
  bound.resolution.index = output_index;
  bound.resolution.query = &query;
  if (column.expression != nullptr && bound.owner == &query) {
    bound.contains_aggregate = get_bound(*column.expression).contains_aggregate;
    bound.contains_window = get_bound(*column.expression).contains_window;
  }
}

}  // namespace drumlin::binding
