#include "graph/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/log.h"
#include "graph/name_search.h"
#include "graph/saved_state.h"
#include "graph/selector_methods.h"
#include "graph/selectors_file.h"
#include "project/manifest_sections.h"

namespace drumlin {
namespace {

using Kind = SelectorSpec::Kind;

constexpr std::size_t max_selector_depth = 100;

struct SelectionResult {
  NodeSet nodes;
  /// `nodes` plus the tests that have only some of their parents in `nodes`. Such a test is
  /// selected when a set operation adds its remaining parents.
  NodeSet with_candidates;
};

NodeSet apply_set_operation(Kind kind, const std::vector<SelectionResult>& parts,
                            NodeSet SelectionResult::* member) {
  if (parts.empty()) {
    return {};
  }
  NodeSet result = parts.front().*member;
  for (const SelectionResult& part : std::span(parts).subspan(1)) {
    if (kind == Kind::Union) {
      result.append_range(part.*member);
    } else {
      result = (kind == Kind::Intersection ? intersect_node_sets : subtract_node_sets)(
          result, part.*member);
    }
  }
  return kind == Kind::Union && parts.size() > 1 ? to_node_set(std::move(result)) : result;
}

bool is_test(const Node& node) {
  return node.type == ResourceType::Test || node.type == ResourceType::UnitTest;
}

bool has_empty_code(const Node& node) {
  return get_manifest_section(node.type) == "nodes" && node.type != ResourceType::Seed &&
         !node.generic_test && trim_whitespace(node.raw_code).empty();
}

/// Evaluates one `SelectionRequest`.
class NodeSelector {
 public:
  NodeSelector(const Project& project, const Graph& graph, const SelectionRequest& request)
      : project_(project),
        graph_(graph),
        request_(request),
        mode_(parse_indirect_selection(request.indirect_selection)),
        selectors_(read_selectors(project)),
        walker_(graph),
        names_(graph, project.invocation.project_dir),
        state_(project, graph, request.state) {}

  NodeSet resolve_request() {
    if (request_.selector) {
      const auto named = std::ranges::find(selectors_, *request_.selector, &NamedSelector::name);
      if (named == selectors_.end()) {
        throw make_unknown_selector_error(*request_.selector);
      }
      return resolve_selector(*named);
    }
    const auto default_selector = std::ranges::find_if(selectors_, &NamedSelector::is_default);
    if (request_.select.empty() && request_.exclude.empty() &&
        default_selector != selectors_.end()) {
      emit_event({.name = "DefaultSelector",
                  .message = "Using default selector " + default_selector->name});
      return resolve_selector(*default_selector);
    }
    return resolve_selector(parse_selection(request_.select, request_.exclude));
  }

 private:
  NodeSet resolve_selector(const SelectorSpec& spec) {
    NodeSet nodes = evaluate_spec(spec).nodes;
    std::erase_if(nodes, [&](NodeIndex index) {
      const Node& node = graph_.get_node(index);
      return !std::ranges::contains(request_.types, node.type) ||
             (!request_.include_empty && has_empty_code(node));
    });
    return nodes;
  }

  const NodeSet& resolve_selector(const NamedSelector& selector) {
    if (const auto cached = selector_cache_.find(selector.name); cached != selector_cache_.end()) {
      return cached->second;
    }
    const bool is_circular = std::ranges::contains(selector_chain_, selector.name);
    selector_chain_.push_back(selector.name);
    if (is_circular || selector_chain_.size() > max_selector_depth) {
      throw Error(Location{"selectors.yml"},
                  is_circular ? "Circular dependency detected in selector: " +
                                    join_strings(selector_chain_, " --> ")
                              : fmt::format("selector references are nested more than {} deep",
                                            max_selector_depth));
    }
    NodeSet nodes = resolve_selector(selector.spec);
    selector_chain_.pop_back();
    return selector_cache_[selector.name] = std::move(nodes);
  }

  Error make_unknown_selector_error(const std::string& name) const {
    std::vector<std::string> names;
    names.reserve(selectors_.size());
    for (const NamedSelector& selector : selectors_) {
      names.push_back(selector.name);
    }
    return Error(fmt::format("Could not find selector named {}", name))
        .with_hint(names.empty()
                       ? "selectors are defined in selectors.yml, in the project directory"
                       : "selectors.yml has " + join_strings(names, ", "));
  }

  SelectionResult evaluate_spec(const SelectorSpec& spec) {
    const IndirectSelection mode = spec.indirect.value_or(mode_);
    if (spec.kind == Kind::Criterion) {
      NodeSet nodes = apply_graph_operators(spec.criterion, find_matching_nodes(spec.criterion));
      // A named selector has already applied indirect selection.
      if (mode == IndirectSelection::Empty || spec.criterion.method == "selector") {
        return {nodes, nodes};
      }
      return add_indirect_tests(nodes, mode);
    }
    std::vector<SelectionResult> parts;
    parts.reserve(spec.parts.size());
    for (const SelectorSpec& part : spec.parts) {
      parts.push_back(evaluate_spec(part));
    }
    SelectionResult selected{
        apply_set_operation(spec.kind, parts, &SelectionResult::nodes),
        apply_set_operation(spec.kind, parts, &SelectionResult::with_candidates)};
    select_eligible_candidates(selected, mode);
    // An empty `logic:stale` selection is the normal case, so it causes no warning.
    if (spec.criterion_text && selected.nodes.empty() &&
        !spec.criterion_text->contains("logic:stale")) {
      emit_warning("NoNodesForSelectionCriteria",
                   fmt::format("The selection criterion '{}' does not match any enabled nodes",
                               *spec.criterion_text));
    }
    // A difference can remove a candidate and keep the node.
    selected.with_candidates = merge_node_sets(selected.with_candidates, selected.nodes);
    return selected;
  }

