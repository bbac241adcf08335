#pragma once

#include "adapter/warehouse.h"
#include "commands/docs/site_lineage.h"
#include "context/run_context.h"

namespace drumlin {

/// Traces the columns of every model and snapshot. If `warehouse` is null, sources are known from
/// the saved catalog and from their declared columns.
SiteLineage trace_site_lineage(const RunScope& scope, Warehouse* warehouse);

}  // namespace drumlin
