#include "cli/saved_relations.h"

#include <fmt/format.h>

#include "artifacts/manifest_file.h"

namespace drumlin {

SavedRelations::SavedRelations(const Job& job, const std::filesystem::path& state_directory)
    : relations_(read_saved_relations(
          job.get_project(),
          SavedManifest(job.get_options().get_project_directory() / state_directory))) {}

std::optional<Relation> SavedRelations::find_relation(const Node& node) const {
  auto found = relations_.find(node.unique_id);
  if (const Value& old_name = node.config.get_value("meta")["renamed_from"];
      found == relations_.end() && old_name.is_string()) {
    found = relations_.find(fmt::format("{}.{}.{}", get_resource_type_name(node.type), node.package,
                                        old_name.to_str()));
  }
  return found == relations_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace drumlin
