#include "sql/helper_names.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"

namespace drumlin {

HelperNames::HelperNames(std::span<const Column> user_columns) {
  const auto uses_prefix = [&](const Column& column) {
    return to_lower(column.name).starts_with(prefix_);
  };
  for (int number = 2; std::ranges::any_of(user_columns, uses_prefix); ++number) {
    prefix_ = fmt::format("_drumlin{}_", number);
  }
}

std::string HelperNames::replace_prefix(std::string_view pattern) const {
  return replace_substrings(pattern, default_prefix, prefix_);
}

}  // namespace drumlin
