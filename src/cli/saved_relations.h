#pragma once

#include <filesystem>
#include <optional>

#include "cli/job.h"

namespace drumlin {

/// The relations that a saved state's manifest names, for `clone` and `diff`.
class SavedRelations {
 public:
  /// Throws if the manifest in `state_directory` cannot be read.
  SavedRelations(const Job& job, const std::filesystem::path& state_directory);

  /// Returns the relation of `node`, or else of the node that its `meta.renamed_from` names.
  std::optional<Relation> find_relation(const Node& node) const;

 private:
  StringMap<Relation> relations_;  ///< By unique id.
};

}  // namespace drumlin
