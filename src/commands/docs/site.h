#pragma once

#include "commands/docs/site_lineage.h"
#include "execution/executor.h"
#include "graph/graph.h"

namespace drumlin {

/// The inputs of the site, in addition to the artifacts in the target directory.
struct SiteContent {
  const Project& project;
  const Graph& graph;
  const RunReport& compile_report;  ///< Its results contain the compiled SQL.
  Dict histories;                   ///< From `read_table_histories`.
  SiteLineage column_lineage;       ///< If empty, the site shows no column lineage.
};

/// Writes index.html, after catalog.json. It needs no other file, so static_index.html is a copy.
void write_site(const SiteContent& content, bool with_static_copy);

}  // namespace drumlin
