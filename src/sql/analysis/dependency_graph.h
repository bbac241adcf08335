#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "sql/binder/bound_query.h"

namespace drumlin {

/// A column of an external table.
struct SourceColumn {
  std::uint32_t table_index = 0;  ///< In `BoundQuery::external_tables`.
  /// The stored name. Empty for any number of columns whose names are not known.
  std::string name;

  auto operator<=>(const SourceColumn&) const = default;
};

/// What each value and each set of rows of a query depends on. The analyses of this directory take
/// it, so that several can share one. It refers to the `BoundQuery`, which must outlive it.
struct DependencyGraph {
  using NodeIndex = std::uint32_t;

  enum class NodeKind : std::uint8_t {
    Value,         ///< An expression, or a column of a subquery or table function.
    Rows,          ///< Which rows a query or a table has.
    SourceColumn,  ///< `source`
    SourceRows,    ///< The rows of the external table `source.table_index`.
  };

  struct Node {
    NodeKind kind = NodeKind::Value;
    /// A hash of the node's own operation. It is 0 if the node only passes its one input on.
    std::uint64_t label = 0;
    std::vector<NodeIndex> inputs;
    const ast::Expression* expression = nullptr;
    SourceColumn source;
  };

  const BoundQuery* query = nullptr;
  std::vector<Node> nodes;
  std::vector<NodeIndex> outputs;  ///< One for each of `query->get_output().columns`.
  NodeIndex unlisted_outputs = 0;  ///< All other columns of an open output.
  NodeIndex rows = 0;              ///< The rows of the output, and their order.
};

DependencyGraph build_dependency_graph(const BoundQuery& query);

}  // namespace drumlin
