#pragma once

#include <memory>
#include <vector>

#include "adapter/stored_relation.h"
#include "sql/binder/bound_query.h"
#include "sql/parser/parse.h"

namespace drumlin {

struct ResolvedQuery;

/// A table or view that a query names.
struct ResolvedRelation {
  std::shared_ptr<const StoredRelation> stored;
  /// For a view, the definition that the warehouse stores. Its output column i is column i of
  /// `stored`, whose name may differ. Null for a table.
  std::shared_ptr<const ResolvedQuery> view;
};

/// A deterministic query whose names are all resolved, through views, down to base tables whose
/// changes can be detected. Each table name in it, or in its views, means the same relation in
/// any other query of the session only if it is replaced by `StoredRelation::relation`.
struct ResolvedQuery {
  ParsedQuery parsed;
  BoundQuery bound;
  std::vector<ResolvedRelation> relations;  ///< One for each of `bound.external_tables`.
};

/// A base table, and the columns of it that can affect a query's result.
struct QueryInput {
  std::shared_ptr<const StoredRelation> table;
  Columns columns;  ///< In the table's order. Empty for `select count(*)`.
};

}  // namespace drumlin
