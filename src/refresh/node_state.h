#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "common/warning_capture.h"
#include "refresh/checksum.h"

namespace drumlin {

/// Identifies the contents of some columns of a table. Either member is enough.
struct TableVersion {
  std::string stamp;  ///< See `ChangeDetector::read_stamp`. May be empty.
  std::optional<Checksum> checksum;
};

/// States that running a node with this `fingerprint` on these `inputs` gives this `output`. It
/// stays true whatever happens later, so it need not be committed with the node's rows.
struct NodeState {
  /// A hash of the node's SQL and config.
  std::string logic;
  /// A hash of the settings, the views and the column types that its query depends on.
  std::string dependencies;
  std::map<std::string, TableVersion> inputs;  ///< By the table's qualified name.
  /// The ids of the inputs' BucketSums, by `get_bucket_key`.
  std::map<std::string, std::string> bucket_ids;

  std::string output_name;        ///< Empty for a test, like the members below.
  std::string output_definition;  ///< A hash of its definition and its relevant properties.
  TableVersion output;

  std::vector<CapturedWarning> warnings;  ///< They are emitted again when the node is reused.
};

/// The key of a random value that stands in for the checksum of a large table's columns. It
/// identifies the version only for as long as the table is known to be unchanged. A TableVersion
/// that has such a value has this key as its stamp.
inline constexpr const char* identity_key = "identity";

/// The checksums of one version of a table.
struct TableFacts {
  /// A hash of the table's definition and of the settings that its checksums depend on.
  std::string definition;
  std::string target;  ///< See `WriteTracker::get_target`.
  std::string stamp;
  /// By the indexes of the columns, such as `0,2,3`, or by `identity_key`.
  std::map<std::string, Checksum> checksums;
};

std::string format_node_state(const NodeState& state);
std::string format_table_facts(const TableFacts& facts);

/// Each throws an Error if `text` is not valid.
NodeState parse_node_state(std::string_view text);
TableFacts parse_table_facts(std::string_view text);

/// Returns a 128-bit hash of `text`.
std::string compute_state_hash(std::string_view text);

}  // namespace drumlin
