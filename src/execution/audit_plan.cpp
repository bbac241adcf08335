#include "execution/audit_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "project/model_config.h"

namespace drumlin {
namespace {

/// A generic test is attached to the node that declares it; a singular test, to every node that it
/// reads.
bool is_attached_to(const Node& test, const Node& node) {
  return !test.generic_test || test.generic_test->attached_node == node.unique_id;
}

class AuditPlanner {
 public:
  AuditPlanner(const Project& project, const Graph& graph, Schedule& schedule)
      : project_(project),
        graph_(graph),
        schedule_(schedule),
        is_audited_(graph.size()),
        last_search_ids_(schedule.vertices.size()) {}

  AuditPlan build_plan(bool audit_all) {
    std::vector<NodeIndex> tests;
    for (const NodeIndex index : graph_.get_topological_order()) {
      const Node* node = schedule_.vertices[index].node;
      if (node == nullptr) {
        continue;
      }
      if (node->type == ResourceType::Test) {
        tests.push_back(index);
      } else if (node->has_relation()) {
        is_audited_[index] = resolve_auditability(*node, audit_all);
      }
    }
    // Generic tests are assigned first, because each has only one candidate node.
    std::ranges::stable_partition(
        tests, [&](NodeIndex test) { return graph_.get_node(test).generic_test.has_value(); });
    // Find all candidates before `assign_test` adds any edge.
    std::vector<std::vector<NodeIndex>> candidates(tests.size());
    std::ranges::transform(tests, candidates.begin(),
                           [&](NodeIndex test) { return find_audit_candidates(test); });
    for (std::size_t i = 0; i < tests.size(); ++i) {
      assign_test(tests[i], candidates[i]);
    }
    for (NodeIndex index = 0; index < graph_.size(); ++index) {
      if (is_audited_[index]) {
        add_untested_note(plan_[&graph_.get_node(index)]);
      }
    }
    return std::move(plan_);
  }

 private:
  /// Returns true if `node` should and can be audited. If it cannot be, adds a note or a rejection
  /// to `plan_`.
  bool resolve_auditability(const Node& node, bool audit_all) {
    const AuditConfig& config = node.config.get_parsed().audit;
    const std::optional<bool> setting = config.is_enabled;
    if (config.invalid_value) {
      plan_[&node].notes.push_back(fmt::format(
          "audit is {}, not true or false, so it has no effect", *config.invalid_value));
    }
    if (!setting.value_or(audit_all)) {
      return false;
    }
    const std::string_view kind = node.get_materialization();
    const bool is_overridden = project_.macros.find_materialization(node.package, kind) != nullptr;
    if (!is_overridden && (kind == "table" || kind == "incremental" || kind == "snapshot" ||
                           (kind == "seed" && setting))) {
      return true;
    }
    NodeAudit& audit = plan_[&node];
    const std::string cause = fmt::format("its materialization, '{}', is a macro", kind);
    if (kind == "view") {
      audit.notes.emplace_back("not audited, as a view stores no rows");
    } else if (kind == "seed" && !is_overridden) {
      audit.notes.emplace_back(
          "not audited, as a seed is audited only if its config sets audit: true");
    } else if (setting) {
      audit.rejection = Error(fmt::format("{} cannot be audited, as {}", node.name, cause))
                            .with_hint("set audit to false for it");
    } else {
      audit.notes.push_back("not audited, as " + cause);
    }
    return false;
  }

  static void add_untested_note(NodeAudit& audit) {
    if (audit.tests.empty() && audit.notes.empty()) {
      audit.notes.emplace_back("not audited, as no test of it is selected");
    }
  }

  /// Returns another parent of `test` that is downstream of `node` in the schedule, if any.
  std::optional<NodeIndex> find_downstream_parent(NodeIndex test, NodeIndex node) {
    std::vector<NodeIndex> others(std::from_range, graph_.get_parents(test));
    std::erase_if(others, [&](NodeIndex other) {
      return other == node || std::ranges::contains(graph_.get_parents(node), other);
    });
    ++search_count_;
    for (std::vector<Schedule::Index> pending{node}; !others.empty() && !pending.empty();) {
      const Schedule::Index vertex = pending.back();
      pending.pop_back();
      for (const Schedule::Index child : schedule_.vertices[vertex].children) {
        if (std::ranges::contains(others, child)) {
          return child;
        }
        if (std::exchange(last_search_ids_[child], search_count_) != search_count_) {
          pending.push_back(child);
        }
      }
    }
    return std::nullopt;
  }

  void add_late_test_notes(NodeIndex test_index, NodeIndex node_index,
                           const std::string& dependency) {
    const Node& test = graph_.get_node(test_index);
    const Node& node = graph_.get_node(node_index);
    plan_[&test].notes.push_back(
        fmt::format("runs after publishing {}, as it needs {}", node.name, dependency));
    if (is_attached_to(test, node)) {
      plan_[&node].notes.push_back(
          fmt::format("not audited by {}, which can run only after publishing, as it needs {}",
                      test.name, dependency));
    }
  }

  /// Returns the audited nodes to which `test` is attached and that have no other parent of `test`
  /// downstream. Incremental models and snapshots come first, because a later run would not correct
  /// their rows.
  std::vector<NodeIndex> find_audit_candidates(NodeIndex test) {
    std::vector<NodeIndex> nodes;
    for (const NodeIndex parent : graph_.get_parents(test)) {
      if (!is_audited_[parent]) {
        continue;
      }
      if (const std::optional<NodeIndex> downstream = find_downstream_parent(test, parent)) {
        add_late_test_notes(test, parent,
                            "the downstream node " + graph_.get_node(*downstream).name);
      } else if (is_attached_to(graph_.get_node(test), graph_.get_node(parent))) {
        nodes.push_back(parent);
      }
    }
    std::ranges::stable_partition(nodes, [&](NodeIndex node) {
      const std::string_view kind = graph_.get_node(node).get_materialization();
      return kind == "incremental" || kind == "snapshot";
    });
    return nodes;
  }

  void assign_test(NodeIndex test, const std::vector<NodeIndex>& candidates) {
    std::optional<NodeIndex> audited_node;
    for (const NodeIndex node : candidates) {
      if (const std::optional<NodeIndex> later_node =
              audited_node ? audited_node : find_downstream_parent(test, node)) {
        add_late_test_notes(test, node,
                            graph_.get_node(*later_node).name + ", which is built later");
        continue;
      }
      audited_node = node;
      plan_[&graph_.get_node(node)].tests.push_back(&graph_.get_node(test));
      for (const NodeIndex parent : graph_.get_parents(test)) {
        if (parent != node) {
          schedule_.add_edge(parent, node);
        }
      }
    }
  }

  const Project& project_;
  const Graph& graph_;
  Schedule& schedule_;
  std::vector<bool> is_audited_;
  std::vector<std::size_t> last_search_ids_;  ///< For each vertex, the last search that reached it.
  std::size_t search_count_ = 0;
  AuditPlan plan_;
};

}  // namespace

bool has_audit_setting(const Node& node) {
  if (!node.has_relation()) {
    return false;
  }
  const AuditConfig& config = node.config.get_parsed().audit;
  return config.is_enabled.has_value() || config.invalid_value.has_value();
}

AuditPlan plan_audits(const Project& project, const Graph& graph, Schedule& schedule,
                      bool audit_all) {
  return AuditPlanner(project, graph, schedule).build_plan(audit_all);
}

}  // namespace drumlin
