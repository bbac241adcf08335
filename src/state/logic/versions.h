#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "state/logic/fingerprint.h"

// The `logic` record: what a stored relation was built from.
namespace drumlin {

inline constexpr std::string_view logic_record_kind = "logic";

/// One version of a model's logic, with the versions of the parents that it read.
struct LogicVersion {
  std::string model;  ///< From `format_logic_label`.
  ModelLogic logic;
  std::map<std::string, std::string>
      parent_hashes;  ///< The hash of each parent's version, by label.
  /// From `compute_column_hashes`. It may be empty, and is not part of `compute_hash`.
  std::string column_hashes;

  /// Returns a hash of this logic and, transitively, of all upstream logic.
  std::string compute_hash() const;
};

struct StoredLogic {
  /// Whether the relation reflects the current contents of its parents, like a view, rather than
  /// those at build time.
  bool is_view_like = false;
  /// The relation's version is last, after those of the upstream models that store no rows.
  std::vector<LogicVersion> versions;
};

std::string serialize_stored_logic(const StoredLogic& logic);
/// Returns no versions if `detail` is not a valid `logic` record.
StoredLogic parse_stored_logic(std::string_view detail);

/// Returns the names of the parts that differ between `before` and `after`.
std::vector<std::string> find_changed_parts(const ModelLogic& before, const ModelLogic& after);

}  // namespace drumlin
