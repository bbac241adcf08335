#pragma once

#include <functional>
#include <string>

#include "graph/selector_spec.h"
#include "project/node.h"

namespace drumlin {

/// Throws an Error unless `name` is a selection method.
void check_method_name(const std::string& name);

using NodePredicate = std::function<bool(const Node&)>;

/// Returns the predicate for a method that depends only on the node, which excludes `fqn`, `path`,
/// `logic`, `selector`, `state`, `result` and `source_status`. Throws an Error if `criterion.value`
/// is invalid for the method.
NodePredicate make_node_predicate(const Criterion& criterion, const std::string& root_package);

/// Returns the Error for a `value` of `method` that is not one of `choices`.
Error make_invalid_selector_error(std::string_view method, const std::string& value,
                                  const std::vector<std::string>& choices);

}  // namespace drumlin
