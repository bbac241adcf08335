#include "project/setting_parsers.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.h"
#include "common/text.h"

namespace drumlin {

std::size_t parse_enum_setting(std::string_view setting, std::string_view value,
                               std::initializer_list<std::string_view> choices) {
  if (const auto* found = std::ranges::find(choices, value); found != choices.end()) {
    return static_cast<std::size_t>(found - choices.begin());
  }
  const std::vector<std::string> names(choices.begin(), choices.end());
  const std::optional<std::string> suggestion = find_closest_match(value, names);
  throw Error(fmt::format("{} cannot be '{}'", setting, value))
      .with_hint(fmt::format("{}the choices are {}",
                             suggestion ? fmt::format("did you mean '{}'? ", *suggestion) : "",
                             join_strings(names, ", ")));
}

}  // namespace drumlin
