#include "cli/command_context.h"

#include <fmt/format.h>

#include <algorithm>

#include "artifacts/manifest_file.h"
#include "common/log.h"
#include "reporting/summary.h"

namespace drumlin {
namespace {

std::vector<ResourceType> parse_resource_types(const std::vector<std::string>& names,
                                               const std::vector<ResourceType>& all,
                                               const std::vector<ResourceType>& defaults) {
  std::vector<ResourceType> types;
  for (const std::string& name : names) {
    if (const std::optional<ResourceType> type = parse_resource_type(name)) {
      types.push_back(*type);
    } else {
      types.append_range(name == "all" ? all : defaults);
    }
  }
  return types;
}

void warn_if_state_is_overwritten(const Options& options) {
  const auto state = options.get_project_path("state");
  if (std::error_code ignored_error;
      state && equivalent(*state, options.get_target_directory(), ignored_error)) {
    emit_event(
        {.level = Level::Warn,
         .name = "WarnStateTargetEqual",
         .message = fmt::format(
             "The state and target directories are the same: '{}'. Every command replaces the "
             "state, so use --target-path, or compare with a copy.",
             options.get_value("state").to_str())});
  }
}

}  // namespace

const Workspace& CommandContext::load_workspace(const Workspace::ProjectHandler& before_parsing) {
  const Workspace& workspace = workspace_.emplace(options_.get_invocation(), before_parsing);
  report_project_size(workspace.project, workspace.manifest);
  warn_if_state_is_overwritten(options_);
  return workspace;
}

SelectionRequest CommandContext::make_selection_request(std::vector<ResourceType> types,
                                                        Warehouse* warehouse) const {
  return {.select = options_.get_strings("select"),
          .exclude = options_.get_strings("exclude"),
          .selector = options_.get_string("selector"),
          .indirect_selection = options_.get_value("indirect_selection").to_str(),
          .state = options_.get_project_path("state"),
          .types = std::move(types),
          .find_stale = [this, warehouse] { return find_stale_nodes(*workspace_, warehouse); }};
}

std::vector<NodeIndex> CommandContext::select_node_indexes(std::vector<ResourceType> types,
                                                           Warehouse* warehouse) const {
  return select_nodes(workspace_->project, workspace_->graph,
                      make_selection_request(std::move(types), warehouse));
}

void CommandContext::write_manifest(const StringMap<std::string>& compiled_code) const {
  if (options_.get_bool("write_json")) {
    drumlin::write_manifest(workspace_->project, workspace_->graph, compiled_code);
  }
}

std::vector<ResourceType> select_resource_types(const Options& options,
                                                const std::vector<ResourceType>& all,
                                                const std::vector<ResourceType>& defaults) {
  const std::vector<std::string> names = options.get_strings("resource_types");
  const auto included = names.empty() ? defaults : parse_resource_types(names, all, defaults);
  const auto excluded =
      parse_resource_types(options.get_strings("exclude_resource_types"), all, defaults);
  std::vector<ResourceType> selected = all;
  std::erase_if(selected, [&](ResourceType type) {
    return !std::ranges::contains(included, type) || std::ranges::contains(excluded, type);
  });
  return selected;
}

}  // namespace drumlin
