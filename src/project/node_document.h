#pragma once

#include <string>
#include <string_view>

#include "project/node.h"

// Serializes a node in the format of dbt's manifest, schema version 12.
namespace drumlin {

/// Returns a new dict that shares no data with `node`. It is used for `model`, the entries of
/// `graph` and the output of `ls`.
Value make_node_document(const Node& node);

/// Returns the entry `key` of that dict without building the others, or undefined if the node's
/// type has no such key.
Value get_node_field(const Node& node, std::string_view key);

/// Appends the node's document to `out` as a JSON object, with the entries of `additions` (such as
/// `compiled_code`).
void append_node_json(std::string& out, const Node& node, const Dict& additions = {});

}  // namespace drumlin
