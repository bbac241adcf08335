#pragma once

#include <map>

#include "maintenance/terms.h"
#include "sql/binder/bound_query.h"

namespace drumlin::maintenance {

/// Converts the expressions of one use of a query to terms. An expression that is no scalar
/// function of columns becomes a variable without an owner, through which nothing is traced.
class TermBuilder {
 public:
  /// `has_collations` tells whether any text that the query can see may have a collation.
  TermBuilder(TermTable& terms, const BoundQuery& bound, bool has_collations)
      : terms_(terms), bound_(bound), has_collations_(has_collations) {}

  void set_columns(const ast::TableReference& table, Terms columns) {
    table_columns_[&table] = std::move(columns);
  }

  TermId build_column(ColumnId column);
  TermId build_output(const OutputColumn& column);
  TermId build_term(const ast::Expression& expression);
  TermId add_opaque_variable(const DataType& type);

 private:
  TermId build_uncached_term(const ast::Expression& expression);
  TermId build_composite(const ast::Expression& expression);
  std::optional<TermId> build_coalesce(const ast::Expression& call);

  TermTable& terms_;
  const BoundQuery& bound_;
  bool has_collations_;
  std::map<const ast::TableReference*, Terms> table_columns_;
  std::map<const ast::Expression*, TermId> cache_;
};

}  // namespace drumlin::maintenance
