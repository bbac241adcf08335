#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include "parser/diagnostic_collector.h"
#include "project/manifest.h"
#include "project/project.h"

namespace drumlin {

/// Resolves the calls of `ref`, `source` and `function` to dependencies.
class Linker {
 public:
  /// `manifest` must already contain every referenceable node, enabled or disabled.
  Linker(const Project& project, const Manifest& manifest, DiagnosticCollector& diagnostics);

  /// Fills `node.depends_on_nodes`, and returns whether every call was resolved. An unresolved call
  /// is an error; in a test it is a warning, or is ignored if the target is disabled.
  bool link_node(Node& node);

  /// False if a properties file could not be read, because it may declare the missing sources.
  bool reports_missing_sources = true;

 private:
  struct MissingReference {
    std::string_view kind;
    std::string name;
    std::string_view package;
    const Location& location;
  };

  bool link_ref(Node& node, const RefCall& call);
  void check_access(const Node& node, const Node& target, const RefCall& call) const;
  void report_missing_reference(const Node& node, const MissingReference& missing);
  std::string make_hint(const MissingReference& missing);

  const Project& project_;
  const Manifest& manifest_;
  DiagnosticCollector& diagnostics_;
  std::unordered_set<std::string> disabled_;
  int remaining_suggestions_ = max_suggestion_count;
};

}  // namespace drumlin
