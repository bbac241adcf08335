#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "planner/key.h"
#include "project/macro_table.h"
#include "project/model_config.h"

namespace drumlin {

/// How to handle a key that occurs more than once in a batch.
enum class DuplicateKeyPolicy : std::uint8_t { Reject, Warn, Allow };

/// The constraints that a model or snapshot places on its keys.
struct KeyRules {
  Key key;
  DuplicateKeyPolicy duplicate_policy = DuplicateKeyPolicy::Reject;
  bool null_keys_match = false;
  std::optional<std::string> keep_latest_by;
  /// The condition of `meta.delete_when`: a row that satisfies it deletes its key.
  std::optional<std::string> delete_when;
};

enum class Strategy : std::uint8_t {
  Append,
  Merge,
  DeleteInsert,
  InsertOverwrite,
  Microbatch,
  Custom
};

/// An incremental model's config, validated and resolved against the project's macros and the
/// warehouse's defaults.
struct IncrementalSettings {
  /// Whether a user's macro, not drumlin, produces the statement that writes a batch.
  bool has_macro_override() const {
    return strategy_override != nullptr || statement_override != nullptr;
  }

  Strategy strategy = Strategy::Append;
  const MacroEntry* strategy_override = nullptr;   ///< Takes dbt's dict of arguments.
  const MacroEntry* statement_override = nullptr;  ///< Overrides `get_merge_sql` or its equivalent.
  OnSchemaChange on_schema_change = OnSchemaChange::Ignore;
  KeyRules keys;  ///< The key is empty if the strategy ignores `unique_key`.
  std::vector<std::string> predicates;
  bool allows_empty = false;  ///< An empty batch may delete every stored row.
};

}  // namespace drumlin
