#pragma once

#include <optional>
#include <string_view>

#include "compiler/template_words.h"
#include "project/manifest.h"
#include "project/project.h"

namespace drumlin {

/// Returns the hooks and the `sql_header` of `node`, or its code if it is a project hook.
std::vector<std::string> get_all_hook_templates(const Node& node);

/// Finds the hooks and macros that can give a relation other columns than those of its query, or
/// than those that it has now. It reads their text, and does not run them. Thread-safe.
class SchemaHazards {
 public:
  SchemaHazards(const Project& project, const Manifest& manifest);

  /// Whether a hook, a custom materialization or a macro override may change the columns of `node`.
  bool may_change_columns(const Node& node) const;
  /// Whether a hook may create or alter a table named `identifier`.
  bool may_change_table(std::string_view identifier) const;
  /// Whether a hook may create a function named `name`.
  bool may_create_function(std::string_view name) const;
  /// Whether the materialization of `node` may replace `word` in its query before running it.
  bool may_replace_word(const Node& node, std::string_view word) const;

 private:
  bool has_custom_build(const Node& node) const;

  const Project& project_;
  /// Whether each distinct hook may change the columns of the node that it belongs to.
  StringMap<bool> changes_own_table_;
  std::vector<TemplateWords> function_words_;  ///< Of each hook that may create a function.
  std::optional<TemplateWords> ddl_words_;  ///< Of all the hooks that may create or alter a table.
};

}  // namespace drumlin
