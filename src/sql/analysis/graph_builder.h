#pragma once

#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sql/analysis/dependency_graph.h"
#include "sql/analysis/stable_hash.h"

namespace drumlin::analysis {

/// Builds a `DependencyGraph` from the outputs backwards, so that it has no node for an unused
/// column. A `get_` method returns a node at once and defines it later, from a work list, because a
/// chain of CTEs may be too long for recursion. Internal to this directory.
class GraphBuilder {
 public:
  explicit GraphBuilder(const BoundQuery& query);

  DependencyGraph build_graph() &&;

 private:
  using NodeIndex = DependencyGraph::NodeIndex;
  using NodeKind = DependencyGraph::NodeKind;
  static constexpr NodeIndex no_node = std::numeric_limits<NodeIndex>::max();

  /// The label and the inputs of a node that is being defined.
  struct Definition {
    StableHash hash;
    bool has_label = false;
    std::vector<NodeIndex> inputs;

    template <typename... Values>
    void add_label(const Values&... values) {
      has_label = true;
      (hash.add_value(values), ...);
    }
  };
  using Definer = std::function<void(Definition&)>;

  // dependency_graph.cpp
  NodeIndex schedule_node(NodeIndex& slot, NodeKind kind, Definer define);
  void number_joined_tables(const ast::TableReference& table, std::uint32_t& count);
  NodeIndex get_source_node(std::uint32_t table_index, std::string_view name);
  NodeIndex get_source_rows(std::uint32_t table_index);
  NodeIndex get_unknown_node();
  NodeIndex get_column_node(ColumnId column);
  ColumnId find_passed_column(ColumnId column) const;
  void define_column(Definition& node, ColumnId column);
  NodeIndex get_output_node(const ast::Query& query, std::uint32_t index);
  void define_combined_output(Definition& node, const ast::Query& query, std::uint32_t index);
  /// An empty `name` means all the columns that are unlisted or have no name.
  NodeIndex get_unlisted_column(const ast::TableReference& table, std::string_view name);
  void define_unlisted_column(Definition& node, const ast::TableReference& table,
                              std::string_view name);
  NodeIndex get_unlisted_output(const ast::Query& query, std::string_view name);
  void define_unlisted_item(Definition& node, const ast::Expression& item, std::string_view name);
  NodeIndex get_all_columns(const ast::TableReference& table);
  NodeIndex get_all_inputs(const ast::TableReference& table);
  NodeIndex get_all_outputs(const ast::Query& query);

  // row_dependencies.cpp
  NodeIndex get_rows_node(const ast::Query& query);
  void define_select_rows(Definition& node, const ast::Query& query);
  NodeIndex get_rows_node(const ast::TableReference& table);
  void define_join_rows(Definition& node, const ast::TableReference& join);
  void add_named_columns(Definition& node, const ast::TableReference& table, std::string_view name);
  void add_pivot_inputs(Definition& node, const ast::Pivot& pivot);

  // expression_dependencies.cpp
  NodeIndex get_expression_node(const ast::Expression& expression);
  void define_expression(Definition& node, const ast::Expression& expression);
  void add_resolution(Definition& node, const ast::Expression& expression);
  void add_call_clauses(Definition& node, const ast::Expression& call);
  void add_expansion(Definition& node, const StarExpansion& expansion);
  void add_expression(Definition& node, const ast::Expression* expression);
  void add_expressions(Definition& node, const ast::Expressions& expressions);
  void add_sort_keys(Definition& node, const std::vector<ast::SortKey>& keys);
  void add_source_text(Definition& node, ast::Span span) const;
  std::string_view store_name(const ast::Identifier& identifier);

  const BoundQuery& bound_;
  DependencyGraph graph_;
  std::vector<std::pair<NodeIndex, Definer>> pending_;

  /// By table index: its position among the joined tables, from 1, or 0 if it is alone.
  std::vector<std::uint32_t> join_positions_;

  ast::Expressions lambdas_;  ///< Also comprehensions.

  // The nodes that exist, by the indexes of the syntax tree.
  std::vector<NodeIndex> expression_nodes_;
  std::vector<std::vector<NodeIndex>> column_nodes_;
  std::vector<std::vector<NodeIndex>> output_nodes_;
  std::vector<NodeIndex> table_rows_;
  std::vector<NodeIndex> query_rows_;
  std::vector<NodeIndex> all_columns_;
  std::vector<NodeIndex> all_inputs_;
  std::vector<NodeIndex> all_outputs_;
  std::vector<NodeIndex> source_rows_;
  using NamedNodes = std::map<std::pair<std::uint32_t, std::string_view>, NodeIndex>;
  NamedNodes source_nodes_;
  NamedNodes unlisted_columns_;
  NamedNodes unlisted_outputs_;
  NodeIndex unknown_node_ = no_node;
  std::deque<std::string> names_;
};

}  // namespace drumlin::analysis
