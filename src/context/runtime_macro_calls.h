#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "common/text.h"
#include "project/macro_table.h"
#include "project/node.h"
#include "value/value.h"

// Parsing misses the macros that a node calls only when `execute` or `is_incremental()` is true.
// dbt adds them to the node's `depends_on.macros` as it compiles, and `graph` shows that.
namespace drumlin {

/// Thread-safe.
class RuntimeMacroCalls {
 public:
  /// Records that the code of `node` called `macro` during compilation.
  void record_call(const Node& node, const MacroEntry& macro);
  /// Adds to `graph` the macro calls recorded since the previous call.
  void add_to_graph(const Value& graph);

 private:
  std::mutex mutex_;
  StringMap<std::vector<std::string>> macros_by_node_;
};

}  // namespace drumlin
