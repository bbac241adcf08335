#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "adapter/session.h"
#include "project/node.h"
#include "project/project.h"

// Reads a snapshot's versions for display.
namespace drumlin {

struct HistoryRequest {
  std::vector<std::string> key;      ///< The `--key` arguments; empty for all keys.
  std::optional<std::string> as_of;  ///< The unparsed `--at` argument.
  std::int64_t limit = -1;           ///< Negative for no limit.
};

struct DisplayedVersion {
  List cells;  ///< Text, or none.
  std::vector<bool>
      changed;  ///< Whether each cell differs from the previous version of the same key.
};

struct DisplayedHistory {
  Columns columns;  ///< Valid-from, valid-to, then the data columns.
  std::vector<DisplayedVersion> versions;
  std::int64_t total_count = 0;  ///< The number of matching versions, ignoring the limit.
};

/// Parses the value of `--at`, in UTC unless it has an offset. Throws if `argument` is not a time.
Instant parse_time_argument(const std::string& argument);

/// Returns versions ordered by key and time. Throws if the snapshot has no version of
/// `request.key`.
DisplayedHistory read_history(const Project& project, Session& session, const Node& node,
                              const HistoryRequest& request);

}  // namespace drumlin
