#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/node_run.h"

// Compares a node's relation in this target with its relation in a saved state.
namespace drumlin {

class LineageCache;

/// A column that was added, removed or retyped. A type is empty where the column is absent.
struct ColumnDifference {
  std::string name;
  std::string state_type;
  std::string target_type;
};

struct ValueChange {
  std::string column;
  Value state_value;  ///< Text or none, like `target_value`.
  Value target_value;
};

struct RowExample {
  List key;                          ///< Text or none, for each of `RelationDiff::key`.
  std::vector<ValueChange> changes;  ///< Only for a changed row.
};

/// The rows that differ in one way.
struct RowDifferences {
  std::int64_t count = 0;
  std::vector<RowExample> examples;
};

enum class DiffStatus : std::uint8_t {
  Identical,
  Different,
  Added,    ///< Only this target has the relation.
  Missing,  ///< Only the saved state has it.
  Skipped,  ///< Neither has it, or both use the same one.
};

struct RelationDiff {
  bool is_different() const {
    return status != DiffStatus::Identical && status != DiffStatus::Skipped;
  }

  const Node* node = nullptr;
  DiffStatus status = DiffStatus::Skipped;
  std::optional<Relation> state_relation;
  std::optional<std::int64_t> state_row_count;
  std::optional<std::int64_t> target_row_count;
  std::vector<ColumnDifference> columns;
  bool has_key = false;
  std::vector<std::string> key;  ///< Without `has_key`, the names of all compared columns.
  RowDifferences added;
  RowDifferences removed;
  RowDifferences changed;
  /// Each column in which a row has changed, with the number of such rows.
  std::vector<std::pair<std::string, std::int64_t>> changed_columns;
  std::vector<std::string> notes;
};

/// `state_relation` is nullopt if the saved state lacks the node. Changes no stored relation.
RelationDiff compare_with_state(NodeRun& run, const std::optional<Relation>& state_relation,
                                LineageCache& lineage_cache);

}  // namespace drumlin
