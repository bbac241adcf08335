#include "value/python/re_match.h"

#include <algorithm>
#include <array>

#include "common/text_cursor.h"
#include "value/python/limits.h"
#include "value/python/methods.h"
#include "value/python/numbers.h"
#include "value/python/strings.h"

namespace drumlin {
namespace {

/// Consumes an escape such as `\n` or `\012` and returns its character. Returns nullopt for other
/// escapes.
std::optional<char32_t> consume_character_escape(TextCursor& cursor) {
  constexpr std::string_view letters = "abfnrtv\\";
  if (const char letter = cursor.consume_one_of(letters)) {
    return U"\a\b\f\n\r\t\v\\"[letters.find(letter)];
  }
  const std::string_view octal =
      TextCursor(cursor.get_remaining_text().substr(0, 3)).consume_while("01234567");
  if (octal.size() == 3 || octal.starts_with('0')) {
    return static_cast<char32_t>(parse_integer(cursor.consume_chars(octal.size()), 8)->as_int());
  }
  return std::nullopt;
}

/// Consumes `\1` or `\g<name>` and returns the group number or name. Returns nullopt for other
/// escapes.
std::optional<Value> consume_group_reference(TextCursor& cursor) {
  if (!cursor.consume_prefix("g<")) {
    return cursor.read_integer(1, 2);
  }
  const std::string_view name = cursor.consume_until(">");
  if (!cursor.consume_prefix(">")) {
    throw_error("missing >, unterminated name in a replacement");
  }
  return parse_integer(name).value_or(name);
}

}  // namespace

std::optional<std::size_t> RegexMatch::find_group_number(const Value& key) const {
  const Value& number = key.is_string() ? regex_->group_numbers.get_value(key.as_string()) : key;
  const bool exists = number.is_int() && static_cast<std::size_t>(number.as_int()) < groups_.size();
  return exists ? std::optional<std::size_t>(number.as_int()) : std::nullopt;
}

Regex::Span RegexMatch::get_group_span(const Value& key) const {
  const auto number = find_group_number(key.is_undefined() ? 0 : key);
  if (!number) {
    throw_error("the regular expression {} has no group {}", quote_text(regex_->pattern),
                key.to_repr());
  }
  return groups_[*number];
}

Value RegexMatch::get_group(const Value& key, const Value& unmatched) const {
  const Regex::Span span = get_group_span(key);
  return span.is_matched() ? text_.as_string().substr(span.start, span.end - span.start)
                           : unmatched;
}

List RegexMatch::get_groups(const Value& unmatched) const {
  List texts;
  for (std::size_t number = 1; number < groups_.size(); ++number) {
    texts.push_back(get_group(number, unmatched));
  }
  return texts;
}

List RegexMatch::get_group_offsets(const Value& key) const {
  const Regex::Span span = get_group_span(key);
  if (!span.is_matched()) {
    return {-1, -1};
  }
  const std::string_view text = text_.as_string();
  return {count_code_points(text.substr(0, span.start)),
          count_code_points(text.substr(0, span.end))};
}

/// The group that ended last; of several that end together, the outermost.
Value RegexMatch::get_last_index() const {
  std::size_t last = 0;
  for (std::size_t number = 1; number < groups_.size(); ++number) {
    const Regex::Span span = groups_[number];
    if (span.is_matched() &&
        (last == 0 || span.end > groups_[last].end || span.start >= groups_[last].end)) {
      last = number;
    }
  }
  return last > 0 ? Value(last) : Value::make_none();
}

std::string RegexMatch::expand_template(std::string_view replacement) const {
  TextCursor cursor(replacement);
  std::string text(cursor.consume_until("\\"));
  for (; cursor.consume_prefix("\\"); text += cursor.consume_until("\\")) {
    if (const auto character = consume_character_escape(cursor)) {
      append_code_point(text, *character);
    } else if (const auto key = consume_group_reference(cursor)) {
      text += get_group(*key, "").as_string();
      check_text_size(text.size());
    } else if (cursor.is_at_end() ||
               std::isalpha(static_cast<unsigned char>(cursor.peek_char())) != 0) {
      throw_error("bad escape \\{} in a replacement", cursor.consume_chars(1));
    } else {
      text += '\\';
    }
  }
  return text;
}

Value RegexMatch::call_match_method(std::string_view name, const Arguments& arguments) const {
  if (name == "group" && arguments.positional.size() > 1) {
    List texts;
    for (const Value& key : arguments.positional) {
      texts.push_back(get_group(key));
    }
    return Value::make_tuple(std::move(texts));
  }
  const std::string_view parameter = name == "expand" ? "template" : "default";
  const auto [argument] = arguments.bind_parameters(name, {parameter}, 0);
  if (name == "group") {
    return get_group(argument);
  }
  if (name == "groups") {
    return Value::make_tuple(get_groups(get_argument_or_none(argument)));
  }
  if (name == "groupdict") {
    Dict texts;
    for (const auto& [group_name, number] : regex_->group_numbers) {
      texts.set_value(group_name, get_group(number, get_argument_or_none(argument)));
    }
    return texts;
  }
  if (name == "expand") {
    return expand_template(argument.as_string());
  }
  List offsets = get_group_offsets(argument);
  return name == "span" ? Value::make_tuple(std::move(offsets)) : offsets[name == "start" ? 0 : 1];
}

Value RegexMatch::get_attribute(std::string_view name) {
  static constexpr std::array<std::string_view, 7> methods = {
      "group", "groups", "groupdict", "expand", "span", "start", "end"};
  if (const auto* method_name = std::ranges::find(methods, name); method_name != methods.end()) {
    return make_bound_method([this, method_name](const Arguments& arguments) {
      return call_match_method(*method_name, arguments);
    });
  }
  if (name == "lastgroup") {
    const Dict& numbers = regex_->group_numbers;
    const auto found = std::ranges::find(numbers, get_last_index(), &Dict::Entry::second);
    return found != numbers.end() ? found->first : Value::make_none();
  }
  return name == "string" ? text_ : name == "lastindex" ? get_last_index() : Value();
}

Value RegexMatch::get_item(const Value& key) {
  return find_group_number(key) ? get_group(key) : Value();
}

std::string RegexMatch::to_repr() {
  const std::string matched = get_group(0).to_repr();
  return fmt::format("<re.Match object; span={}, match={}>",
                     Value::make_tuple(get_group_offsets(0)).to_repr(),
                     matched.substr(0, get_byte_offset(matched, 50)));
}

}  // namespace drumlin
