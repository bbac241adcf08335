#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "analysis/node_analysis.h"
#include "analysis/schema_hazards.h"
#include "analysis/template_session.h"
#include "compiler/node_run.h"
#include "jinja/source_map.h"
#include "sql/binder/bound_query.h"

namespace drumlin {

struct AnalysisOptions {
  bool finds_errors = true;
  bool traces_lineage = false;
  /// Suppresses what templates log, for a command that has already rendered them.
  bool is_silent = false;
};

/// Renders and binds nodes against the columns that their parents will have after a build, whether
/// or not those are built. It only reads the warehouse. Thread-safe.
class ProjectAnalysis {
 public:
  /// `warehouse` must be read-only. If it is null, sources are known from the saved catalog and
  /// from their declared columns.
  ProjectAnalysis(const RunScope& scope, Warehouse* warehouse, AnalysisOptions options);

  /// Analyses `nodes` and their ancestors in parallel.
  void analyze_nodes(std::span<const Node* const> nodes);
  /// Returns the analysis of `node`, after analysing it and its ancestors if necessary.
  const NodeAnalysis& analyze_node(const Node& node);

  /// Returns the state that `relation` will have when `reader` is built. The parents of `reader`
  /// are analysed if necessary. `session` is null if the command is offline.
  PredictedRelation predict_relation(Session* session, const Node& reader,
                                     const Relation& relation);

  /// Returns the node that builds `relation`, or else a source that names it, or null. If there are
  /// several, it prefers a parent of `reader`.
  const Node* find_owner(const Node& reader, const Relation& relation) const;

  /// See StoredSchemas. The types are those of `get_dialect`.
  SchemaPointer find_stored_schema(Session* session, const Relation& relation);
  SchemaPointer find_file_schema(Session* session, const std::string& location);
  /// Like `find_owner`, for a reader that may not be in the manifest.
  const Node* find_relation_owner(const Relation& relation) const;

  /// Saves the columns that were read from the warehouse, for a later offline analysis.
  void save_catalog();

  const RunScope& get_scope() const { return scope_; }
  /// The dialect in which the project is written.
  const Dialect& get_dialect() const { return dialect_; }
  const AnalysisOptions& get_options() const { return options_; }
  const SchemaHazards& get_hazards() const { return hazards_; }
  /// The value of `flags` in a build, by which some templates choose their SQL.
  const Value& get_build_flags() const { return build_flags_; }
  std::span<const Node* const> get_parents(const Node& node) const {
    return entries_.at(&node).parents;
  }

 private:
  struct Entry {
    std::vector<const Node*> parents;
    std::mutex mutex;
    std::atomic<bool> is_analyzed = false;
    NodeAnalysis analysis;
  };

  void analyze_once(const Node& node);
  std::unique_ptr<Session> acquire_session();
  void release_session(std::unique_ptr<Session> session);

  const RunScope& scope_;
  const Dialect& dialect_;
  Warehouse* warehouse_;
  AnalysisOptions options_;
  SchemaHazards hazards_;
  StoredSchemas stored_schemas_;
  Value build_flags_;
  std::unordered_map<const Node*, Entry> entries_;
  StringMap<std::vector<const Node*>> owners_;  ///< By `get_relation_key`.
  StringMap<const Node*> built_names_;          ///< By lower-case identifier.
  std::mutex sessions_mutex_;
  std::vector<std::unique_ptr<Session>> idle_sessions_;
};

}  // namespace drumlin
