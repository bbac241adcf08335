#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace drumlin {

/// The parts of a type as a cast writes it.
struct WrittenType {
  /// In lower case, with single spaces and without the sizes. For a list, the whole element type.
  std::string name;
  std::vector<int> sizes;
  bool is_list = false;
};

/// Splits `text`. The name is empty if the parentheses hold anything but numbers.
WrittenType split_type_name(std::string_view text);

/// The ways to write one type.
struct TypeSpellings {
  std::string_view canonical_name;  ///< As the warehouse reports it.
  std::string_view spellings;       ///< In lower case, separated by commas.
};

/// Returns the canonical name of the type that is written `name`, or an empty one.
std::string_view find_canonical_type(std::span<const TypeSpellings> types, std::string_view name);

}  // namespace drumlin
