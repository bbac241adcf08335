#include <algorithm>

#include "common/text_cursor.h"
#include "value/operations.h"
#include "value/python/collections.h"
#include "value/python/limits.h"
#include "value/python/methods.h"
#include "value/python/strings.h"

namespace drumlin {
namespace {

constexpr std::size_t npos = std::string_view::npos;

template <auto function>
constexpr auto call_on_string =
    call_without_arguments<[](const Value& self) { return function(self.as_string()); }>;

bool matches_all_characters(std::string_view text, bool (*test)(char32_t)) {
  for (std::size_t offset = 0; offset < text.size();) {
    if (!test(read_code_point(text, offset))) {
      return false;
    }
  }
  return true;
}

template <auto test>
bool is_character_class(std::string_view text) {
  return !text.empty() && matches_all_characters(text, test);
}

bool is_printable(std::string_view text) {
  return matches_all_characters(text, is_printable_character);
}

bool is_identifier(std::string_view text) {
  std::size_t offset = 0;
  return is_character_class<[](char32_t c) {
           return c == '_' || is_letter_character(c) || is_decimal_character(c);
         }>(text) &&
         !is_decimal_character(read_code_point(text, offset));
}

template <Sides sides>
Value call_strip_method(const Value& self, const Arguments& arguments) {
  const auto [characters] = arguments.bind_parameters("strip", {"chars"}, 0);
  return characters.has_value() ? strip_text(self.as_string(), characters.as_string(), sides)
                                : strip_text(self.as_string(), std::nullopt, sides);
}

/// The substring to search for, and the range of the string to search.
struct SearchArguments {
  SearchArguments(const Value& self, const Arguments& arguments, std::string_view function)
      : text(self.as_string()) {
    const auto [sub, start, end] = arguments.bind_parameters(function, {"sub", "start", "end"}, 1);
    needle = sub;
    if (start.has_value() || end.has_value()) {
      const std::size_t size = count_code_points(text);
      first = resolve_bound(start, size, 0);
      const std::size_t last = resolve_bound(end, size, size);
      is_valid_range = first <= last && (!start.has_value() || compare_values(start, size) <= 0);
      text = text.substr(0, get_byte_offset(text, last));
      text.remove_prefix(get_byte_offset(text, first));
    }
  }

