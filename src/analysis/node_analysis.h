#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/stored_schemas.h"
#include "project/node.h"

namespace drumlin {

/// A table that a query reads.
struct UpstreamTable {
  const Node* node = nullptr;
  std::string name;  ///< Set if `node` is null: the name in the query, without its qualifiers.

  bool operator==(const UpstreamTable&) const = default;
};

struct UpstreamColumn {
  UpstreamTable table;
  std::string name;

  bool operator==(const UpstreamColumn&) const = default;
};

struct ColumnLineage {
  std::string name;
  std::vector<UpstreamColumn> inputs;  ///< The columns that its value is directly computed from.
};

struct NodeLineage {
  std::vector<ColumnLineage> columns;
  /// The one table whose unknown columns the query selects with `*`, if there is one.
  std::optional<UpstreamTable> star_table;
};

/// How much of a node's query was checked.
enum class Coverage : std::uint8_t { Complete, Partial, None };

/// What remains of a node's analysis. It has no syntax tree, so that a large project fits in
/// memory.
struct NodeAnalysis {
  /// The columns that the node's relation will have after a build. Never null.
  SchemaPointer schema;
  std::vector<Error> errors;  ///< Each is certain, and is located in the user's file.
  Coverage coverage = Coverage::Complete;
  std::string coverage_reason;  ///< Why `coverage` is not Complete.
  NodeLineage lineage;

  /// Lowers `coverage` to `new_coverage`, unless it is already as low.
  void limit_coverage(Coverage new_coverage, std::string reason) {
    if (new_coverage > coverage) {
      coverage = new_coverage;
      coverage_reason = std::move(reason);
    }
  }
};

}  // namespace drumlin
