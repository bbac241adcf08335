#pragma once

#include <functional>
#include <span>
#include <vector>

#include "adapter/catalog.h"
#include "value/value.h"

namespace drumlin {

/// Builds the result of `Catalog::list_columns` from `rows`, which are grouped by relation. A row's
/// first cells are the names of a relation and of a column. A null column name adds only the
/// relation, whose columns must then be requested with `Catalog::get_columns`.
std::vector<RelationColumns> group_listed_columns(
    const Relation& schema, std::span<const List> rows,
    const std::function<Column(const List& row)>& make_column);

}  // namespace drumlin
