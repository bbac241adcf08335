#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "context/run_context.h"
#include "state/records.h"

namespace drumlin {

/// Stores the refresh state of one project and target as texts by key, in one records table.
class StateRecords {
 public:
  using Entries = std::map<std::string, std::string>;

  /// The key prefix of entries that are large, and that only `read_entry` returns.
  static constexpr std::string_view bulk_prefix = "buckets:";

  /// `nodes` are the selected nodes, whose schemas exist.
  StateRecords(const RunScope& scope, Session& session, std::span<const Node* const> nodes);

  /// Returns every entry. The text of a large one is empty.
  Entries read_entries(Session& session);
  std::optional<std::string> read_entry(Session& session, const std::string& key) const;

  /// Replaces the `changed` entries and deletes the `removed` ones. No transaction may be open.
  void write_entries(Session& session, const Entries& changed,
                     const std::set<std::string>& removed);

 private:
  std::string render_owner_condition(const Dialect& dialect) const;

  std::string owner_;  ///< The project's name and the target's schema.
  Relation schema_;
  bool is_own_schema_ = false;
  bool has_table_ = false;
};

}  // namespace drumlin
