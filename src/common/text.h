#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace drumlin {

/// Converts only ASCII letters, which is how SQL folds keywords and identifiers.
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equals_ignoring_case(std::string_view left, std::string_view right);

std::string_view trim_whitespace(std::string_view text);
std::vector<std::string> split_string(std::string_view text, std::string_view separator);
std::string join_strings(std::span<const std::string> parts, std::string_view separator);
std::string replace_substrings(std::string_view text, std::string_view from, std::string_view to);

/// Formats `count` with thousands separators and pluralizes `noun`: `1 row`, `4,179 rows`.
std::string format_count(long long count, std::string_view noun);

/// Returns the candidate with the smallest edit distance to `word`, or nullopt if none is close
/// enough to be a misspelling.
std::optional<std::string> find_closest_match(std::string_view word,
                                              std::span<const std::string> candidates);

struct StringHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const {
    return std::hash<std::string_view>{}(text);
  }
};

/// A hash map that can be searched with a string_view.
template <class T>
using StringMap = std::unordered_map<std::string, T, StringHash, std::equal_to<>>;

}  // namespace drumlin
