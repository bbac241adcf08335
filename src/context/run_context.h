#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "common/once.h"
#include "context/runtime_macro_calls.h"
#include "project/manifest.h"
#include "project/project.h"

namespace drumlin {

class RefreshStore;
struct LogicTracker;
struct TestProofs;

/// An ephemeral model's compiled SQL, and the ephemeral models that it references.
struct EphemeralSql {
  std::string query;
  std::vector<const Node*> parents;
  std::shared_ptr<const SourceMap> source_map;
};

/// The mutable state that the nodes of one command share. The members that describe stored
/// relations are valid for one warehouse only.
struct RunContext {
  /// Templates may modify `graph`, and packages store state in it, so the whole command shares one
  /// instance. This mutex serializes the templates that have accessed it, and guards the next three
  /// members.
  std::mutex graph_mutex;
  Value graph;
  Value selected_resources;
  std::set<std::string> emitted_warnings;  ///< Of `adapter.emit_warning_once`.
  RuntimeMacroCalls runtime_macro_calls;

  std::mutex ephemerals_mutex;
  StringMap<EphemeralSql> ephemerals;  ///< By unique id.

  /// The unique ids of the nodes that use each relation name.
  OnceCell<StringMap<std::vector<std::string>>> relation_owners;
  /// For each schema, the name of the `dbt_scd_id` column of each recorded snapshot table.
  OnceMap<std::string, StringMap<std::string>> snapshot_id_columns;

  /// The lowercase names of the tables at either end of a foreign key.
  OnceCell<std::set<std::string>> foreign_key_tables;
  std::mutex foreign_key_build_mutex;

  OnceCell<LogicTracker> logic_tracker;  ///< Empty before `begin_logic_tracking`.
  OnceCell<TestProofs> test_proofs;
  OnceCell<RefreshStore> refresh_store;  ///< Empty unless the command tracks changes.
};

/// The inputs of one command, which are read-only while its nodes run, and its RunContext.
struct RunScope {
  const Project& project;
  const Manifest& manifest;
  std::vector<std::string> selected;  ///< Unique ids, for `selected_resources`.
  /// Under `--defer`: the saved state's relation for each unselected node, by unique id.
  StringMap<Relation> deferred;
  /// Under `--defer`: returns dbt's `make_defer_relation` dict for any node, or an undefined value.
  std::function<Value(const Node&)> find_defer_relation;
  std::shared_ptr<RunContext> run_context = std::make_shared<RunContext>();
};

}  // namespace drumlin
