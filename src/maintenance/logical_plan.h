#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <expected>
#include <memory>
#include <string>
#include <vector>

#include "maintenance/terms.h"
#include "refresh/resolved_query.h"

// A query as a tree of relational operators, with each use of a view or a CTE expanded. It keeps
// only what decides which output rows an input row can affect, so a filter is no operator.
namespace drumlin::maintenance {

enum class OperatorKind : std::uint8_t {
  Scan,       ///< Of `table`.
  Generator,  ///< Rows that come from no table: `values` or a table function.
  Project,    ///< Defines `columns` as `definitions`.
  Group,      ///< Aggregates or deduplicates the rows that have equal `keys`.
  Window,     ///< Extends or filters each row by the rows that have equal `keys`.
  Join,
  Union,    ///< Each input is a Project that defines the same `columns`.
  Barrier,  ///< Any input row may affect any output row.
};

/// `sides[0] = sides[1]`, where each term belongs to the input of a Join with the same index.
struct Equality {
  std::array<TermId, 2> sides{};
  bool matches_nulls = false;
  /// For a full join: the terms that equal whichever side is present.
  Terms merged_terms;
};

struct Operator {
  OperatorKind kind = OperatorKind::Barrier;
  /// Operators are numbered in post-order, so a subtree is the range from `first_index` to `index`.
  std::uint32_t index = 0;
  std::uint32_t first_index = 0;
  std::vector<Operator*> inputs;
  const Operator* parent = nullptr;
  std::string construct;  ///< For messages: `a window without partition by`.

  std::shared_ptr<const StoredRelation> table;
  Terms columns;
  Terms definitions;
  /// Several output rows may have the same values as one input row.
  bool multiplies_rows = false;

  Terms keys;
  /// If set, the function whose result for a partition depends on how the warehouse orders rows
  /// with equal `sort_keys`.
  std::string tie_sensitive_function;
  Terms sort_keys;

  std::vector<Equality> equalities;
  std::array<bool, 2> is_nullable{};  ///< Whether an outer join extends that input with nulls.
  /// The second input only filters or extends each row of the first, by the rows that satisfy
  /// `equalities`: a semi, anti or as-of join, or a subquery. Its columns are never traced.
  bool is_dependent = false;
};

struct QueryText;

/// A table name in a `QueryText`, and what it stands for.
struct TableUse {
  const ast::TableReference* reference = nullptr;
  const Operator* scan = nullptr;          ///< For a base table.
  const QueryText* definition = nullptr;   ///< For a CTE, or a view that was expanded.
  const StoredRelation* stored = nullptr;  ///< For a base table or a view.
};

/// The SQL of the model, or of one use of a view or a CTE.
struct QueryText {
  const ast::SyntaxTree* tree = nullptr;
  const ast::Query* query = nullptr;
  const ast::CommonTableExpression* cte = nullptr;
  std::vector<TableUse> tables;
  std::vector<ast::Span> with_clauses;
};

/// Refers to the `ResolvedQuery`, which must outlive it.
struct LogicalPlan {
  /// Whether `term` is not constant, and `root` or its inputs define all its variables.
  bool belongs_to(TermId term, const Operator& root) const;
  /// Maps the keys of a Group or Window to themselves.
  Substitutions get_key_substitutions(const Operator& partition) const;

  TermTable terms;
  std::deque<Operator> operators;  ///< By index. The last is the root.
  std::deque<QueryText> texts;     ///< The first is the model's.
  Terms outputs;
  const Syntax* syntax = nullptr;
};

/// Maps the columns of a Project to their definitions.
Substitutions get_definitions(const Operator& project);

/// Returns the construct that prevents it, if `query` has no such plan.
std::expected<std::unique_ptr<LogicalPlan>, std::string> build_logical_plan(
    const ResolvedQuery& query);

}  // namespace drumlin::maintenance
