#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/json_string.h"
#include "value/value.h"

namespace drumlin {

/// Throws an Error with `path` and the line number if `text` is malformed or nested too deeply.
Value parse_json(std::string_view text, std::string_view path = "");

struct JsonStyle {
  bool sort_keys = false;
  std::optional<int> indent;
  /// Writes values that JSON cannot represent as strings (dates in ISO format). If false, they are
  /// rejected, as in Python.
  bool objects_as_text = true;
};

/// Returns the same text as Python's `json.dumps`.
std::string to_json(const Value& value, const JsonStyle& style = {});

/// Appends compact JSON in UTF-8, for artifacts. Undefined is written as null.
void append_json(std::string& out, const Value& value);

}  // namespace drumlin
