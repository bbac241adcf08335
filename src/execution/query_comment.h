#pragma once

#include <optional>

#include "adapter/session.h"
#include "project/node.h"
#include "project/project.h"

namespace drumlin {

/// The project's `query-comment`. Thread-safe.
class QueryCommenter {
 public:
  explicit QueryCommenter(const Project& project);

  /// Returns the comment for the statements of `node` or, if it is null, for statements that belong
  /// to no node.
  QueryComment build_comment(const Node* node) const;

 private:
  std::string format_default_comment(const Node* node) const;
  std::string render_custom_comment(const Node* node) const;

  const Project& project_;
  bool enabled_ = true;
  bool append_ = false;
  std::optional<Macro> custom_;
};

/// The name of the connection that belongs to no node.
inline constexpr const char* main_connection_name = "master";

/// Creates a synthetic node in the root project, for templates that belong to no node.
Node make_operation_node(const Project& project, std::string name, std::string unique_id);

}  // namespace drumlin
