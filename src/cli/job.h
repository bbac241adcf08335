#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "cli/command_context.h"
#include "execution/executor.h"

namespace drumlin {

/// Which artifacts a command writes to the target directory.
enum class ArtifactLevel : std::uint8_t {
  None,  ///< No manifest.json, so that an existing one with compiled SQL is preserved.
  Manifest,
  Results,  ///< manifest.json and run_results.json; for read-only commands.
  Journal,  ///< As `Results`, plus a journal until run_results.json is written.
};

/// How a command uses the warehouse.
enum class WarehouseAccess : std::uint8_t {
  ReadWrite,
  ReadOnly,  ///< Statements that modify the warehouse are rejected.
  OnDemand,  ///< As `ReadWrite`, for a command that may not connect at all.
  Offline,   ///< Every connection is rejected.
};

/// The life cycle shared by the commands that run nodes: journal, selection, execution and
/// artifacts.
class Job {
 public:
  /// Loads the project.
  explicit Job(CommandContext& context, ArtifactLevel artifact_level = ArtifactLevel::Journal,
               WarehouseAccess access = WarehouseAccess::ReadWrite);

  const CommandContext& get_command_context() const { return context_; }
  const Options& get_options() const { return context_.get_options(); }
  const Workspace& get_workspace() const { return workspace_; }
  const Project& get_project() const { return workspace_.project; }
  Warehouse& get_warehouse() const { return *warehouse_; }
  const RunScope& get_scope() const { return scope_; }
  /// Returns the run settings that the flags specify, without a journal.
  RunSettings get_run_settings() const;

  /// Returns the nodes of `types` that the flags select or, under `retry`, the pending nodes.
  std::vector<NodeIndex> select_node_indexes(std::vector<ResourceType> types) const;
  std::vector<const Node*> get_nodes(std::span<const NodeIndex> indexes) const;
  /// Returns the directory of `--defer-state`, else of `--state`. Throws an Error if neither is
  /// set.
  std::filesystem::path get_state_directory() const;

  /// Sets the selection and the deferred relations of the scope. `run_nodes` calls it.
  void prepare_scope(std::span<const Node* const> nodes);
  /// Runs `schedule`; call it at most once. The results point to the schedule's nodes, which must
  /// outlive the call of `finish_run`.
  const RunReport& run_nodes(const Schedule& schedule, const Task& task);
  /// Closes the warehouse and writes the artifacts. Returns the exit code.
  int finish_run();
  /// Calls `finish_run`, then prints dbt's end-of-run summary.
  int finish_with_summary();
  /// Calls `finish_run`, then `report_results` if no node failed. Otherwise reports the first
  /// failure and returns exit code 2.
  int finish_or_fail(const std::function<void()>& report_results);

 private:
  const CommandContext& context_;
  bool writes_manifest_;
  bool writes_results_;
  std::unique_ptr<Journal> journal_;
  std::unique_ptr<Warehouse> warehouse_;
  const Workspace& workspace_;
  RunScope scope_;
  Execution execution_;
};

/// Implements `run`, `seed`, `snapshot`, `test` and `build`: builds or tests the selected nodes.
int build_selected_nodes(CommandContext& context, std::vector<ResourceType> types,
                         Schedule (*build_schedule)(const Graph&, std::span<const NodeIndex>));

}  // namespace drumlin
