#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "sql/analysis/dependency_graph.h"

namespace drumlin {

enum class FollowedInputs : std::uint8_t { All, Values };

/// Calls `visit` for each strongly connected component that the outputs or the rows of `graph`
/// reach, after the components of its inputs. Only a recursive CTE makes one of several nodes.
void visit_components(
    const DependencyGraph& graph, FollowedInputs followed_inputs,
    const std::function<void(std::span<const DependencyGraph::NodeIndex> component)>& visit);

}  // namespace drumlin
