#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "execution/schedule.h"
#include "project/project.h"

namespace drumlin {

/// How one node is audited, according to `--audit` and its `audit` config.
struct NodeAudit {
  /// The tests that must pass before the node is published. A test belongs to at most one node.
  std::vector<const Node*> tests;
  /// Notes for the node's output line that say what is not audited and why. A test may have them
  /// too.
  std::vector<std::string> notes;
  /// Set if the node's config requires an audit that is not possible. The node must then not be
  /// built.
  std::optional<Error> rejection;
};

using AuditPlan = std::unordered_map<const Node*, NodeAudit>;

/// Whether the config of `node` has an `audit` setting.
bool has_audit_setting(const Node& node);

/// Assigns each test in `schedule` to the audited node whose publication it can block, if any, and
/// adds edges so that this node waits for the test's other parents. `audit_all` is the `--audit`
/// flag. Vertex indexes in `schedule` must equal node indexes in `graph`. The schedule remains
/// acyclic.
AuditPlan plan_audits(const Project& project, const Graph& graph, Schedule& schedule,
                      bool audit_all);

}  // namespace drumlin
