#include <fmt/format.h>

#include <algorithm>

#include "sql/binder/binder.h"
#include "sql/parser/traversal.h"

// Binds CTEs, `values` and set operations.
namespace drumlin::binding {

void Binder::bind_query(const ast::Query& query, const Scope* outer) {
  const bool was_in_aggregate = std::exchange(is_in_aggregate_, false);
  query_stack_.push_back(&query);
  bind_ctes(query, outer);
  if (query.kind == ast::QueryKind::Select) {
    bind_select(query, outer);
  } else {
    if (query.kind == ast::QueryKind::Values) {
      bind_values(query, outer);
    } else {
      bind_set_operation(query, outer);
    }
    bind_result_modifiers(query, outer);
  }
  if (!query.ctes.empty()) {
    cte_scopes_.pop_back();
  }
  query_stack_.pop_back();
  is_query_bound_[query.index] = true;
  is_in_aggregate_ = was_in_aggregate;
}

void Binder::bind_ctes(const ast::Query& query, const Scope* outer) {
  if (query.ctes.empty()) {
    return;
  }
  cte_scopes_.push_back(
      {.query = &query, .depth = query_stack_.size(), .names = make_name_index()});
  const auto declare_ctes = [&](std::size_t count) {
    NameIndex& names = cte_scopes_.back().names;
    while (names.get_names().size() < count) {
      names.append_name(get_name(query.ctes[names.get_names().size()].name));
    }
  };
  if (query.is_recursive && names_.has_forward_cte_references) {
    declare_ctes(query.ctes.size());
  }
  for (std::size_t index = 0; index < query.ctes.size(); ++index) {
    if (query.is_recursive || names_.has_implicit_recursion) {
      declare_ctes(index + 1);
    }
    const ast::Query& body = *query.ctes[index].query;
    const ast::Query* enclosing_body = std::exchange(current_body_, &body);
    bind_query(body, outer);
    if (std::ranges::contains(used_bodies_[body.index], &body)) {
      retype_recursive_cte(body);
    }
    current_body_ = enclosing_body;
    declare_ctes(index + 1);
  }
}

/// Warehouses differ on a column whose type changes in the recursion, so that type is unknown.
void Binder::retype_recursive_cte(const ast::Query& query) {
  const ast::Query* anchor = &query;
  while (!anchor->operands.empty()) {
    anchor = anchor->operands.front();
  }
  std::vector<OutputColumn>& columns = get_bound(query).columns;
  const std::vector<OutputColumn>& anchor_columns = get_bound(*anchor).columns;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (index >= anchor_columns.size() || *anchor_columns[index].type != *columns[index].type) {
      columns[index].type = unknown_type_;
    }
  }
}

void Binder::bind_values(const ast::Query& query, const Scope* outer) {
  const Scope scope{.parent = outer, .depth = query_stack_.size()};
  std::vector<std::vector<TypedValue>> columns(query.rows.empty() ? 0 : query.rows.front().size());
  for (const ast::Expressions& row : query.rows) {
    for (std::size_t index = 0; index < row.size(); ++index) {
      bind_expression(*row[index], scope);
      if (index < columns.size()) {
        columns[index].push_back(
            {.type = get_bound(*row[index]).type, .expression = row[index], .is_column = true});
      }
    }
    if (row.size() != columns.size()) {
      report_error(ErrorCode::ColumnCountMismatch,
                   fmt::format("this row has {}, but the first row has {}",
                               format_count(std::ssize(row), "value"), columns.size()),
                   row.empty() ? query.span : row.front()->span);
    }
  }
  for (std::size_t index = 0; index < columns.size(); ++index) {
    get_bound(query).columns.push_back(
        {.name = store_name(fmt::format("{}{}", names_.values_column_prefix,
                                        names_.first_values_column_number + index)),
         .type = find_common_type(columns[index])});
  }
}

void Binder::bind_set_operation(const ast::Query& query, const Scope* outer) {
  for (const ast::Query* operand : query.operands) {
    bind_query(*operand, outer);
  }
  get_bound(query).operand_columns.resize(query.operands.size());
  if (query.matches_by_name) {
    match_operands_by_name(query);
  } else {
    match_operands_by_position(query);
  }
  infer_operand_types(query);
}

void Binder::match_operands_by_position(const ast::Query& query) {
  BoundSelect& select = get_bound(query);
  const BoundSelect& first = get_bound(*query.operands.front());
  select.is_open = first.is_open;
  for (const OutputColumn& column : first.columns) {
    select.columns.push_back({.name = column.name, .type = column.type});
  }
  const BoundSelect* first_closed = nullptr;
  for (std::size_t operand_index = 0; operand_index < query.operands.size(); ++operand_index) {
    const ast::Query& operand = *query.operands[operand_index];
    const BoundSelect& bound = get_bound(operand);
    first_closed = first_closed == nullptr && !bound.is_open ? &bound : first_closed;
    const bool has_same_width =
        !bound.is_open && bound.columns.size() == first_closed->columns.size();
    if (!bound.is_open && !has_same_width) {
      report_error(ErrorCode::ColumnCountMismatch,
                   fmt::format("this operand of a set operation has {}, but an earlier one has {}",
                               format_count(std::ssize(bound.columns), "column"),
                               first_closed->columns.size()),
                   operand.body_span);
    }
    auto& indexes = select.operand_columns[operand_index];
    indexes.resize(select.columns.size());
    if (operand_index == 0 || (has_same_width && !first.is_open)) {
      for (std::uint32_t index = 0; index < indexes.size(); ++index) {
        indexes[index] = index;
      }
    }
  }
}

