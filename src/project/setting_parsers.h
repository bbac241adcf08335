#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>

namespace drumlin {

/// Returns the index of `value` in `choices`. Otherwise throws an error that names `setting`.
std::size_t parse_enum_setting(std::string_view setting, std::string_view value,
                               std::initializer_list<std::string_view> choices);

}  // namespace drumlin
