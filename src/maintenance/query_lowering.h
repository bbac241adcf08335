#pragma once

#include <span>
#include <string>

#include "maintenance/logical_plan.h"
#include "maintenance/term_builder.h"
#include "sql/parser/traversal.h"

// Builds a LogicalPlan. query_lowering.cpp handles queries, and table_lowering.cpp `from` clauses.
namespace drumlin::maintenance {

/// Thrown if no input of the query can be traced.
struct UnsupportedConstruct {
  std::string construct;
};

/// Lowers the SQL of the model, or of one use of a view or a CTE.
class QueryLowering {
 public:
  QueryLowering(LogicalPlan& plan, const ResolvedQuery& source, bool has_collations,
                std::size_t depth);

  /// An operator, and the terms of its visible columns.
  struct Lowered {
    Operator* root = nullptr;
    Terms columns;
  };

  /// `cte` is null unless `query` is its definition.
  Lowered lower_text(const ast::Query& query, const ast::CommonTableExpression* cte);

 private:
  /// The nodes in the expressions of one clause or query, excluding those inside subqueries.
  struct NestedNodes {
    ast::Expressions subqueries;
    ast::Expressions calls;
  };

  NestedNodes find_nested_nodes(ast::NodePointer node) const;
  Operator& add_operator(Operator added);
  /// Adds an operator that defines one variable for each of `columns`.
  Lowered add_opaque_operator(Operator added, const auto& columns) {
    for (const auto& column : columns) {
      added.columns.push_back(builder_.add_opaque_variable(*column.type));
    }
    Operator& root = add_operator(std::move(added));
    return {.root = &root, .columns = root.columns};
  }

  Lowered lower_query(const ast::Query& query);
  void record_with_clause(const ast::Query& query);
  Lowered lower_select(const ast::Query& query);
  Lowered lower_set_operation(const ast::Query& query);
  /// Lowers the `from` clause of the Select `query`, and the subqueries in all its clauses.
  Operator* lower_rows(const ast::Query& query);
  Operator* add_grouping(Operator* input, const ast::Query& query, const ast::Expressions& calls);
  Operator* add_window(Operator* input, const ast::Query& query, const ast::Expression& call);
  Operator* add_partition(Operator partition, std::string construct_without_keys);
  Terms build_sort_keys(std::span<const ast::SortKey> keys);
  Lowered add_projection(Operator* input, const ast::Query& query);

  Operator* lower_table(const ast::TableReference& table);
  Lowered lower_named_table(const ast::TableReference& table);
  Lowered lower_definition(const ast::TableReference& table, const ResolvedQuery& source,
                           const StoredRelation* view);
  Operator& add_scan(const std::shared_ptr<const StoredRelation>& table);
  void add_view_scans(const ResolvedQuery& view, std::vector<Operator*>& scans);
  Operator* lower_join(const ast::TableReference& table);
  void define_merged_columns(const ast::TableReference& table);
  /// Returns a dependent join of `input` with each of `subqueries`. `filter` may be null.
  Operator* add_subqueries(Operator* input, const ast::Expressions& subqueries,
                           const ast::Expression* filter);
  /// Returns a dependent join of `input` with the rows that the correlated Select `query` reads.
  Operator& add_correlated_join(Operator* input, const ast::Query& query, std::string construct);
  bool has_correlated_equality(const ast::Query& query) const;
  /// Adds each equality of `condition` that relates the two inputs of `join` to it.
  void add_equalities(Operator& join, const ast::Expression* condition);
  void add_equality(Operator& join, TermId left, TermId right, bool matches_nulls);
  /// Adds the equalities of `filter`, which every row of `root` satisfies, to its inner joins.
  void distribute_filter(Operator& root, const ast::Expression* filter);

  LogicalPlan& plan_;
  const ResolvedQuery& source_;
  const BoundQuery& bound_;
  bool has_collations_;
  std::size_t depth_;  ///< The number of enclosing queries, views and joins.
  TermBuilder builder_;
  QueryText& text_;
};

}  // namespace drumlin::maintenance
