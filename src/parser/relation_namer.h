#pragma once

#include <array>
#include <mutex>
#include <string>

#include "project/node.h"
#include "project/project.h"

namespace drumlin {

/// Assigns nodes their database, schema and alias with the project's `generate_*_name` macros or,
/// if these are not overridden, with a native implementation of dbt's default rules.
class RelationNamer {
 public:
  explicit RelationNamer(const Project& project);

  void assign_relation_name(Node& node) const;

 private:
  /// For the database, schema and alias: the user's macro, or null.
  using Macros = std::array<const MacroEntry*, 3>;

  std::string generate_name(const Node& node, const MacroEntry& macro,
                            const Value& custom_name) const;

  const Project& project_;
  StringMap<Macros> by_package_;
  mutable std::mutex mutex_;
  mutable StringMap<std::string> name_cache_;
};

}  // namespace drumlin
