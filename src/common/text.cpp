#include "common/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace drumlin {
namespace {

char to_lower_char(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }
char to_upper_char(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - ('a' - 'A')) : c; }

/// Returns the minimum number of insertions, deletions, substitutions and adjacent transpositions
/// that turn `left` into `right`.
std::size_t compute_edit_distance(std::string_view left, std::string_view right) {
  std::vector<std::size_t> row(right.size() + 1);
  std::ranges::iota(row, 0);
  std::vector<std::size_t> previous_row = row;
  std::vector<std::size_t> second_previous_row = row;
  for (std::size_t i = 1; i <= left.size(); ++i) {
    second_previous_row.swap(previous_row);
    previous_row.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= right.size(); ++j) {
      const std::size_t substitution_cost = left[i - 1] == right[j - 1] ? 0 : 1;
      row[j] =
          std::min({previous_row[j] + 1, row[j - 1] + 1, previous_row[j - 1] + substitution_cost});
      if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1]) {
        row[j] = std::min(row[j], second_previous_row[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string to_lower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_lower_char);
  return result;
}

std::string to_upper(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_upper_char);
  return result;
}

bool equals_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, to_lower_char, to_lower_char);
}

std::string_view trim_whitespace(std::string_view text) {
  constexpr std::string_view whitespace = " \t\n\r\f\v";
  text.remove_prefix(std::min(text.find_first_not_of(whitespace), text.size()));
  return text.substr(0, text.find_last_not_of(whitespace) + 1);
}

std::vector<std::string> split_string(std::string_view text, std::string_view separator) {
  std::vector<std::string> parts;
  for (std::size_t end = 0; !separator.empty() && (end = text.find(separator)) != text.npos;) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.emplace_back(text);
  return parts;
}

std::string join_strings(std::span<const std::string> parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string replace_substrings(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  result.reserve(text.size());
  for (std::size_t end = 0; !from.empty() && (end = text.find(from)) != text.npos;) {
    result.append(text.substr(0, end)).append(to);
    text.remove_prefix(end + from.size());
  }
  result.append(text);
  return result;
}

std::string format_count(long long count, std::string_view noun) {
  std::string number = std::to_string(count);
  const std::size_t sign_width = count < 0 ? 1 : 0;
  for (std::size_t end = number.size(); end > 3 + sign_width; end -= 3) {
    number.insert(end - 3, ",");
  }
  if (count == 1) {
    return fmt::format("{} {}", number, noun);
  }
  if (noun.size() > 1 && noun.ends_with('y') &&
      !std::string_view("aeou").contains(noun.end()[-2])) {
    return fmt::format("{} {}ies", number, noun.substr(0, noun.size() - 1));
  }
  if (noun.ends_with("sis")) {
    return fmt::format("{} {}es", number, noun.substr(0, noun.size() - 2));
  }
  const bool needs_es_suffix =
      noun.ends_with('s') || noun.ends_with('x') || noun.ends_with("ch") || noun.ends_with("sh");
  return fmt::format("{} {}{}", number, noun, needs_es_suffix ? "es" : "s");
}

std::optional<std::string> find_closest_match(std::string_view word,
                                              std::span<const std::string> candidates) {
  const std::string folded = to_lower(word);
  std::size_t distance_limit = std::clamp<std::size_t>(word.size() / 3, 1, 3) + 1;
  std::optional<std::string> best;
  for (const std::string& candidate : candidates) {
    if (candidate.size() >= word.size() + distance_limit ||
        word.size() >= candidate.size() + distance_limit) {
      continue;
    }
    if (const std::size_t distance = compute_edit_distance(folded, to_lower(candidate));
        distance < distance_limit) {
      distance_limit = distance;
      best = candidate;
    }
  }
  return best;
}

}  // namespace drumlin
