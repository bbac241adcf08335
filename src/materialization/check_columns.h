#pragma once

#include <string>

#include "adapter/session.h"
#include "planner/key.h"

namespace drumlin {

/// Expands `check_cols`, a select list over `query`, into quoted names of the query's `columns` and
/// expressions without aliases. An empty list means every column. As in dbt, an entry whose result
/// has the name of a column stands for that column.
Key expand_check_columns(Session& session, const Key& check_cols, const std::string& query,
                         const Columns& columns);

}  // namespace drumlin
