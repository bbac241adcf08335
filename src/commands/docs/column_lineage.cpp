#include "commands/docs/column_lineage.h"

#include <set>

#include "adapter/read_only.h"
#include "analysis/column_graph.h"
#include "common/interrupt.h"

namespace drumlin {

SiteLineage trace_site_lineage(const RunScope& scope, Warehouse* warehouse) {
  const std::unique_ptr<Warehouse> reader =
      warehouse != nullptr ? make_read_only_view(*warehouse) : nullptr;
  // Templates that have already run may have modified `graph`.
  const RunScope analysis_scope{.project = scope.project, .manifest = scope.manifest};
  ProjectAnalysis analysis(analysis_scope, reader.get(),
                           {.finds_errors = false, .traces_lineage = true, .is_silent = true});
  const std::vector<const Node*> nodes = get_query_nodes(scope.manifest);
  analysis.analyze_nodes(nodes);
  SiteLineage lineage;
  if (is_interrupted()) {
    return lineage;
  }
  std::vector<UpstreamColumn> columns;
  for (const Node* node : nodes) {
    const NodeAnalysis& result = analysis.analyze_node(*node);
    lineage[node->unique_id].is_opaque =
        result.coverage == Coverage::None && result.lineage.columns.empty();
    for (const ColumnLineage& column : result.lineage.columns) {
      columns.push_back({.table = {.node = node}, .name = column.name});
    }
  }
  // A column that passes through `*` is known only from the queries that read it.
  std::set<std::pair<const Node*, std::string>> unlisted_columns;
  // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to the vector.
  for (std::size_t next = 0; next < columns.size(); ++next) {
    SiteColumn column{.name = columns[next].name};
    for (UpstreamColumn& input : get_column_inputs(analysis, columns[next])) {
      if (input.table.node == nullptr) {
        continue;
      }
      column.upstream.push_back({.node_id = input.table.node->unique_id, .column = input.name});
      const NodeAnalysis& parent = analysis.analyze_node(*input.table.node);
      if (parent.lineage.star_table && find_column(parent.schema->columns, input.name) == nullptr &&
          unlisted_columns.emplace(input.table.node, input.name).second) {
        columns.push_back(std::move(input));
      }
    }
    lineage[columns[next].table.node->unique_id].columns.push_back(std::move(column));
  }
  analysis.save_catalog();
  return lineage;
}

}  // namespace drumlin