  Value needle;
  std::string_view text;
  std::size_t first = 0;
  bool is_valid_range = true;
};

/// Returns the offset of the first (`from` is Left) or last (`from` is Right) occurrence of
/// `needle`.
template <Sides from>
std::size_t find_substring(std::string_view text, std::string_view needle) {
  return from == Sides::Left ? text.find(needle) : text.rfind(needle);
}

template <Sides from>
Value call_find_method(const Value& self, const Arguments& arguments) {
  const SearchArguments search(self, arguments, "find");
  const std::size_t offset = find_substring<from>(search.text, search.needle.as_string());
  if (!search.is_valid_range || offset == npos) {
    return -1;
  }
  return search.first + count_code_points(search.text.substr(0, offset));
}

template <Sides from>
Value call_string_index_method(const Value& self, const Arguments& arguments) {
  Value position = call_find_method<from>(self, arguments);
  if (position.as_int() < 0) {
    throw_error("substring not found");
  }
  return position;
}

Value call_string_count_method(const Value& self, const Arguments& arguments) {
  const SearchArguments search(self, arguments, "count");
  const std::string& needle = search.needle.as_string();
  if (!search.is_valid_range || needle.empty()) {
    return search.is_valid_range ? count_code_points(search.text) + 1 : 0;
  }
  std::size_t match_count = 0;
  for (std::size_t offset = 0; (offset = search.text.find(needle, offset)) != npos;
       offset += needle.size()) {
    ++match_count;
  }
  return match_count;
}

template <Sides side>
bool has_affix(std::string_view text, std::string_view affix) {
  return side == Sides::Left ? text.starts_with(affix) : text.ends_with(affix);
}

template <Sides side>
Value match_affix(const Value& self, const Arguments& arguments) {
  const SearchArguments search(self, arguments, side == Sides::Left ? "startswith" : "endswith");
  const auto matches = [&](const Value& affix) {
    return has_affix<side>(search.text, affix.as_string()) && search.is_valid_range;
  };
  return search.needle.get_kind() == Value::Kind::Tuple
             ? std::ranges::any_of(search.needle.as_list(), matches)
             : matches(search.needle);
}

template <Sides side>
Value remove_affix(const Value& self, const Arguments& arguments) {
  const auto [affix] =
      arguments.bind_parameters(side == Sides::Left ? "removeprefix" : "removesuffix", {"text"});
  const std::string& text = self.as_string();
  const std::size_t size = has_affix<side>(text, affix.as_string()) ? affix.as_string().size() : 0;
  return text.substr(side == Sides::Left ? size : 0, text.size() - size);
}

std::string_view require_separator(const Value& argument) {
  if (argument.as_string().empty()) {
    throw_error("empty separator");
  }
  return argument.as_string();
}

/// Returns the offset and size in bytes of the whitespace character nearest to the side `from`.
template <Sides from>
std::pair<std::size_t, std::size_t> find_whitespace(std::string_view text) {
  for (std::size_t step = 0; step < text.size(); ++step) {
    const std::size_t start = from == Sides::Left ? step : text.size() - 1 - step;
    if (std::size_t end = start; is_space_character(read_code_point(text, end))) {
      return {start, end - start};
    }
  }
  return {npos, 0};
}

template <Sides from>
Value call_split_method(const Value& self, const Arguments& arguments) {
  const auto [sep, max_split] = arguments.bind_parameters("split", {"sep", "maxsplit"}, 0);
  const std::string_view separator = sep.has_value() ? require_separator(sep) : "";
  std::string_view rest = self.as_string();
  List parts;
  for (std::int64_t remaining_splits = get_int_argument_or(max_split, -1);; --remaining_splits) {
    if (separator.empty()) {
      rest = strip_text(rest, std::nullopt, from);
      if (rest.empty()) {
        break;
      }
    }
    const auto [start, size] =
        separator.empty() ? find_whitespace<from>(rest)
                          : std::pair(find_substring<from>(rest, separator), separator.size());
    if (remaining_splits == 0 || start == npos) {
      parts.emplace_back(rest);
      break;
    }
    const std::string_view before = rest.substr(0, start);
    const std::string_view after = rest.substr(start + size);
    parts.emplace_back(from == Sides::Left ? before : after);
    check_item_count(parts.size());
    rest = from == Sides::Left ? after : before;
  }
  if (from == Sides::Right) {
    std::ranges::reverse(parts);
  }
  return parts;
}

Value call_splitlines_method(const Value& self, const Arguments& arguments) {
  const auto [keep_ends] = arguments.bind_parameters("splitlines", {"keepends"}, 0);
  const std::vector<std::string_view> lines = split_lines(self.as_string(), keep_ends.is_truthy());
  return List(lines.begin(), lines.end());
}

template <Sides from>
Value call_partition_method(const Value& self, const Arguments& arguments) {
  const auto [separator] = arguments.bind_parameters("partition", {"sep"});
  const std::string& text = self.as_string();
  const std::size_t start = find_substring<from>(text, require_separator(separator));
  if (start == npos) {
    return Value::make_tuple(from == Sides::Left ? List{self, "", ""} : List{"", "", self});
  }
  return Value::make_tuple(
      {text.substr(0, start), separator, text.substr(start + separator.as_string().size())});
}

Value call_join_method(const Value& self, const Arguments& arguments) {
  const List items = to_list(arguments.bind_parameters("join", {"iterable"})[0]);
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!items[i].is_string()) {
      throw_error("sequence item {}: expected str instance, {} found", i, items[i].get_type_name());
    }
    text.append(self.as_string(), 0, i > 0 ? npos : 0).append(items[i].as_string());
    check_text_size(text.size());
  }
  return text;
}

Value call_string_replace_method(const Value& self, const Arguments& arguments) {
  const auto [from, to, count] = arguments.bind_parameters("replace", {"old", "new", "count"}, 2);
  return replace_text(self.as_string(), from.as_string(), to.as_string(),
                      get_int_argument_or(count, -1));
}

std::string make_padding(const Value& width, const Value& text, std::string_view fill) {
  const auto size = static_cast<std::int64_t>(get_length(text));
  return repeat_text(fill, std::max(width.as_int(), size) - size);
}

template <Sides side>
Value justify_text(const Value& self, const Arguments& arguments) {
  const auto [width, fill_argument] =
      arguments.bind_parameters("justify", {"width", "fillchar"}, 1);
  const std::string fill = fill_argument.is_undefined() ? " " : fill_argument.as_string();
  if (count_code_points(fill) != 1) {
    throw_error("The fill character must be exactly one character long");
  }
  if (side == Sides::Both) {
    return center_text(self.as_string(), width.as_int(), fill);
  }
  const std::string padding = make_padding(width, self, fill);
  return side == Sides::Left ? self.as_string() + padding : padding + self.as_string();
}

Value call_zfill_method(const Value& self, const Arguments& arguments) {
  const auto [width] = arguments.bind_parameters("zfill", {"width"});
  std::string text = self.as_string();
  const bool has_sign = TextCursor(text).consume_one_of("+-") != '\0';
  return text.insert(has_sign ? 1 : 0, make_padding(width, self, "0"));
}

