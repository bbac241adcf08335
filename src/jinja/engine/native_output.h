#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "jinja/engine/syntax_tree.h"

namespace drumlin::engine {

/// The conversion requested by the `as_text`, `as_bool`, `parse_version_number` or `as_native`
/// filter.
enum class Conversion : std::uint8_t { Text, Bool, Number, Literal };

/// Tracks the output of a render to detect whether it consists of a single value.
class NativeOutput {
 public:
  void add_text() { ++fragment_count_; }
  void add_value(const Value& value, const Expression& origin);
  /// Returns `value` as a string. If that string is the entire output, `get_result` applies
  /// `conversion` to it.
  Value mark_conversion(const Value& value, Conversion conversion);

  Value get_result(std::string rendered, const Source& source) const;

 private:
  std::size_t fragment_count_ = 0;
  Value last_;
  const Expression* origin_ = nullptr;
  std::vector<std::pair<Value, Conversion>> conversions_;
};

}  // namespace drumlin::engine
