#pragma once

#include <optional>
#include <vector>

#include "cli/options.h"
#include "graph/selection.h"
#include "workspace/workspace.h"

namespace drumlin {

/// The options of the running command, and the owner of its workspace, which outlives the handler.
class CommandContext {
 public:
  explicit CommandContext(Options options) : options_(std::move(options)) {}

  const Options& get_options() const { return options_; }
  /// For `retry`, which runs the handler of another command. Call it before `load_workspace`.
  void set_options(Options options) { options_ = std::move(options); }

  /// Loads the project and reports its size. Call it once, before any of the functions below.
  const Workspace& load_workspace(const Workspace::ProjectHandler& before_parsing = {});

  /// Builds the request for the selection flags, restricted to `types`. `logic:stale` passes
  /// `warehouse` to `find_stale_nodes`.
  SelectionRequest make_selection_request(std::vector<ResourceType> types,
                                          Warehouse* warehouse = nullptr) const;
  std::vector<NodeIndex> select_node_indexes(std::vector<ResourceType> types,
                                             Warehouse* warehouse = nullptr) const;

  /// Writes manifest.json, unless `--no-write-json` is set.
  void write_manifest(const StringMap<std::string>& compiled_code = {}) const;

 private:
  Options options_;
  std::optional<Workspace> workspace_;
};

/// Filters `all` by `--resource-type` and `--exclude-resource-type`. `defaults` applies if
/// `--resource-type` is absent or has the value `default`.
std::vector<ResourceType> select_resource_types(const Options& options,
                                                const std::vector<ResourceType>& all,
                                                const std::vector<ResourceType>& defaults);

}  // namespace drumlin
