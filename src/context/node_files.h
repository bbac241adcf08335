#pragma once

#include <filesystem>
#include <string_view>

#include "project/node.h"
#include "project/project.h"

namespace drumlin {

/// Returns the path of the node's SQL file under `subdirectory` (`compiled` or `run`) of the target
/// directory. Each `variant` has a separate file, in a directory named after the node's file.
std::filesystem::path get_node_output_path(const Project& project, const Node& node,
                                           std::string_view subdirectory,
                                           std::string_view variant = "");

}  // namespace drumlin
