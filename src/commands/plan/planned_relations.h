#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/schema_hazards.h"
#include "analysis/template_session.h"
#include "compiler/node_run.h"

namespace drumlin {

/// The predicted state of a node's parents after the run has built them.
struct PlannedInputs {
  /// The parents that the run replaces, each of which is substituted by a query.
  std::vector<const Node*> replaced;
  const Node* unbuilt = nullptr;  ///< An upstream node whose columns are unknown until it is built.
  const Node* changing =
      nullptr;  ///< An upstream node that the run changes, but that can only be read as stored.
  /// An upstream node that the run creates, or whose columns it may change.
  const Node* reshaped = nullptr;
  /// An upstream node that is substituted by an empty query with its new columns.
  const Node* placeholder = nullptr;
};

/// The predicted state of one node's relation after the run.
struct PlannedRelation {
  /// Why its children's view of it may be inaccurate. If `placeholder` is the node itself, they
  /// read an empty query with the columns of `schema`.
  PlannedInputs inputs;
  SchemaPointer schema;  ///< Null if its columns stay as they are stored.
  /// A query for its rows, from `substitute_parents`. Without one, they are read as stored.
  std::optional<std::string> query;
};

/// The predicted relations of the nodes planned so far, against which their children are planned.
/// Thread-safe.
class PlannedRelations {
 public:
  PlannedRelations(const RunScope& scope, std::span<const Node* const> selected);

  PlannedInputs get_inputs(const Node& node);
  void record_relation(const Node& node, PlannedRelation relation);
  /// Whether the children of `node` read an empty query with its planned columns.
  bool is_placeholder(const Node& node);

  /// Returns the state that `relation` will have when `reader` is built, as far as the run changes
  /// it. The schema is null if `reader` reads the relation as it is stored.
  PredictedRelation predict_relation(const Node& reader, const Relation& relation);
  /// Returns the columns that `relation` has now, or null if it does not exist.
  SchemaPointer find_stored_schema(Session& session, const Relation& relation);
  /// Whether something that is not planned, such as a hook, may change the columns of `relation`.
  bool may_change_unplanned(const Node& reader, const Relation& relation);

  /// Returns `query` with each of `inputs.replaced` renamed to its CTE, or nullopt if that needs a
  /// syntax tree and `query` is opaque.
  std::optional<std::string> substitute_parents(const std::string& query,
                                                const PlannedInputs& inputs) const;
  /// Returns `query`, from `substitute_parents`, preceded by the CTEs that it reads.
  std::string prepend_parents(const std::string& query, const PlannedInputs& inputs);

 private:
  const Node* find_selected_node(const Relation& relation) const;
  /// Returns null if `node` has not been planned. A recorded relation never changes.
  const PlannedRelation* find_planned_relation(const Node& node);

  const RunScope& scope_;
  const Dialect& dialect_;
  StringMap<const Node*> selected_by_key_;  ///< By `get_relation_key`.
  StoredSchemas stored_schemas_;
  OnceCell<SchemaHazards> hazards_;
  std::mutex mutex_;
  std::unordered_map<const Node*, PlannedRelation> relations_;
};

}  // namespace drumlin