void Binder::match_operands_by_name(const ast::Query& query) {
  BoundSelect& select = get_bound(query);
  NameIndex names = make_name_index();
  for (std::size_t operand_index = 0; operand_index < query.operands.size(); ++operand_index) {
    const BoundSelect& operand = get_bound(*query.operands[operand_index]);
    auto& indexes = select.operand_columns[operand_index];
    select.is_open = select.is_open || operand.is_open;
    for (std::uint32_t index = 0; index < operand.columns.size(); ++index) {
      const std::string_view name = operand.columns[index].name;
      if (name.empty()) {
        select.is_open = true;
        report_gap("a column without an alias in `by name`", query.operands[operand_index]->span);
        continue;
      }
      if (!names.find_name(name)) {
        names.append_name(name);
        select.columns.push_back({.name = name, .type = unknown_type_});
      }
      indexes.resize(select.columns.size());
      indexes[names.find_name(name)->index] = index;
    }
  }
  for (auto& indexes : select.operand_columns) {
    indexes.resize(select.columns.size());
  }
}

void Binder::infer_operand_types(const ast::Query& query) {
  if (query.operands.size() == 1) {
    return;
  }
  BoundSelect& select = get_bound(query);
  std::vector<TypedValue> values;
  for (std::size_t index = 0; index < select.columns.size(); ++index) {
    values.clear();
    for (std::size_t operand_index = 0; operand_index < query.operands.size(); ++operand_index) {
      const BoundSelect& operand = get_bound(*query.operands[operand_index]);
      if (const auto column_index = select.operand_columns[operand_index][index]) {
        const OutputColumn& column = operand.columns[*column_index];
        values.push_back({.type = column.type, .expression = column.expression, .is_column = true});
      } else if (operand.is_open || !query.matches_by_name) {
        values.push_back({.type = unknown_type_, .is_column = true});
      }
    }
    select.columns[index].type = find_common_type(values);
  }
}

void Binder::bind_result_modifiers(const ast::Query& query, const Scope* outer) {
  const BoundSelect& select = get_bound(query);
  NameIndex names = make_name_index();
  if (!query.order_by.empty()) {
    for (const OutputColumn& column : select.columns) {
      names.append_name(column.name);
    }
  }
  const Scope scope{.parent = outer,
                    .depth = query_stack_.size(),
                    .query = &query,
                    .aliases = &names,
                    .alias_visibility = AliasVisibility::BeforeColumns};
  const bool has_all_names = !select.is_open && !std::ranges::contains(names.get_names(), "");
  for (const ast::SortKey& sort_key : query.order_by) {
    const ast::Expression& key = *sort_key.expression;
    if (key.kind == ast::ExpressionKind::Star || bind_ordinal(key, query)) {
      continue;
    }
    const bool is_name = key.kind == ast::ExpressionKind::Column;
    if (is_name && (key.name.size() > 1 || !names.find_name(get_name(key.name.back())))) {
      if (const auto index = find_operand_column(query, get_name(key.name.back()))) {
        bind_output_reference(key, query, *index);
        continue;
      }
    }
    // A key may also repeat an operand's expression, or use a parenthesized query's input.
    const ScopedLeniency leniency(
        *this, !is_name || !has_all_names || query.kind != ast::QueryKind::SetOperation);
    bind_expression(key, scope);
  }
  for (const ast::Expression* count : {query.limit, query.offset}) {
    if (count != nullptr) {
      bind_expression(*count, scope);
    }
  }
}

/// Finds the column of `query` that an operand names `name`, or selects from a column `name`.
std::optional<std::uint32_t> Binder::find_operand_column(const ast::Query& query,
                                                         std::string_view name) {
  const BoundSelect& select = get_bound(query);
  for (std::uint32_t index = 0; index < select.columns.size(); ++index) {
    const ast::Expression* expression = select.columns[index].expression;
    if (match_names(select.columns[index].name, name) ||
        (expression != nullptr && expression->kind == ast::ExpressionKind::Column &&
         match_names(get_name(expression->name.back()), name))) {
      return index;
    }
  }
  for (std::size_t operand_index = 0; operand_index < query.operands.size(); ++operand_index) {
    if (const auto index = find_operand_column(*query.operands[operand_index], name)) {
      const auto& indexes = select.operand_columns[operand_index];
      if (const auto found = std::ranges::find(indexes, index); found != indexes.end()) {
        return static_cast<std::uint32_t>(found - indexes.begin());
      }
    }
  }
  return std::nullopt;
}

}  // namespace drumlin::binding
