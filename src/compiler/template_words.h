#pragma once

#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "project/macro_table.h"
#include "project/node.h"

namespace drumlin {

/// The lower-case words of templates and of every user macro that they may call. It shows what a
/// template could do in any of its branches, without rendering it.
class TemplateWords {
 public:
  TemplateWords(const MacroTable& macros, std::vector<std::string> templates);

  bool contains_any(std::initializer_list<std::string_view> candidates) const;
  /// Whether `name` is one of the words, or could be built from one, as in `{{ this.name }}_old`.
  bool may_produce_name(std::string_view name) const;
  /// Whether a word starts a statement that changes rows.
  bool may_write_rows() const;
  /// Whether rendering may query the warehouse.
  bool may_query_warehouse() const;

 private:
  std::set<std::string, std::less<>> words_;
};

/// The runs of letters, digits and underscores in `text`.
std::vector<std::string_view> split_words(std::string_view text);

/// The templates of `node`'s hooks under `setting`, which is `pre-hook` or `post-hook`.
std::vector<std::string> get_hook_templates(const Node& node, std::string_view setting);

}  // namespace drumlin
