#include "common/text.h"
#include "sql/analysis/graph_builder.h"

// The nodes for what decides the rows of tables and queries.
namespace drumlin::analysis {

GraphBuilder::NodeIndex GraphBuilder::get_rows_node(const ast::Query& query) {
  return schedule_node(query_rows_[query.index], NodeKind::Rows, [this, &query](Definition& node) {
    if (query.kind == ast::QueryKind::Select) {
      define_select_rows(node, query);
    } else if (query.kind != ast::QueryKind::Parenthesized) {
      node.add_label(query.kind, query.set_operator, query.keeps_duplicates, query.rows.size());
    }
    for (const ast::Query* operand : query.operands) {
      node.inputs.push_back(get_rows_node(*operand));
    }
    const bool compares_rows =
        query.kind == ast::QueryKind::SetOperation
            ? !query.keeps_duplicates || query.set_operator != ast::SetOperator::Union
            : query.is_distinct && query.distinct_on.empty();
    if (compares_rows) {
      node.add_label("distinct");
      node.inputs.push_back(get_all_outputs(query));
      for (const ast::Query* operand : query.operands) {
        node.inputs.push_back(get_all_outputs(*operand));
      }
    }
    if (query.order_by.empty() && query.limit == nullptr && query.offset == nullptr) {
      return;
    }
    add_sort_keys(node, query.order_by);
    if (!query.order_by.empty() &&
        query.order_by.front().expression->kind == ast::ExpressionKind::Star) {
      node.inputs.push_back(get_all_outputs(query));
    }
    node.add_label(query.has_limit_modifier);
    add_expression(node, query.limit);
    add_expression(node, query.offset);
  });
}

/// A Select that only projects has no label, so it has the digest of its input's rows.
void GraphBuilder::define_select_rows(Definition& node, const ast::Query& query) {
  const BoundSelect& select = bound_.get_select(query);
  if (query.from != nullptr) {
    node.inputs.push_back(get_rows_node(*query.from));
  }
  const auto add_clause = [&](std::string_view name, const ast::Expression* expression) {
    if (expression != nullptr) {
      node.add_label(name);
      add_expression(node, expression);
    }
  };
  add_clause("where", query.where);
  add_clause("start with", query.start_with);
  add_clause("connect by", query.connect_by);
  add_clause("having", query.having);
  add_clause("qualify", query.qualify);
  for (const ast::Expression* key : query.distinct_on) {
    add_clause("distinct on", key);
  }
  for (const ast::SelectItem& item : query.items) {
    add_clause("item",
               bound_.get_expression(*item.expression).may_return_rows ? item.expression : nullptr);
  }
  if (select.is_aggregated) {
    node.add_label("group by", select.group_keys.size());
  }
  for (const GroupKey& key : select.group_keys) {
    node.inputs.push_back(key.expression != nullptr ? get_expression_node(*key.expression)
                                                    : get_column_node(key.input));
  }
  if (query.groups_by_all && select.is_open) {
    node.inputs.push_back(get_unlisted_output(query, ""));
  }
  add_source_text(node, query.sample);
}

GraphBuilder::NodeIndex GraphBuilder::get_rows_node(const ast::TableReference& table) {
  return schedule_node(table_rows_[table.index], NodeKind::Rows, [this, &table](Definition& node) {
    const BoundTable& bound = bound_.get_table(table);
    add_source_text(node, table.sample);
    add_source_text(node, table.time_travel);
    if (bound.query != nullptr) {
      node.inputs.push_back(get_rows_node(*bound.query));
    } else if (bound.external_index) {
      node.inputs.push_back(get_source_rows(*bound.external_index));
    } else if (table.kind == ast::TableKind::Join) {
      define_join_rows(node, table);
    } else {
      node.add_label(table.kind);
      node.inputs.push_back(get_all_inputs(table));
      if (table.left != nullptr) {
        node.inputs.push_back(get_rows_node(*table.left));
      }
    }
  });
}

void GraphBuilder::define_join_rows(Definition& node, const ast::TableReference& join) {
  const BoundTable& bound = bound_.get_table(join);
  node.add_label("join", join.join_type, join.is_asof);
  node.inputs.push_back(get_rows_node(*join.left));
  node.inputs.push_back(get_rows_node(*join.right));
  add_expression(node, join.condition);
  add_expression(node, join.match_condition);
  for (const JoinKey& key : bound.join_keys) {
    node.inputs.push_back(get_column_node(key.left));
    node.inputs.push_back(get_column_node(key.right));
  }
  if (!bound.has_unknown_join_keys) {
    return;
  }
  if (join.is_natural) {
    node.inputs.push_back(get_all_inputs(join));
  }
  for (const ast::Identifier& name : join.using_columns) {
    add_named_columns(node, *join.left, store_name(name));
    add_named_columns(node, *join.right, store_name(name));
  }
}

/// Adds every column of `table`, or of the tables that it joins, that may be called `name`.
void GraphBuilder::add_named_columns(Definition& node, const ast::TableReference& table,
                                     std::string_view name) {
  if (table.kind == ast::TableKind::Join && !table.alias) {
    add_named_columns(node, *table.left, name);
    add_named_columns(node, *table.right, name);
    return;
  }
  const std::vector<BoundColumn>& columns = bound_.get_table(table).columns;
  const std::size_t input_count = node.inputs.size();
  for (std::uint32_t index = 0; index < columns.size(); ++index) {
    if (equals_ignoring_case(columns[index].name, name)) {
      node.inputs.push_back(get_column_node({&table, index}));
    }
  }
  if (node.inputs.size() == input_count) {
    node.inputs.push_back(get_unlisted_column(table, name));
  }
}

void GraphBuilder::add_pivot_inputs(Definition& node, const ast::Pivot& pivot) {
  const auto add_items = [&](const std::vector<ast::SelectItem>& items) {
    for (const ast::SelectItem& item : items) {
      add_source_text(node, item.span);
      // An unpivot's new names, and a pivot's bare words, are Columns that refer to nothing.
      if (item.expression->kind != ast::ExpressionKind::Column) {
        add_expression(node, item.expression);
      }
    }
  };
  node.add_label(pivot.includes_nulls);
  add_items(pivot.values);
  for (const ast::PivotColumn& column : pivot.columns) {
    add_items({{.expression = column.column, .span = column.column->span}});
    add_items(column.values);
    if (column.value_query != nullptr) {
      node.inputs.push_back(get_all_outputs(*column.value_query));
      node.inputs.push_back(get_rows_node(*column.value_query));
    }
  }
  add_expressions(node, pivot.group_by);
  add_expression(node, pivot.default_value);
}

}  // namespace drumlin::analysis
