#pragma once

#include <string_view>

#include "project/node.h"

namespace drumlin {

/// Returns the field `key` of a metric, semantic model or saved query in the manifest's format,
/// with defaults applied. `Node::extra` contains the raw YAML, including shorthand forms.
Value get_semantic_field(const Node& node, std::string_view key);

/// Returns a column's `dimension` or `entity` in the manifest's format.
Value get_semantic_role(const ColumnInfo& column, std::string_view key);

}  // namespace drumlin
