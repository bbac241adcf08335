#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "value/value.h"

// Token-level scans of source code for calls of `ref`, `source` and `config`.
namespace drumlin {

/// The named arguments of a template's first `config(...)` as dbt records them unrendered: a
/// string literal as its text, all else as source code. Empty if there is no such call.
Dict extract_unrendered_config(std::string_view code);

/// Whether every tag of the template is a `ref`, `source` or `config` call with literal arguments.
/// dbt reads such a model without rendering it, and so records its config as values.
bool has_only_literal_calls(std::string_view code);

/// Returns the arguments of each `config(...)` as dbt's static parser reads them: escape sequences
/// in strings are not decoded. Requires `has_only_literal_calls(code)`.
std::vector<Dict> read_literal_config_calls(std::string_view code);

struct PythonCall {
  std::string expression;  ///< `ref('orders')`, on one line.
  int line = 0;
  /// `config` for `dbt.config.get` or `meta` for `dbt.config.meta_get`, whose `expression` is the
  /// list of its arguments. Empty for other calls.
  std::string_view setting_kind;
};

/// Returns the calls of `dbt.ref`, `dbt.source`, `dbt.config` and its methods in a Python model.
std::vector<PythonCall> find_python_calls(std::string_view code);

}  // namespace drumlin
