#include <array>

#include "jinja/engine/builtins.h"
#include "jinja/engine/filters/text_formatting.h"
#include "value/operations.h"
#include "value/python/limits.h"
#include "value/python/strings.h"

namespace drumlin::engine {
namespace {

template <std::string (*ConvertCase)(std::string_view)>
Value apply_case_filter(const Value& input, const Arguments& arguments) {
  require_no_arguments("a filter that changes case", arguments);
  return ConvertCase(input.to_str());
}

/// Unlike the `title` method, this starts a word only after whitespace or one of `-({[<`.
std::string to_jinja_title_case(std::string_view text) {
  std::string titled;
  std::size_t start = 0;
  const auto add_word = [&](std::size_t end) {
    const std::string_view word = text.substr(start, end - start);
    const std::size_t rest = get_byte_offset(word, 1);
    titled += to_unicode_upper(word.substr(0, rest)) + to_unicode_lower(word.substr(rest));
    start = end;
  };
  for (std::size_t offset = 0; offset < text.size();) {
    const char32_t character = read_code_point(text, offset);
    if (is_space_character(character) || std::u32string_view(U"-({[<").contains(character)) {
      add_word(offset);
    }
  }
  add_word(text.size());
  return titled;
}

Value apply_string_filter(const Value& input, const Arguments& arguments) {
  require_no_arguments("string", arguments);
  return input.is_string() ? input : Value(input.to_str());
}

Value apply_trim_filter(const Value& input, const Arguments& arguments) {
  const auto [characters] = arguments.bind_parameters("trim", {"chars"}, 0);
  const std::string text = input.to_str();
  return characters.has_value() ? strip_text(text, characters.as_string()) : strip_text(text);
}

Value apply_replace_filter(const Value& input, const Arguments& arguments) {
  const auto [from, to, count] = arguments.bind_parameters("replace", {"old", "new", "count"}, 2);
  return replace_text(input.to_str(), from.to_str(), to.to_str(),
                      count.has_value() ? count.as_int() : -1);
}

Value apply_center_filter(const Value& input, const Arguments& arguments) {
  return center_text(
      input.to_str(),
      get_argument_or(arguments.bind_parameters("center", {"width"}, 0)[0], 80).as_int());
}

Value apply_format_filter(const Value& input, const Arguments& arguments) {
  if (arguments.named.empty()) {
    return apply_percent_format(input.to_str(), Value::make_tuple(arguments.positional));
  }
  if (!arguments.positional.empty()) {
    throw Error("can't handle positional and keyword arguments at the same time");
  }
  Dict named;
  for (const auto& [name, value] : arguments.named) {
    named.set_value(name, value);
  }
  return apply_percent_format(input.to_str(), std::move(named));
}

Value apply_indent_filter(const Value& input, const Arguments& arguments) {
  const auto [width, first, blank] =
      arguments.bind_parameters("indent", {"width", "first", "blank"}, 0);
  const std::string margin =
      width.is_string() ? width.as_string() : repeat_text(" ", get_argument_or(width, 4).as_int());
  const std::string text = input.as_string() + '\n';
  const std::vector<std::string_view> lines = split_lines(text);
  check_text_size(margin.size(), lines.size());
  std::string indented = first.is_truthy() ? margin : "";
  indented += lines.front();
  for (const std::string_view line : std::span(lines).subspan(1)) {
    indented += '\n';
    if (!line.empty() || blank.is_truthy()) {
      indented += margin;
    }
    indented += line;
  }
  return indented;
}

Value apply_truncate_filter(const Value& input, const Arguments& arguments) {
  const auto [limit, splits_words, end, leeway] =
      arguments.bind_parameters("truncate", {"length", "killwords", "end", "leeway"}, 0);
  const std::int64_t max_length = get_argument_or(limit, 255).as_int();
  const std::int64_t tolerance = leeway.has_value() ? leeway.as_int() : 5;
  const Value ending = get_argument_or(end, "...");
  const auto ending_size = static_cast<std::int64_t>(get_length(ending));
  if (max_length < ending_size || tolerance < 0) {
    throw_error("truncate() needs a length of at least {} and a leeway of at least 0", ending_size);
  }
  if (static_cast<std::int64_t>(get_length(input)) - max_length <= tolerance) {
    return input;
  }
  const std::string& text = input.as_string();
  const std::string kept = text.substr(0, get_byte_offset(text, max_length - ending_size));
  return (splits_words.is_truthy() ? kept : kept.substr(0, kept.rfind(' '))) + ending.as_string();
}

Value apply_wordcount_filter(const Value& input, const Arguments& arguments) {
  require_no_arguments("wordcount", arguments);
  const std::string text = input.to_str();
  std::size_t word_count = 0;
  bool in_word = false;
  for (std::size_t offset = 0; offset < text.size();) {
    const bool was_in_word =
        std::exchange(in_word, is_word_character(read_code_point(text, offset)));
    word_count += in_word && !was_in_word ? 1 : 0;
  }
  return word_count;
}

Value apply_wordwrap_filter(const Value& input, const Arguments& arguments) {
  const auto [width, long_words, line_break, hyphens] = arguments.bind_parameters(
      "wordwrap", {"width", "break_long_words", "wrapstring", "break_on_hyphens"}, 0);
  const WrapOptions options{.width = get_argument_or(width, 79).as_int(),
                            .breaks_long_words = get_argument_or(long_words, true).is_truthy(),
                            .breaks_on_hyphens = get_argument_or(hyphens, true).is_truthy()};
  const std::string separator = line_break.has_value() ? line_break.as_string() : "\n";
  std::string text;
  std::string_view before;
  for (const std::string_view line :
       split_lines(is_allowed_undefined(input) ? std::string_view() : input.as_string())) {
    std::vector<std::string> parts = wrap_line(line, options);
    parts.resize(std::max<std::size_t>(parts.size(), 1));
    for (const std::string& part : parts) {
      text.append(std::exchange(before, separator)).append(part);
      check_text_size(text.size());
    }
  }
  return text;
}

Value apply_pprint_filter(const Value& input, const Arguments& arguments) {
  require_no_arguments("pprint", arguments);
  return format_pretty_text(input);
}

}  // namespace

std::span<const NamedBuiltin> get_text_filters() {
  static constexpr auto filters = std::to_array<NamedBuiltin>({
      {"capitalize", apply_case_filter<capitalize_unicode_text>},
      {"center", apply_center_filter},
      {"format", apply_format_filter},
      {"indent", apply_indent_filter},
      {"lower", apply_case_filter<to_unicode_lower>},
      {"pprint", apply_pprint_filter},
      {"replace", apply_replace_filter},
      {"safe", apply_string_filter},
      {"string", apply_string_filter},
      {"title", apply_case_filter<to_jinja_title_case>},
      {"trim", apply_trim_filter},
      {"truncate", apply_truncate_filter},
      {"upper", apply_case_filter<to_unicode_upper>},
      {"wordcount", apply_wordcount_filter},
      {"wordwrap", apply_wordwrap_filter},
  });
  return filters;
}

}  // namespace drumlin::engine
