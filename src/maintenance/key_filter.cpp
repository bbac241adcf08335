#include "maintenance/key_filter.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"

namespace drumlin::maintenance {

std::string get_key_column_name(std::size_t key_index) {
  return fmt::format("_drumlin_key_{}", key_index);
}

std::string KeyFilter::render_range_conditions(std::span<const KeyValue> values) const {
  std::string conditions;
  for (const KeyValue& value : values) {
    if (const auto range = ranges.find(value.key_index); range != ranges.end()) {
      conditions += fmt::format("{0} >= {1} and {0} <= {2} and ", value.sql, range->second.first,
                                range->second.second);
    }
  }
  return conditions;
}

std::optional<std::string> KeyFilter::render_condition(const Syntax& syntax,
                                                       std::span<const KeyValue> values) const {
  if (render_bucket_filter) {
    const auto first = std::ranges::find(values, std::size_t{0}, &KeyValue::key_index);
    return first == values.end()
               ? std::nullopt
               : std::optional(fmt::format("({})", render_bucket_filter(first->sql)));
  }
  std::vector<std::string> equalities;
  for (const KeyValue& value : values) {
    const std::string key = "_drumlin_keys." + get_key_column_name(value.key_index);
    equalities.push_back(value.may_be_null && has_nulls[value.key_index]
                             ? syntax.render_null_safe_equality(value.sql, key)
                             : fmt::format("{} = {}", value.sql, key));
  }
  if (equalities.empty()) {
    return std::nullopt;
  }
  return fmt::format("exists (select 1 from {} as _drumlin_keys where {})", table,
                     join_strings(equalities, " and "));
}

}  // namespace drumlin::maintenance
