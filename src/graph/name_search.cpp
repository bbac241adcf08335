#include "graph/name_search.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "common/glob.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;
using Parts = std::span<const std::string>;

bool has_wildcard(std::string_view text) {
  return text.find_first_of("*?[]") != std::string_view::npos;
}

/// `orders_v2`, from the last two parts of `shop.orders.v2`.
std::string make_versioned_name(Parts parts) {
  return join_strings(parts.last(std::min<std::size_t>(parts.size(), 2)), "_");
}

bool is_versioned(const Node& node) {
  return node.type == ResourceType::Model && node.version.has_value() && node.fqn.size() > 1;
}

/// A dotted selector, split at its first wildcard part into a literal prefix and a pattern.
class DottedSelector {
 public:
  explicit DottedSelector(const std::string& text) : text_(text), parts_(split_string(text, ".")) {
    literals_ = Parts(parts_.begin(), std::ranges::find_if(parts_, has_wildcard));
    for (const std::string& part : literals_) {
      prefix_ += part + ".";
    }
    pattern_ = join_strings(Parts(parts_).subspan(literals_.size()), ".");
  }

  Parts get_parts() const { return parts_; }
  Parts get_literal_parts() const { return literals_; }

  bool matches_node(const Node& node) const {
    const Parts fqn = node.fqn;
    if (fqn.empty()) {
      return false;
    }
    const std::string& leaf = is_versioned(node) ? fqn[fqn.size() - 2] : fqn.back();
    const bool is_bare_pattern = parts_.size() == 1 && !pattern_.empty();
    return leaf == text_ || (is_bare_pattern && matches_pattern(leaf, pattern_)) ||
           matches_prefix(fqn) || matches_prefix(fqn.subspan(1));
  }

 private:
  bool matches_prefix(Parts fqn) const {
    const std::string dotted = join_strings(fqn, ".");
    if (pattern_.empty()) {
      return (dotted + ".").starts_with(prefix_);
    }
    const auto part_count = static_cast<std::size_t>(std::ranges::count(dotted, '.')) + 1;
    return part_count >= parts_.size() && dotted.starts_with(prefix_) &&
           matches_pattern(dotted.substr(prefix_.size()), pattern_);
  }

  std::string text_;
  std::vector<std::string> parts_;
  Parts literals_;
  std::string prefix_;
  std::string pattern_;
};

void append_unique_index(NodeSet& nodes, NodeIndex node) {
  if (nodes.empty() || nodes.back() != node) {
    nodes.push_back(node);
  }
}

}  // namespace

bool matches_pattern(const std::string& text, const std::string& pattern) {
  return pattern == "*" || fnmatch(pattern.c_str(), text.c_str(), FNM_NOESCAPE) == 0;
}

void NameSearch::index_names() {
  for (const NodeIndex index : non_source_nodes_) {
    const Node& node = graph_.get_node(index);
    for (std::string_view rest : node.fqn) {
      for (std::size_t dot = 0; dot != std::string_view::npos; rest.remove_prefix(dot + 1)) {
        dot = rest.find('.');
        append_unique_index(by_name_part_[rest.substr(0, dot)], index);
      }
    }
    if (is_versioned(node)) {
      by_versioned_name_[make_versioned_name(node.fqn)].push_back(index);
    }
  }
}

NodeSet NameSearch::find_by_fqn(const std::string& selector) {
  if (non_source_nodes_.empty()) {
    for (NodeIndex index = 0; index < graph_.size(); ++index) {
      if (graph_.get_node(index).type != ResourceType::Source) {
        non_source_nodes_.push_back(index);
      }
    }
  }
  if (selector == "*") {
    return non_source_nodes_;
  }
  if (by_name_part_.empty()) {
    index_names();
  }
  const DottedSelector dotted(selector);
  const NodeSet* candidates = &non_source_nodes_;
  for (const std::string& part : dotted.get_literal_parts()) {
    static const NodeSet empty_set;
    const auto entry = by_name_part_.find(part);
    const NodeSet& nodes_with_part = entry == by_name_part_.end() ? empty_set : entry->second;
    candidates = nodes_with_part.size() < candidates->size() ? &nodes_with_part : candidates;
  }
  NodeSet found;
  std::ranges::copy_if(*candidates, std::back_inserter(found), [&](NodeIndex index) {
    return dotted.matches_node(graph_.get_node(index));
  });
  const auto versions = by_versioned_name_.find(make_versioned_name(dotted.get_parts()));
  return versions == by_versioned_name_.end() ? found : merge_node_sets(found, versions->second);
}

void NameSearch::index_paths() {
  for (NodeIndex index = 0; index < graph_.size(); ++index) {
    const Node& node = graph_.get_node(index);
    std::string_view path = node.original_file_path;
    path.remove_prefix(path.starts_with("./") ? 2 : 0);
    append_unique_index(by_path_[""], index);
    for (std::size_t end = 0; end != std::string_view::npos;) {
      end = path.find('/', end + 1);
      append_unique_index(by_path_[path.substr(0, end)], index);
    }
    if (const std::size_t scheme = node.patch_path.find("://"); scheme != std::string::npos) {
      append_unique_index(by_path_[std::string_view(node.patch_path).substr(scheme + 3)], index);
    }
  }
}

NodeSet NameSearch::find_by_path(const std::string& glob) {
  if (glob.empty() || glob.starts_with('/')) {
    throw Error(fmt::format("the path selector '{}' is not relative to the project", glob))
        .with_hint("write it as in models/staging");
  }
  if (by_path_.empty()) {
    index_paths();
  }
  std::vector<std::string> segments = split_string(glob, "/");
  std::erase_if(segments,
                [](const std::string& segment) { return segment.empty() || segment == "."; });
  std::vector<NodeIndex> found;
  for (const fs::path& path :
       expand_glob(project_dir_, segments,
                   {.syntax = GlobSyntax::Python, .skips_unreadable_directories = true})) {
    std::error_code ignored_error;
    if (const auto entry = by_path_.find(path.native());
        entry != by_path_.end() && fs::exists(project_dir_ / path, ignored_error)) {
      found.append_range(entry->second);
    }
  }
  return to_node_set(std::move(found));
}

}  // namespace drumlin
