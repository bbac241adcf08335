#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "adapter/session.h"

// Finds the objects that `drop ... cascade` removes, from pg_depend.
namespace drumlin {

/// The maximum number of views between a relation and a dependent that is searched for.
enum class SearchDepth : std::uint16_t { Direct = 1, All = 1000 };

struct Dependent {
  std::string description;  ///< The type and qualified name: `view main.report`.
  bool is_view = false;     ///< Materialized or not.
  /// A view that cannot be rebound in place: it is materialized, or belongs to another role.
  bool needs_recreation = false;
  /// Dropping it needs `meta: {drop_dependents: true}`.
  bool is_protected = false;
};

/// Runs the statements in `setup_sql`, then returns the dependents of `relation`. Parts of an
/// object, such as its indexes and partitions, are omitted, except for the policies, triggers,
/// rules and publication memberships of `relation` itself.
std::vector<Dependent> find_dependents(Session& session, const Relation& relation,
                                       SearchDepth depth, std::string_view setup_sql = "");

/// Returns a WITH clause that defines `found`: the pg_class rows of `relation`, at depth 0, and of
/// its dependent views, each deeper than any view that it reads. It adds the columns `depth`,
/// `is_ours`, `name` and `kind`.
std::string build_view_search(const Relation& relation, SearchDepth depth);

/// Throws an Error that lists `descriptions`, the protected objects that a change would drop.
[[noreturn]] void reject_cascade(const Relation& relation,
                                 std::span<const std::string> descriptions);

/// See `Warehouse::check_dependents`.
void check_cascade(Session& session, const RelationChange& change);

}  // namespace drumlin
