#pragma once

#include <span>
#include <string>
#include <string_view>

#include "adapter/session.h"

namespace drumlin {

/// The proven properties of a key. False means "not proved": the caller then runs the ordinary
/// query.
struct KeyProof {
  bool is_distinct = false;  ///< No two rows are equal in every part, where null equals null.
  bool is_non_null = false;  ///< No part is null.
};

/// Tries to prove both properties in one scan, which is far cheaper than `group by`. `from` is a
/// relation or a parenthesized query with its alias, and `parts` are expressions over it.
KeyProof prove_key_unique(Session& session, std::string_view from,
                          std::span<const std::string> parts);

}  // namespace drumlin
