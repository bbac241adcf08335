#pragma once

#include <string>
#include <string_view>

#include "context/node_context.h"
#include "project/node.h"
#include "project/project.h"

namespace drumlin {

/// Evaluates `expression` from a YAML file, such as `ref('orders')`, and adds its references to
/// `node`. Throws an Error if it contains no reference.
void add_reference(const Project& project, Node& node, const Value& expression,
                   const Location& location);

/// Moves the references and macro dependencies in `record` to `node`.
void add_recorded_references(Node& node, ParseRecord& record);

/// Appends `text` unless `list` already contains it.
void append_unique(std::vector<std::string>& list, std::string_view text);

}  // namespace drumlin
