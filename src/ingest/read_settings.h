#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "value/value.h"

namespace drumlin {

/// The settings that resolve an ambiguous file. Where one is unset, the file must leave one
/// reading.
struct ReadSettings {
  std::optional<std::string> delimiter;
  std::optional<int> skip_rows;  ///< The number of lines above the header.
  std::optional<char> decimal_separator;
  std::optional<std::string> date_format;  ///< For `strptime`.
  std::optional<std::string> encoding;
  /// Selects dbt's rules for seeds: the word null is a null even in text, and text keeps a space
  /// that follows the delimiter.
  bool is_seed = false;

  /// `` `NAME` under `meta` `` or `` under `meta.load` ``, for hints.
  std::string describe_setting(std::string_view name) const;
};

inline constexpr std::array<std::string_view, 5> read_setting_names = {
    "delimiter", "skip_rows", "decimal_separator", "date_format", "encoding"};

/// Reads the `read_setting_names` of `block`, and throws for an invalid value.
ReadSettings parse_read_settings(const Value& block, bool is_seed);

/// Returns the text of a `delimiter` setting, and throws if it cannot separate cells.
std::string parse_delimiter(const Value& setting);

}  // namespace drumlin
