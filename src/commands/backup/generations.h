#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "commands/backup/manifest.h"
#include "context/run_context.h"
#include "project/node.h"
#include "project/project.h"

// A backup directory holds several generations of each relation. These functions decide which of
// them a backup keeps and which one a restore reads.
namespace drumlin {

/// The origin that a backup of `relation` has under the project's current target.
Origin get_origin(const Project& project, const Relation& relation);

/// Whether both origins are one relation of one database, whatever their targets are named.
bool is_same_relation(const Origin& left, const Origin& right);

/// Returns the generations of `node` from every origin, oldest first. If there are none, returns
/// those that were saved under a previous project name.
std::vector<const SavedTable*> find_generations(const Backup& backup, const Manifest& manifest,
                                                const Node& node);

/// The newest generation of the relation of `node`, or null.
const SavedTable* find_latest_generation(const Backup& backup, const RunScope& scope,
                                         const Node& node);

/// Removes all but the last `keep_count` entries of `tables` that have the node and the relation of
/// `latest`. Entries from format version 1 are never removed, as their database is unknown.
void prune_generations(std::vector<SavedTable>& tables, const SavedTable& latest,
                       std::int64_t keep_count);

struct GenerationQuery {
  std::optional<Instant> as_of;            ///< `--at`
  std::optional<std::string> origin_name;  ///< `--origin`
  bool has_explicit_target = false;        ///< `--target` is on the command line.
};

struct ChosenGeneration {
  const SavedTable* table = nullptr;
  /// The generation belongs to another relation and `--origin` did not name it, so it may only be
  /// restored into a table that is missing or empty.
  bool requires_empty_table = false;
};

/// The generation to restore into `destination`. Throws an Error that lists the alternatives if
/// none of `generations` qualifies.
ChosenGeneration choose_generation(const std::vector<const SavedTable*>& generations,
                                   const Origin& destination, const GenerationQuery& query);

/// The Error for a restore into `destination` that needs `--origin` to read any of `generations`.
Error create_origin_error(const std::vector<const SavedTable*>& generations,
                          const Origin& destination);

/// `prod.orders (target prod, duckdb database shop at shop.duckdb)`.
std::string format_origin(const Origin& origin);

}  // namespace drumlin
