#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "jinja/template.h"
#include "sql/lexer.h"

namespace drumlin {

/// A static summary of a template, computed without rendering it. It excludes comments, whitespace,
/// `config(...)` and the branches that only an incremental run takes.
struct TemplateSummary {
  struct Name {
    std::string qualifier;  ///< The name before the dot, or the namespace of a dispatch.
    std::string name;
  };

  std::string text;
  std::vector<Name> names;  ///< Any of them may be a macro.
  std::vector<Name> dispatches;
  std::vector<std::string> variables;
  std::vector<std::string> environment;
  std::vector<std::string> strings;
  bool computes_variable_names = false;
  bool uses_random = false;
};

/// `part` is a view into the source's text.
TemplateSummary summarize_template(const Source& source, std::string_view part, LexicalRules rules);

}  // namespace drumlin
