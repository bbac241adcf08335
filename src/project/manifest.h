#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "common/text.h"
#include "project/node.h"

namespace drumlin {

struct DocBlock {
  std::string unique_id;
  std::string name;
  std::string package;
  std::string path;
  std::string original_file_path;
  std::string contents;
};

/// Every node of a project. Read-only after parsing, and therefore thread-safe.
class Manifest {
 public:
  explicit Manifest(std::string root_package) : root_package_(std::move(root_package)) {}
  Manifest(Manifest&&) noexcept = default;
  Manifest& operator=(Manifest&&) = default;

  /// Adds an enabled node and returns a stable reference to it. Throws if its unique id is a
  /// duplicate.
  Node& add_node(Node node);

  const std::deque<Node>& get_nodes() const { return nodes_; }
  std::deque<Node>& get_nodes() { return nodes_; }
  const std::string& get_root_package_name() const { return root_package_; }

  /// Each lookup returns null for a missing or disabled node. Names are resolved relative to
  /// `from_package`; `find_ref` throws if a name is ambiguous among other packages.
  const Node* find_node(std::string_view unique_id) const;
  const Node* find_ref(const RefCall& call, std::string_view from_package) const;
  const Node* find_source(const SourceCall& call, std::string_view from_package) const;
  const Node* find_function(const RefCall& call, std::string_view from_package) const;

  std::vector<Node> disabled;
  /// Tests of a missing or disabled node. They never run, yet dbt lists them under `nodes`.
  std::vector<Node> detached_tests;
  std::vector<DocBlock> docs;
  Dict groups;  ///< By unique id, in the manifest's form.
  bool ref_prefers_own_package = false;

 private:
  std::string root_package_;
  std::deque<Node> nodes_;
  StringMap<const Node*> by_id_;
  StringMap<std::vector<const Node*>> by_name_;
};

}  // namespace drumlin
