#pragma once

#include <optional>
#include <string_view>

#include "jinja/source_map.h"
#include "project/node.h"
#include "project/project.h"

// Finds the lines that define a node and its settings. These functions read the files again, so
// call them only to report an error.
namespace drumlin {

/// Returns the line that defines `node`.
SourcePosition locate_node(const Project& project, const Node& node);

/// Returns where the node's own file or its properties set `setting` to a value that contains
/// `value`. Returns nullopt if the setting is inherited from dbt_project.yml or computed.
std::optional<SourcePosition> locate_setting(const Project& project, const Node& node,
                                             std::string_view setting, std::string_view value);

/// Returns an error at `position`.
Error make_error_at(SourcePosition position, ErrorCode code, std::string message);

}  // namespace drumlin