  NodeSet find_matching_nodes(const Criterion& criterion) {
    const std::string& method = criterion.method;
    const std::string value = criterion.value.to_str();
    if (method == "fqn") {
      return names_.find_by_fqn(value);
    }
    if (method == "path") {
      return names_.find_by_path(value);
    }
    if (method == "selector") {
      return select_by_selector_pattern(value);
    }
    if (method == "logic") {
      return select_by_logic(value);
    }
    if (method == "state") {
      return state_.select_by_state(value);
    }
    if (method == "result") {
      return state_.select_by_result(value);
    }
    if (method == "source_status") {
      return state_.select_by_source_status(value);
    }
    const NodePredicate predicate =
        make_node_predicate(criterion, project_.get_root_package().name);
    NodeSet found;
    for (NodeIndex index = 0; index < graph_.size(); ++index) {
      if (predicate(graph_.get_node(index))) {
        found.push_back(index);
      }
    }
    return found;
  }

  NodeSet select_by_logic(const std::string& value) {
    if (value != "stale") {
      throw make_invalid_selector_error("logic", value, {"stale"});
    }
    if (!stale_) {
      stale_ = request_.find_stale ? to_node_set(request_.find_stale()) : NodeSet();
    }
    return *stale_;
  }

  NodeSet select_by_selector_pattern(const std::string& pattern) {
    std::optional<NodeSet> found;
    for (const NamedSelector& selector : selectors_) {
      if (matches_pattern(selector.name, pattern)) {
        found = merge_node_sets(found.value_or(NodeSet()), resolve_selector(selector));
      }
    }
    if (!found) {
      throw make_unknown_selector_error(pattern);
    }
    return *found;
  }

  NodeSet apply_graph_operators(const Criterion& criterion, const NodeSet& matched) {
    if (criterion.childrens_parents) {
      return walker_.collect_ancestors(walker_.collect_descendants(matched));
    }
    return merge_node_sets(
        criterion.parents ? walker_.collect_ancestors(matched, criterion.parents_depth) : matched,
        criterion.children ? walker_.collect_descendants(matched, criterion.children_depth)
                           : matched);
  }

  SelectionResult add_indirect_tests(const NodeSet& nodes, IndirectSelection mode) {
    NodeSet tests = subtract_node_sets(walker_.collect_descendants(nodes, 1), nodes);
    std::erase_if(tests, [&](NodeIndex index) { return !is_test(graph_.get_node(index)); });
    NodeSet with_candidates = merge_node_sets(nodes, tests);
    if (mode == IndirectSelection::Eager) {
      return {with_candidates, with_candidates};
    }
    const bool includes_sources = mode == IndirectSelection::Buildable;
    return {merge_node_sets(nodes, filter_eligible_tests(tests, nodes, mode, includes_sources)),
            std::move(with_candidates)};
  }

  void select_eligible_candidates(SelectionResult& selected, IndirectSelection mode) {
    if (mode == IndirectSelection::Cautious || mode == IndirectSelection::Buildable) {
      const NodeSet candidates = subtract_node_sets(selected.with_candidates, selected.nodes);
      selected.nodes = merge_node_sets(
          selected.nodes, filter_eligible_tests(candidates, selected.nodes, mode, false));
    }
  }

  /// Returns the `tests` whose parents are all in `selected` or, in buildable mode, upstream of it.
  NodeSet filter_eligible_tests(NodeSet tests, const NodeSet& selected, IndirectSelection mode,
                                bool includes_sources) {
    std::optional<NodeSet> upstream;
    const auto is_available = [&](NodeIndex parent) {
      if (contains_node(selected, parent) ||
          (includes_sources && graph_.get_node(parent).type == ResourceType::Source)) {
        return true;
      }
      if (mode == IndirectSelection::Buildable && !upstream) {
        upstream = walker_.collect_ancestors(selected);
      }
      return upstream && contains_node(*upstream, parent);
    };
    std::erase_if(tests, [&](NodeIndex test) {
      return !std::ranges::all_of(graph_.get_parents(test), is_available);
    });
    return tests;
  }

  const Project& project_;
  const Graph& graph_;
  const SelectionRequest& request_;
  IndirectSelection mode_;
  std::vector<NamedSelector> selectors_;
  std::map<std::string, NodeSet> selector_cache_;
  std::vector<std::string> selector_chain_;
  GraphWalker walker_;
  NameSearch names_;
  SavedState state_;
  std::optional<NodeSet> stale_;
};

}  // namespace

std::vector<NodeIndex> select_nodes(const Project& project, const Graph& graph,
                                    const SelectionRequest& request) {
  return NodeSelector(project, graph, request).resolve_request();
}

}  // namespace drumlin
