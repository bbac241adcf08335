#pragma once

#include <set>
#include <string>
#include <string_view>

#include "sql/column.h"
#include "sql/relation.h"

namespace drumlin {

class Syntax;

/// What the catalog says about a table or view.
struct StoredRelation {
  Relation relation;  ///< Fully qualified and quoted, with the stored names and the kind.
  Columns columns;
  /// The columns whose equality is not that of their bytes, or may not be.
  std::set<std::string> collated_columns;
  std::string view_query;
  /// Opaque text that changes with the relation's columns, and with a view's query.
  std::string definition;
  /// The result of `ChangeDetector::read_stamp`, if the catalog has it.
  std::string stamp;
  /// Why its changes cannot be detected, if they cannot: `is a foreign table`.
  std::string obstacle;

  bool is_view() const { return relation.kind == RelationKind::View; }
};

/// Describes `relation` by `definition`, the `create table` or `create view` statement that the
/// catalog generates for it. A view's `columns` are only its column list, if any, without types.
StoredRelation parse_relation_definition(Relation relation, std::string_view definition,
                                         const Syntax& syntax);

}  // namespace drumlin
