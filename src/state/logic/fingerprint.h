#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "context/node_context.h"

namespace drumlin {

/// The logic of one model, excluding that of upstream models.
struct ModelLogic {
  /// The hash of the SQL that a rebuild would run. If rendering needs the warehouse, and so depends
  /// on data, it is the hash of `parts` instead.
  std::string hash;
  /// The hash of each input, used only to report what changed: `SQL`, `macro money`, `var rate`,
  /// `env_var REGION`.
  std::map<std::string, std::string> parts;
};

struct Fingerprint {
  ModelLogic logic;
  /// The SQL of a rebuild, which names each parent by its label. Empty if it is not known.
  std::string query;
  /// Parents that a rebuild does not read, such as one that only the incremental filter names.
  std::vector<const Node*> unread_parents;
};

/// Returns the fingerprint of each of `nodes`. Reads no warehouse, and is independent of the time
/// and the flags.
std::vector<Fingerprint> fingerprint_nodes(const RunScope& scope,
                                           std::span<const Node* const> nodes);

/// Returns the name of `node` in fingerprints and messages: `orders`, `orders.v2`, `audit.orders`.
std::string format_logic_label(const Manifest& manifest, const Node& node);

std::string compute_short_hash(std::string_view text);

}  // namespace drumlin
