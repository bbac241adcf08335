#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "sql/column.h"
#include "sql/relation.h"

// For warehouses on which dropping a relation cascades to the objects that depend on it.
namespace drumlin {

/// Which dependent objects the current node may drop.
struct DropPolicy {
  /// True for `meta: {drop_dependents: true}` and for operations, whose drops are explicit.
  bool allows_any = true;
  /// Whether the node runs user SQL that can re-create its relation's own policies and triggers.
  bool can_recreate_attachments = false;
  /// Whether a node of the project builds the relation with these stored names.
  std::function<bool(std::string_view schema, std::string_view identifier)> is_project_relation;
};

/// A change to a stored relation that has not been made yet.
struct RelationChange {
  enum class Kind : std::uint8_t {
    Drop,          ///< A plain cascading drop.
    Replace,       ///< A rebuild inside `Warehouse::preserve_dependents`.
    AlterColumns,  ///< Dropped or retyped columns inside `Warehouse::preserve_dependents`.
    DeleteRows,    ///< Deleting every row in order to reload the table.
  };

  Relation relation;
  Kind kind = Kind::Drop;
  /// Returns the columns after the change. Called only if a view reads the relation. May be null.
  std::function<Columns()> get_new_columns{};
};

}  // namespace drumlin
