#include "cli/flag.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "common/error.h"
#include "common/text.h"
#include "value/yaml.h"

namespace drumlin {
namespace {

Error make_invalid_value_error(const Value& raw_value, std::string_view origin,
                               std::string_view expected) {
  return Error(
      fmt::format("Invalid value for {}: {} is not {}", origin, raw_value.to_repr(), expected));
}

bool parse_boolean_flag(const Value& raw_value, std::string_view origin) {
  constexpr std::array<std::string_view, 6> true_values{"1", "true", "t", "yes", "y", "on"};
  constexpr std::array<std::string_view, 6> false_values{"0", "false", "f", "no", "n", "off"};
  const std::string word = to_lower(trim_whitespace(raw_value.to_str()));
  if (!std::ranges::contains(true_values, word) && !std::ranges::contains(false_values, word)) {
    throw make_invalid_value_error(raw_value, origin, "true or false");
  }
  return std::ranges::contains(true_values, word);
}

int parse_integer_flag(const Value& raw_value, std::string_view origin) {
  const std::string text = raw_value.to_str();
  int number = 0;
  const auto [end, error_code] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error_code != std::errc() || end != text.data() + text.size()) {
    throw make_invalid_value_error(raw_value, origin, "an integer");
  }
  return number;
}

Value parse_mapping_flag(const Value& raw_value, std::string_view origin) {
  const Value mapping = raw_value.is_string()
                            ? YamlDocument(raw_value.as_string(), std::string(origin)).get_root()
                            : raw_value;
  if (mapping.has_value() && !mapping.is_dict()) {
    throw make_invalid_value_error(raw_value, origin, "a YAML mapping")
        .with_hint("write it as '{name: value}'");
  }
  return mapping.has_value() ? mapping : Dict{};
}

Value parse_choice_flag(const Flag& flag, const Value& raw_value, std::string_view origin) {
  if (flag.choices.empty()) {
    return raw_value;
  }
  const std::vector<std::string> choices = split_string(flag.choices, ",");
  std::string word = to_lower(raw_value.to_str());
  if (!std::ranges::contains(choices, word)) {
    throw make_invalid_value_error(raw_value, origin,
                                   fmt::format("one of {}", fmt::join(choices, ", ")));
  }
  return word;
}

List parse_list_flag(const Flag& flag, const Value& raw_value, std::string_view origin) {
  List words;
  for (const std::string& text : raw_value.as_strings()) {
    // A selector is not split here, because its spaces are union operators.
    for (const std::string& word :
         flag.choices.empty() ? std::vector{text} : split_string(text, " ")) {
      if (!word.empty()) {
        words.push_back(parse_choice_flag(flag, word, origin));
      }
    }
  }
  return words;
}

}  // namespace

std::string Flag::get_long_name() const {
  return kind == FlagKind::Argument ? to_upper(key) : "--" + replace_substrings(key, "_", "-");
}

Value Flag::parse_value(const Value& raw_value, std::string_view origin) const {
  switch (kind) {
    case FlagKind::Switch:
    case FlagKind::Toggle:
      return parse_boolean_flag(raw_value, origin);
    case FlagKind::Integer:
      return parse_integer_flag(raw_value, origin);
    case FlagKind::StringList:
      return parse_list_flag(*this, raw_value, origin);
    case FlagKind::Mapping:
      return parse_mapping_flag(raw_value, origin);
    default:
      return parse_choice_flag(*this, raw_value, origin);
  }
}

Flags operator+(Flags flags, const Flags& other) {
  flags.append_range(other);
  return flags;
}

}  // namespace drumlin
