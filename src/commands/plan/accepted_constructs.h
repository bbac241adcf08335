#pragma once

#include <cstdint>
#include <optional>
#include <shared_mutex>
#include <unordered_set>
#include <vector>

#include "sql/binder/bound_query.h"

namespace drumlin {

/// The constructs of the queries that the warehouse has accepted in this command: each operator and
/// function with the types of its operands, and each sequence of keywords. The binder resolves
/// names and infers types, but only the warehouse knows every rule that can reject a query. It need
/// not be asked about a query whose names resolve and whose constructs it has all accepted.
/// Thread-safe.
class AcceptedConstructs {
 public:
  using Signatures = std::vector<std::uint64_t>;

  bool contains_all(const Signatures& signatures) const;
  void add_signatures(const Signatures& signatures);

 private:
  mutable std::shared_mutex mutex_;
  std::unordered_set<std::uint64_t> signatures_;
};

/// Returns a hash of each construct of `query`, or nullopt if a name or a type is unknown or if its
/// validity depends on more than its constructs.
std::optional<AcceptedConstructs::Signatures> compute_signatures(const BoundQuery& query);

}  // namespace drumlin
