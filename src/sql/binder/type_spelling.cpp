#include "sql/binder/type_spelling.h"

#include <algorithm>
#include <ranges>

#include "common/text.h"
#include "sql/lexer.h"

namespace drumlin {

WrittenType split_type_name(std::string_view text) {
  constexpr std::size_t max_size_digits = 8;
  constexpr std::ptrdiff_t max_dimensions = 8;
  text = trim_whitespace(text);
  if (text.ends_with("[]") && std::ranges::count(text, '[') <= max_dimensions) {
    return {.name = std::string(text.substr(0, text.size() - 2)), .is_list = true};
  }
  WrittenType type;
  bool is_in_parentheses = false;
  SqlLexer lexer(text, standard_lexical_rules);
  while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
    if (token->text == "(" || token->text == ")") {
      is_in_parentheses = token->text == "(";
    } else if (!is_in_parentheses) {
      type.name += (type.name.empty() ? "" : " ") + to_lower(token->text);
    } else if (token->text.size() <= max_size_digits &&
               token->text.find_first_not_of("0123456789") == std::string_view::npos) {
      type.sizes.push_back(std::stoi(std::string(token->text)));
    } else if (token->text != ",") {
      return {};
    }
  }
  return type;
}

std::string_view find_canonical_type(std::span<const TypeSpellings> types, std::string_view name) {
  for (const TypeSpellings& type : types) {
    if (!type.spellings.contains(name)) {
      continue;
    }
    for (const auto spelling : std::views::split(type.spellings, ',')) {
      if (std::string_view(spelling) == name) {
        return type.canonical_name;
      }
    }
  }
  return {};
}

}  // namespace drumlin
