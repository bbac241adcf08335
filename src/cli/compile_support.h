#pragma once

#include <optional>

#include "cli/job.h"

// Helpers shared by `compile`, `show` and `docs generate`.
namespace drumlin {

/// Returns a task that creates no schemas, runs no hooks, shows no progress and connects on demand.
Task make_read_only_task(std::function<void(NodeRun&)> action);

/// Returns the selected nodes that have SQL, and the selected seeds.
std::vector<const Node*> select_compilable_nodes(const Job& job);

/// Returns a node for the query `sql`, which comes from the command line.
Node parse_inline_node(const Job& job, std::string sql);

/// Whether `node` is the inline node, or its name appears in a `--select` criterion.
bool is_selected_by_name(const Node& node, const Options& options);

/// The event name, keys and heading with which a node's result is printed.
struct ResultFormat {
  std::string_view event;           ///< `CompiledNode`
  std::string_view data_key;        ///< The key of the text in the event's data.
  std::string_view json_key;        ///< The key of the value in the `--output json` document.
  std::string_view verb;            ///< `Compiled`
  std::string_view heading_suffix;  ///< ` is:`
};

/// Prints `text` under a heading (without one under `--quiet`), or `value` under `--output json`.
void print_node_result(const Node& node, const Options& options, const ResultFormat& result_format,
                       const std::string& text, const Value& value);

}  // namespace drumlin
