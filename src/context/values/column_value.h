#pragma once

#include "adapter/dialect.h"
#include "context/template_values.h"

namespace drumlin {

/// Returns `api.Column`.
Value make_column_class(const Dialect& dialect);

/// Returns `columns` with each struct column replaced by its fields, named `column.field`.
Columns flatten_structs(const Dialect& dialect, const Columns& columns);

}  // namespace drumlin
