#pragma once

#include "adapter/connection.h"
#include "adapter/dialect.h"
#include "sql/column.h"
#include "sql/relation.h"
#include "value/value.h"

// Conversions between template values and relations, columns and query results.
namespace drumlin {

Value make_relation_value(Relation relation);
/// Throws if `value` is not a relation.
Relation to_relation(const Value& value);

Value make_column_value(const Dialect& dialect, const Column& column);
Value make_column_values(const Dialect& dialect, const Columns& columns);
/// Accepts a column object, or a dict with `name` and `data_type`.
Column to_column(const Dialect& dialect, const Value& value);

/// Wraps `result` in an object that behaves like an agate table.
Value make_table_value(QueryResult result);

}  // namespace drumlin
