#pragma once

#include <span>

#include "analysis/node_analysis.h"
#include "sql/binder/bound_query.h"

namespace drumlin {

/// Adds the lineage of the output columns of `query`, which is one of `node`'s, to `lineage`.
/// `tables` has an entry for each of the query's external tables.
void add_query_lineage(const Node& node, const BoundQuery& query,
                       std::span<const UpstreamTable> tables, NodeLineage& lineage);

}  // namespace drumlin
