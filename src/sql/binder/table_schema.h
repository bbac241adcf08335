#pragma once

#include <functional>
#include <memory>

#include "sql/column.h"
#include "sql/parser/ast.h"

namespace drumlin {

/// The columns of a table. Names are as the warehouse stores them, and a type may be unknown.
struct TableSchema {
  Columns columns;
  bool is_open = false;  ///< The table may have other columns, at any positions.
};

/// Returns the schema of the table that a query calls `name`, or null if it is unknown.
using SchemaLookup =
    std::function<std::shared_ptr<const TableSchema>(const ast::Identifiers& name)>;

}  // namespace drumlin
