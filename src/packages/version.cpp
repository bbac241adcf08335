#include "packages/version.h"

#include <algorithm>
#include <charconv>

#include "common/text.h"

namespace drumlin {
namespace {

bool is_numeric(const std::string& tag) {
  return tag.find_first_not_of("0123456789") == std::string::npos;
}

bool is_prerelease_tag(const std::string& tag) {
  return !tag.empty() &&
         std::ranges::all_of(tag, [](unsigned char c) { return std::isalnum(c) != 0 || c == '-'; });
}

/// Numeric tags sort before alphanumeric tags, and compare by value.
std::strong_ordering compare_tags(const std::string& left, const std::string& right) {
  if (is_numeric(left) != is_numeric(right)) {
    return is_numeric(right) <=> is_numeric(left);
  }
  return is_numeric(left) && left.size() != right.size() ? left.size() <=> right.size()
                                                         : left <=> right;
}

bool consume_separator(std::string_view& text, char separator) {
  const bool found = text.starts_with(separator);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

}  // namespace

std::optional<Version> Version::from_string(std::string_view text) {
  Version version;
  text = text.substr(0, text.find('+'));
  for (std::size_t index = 0; index < version.numbers.size(); ++index) {
    if (index > 0 && !consume_separator(text, '.')) {
      return std::nullopt;
    }
    const auto [end, parse_error] =
        std::from_chars(text.data(), text.data() + text.size(), version.numbers[index]);
    if (parse_error != std::errc()) {
      return std::nullopt;
    }
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  }
  if (consume_separator(text, '-') || !text.empty()) {
    version.prerelease = split_string(text, ".");
  }
  return std::ranges::all_of(version.prerelease, is_prerelease_tag) ? std::optional(version)
                                                                    : std::nullopt;
}

std::strong_ordering Version::operator<=>(const Version& other) const {
  if (numbers != other.numbers) {
    return numbers <=> other.numbers;
  }
  if (prerelease.empty() || other.prerelease.empty()) {
    return prerelease.empty() <=> other.prerelease.empty();
  }
  return std::lexicographical_compare_three_way(prerelease.begin(), prerelease.end(),
                                                other.prerelease.begin(), other.prerelease.end(),
                                                compare_tags);
}

std::optional<VersionBound> VersionBound::from_string(std::string_view text) {
  text = trim_whitespace(text);
  for (const std::string_view comparison : {">=", "<=", ">", "<", "=", ""}) {
    if (text.starts_with(comparison)) {
      return Version::from_string(trim_whitespace(text.substr(comparison.size())))
          .transform([&](Version version) {
            return VersionBound{comparison.empty() ? "=" : std::string(comparison),
                                std::move(version)};
          });
    }
  }
  return std::nullopt;
}

bool VersionBound::matches_version(const Version& candidate) const {
  if (comparison == "<" && version.prerelease.empty()) {
    return candidate.numbers < version.numbers;
  }
  const std::strong_ordering order = candidate <=> version;
  return comparison.contains(order == 0 ? '=' : order < 0 ? '<' : '>');
}

}  // namespace drumlin
