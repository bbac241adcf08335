#include "analysis/project_analysis.h"

#include <algorithm>
#include <unordered_set>

#include "adapter/translation.h"
#include "analysis/node_analyzer.h"
#include "analysis/relation_key.h"
#include "analysis/relation_schemas.h"
#include "common/interrupt.h"
#include "common/parallel.h"
#include "common/traversal.h"
#include "project/base_globals.h"

namespace drumlin {
namespace {

using Existence = PredictedRelation::Existence;

Value make_build_flags(Invocation invocation) {
  invocation.command = "build";
  invocation.arguments.set_value("which", "build");
  return resolve_base_global(invocation, "flags");
}

/// Returns `schema` as an open one whose types are unknown.
SchemaPointer make_uncertain_schema(const SchemaPointer& schema) {
  TableSchema uncertain = schema != nullptr ? *schema : TableSchema();
  mark_schema_uncertain(uncertain);
  return std::make_shared<const TableSchema>(std::move(uncertain));
}

}  // namespace

ProjectAnalysis::ProjectAnalysis(const RunScope& scope, Warehouse* warehouse,
                                 AnalysisOptions options)
    : scope_(scope),
      dialect_(get_source_dialect(scope.project.target.adapter->dialect)),
      warehouse_(warehouse),
      options_(options),
      hazards_(scope.project, scope.manifest),
      stored_schemas_(scope.project),
      build_flags_(make_build_flags(scope.project.invocation)) {
  if (warehouse == nullptr) {
    stored_schemas_.load_catalog();
  }
  entries_.reserve(scope.manifest.get_nodes().size());
  for (const Node& node : scope.manifest.get_nodes()) {
    Entry& entry = entries_[&node];
    for (const std::string& id : node.depends_on_nodes) {
      if (const Node* parent = scope.manifest.find_node(id)) {
        entry.parents.push_back(parent);
      }
    }
    if (node.has_relation() || node.type == ResourceType::Source) {
      owners_[get_relation_key(node.relation, scope.project.target, dialect_)].push_back(&node);
    }
    if (node.has_relation()) {
      built_names_[to_lower(node.relation.identifier)] = &node;
    }
  }
}

void ProjectAnalysis::analyze_nodes(std::span<const Node* const> nodes) {
  // A node waits for its parents, so each level of the graph is started before the next.
  std::unordered_map<const Node*, std::size_t> levels;
  std::vector<std::pair<std::size_t, const Node*>> order;
  for (const Node* start : nodes) {
    visit_parents_first(
        start, [&](const Node& node) { return get_parents(node); },
        [&](const Node& node) { return levels.contains(&node); },
        [&](const Node& node) {
          std::size_t level = 0;
          for (const Node* parent : get_parents(node)) {
            level = std::max(level, levels.at(parent) + 1);
          }
          order.emplace_back(levels[&node] = level, &node);
        });
  }
  std::ranges::stable_sort(order, {}, &std::pair<std::size_t, const Node*>::first);
  run_in_parallel(order.size(), [&](std::size_t index) {
    if (!is_interrupted()) {
      analyze_node(*order[index].second);
    }
  });
}

const NodeAnalysis& ProjectAnalysis::analyze_node(const Node& node) {
  const Entry& entry = entries_.at(&node);
  if (!entry.is_analyzed) {
    visit_parents_first(
        &node, [&](const Node& child) { return get_parents(child); },
        [&](const Node& other) { return entries_.at(&other).is_analyzed.load(); },
        [&](const Node& other) { analyze_once(other); });
  }
  return entry.analysis;
}

void ProjectAnalysis::analyze_once(const Node& node) {
  Entry& entry = entries_.at(&node);
  const std::scoped_lock lock(entry.mutex);
  if (entry.is_analyzed) {
    return;
  }
  std::unique_ptr<Session> session = acquire_session();
  if (session != nullptr) {
    session->start_node(node.unique_id, {});
  }
  entry.analysis = compute_node_analysis(*this, session.get(), node);
  release_session(std::move(session));
  entry.is_analyzed = true;
}

std::unique_ptr<Session> ProjectAnalysis::acquire_session() {
  const std::scoped_lock lock(sessions_mutex_);
  if (idle_sessions_.empty()) {
    return warehouse_ != nullptr ? std::make_unique<Session>(*warehouse_) : nullptr;
  }
  std::unique_ptr<Session> session = std::move(idle_sessions_.back());
  idle_sessions_.pop_back();
  return session;
}

void ProjectAnalysis::release_session(std::unique_ptr<Session> session) {
  if (session != nullptr) {
    session->end_node();
    const std::scoped_lock lock(sessions_mutex_);
    idle_sessions_.push_back(std::move(session));
  }
}

const Node* ProjectAnalysis::find_owner(const Node& reader, const Relation& relation) const {
  const std::span<const Node* const> parents = get_parents(reader);
  if (relation.schema.empty()) {
    const auto ephemeral = std::ranges::find_if(parents, [&](const Node* parent) {
      return parent->is_ephemeral() &&
             equals_ignoring_case(get_ephemeral_cte_name(*parent), relation.identifier);
    });
    return ephemeral != parents.end() ? *ephemeral : nullptr;
  }
  const auto found = owners_.find(get_relation_key(relation, scope_.project.target, dialect_));
  if (found == owners_.end()) {
    return nullptr;
  }
  return std::ranges::max(found->second, {}, [&](const Node* owner) {
    return std::pair(owner->has_relation(), std::ranges::contains(parents, owner));
  });
}

const Node* ProjectAnalysis::find_relation_owner(const Relation& relation) const {
  const auto found = owners_.find(get_relation_key(relation, scope_.project.target, dialect_));
  return found == owners_.end() ? nullptr
                                : std::ranges::max(found->second, {}, &Node::has_relation);
}

PredictedRelation ProjectAnalysis::predict_relation(Session* session, const Node& reader,
                                                    const Relation& relation) {
  const Node* owner = find_owner(reader, relation);
  if (owner == nullptr) {
    const SchemaPointer stored = find_stored_schema(session, relation);
    const bool may_change =
        hazards_.may_change_table(relation.identifier) ||
        (relation.schema.empty() && built_names_.contains(to_lower(relation.identifier)));
    return {.schema = may_change ? make_uncertain_schema(stored) : stored};
  }
  if (owner->type == ResourceType::Source) {
    return {.node = owner, .schema = analyze_node(*owner).schema};
  }
  // A seed has no parents, so analysing it cannot lead back to `reader`.
  const bool is_built_earlier =
      std::ranges::contains(get_parents(reader), owner) ||
      (owner->type == ResourceType::Seed && owner != &reader && get_parents(*owner).empty());
  if (!is_built_earlier) {
    return {.node = owner, .schema = make_uncertain_schema(find_stored_schema(session, relation))};
  }
  const bool is_deferred = scope_.deferred.contains(owner->unique_id) && session != nullptr &&
                           !session->find_relation(relation);
  return {
      .node = owner,
      .schema = analyze_node(*owner).schema,
      .existence = is_deferred || owner->is_ephemeral() ? Existence::Absent : Existence::Present};
}

SchemaPointer ProjectAnalysis::find_stored_schema(Session* session, const Relation& relation) {
  return to_source_schema(scope_.project.target.adapter->dialect,
                          stored_schemas_.find_schema(session, relation));
}

SchemaPointer ProjectAnalysis::find_file_schema(Session* session, const std::string& location) {
  return to_source_schema(scope_.project.target.adapter->dialect,
                          stored_schemas_.find_file_schema(session, location));
}

void ProjectAnalysis::save_catalog() {
  if (warehouse_ != nullptr) {
    stored_schemas_.save_catalog();
  }
}

}  // namespace drumlin