Value call_expandtabs_method(const Value& self, const Arguments& arguments) {
  const std::int64_t tab =
      get_int_argument_or(arguments.bind_parameters("expandtabs", {"tabsize"}, 0)[0], 8);
  std::string text;
  std::int64_t column = 0;
  for (const std::string_view character : split_characters(self.as_string())) {
    if (character != "\t") {
      text += character;
      column = character == "\n" || character == "\r" ? 0 : column + 1;
    } else if (tab > 0) {
      text += repeat_text(" ", tab - column % tab);
      check_text_size(text.size());
      column = 0;
    }
  }
  return text;
}

Value get_code_point(const Value& character) {
  if (get_length(character) != 1) {
    throw_error("string keys in translate table must be of length 1");
  }
  std::size_t offset = 0;
  return static_cast<int>(read_code_point(character.as_string(), offset));
}

Value call_maketrans_method(const Value& /*self*/, const Arguments& arguments) {
  const auto [from, to, removed] = arguments.bind_parameters("maketrans", {"x", "y", "z"}, 1);
  Dict table;
  if (to.is_undefined()) {
    for (const auto& [key, replacement] : from.as_dict()) {
      table.set_value(key.is_string() ? get_code_point(key) : key, replacement);
    }
    return table;
  }
  const List sources = to_list(from);
  const List targets = to_list(to);
  if (sources.size() != targets.size()) {
    throw_error("the first two maketrans arguments must have equal length");
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    table.set_value(get_code_point(sources[i]), get_code_point(targets[i]));
  }
  for (const Value& character : to_list(removed)) {
    table.set_value(get_code_point(character), Value::make_none());
  }
  return table;
}

Value call_translate_method(const Value& self, const Arguments& arguments) {
  const auto [table] = arguments.bind_parameters("translate", {"table"});
  std::string text;
  for (const Value& character : to_list(self)) {
    const Value replacement = resolve_item(table, get_code_point(character));
    if (replacement.is_int()) {
      text += format_value(replacement, "c");
    } else if (!replacement.is_none()) {
      text += (replacement.is_undefined() ? character : replacement).as_string();
    }
    check_text_size(text.size());
  }
  return text;
}

Value call_format_method(const Value& self, const Arguments& arguments) {
  return apply_brace_format(self.as_string(), arguments);
}

Value call_format_map_method(const Value& self, const Arguments& arguments) {
  Arguments fields;
  for (const auto& [name, value] :
       to_dict(arguments.bind_parameters("format_map", {"mapping"})[0])) {
    fields.named.emplace_back(name.to_str(), value);
  }
  return call_format_method(self, fields);
}

using enum Sides;

constexpr Method table[] = {
    {"lower", call_on_string<to_unicode_lower>},
    {"upper", call_on_string<to_unicode_upper>},
    {"replace", call_string_replace_method},
    {"split", call_split_method<Left>},
    {"strip", call_strip_method<Both>},
    {"startswith", match_affix<Left>},
    {"endswith", match_affix<Right>},
    {"join", call_join_method},
    {"format", call_format_method},
    {"capitalize", call_on_string<capitalize_unicode_text>},
    {"casefold", call_on_string<to_unicode_casefold>},
    {"center", justify_text<Both>},
    {"count", call_string_count_method},
    {"encode", call_encode_method},
    {"expandtabs", call_expandtabs_method},
    {"find", call_find_method<Left>},
    {"format_map", call_format_map_method},
    {"index", call_string_index_method<Left>},
    {"isalnum", call_on_string<is_character_class<is_alphanumeric_character>>},
    {"isalpha", call_on_string<is_character_class<is_letter_character>>},
    {"isascii", call_on_string<is_ascii>},
    {"isdecimal", call_on_string<is_character_class<is_decimal_character>>},
    {"isdigit", call_on_string<is_character_class<is_digit_character>>},
    {"isidentifier", call_on_string<is_identifier>},
    {"islower", call_on_string<is_lower_text>},
    {"isnumeric", call_on_string<is_character_class<is_numeric_character>>},
    {"isprintable", call_on_string<is_printable>},
    {"isspace", call_on_string<is_character_class<is_space_character>>},
    {"istitle", call_on_string<is_title_text>},
    {"isupper", call_on_string<is_upper_text>},
    {"ljust", justify_text<Left>},
    {"lstrip", call_strip_method<Left>},
    {"maketrans", call_maketrans_method},
    {"partition", call_partition_method<Left>},
    {"removeprefix", remove_affix<Left>},
    {"removesuffix", remove_affix<Right>},
    {"rfind", call_find_method<Right>},
    {"rindex", call_string_index_method<Right>},
    {"rjust", justify_text<Right>},
    {"rpartition", call_partition_method<Right>},
    {"rsplit", call_split_method<Right>},
    {"rstrip", call_strip_method<Right>},
    {"splitlines", call_splitlines_method},
    {"swapcase", call_on_string<swap_unicode_case>},
    {"title", call_on_string<to_unicode_title>},
    {"translate", call_translate_method},
    {"zfill", call_zfill_method},
};

}  // namespace

std::span<const Method> get_string_methods() { return table; }

}  // namespace drumlin
