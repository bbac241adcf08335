#include "translation/functions/regex_pattern.h"

#include <algorithm>
#include <cctype>
#include <functional>
#include <vector>

namespace drumlin::translation {
namespace {

struct Alternative {
  std::string text;
  int length = 0;  ///< The number of characters that it matches, if `has_fixed_length`.
  bool has_fixed_length = true;
};

/// The alternatives of one group or of the whole pattern. The last is being read.
using Alternation = std::vector<Alternative>;

std::string render_alternation(Alternation alternation) {
  if (std::ranges::all_of(alternation, &Alternative::has_fixed_length)) {
    std::ranges::stable_sort(alternation, std::greater(), &Alternative::length);
  }
  std::string text;
  for (const Alternative& alternative : alternation) {
    text += alternative.text + '|';
  }
  text.pop_back();
  return text;
}

/// Returns the size of the bracket expression at the start of `rest`, or 0 if it is not closed.
std::size_t measure_bracket_expression(std::string_view rest) {
  std::size_t index = rest.starts_with("[^") ? 2 : 1;
  for (const std::size_t first_index = index; index < rest.size(); ++index) {
    if (rest[index] == ']' && index > first_index) {
      return index + 1;
    }
    if (rest[index] == '\\') {
      ++index;
    } else if (rest.substr(index).starts_with("[:") && rest.substr(index + 2).contains(":]")) {
      index = rest.find(":]", index + 2) + 1;
    }
  }
  return 0;
}

/// Returns the size of the character, class, anchor or quantifier at the start of `rest`.
std::expected<std::size_t, std::string> measure_token(std::string_view rest) {
  if (rest.starts_with("(?")) {
    return std::unexpected("'(?' is not POSIX syntax");
  }
  if (rest.front() == '[') {
    const std::size_t size = measure_bracket_expression(rest);
    if (size == 0) {
      return std::unexpected("'[' is not closed");
    }
    return size;
  }
  if (rest.front() != '\\') {
    return 1;
  }
  if (rest.size() == 1) {
    return std::unexpected("it ends with a backslash");
  }
  if (std::isalnum(static_cast<unsigned char>(rest[1])) != 0 &&
      !std::string_view("dDsSwWbBtnrfvx0").contains(rest[1])) {
    return std::unexpected("'" + std::string(rest.substr(0, 2)) + "' is not supported");
  }
  return 2;
}

void append_token(Alternative& alternative, std::string_view token) {
  alternative.text += token;
  const bool is_continuation_byte = (token.front() & 0xC0) == 0x80;
  const bool is_anchor = token == "^" || token == "$" || token == "\\b" || token == "\\B";
  if (std::string_view("*+?{").contains(token.front()) || token == "\\x" || token == "\\0") {
    alternative.has_fixed_length = false;
  } else if (!is_continuation_byte && !is_anchor) {
    ++alternative.length;
  }
}

}  // namespace

std::expected<RegexPattern, std::string> convert_regex_pattern(std::string_view pattern) {
  RegexPattern converted;
  std::vector<Alternation> open_groups = {Alternation(1)};
  std::string_view previous_token;
  while (!pattern.empty()) {
    const auto size = measure_token(pattern);
    if (!size) {
      return std::unexpected(size.error());
    }
    const std::string_view token = pattern.substr(0, *size);
    pattern.remove_prefix(*size);
    const std::string_view quantifier = token == "?" ? previous_token : "";
    previous_token = token;
    if (quantifier == "}") {
      return std::unexpected("'}?' is not supported");
    }
    if (quantifier == "*" || quantifier == "+" || quantifier == "?") {
      char& symbol = open_groups.back().back().text.back();
      symbol = symbol == '?' ? '?' : '*';
    } else if (token == "(") {
      ++converted.group_count;
      open_groups.emplace_back(1);
    } else if (token == ")") {
      if (open_groups.size() == 1) {
        return std::unexpected("')' has no matching '('");
      }
      const std::string group = render_alternation(std::move(open_groups.back()));
      open_groups.pop_back();
      open_groups.back().back().text += '(' + group + ')';
      open_groups.back().back().has_fixed_length = false;
    } else if (token == "|") {
      open_groups.back().emplace_back();
    } else {
      append_token(open_groups.back().back(), token);
    }
  }
  if (open_groups.size() > 1) {
    return std::unexpected("'(' is not closed");
  }
  converted.text = render_alternation(std::move(open_groups.back()));
  return converted;
}

}  // namespace drumlin::translation
