#pragma once

#include <cstddef>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "sql/binder/binding_rules.h"
#include "sql/binder/bound_query.h"
#include "sql/binder/name_index.h"

// What names can refer to at one point of a query. Internal to the binder.
namespace drumlin::binding {

/// A table that a `from` clause exposes.
struct ScopeTable {
  const ast::TableReference* table = nullptr;
  std::string_view name;  ///< Its qualifier, or empty.
  NameIndex column_names;
  std::size_t first_column = 0;  ///< An aliased Join does not expose its earlier columns.
  /// For each column, whether `using` has replaced it, so that only a qualified name reaches it.
  std::vector<bool> is_merged;
  bool has_unknown_names = false;  ///< It is open, or a column's name is not certain.
};

/// What a `from` clause, or a part of one, exposes.
struct Namespace {
  std::vector<ScopeTable> tables;
  std::vector<ColumnId> columns;        ///< What `*` selects.
  std::vector<ColumnId> using_columns;  ///< What the names in `using` now refer to.
  bool has_using = false;
  /// An unlisted column of `using` may change the type of an unqualified name.
  bool has_uncertain_types = false;
};

/// The result of a search for a column.
struct ColumnSearch {
  std::vector<ColumnId> matches;  ///< More than one if the name is ambiguous.
  TableReferences open_tables;
};

/// A set of columns, as pairs of a table's and a column's index.
using ColumnSet = std::set<std::pair<std::uint32_t, std::uint32_t>>;

inline ColumnSet::value_type make_column_key(ColumnId column) {
  return {column.table->index, column.index};
}

struct Scope {
  const Scope* parent = nullptr;
  std::size_t depth = 0;  ///< The number of enclosing queries.
  const Namespace* from = nullptr;
  const ast::Query* query = nullptr;
  const NameIndex* aliases = nullptr;  ///< Indexed like the output columns of `query`.
  AliasVisibility alias_visibility = AliasVisibility::Hidden;
  /// In a clause that follows grouping, the columns that remain visible. An alias hides the others.
  const ColumnSet* grouped_columns = nullptr;
  ColumnSet* used_columns = nullptr;  ///< Receives each column that is resolved in `from`.
  /// A Lambda or Comprehension whose parameters are all that this scope defines.
  const ast::Expression* lambda = nullptr;
  std::vector<const DataType*> parameter_types;
  bool is_lateral_boundary = false;  ///< Names in enclosing scopes are correlated.
};

}  // namespace drumlin::binding
