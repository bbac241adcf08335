#include "sql/analysis/dependency_graph.h"

#include <algorithm>

#include "common/text.h"
#include "sql/analysis/graph_builder.h"
#include "sql/normal_form.h"
#include "sql/syntax.h"

// The nodes for the columns of tables and queries.
namespace drumlin::analysis {
namespace {

/// Whether `table` has column aliases whose source columns are not known.
bool has_untraced_aliases(const ast::TableReference& table, const BoundTable& bound) {
  return bound.is_open && (!table.column_aliases.empty() ||
                           (bound.cte != nullptr && !bound.cte->column_aliases.empty()));
}

/// Whether the column at an index of `table` is the output at that index of its query.
bool has_query_positions(const ast::TableReference& table, const BoundTable& bound) {
  return bound.query != nullptr && !has_untraced_aliases(table, bound);
}

}  // namespace

GraphBuilder::GraphBuilder(const BoundQuery& query)
    : bound_(query),
      join_positions_(query.tables.size()),
      expression_nodes_(query.expressions.size(), no_node),
      column_nodes_(query.tables.size()),
      output_nodes_(query.selects.size()),
      table_rows_(query.tables.size(), no_node),
      query_rows_(query.selects.size(), no_node),
      all_columns_(query.tables.size(), no_node),
      all_inputs_(query.tables.size(), no_node),
      all_outputs_(query.selects.size(), no_node),
      source_rows_(query.external_tables.size(), no_node) {
  graph_.query = &query;
  for (const ast::Expression& expression : query.tree->expressions) {
    if (expression.kind == ast::ExpressionKind::Lambda ||
        expression.kind == ast::ExpressionKind::Comprehension) {
      lambdas_.push_back(&expression);
    }
  }
  for (const ast::Query& select : query.tree->queries) {
    if (std::uint32_t count = 0; select.from != nullptr && select.from->left != nullptr) {
      number_joined_tables(*select.from, count);
    }
  }
}

DependencyGraph GraphBuilder::build_graph() && {
  for (std::uint32_t index = 0; index < bound_.get_output().columns.size(); ++index) {
    graph_.outputs.push_back(get_output_node(*bound_.root, index));
  }
  graph_.unlisted_outputs = get_unlisted_output(*bound_.root, "");
  graph_.rows = get_rows_node(*bound_.root);
  while (!pending_.empty()) {
    const auto [index, define] = std::move(pending_.back());
    pending_.pop_back();
    Definition definition;
    define(definition);
    graph_.nodes[index].label = definition.has_label ? definition.hash.get_digest() : 0;
    graph_.nodes[index].inputs = std::move(definition.inputs);
  }
  return std::move(graph_);
}

GraphBuilder::NodeIndex GraphBuilder::schedule_node(NodeIndex& slot, NodeKind kind,
                                                    Definer define) {
  if (slot == no_node) {
    slot = static_cast<NodeIndex>(graph_.nodes.size());
    graph_.nodes.push_back({.kind = kind});
    if (define) {
      pending_.emplace_back(slot, std::move(define));
    }
  }
  return slot;
}

void GraphBuilder::number_joined_tables(const ast::TableReference& table, std::uint32_t& count) {
  if (table.left == nullptr) {
    join_positions_[table.index] = ++count;
    return;
  }
  number_joined_tables(*table.left, count);
  if (table.right != nullptr) {
    number_joined_tables(*table.right, count);
  }
}

GraphBuilder::NodeIndex GraphBuilder::get_source_node(std::uint32_t table_index,
                                                      std::string_view name) {
  NodeIndex& slot = source_nodes_.try_emplace({table_index, name}, no_node).first->second;
  graph_.nodes[schedule_node(slot, NodeKind::SourceColumn, nullptr)].source = {table_index,
                                                                               std::string(name)};
  return slot;
}

GraphBuilder::NodeIndex GraphBuilder::get_source_rows(std::uint32_t table_index) {
  const NodeIndex node = schedule_node(source_rows_[table_index], NodeKind::SourceRows, nullptr);
  graph_.nodes[node].source.table_index = table_index;
  return node;
}

/// The node of an unresolved name, which may depend on any column and on any part of the query.
GraphBuilder::NodeIndex GraphBuilder::get_unknown_node() {
  return schedule_node(unknown_node_, NodeKind::Value, [this](Definition& node) {
    node.add_label(normalize_sql(bound_.tree->sql, bound_.syntax->get_lexical_rules()));
    for (std::uint32_t index = 0; index < bound_.external_tables.size(); ++index) {
      node.inputs.push_back(get_source_node(index, ""));
    }
  });
}

/// Columns that only pass through `select *` share the node of the column that they come from.
GraphBuilder::NodeIndex GraphBuilder::get_column_node(ColumnId column) {
  std::vector<NodeIndex*> slots;
  while (true) {
    std::vector<NodeIndex>& nodes = column_nodes_[column.table->index];
    nodes.resize(bound_.get_table(*column.table).columns.size(), no_node);
    slots.push_back(&nodes[column.index]);
    const ColumnId input = *slots.back() == no_node ? find_passed_column(column) : ColumnId();
    if (input.table == nullptr) {
      break;
    }
    column = input;
  }
  const NodeIndex result =
      schedule_node(*slots.back(), NodeKind::Value,
                    [this, column](Definition& node) { define_column(node, column); });
  for (NodeIndex* slot : slots) {
    *slot = result;
  }
  return result;
}

ColumnId GraphBuilder::find_passed_column(ColumnId column) const {
  const BoundTable& table = bound_.get_table(*column.table);
  if (join_positions_[column.table->index] != 0 || table.is_recursive_reference ||
      !has_query_positions(*column.table, table)) {
    return {};
  }
  return bound_.get_select(*table.query).columns[column.index].input;
}

void GraphBuilder::define_column(Definition& node, ColumnId column) {
  const ast::TableReference& table = *column.table;
  const BoundTable& bound = bound_.get_table(table);
  // The position distinguishes the two sides of a self-join.
  if (join_positions_[table.index] != 0) {
    node.add_label(join_positions_[table.index]);
  }
  const bool has_no_position =
      bound.query != nullptr && (column.index >= bound_.get_select(*bound.query).columns.size() ||
                                 (bound.is_recursive_reference && bound.is_open));
  if (has_untraced_aliases(table, bound) || has_no_position ||
      table.kind == ast::TableKind::Function) {
    node.add_label("position", column.index);
    node.inputs.push_back(get_all_inputs(table));
  } else if (bound.query != nullptr) {
    node.inputs.push_back(get_output_node(*bound.query, column.index));
  } else if (bound.external_index) {
    const TableSchema& schema = *bound_.external_tables[*bound.external_index].schema;
    node.inputs.push_back(
        get_source_node(*bound.external_index, schema.columns[column.index].name));
  } else {
    const ColumnDerivation& derivation = bound.derivations[column.index];
    for (const ColumnId input : derivation.inputs) {
      node.inputs.push_back(get_column_node(input));
    }
    if (!derivation.expressions.empty()) {
      node.add_label(table.kind, bound.columns.size() - column.index);
      add_expressions(node, derivation.expressions);
    }
  }
}

GraphBuilder::NodeIndex GraphBuilder::get_output_node(const ast::Query& query,
                                                      std::uint32_t index) {
  const BoundSelect& select = bound_.get_select(query);
  const OutputColumn& column = select.columns[index];
  if (column.input.table != nullptr) {
    return get_column_node(column.input);
  }
  if (column.expression != nullptr && column.expression->kind != ast::ExpressionKind::Star) {
    return get_expression_node(*column.expression);
  }
  std::vector<NodeIndex>& nodes = output_nodes_[query.index];
  nodes.resize(select.columns.size(), no_node);
  return schedule_node(nodes[index], NodeKind::Value, [this, &query, index](Definition& node) {
    define_combined_output(node, query, index);
  });
}

void GraphBuilder::define_combined_output(Definition& node, const ast::Query& query,
                                          std::uint32_t index) {
  const BoundSelect& select = bound_.get_select(query);
  const OutputColumn& column = select.columns[index];
  if (column.expression != nullptr) {
    node.add_label("field", to_lower(column.name));
    add_expression(node, column.expression);
  }
  for (const ast::Expressions& row : query.rows) {
    add_expression(node, index < row.size() ? row[index] : nullptr);
  }
  // The other operands of `except` only remove rows.
  const std::size_t operand_count =
      query.set_operator == ast::SetOperator::Except ? 1 : query.operands.size();
  for (std::size_t operand_index = 0; operand_index < operand_count; ++operand_index) {
    const ast::Query& operand = *query.operands[operand_index];
    if (const auto operand_column = select.operand_columns[operand_index][index]) {
      node.inputs.push_back(get_output_node(operand, *operand_column));
    } else {
      node.add_label(operand_index);
      node.inputs.push_back(query.matches_by_name ? get_unlisted_output(operand, column.name)
                                                  : get_all_outputs(operand));
    }
  }
}

GraphBuilder::NodeIndex GraphBuilder::get_unlisted_column(const ast::TableReference& table,
                                                          std::string_view name) {
  NodeIndex& slot = unlisted_columns_.try_emplace({table.index, name}, no_node).first->second;
  return schedule_node(slot, NodeKind::Value, [this, &table, name](Definition& node) {
    define_unlisted_column(node, table, name);
  });
}

void GraphBuilder::define_unlisted_column(Definition& node, const ast::TableReference& table,
                                          std::string_view name) {
  const BoundTable& bound = bound_.get_table(table);
  if (join_positions_[table.index] != 0) {
    node.add_label(join_positions_[table.index]);
  }
  if (bound.external_index && !has_untraced_aliases(table, bound)) {
    if (bound.is_open) {
      node.inputs.push_back(get_source_node(*bound.external_index, name));
    }
  } else if (has_query_positions(table, bound) && !bound.is_recursive_reference &&
             bound.columns.size() == bound_.get_select(*bound.query).columns.size()) {
    node.inputs.push_back(get_unlisted_output(*bound.query, name));
  } else if (bound.is_open || !name.empty()) {
    node.add_label(to_lower(name));
    node.inputs.push_back(get_all_inputs(table));
  }
}

GraphBuilder::NodeIndex GraphBuilder::get_unlisted_output(const ast::Query& query,
                                                          std::string_view name) {
  NodeIndex& slot = unlisted_outputs_.try_emplace({query.index, name}, no_node).first->second;
  return schedule_node(slot, NodeKind::Value, [this, &query, name](Definition& node) {
    const BoundSelect& select = bound_.get_select(query);
    for (const std::uint32_t item_index : select.open_items) {
      define_unlisted_item(node, *query.items[item_index].expression, name);
    }
    for (std::uint32_t index = 0; !name.empty() && index < select.columns.size(); ++index) {
      if (select.columns[index].name.empty()) {
        node.inputs.push_back(get_output_node(query, index));
      }
    }
    for (const ast::Query* operand : query.operands) {
      if (select.is_open) {
        const bool has_same_names = query.matches_by_name || operand == query.operands.front();
        node.inputs.push_back(has_same_names ? get_unlisted_output(*operand, name)
                                             : get_all_outputs(*operand));
      }
    }
  });
}

void GraphBuilder::define_unlisted_item(Definition& node, const ast::Expression& item,
                                        std::string_view name) {
  const StarExpansion* expansion = bound_.get_expression(item).expansion;
  if (expansion == nullptr || expansion->is_superset || item.star->pattern != nullptr ||
      !item.star->rename.empty() || expansion->open_tables.empty() ||
      (name.empty() && !item.star->exclude.empty())) {
    node.add_label(to_lower(name));
    add_expression(node, &item);
    return;
  }
  const bool is_excluded = std::ranges::any_of(item.star->exclude, [&](const auto& excluded) {
    return excluded.size() == 1 && store_name(excluded.front()) == name;
  });
  for (const ast::TableReference* table : expansion->open_tables) {
    if (!is_excluded) {
      node.inputs.push_back(get_unlisted_column(*table, name));
    }
  }
}

GraphBuilder::NodeIndex GraphBuilder::get_all_columns(const ast::TableReference& table) {
  return schedule_node(
      all_columns_[table.index], NodeKind::Value, [this, &table](Definition& node) {
        const BoundTable& bound = bound_.get_table(table);
        for (std::uint32_t index = 0; index < bound.columns.size(); ++index) {
          node.add_label(to_lower(bound.columns[index].name));
          node.inputs.push_back(get_column_node({&table, index}));
        }
        node.inputs.push_back(table.kind == ast::TableKind::Join ? get_all_inputs(table)
                                                                 : get_unlisted_column(table, ""));
      });
}

/// Everything that any column of `table` can be computed from.
GraphBuilder::NodeIndex GraphBuilder::get_all_inputs(const ast::TableReference& table) {
  const BoundTable& bound = bound_.get_table(table);
  if (bound.query != nullptr) {
    return get_all_outputs(*bound.query);
  }
  if (bound.external_index) {
    return get_source_node(*bound.external_index, "");
  }
  if (table.function != nullptr) {
    return get_expression_node(*table.function);
  }
  return schedule_node(all_inputs_[table.index], NodeKind::Value, [this, &table](Definition& node) {
    for (const ast::TableReference* input : {table.left, table.right}) {
      if (input != nullptr) {
        node.inputs.push_back(get_all_columns(*input));
      }
    }
    if (table.pivot != nullptr) {
      add_pivot_inputs(node, *table.pivot);
    } else if (table.kind == ast::TableKind::File) {
      node.add_label(bound_.tree->get_text(table.source_span));
    }
  });
}

GraphBuilder::NodeIndex GraphBuilder::get_all_outputs(const ast::Query& query) {
  return schedule_node(all_outputs_[query.index], NodeKind::Value,
                       [this, &query](Definition& node) {
                         const BoundSelect& select = bound_.get_select(query);
                         for (std::uint32_t index = 0; index < select.columns.size(); ++index) {
                           node.inputs.push_back(get_output_node(query, index));
                         }
                         if (select.is_open) {
                           node.inputs.push_back(get_unlisted_output(query, ""));
                         }
                       });
}

}  // namespace drumlin::analysis

namespace drumlin {

DependencyGraph build_dependency_graph(const BoundQuery& query) {
  return analysis::GraphBuilder(query).build_graph();
}

}  // namespace drumlin
