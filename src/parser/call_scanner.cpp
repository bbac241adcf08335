#include "parser/call_scanner.h"

#include <algorithm>
#include <cctype>
#include <memory>
#include <span>

#include "project/settings.h"

namespace drumlin {
namespace {

using Tokens = std::span<const std::string_view>;
constexpr std::size_t npos = std::string_view::npos;

bool is_identifier_byte(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
}

bool is_string_literal(std::string_view token) {
  return token.size() > 1 && (token.front() == '\'' || token.front() == '"');
}

bool is_one_of(std::string_view token, std::string_view characters) {
  return token.size() == 1 && characters.contains(token.front());
}

int get_depth_delta(std::string_view token) {
  return static_cast<int>(is_one_of(token, "([{")) - static_cast<int>(is_one_of(token, ")]}"));
}

std::size_t get_string_literal_length(std::string_view text, std::string_view quote) {
  std::size_t end = quote.size();
  while (end < text.size() && !text.substr(end).starts_with(quote)) {
    end += text[end] == '\\' ? 2 : 1;
  }
  return end + quote.size();
}

/// Removes and returns the next word, string or symbol; empty at the end.
std::string_view take_token(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  std::size_t length = 1;
  if (text.starts_with(R"(""")") || text.starts_with("'''")) {
    length = get_string_literal_length(text, text.substr(0, 3));
  } else if (is_string_literal(text)) {
    length = get_string_literal_length(text, text.substr(0, 1));
  } else if (!text.empty() && is_identifier_byte(text.front())) {
    length =
        static_cast<std::size_t>(std::ranges::find_if_not(text, is_identifier_byte) - text.begin());
  } else if (text.size() > 1 && text[1] == '=' && is_one_of(text.substr(0, 1), "=!<>")) {
    length = 2;
  }
  const std::string_view token = text.substr(0, length);
  text.remove_prefix(token.size());
  return token;
}

struct Tag {
  bool is_expression = false;
  std::vector<std::string_view> tokens;
};

/// Consumes `text` through the next `{{ }}` or `{% %}` tag, and returns the tag's tokens.
std::optional<Tag> take_tag(std::string_view& text) {
  for (std::size_t open = text.find('{'); open != npos && open + 1 < text.size();
       open = text.find('{')) {
    const char kind = text[open + 1];
    text.remove_prefix(open + (std::string_view("{%#").contains(kind) ? 2 : 1));
    if (kind == '#') {
      text.remove_prefix(std::min(text.find("#}"), text.size()));
    } else if (kind == '{' || kind == '%') {
      Tag tag{.is_expression = kind == '{'};
      int depth = 0;
      for (std::string_view token = take_token(text); !token.empty(); token = take_token(text)) {
        if (depth == 0 && token == (tag.is_expression ? "}" : "%") && text.starts_with('}')) {
          break;
        }
        depth += get_depth_delta(token);
        tag.tokens.push_back(token);
      }
      return tag;
    }
  }
  return std::nullopt;
}

/// Splits `tokens`, which follow a call's opening parenthesis, into arguments.
std::vector<Tokens> split_arguments(Tokens tokens) {
  std::vector<Tokens> arguments;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size() && depth >= 0; ++i) {
    depth += get_depth_delta(tokens[i]);
    if (depth < 0 || (depth == 0 && tokens[i] == ",")) {
      arguments.push_back(tokens.subspan(start, i - start));
      start = i + 1;
    }
  }
  return arguments;
}

Value parse_string_literal(std::string_view token) {
  if (token.find_first_of("\\\r") == npos) {
    return token.substr(1, token.size() - 2);
  }
  NoGlobals globals;
  return evaluate_expression(std::make_shared<const Source>("", std::string(token)), globals);
}

std::string format_python_token(std::string_view token) {
  if (is_string_literal(token)) {
    return parse_string_literal(token).to_repr();
  }
  std::string text(token);
  if (token == "true" || token == "false" || token == "none") {
    text.front() = static_cast<char>(std::toupper(text.front()));
  }
  return text;
}

bool is_operator_word(std::string_view token) {
  return token == "and" || token == "or" || token == "not" || token == "in" || token == "if" ||
         token == "else" || token == "is";
}

bool needs_space(std::string_view second_previous, std::string_view previous,
                 std::string_view token) {
  const bool is_sign =
      previous == "-" && (second_previous.empty() || is_one_of(second_previous, "([{,:="));
  if (previous.empty() || is_sign || is_one_of(previous, "([{.=") || is_one_of(token, ")]},:.=")) {
    return false;
  }
  const bool is_callable = (is_identifier_byte(previous.back()) && !is_operator_word(previous)) ||
                           is_one_of(previous, ")]");
  return !(is_callable && is_one_of(token, "(["));
}

/// Formats `tokens` with Python's spacing and literals, so that source whitespace has no effect.
std::string format_python_expression(Tokens tokens) {
  std::string text;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == "," && i + 1 < tokens.size() && get_depth_delta(tokens[i + 1]) < 0) {
      continue;
    }
    if (needs_space(i > 1 ? tokens[i - 2] : "", i > 0 ? tokens[i - 1] : "", tokens[i])) {
      text += ' ';
    }
    text += format_python_token(tokens[i]);
  }
  return text;
}

Dict parse_named_arguments(Tokens tokens) {
  Dict named;
  for (const Tokens argument : split_arguments(tokens)) {
    if (argument.size() > 2 && argument[1] == "=") {
      const bool is_text = argument.size() == 3 && is_string_literal(argument[2]);
      named.set_value(argument[0], is_text ? parse_string_literal(argument[2])
                                           : format_python_expression(argument.subspan(2)));
    }
  }
  return named;
}

bool is_literal_call(Tokens tokens) {
  if (tokens.size() < 3 || tokens[1] != "(") {
    return false;
  }
  if (tokens[0] == "config" && !(tokens.size() > 3 && tokens[3] == "=")) {
    return false;
  }
  for (std::size_t i = 2; i + 1 < tokens.size(); ++i) {
    const std::string_view token = tokens[i];
    const bool is_name = tokens[i + 1] == "=" && token != "pre_hook" && token != "post_hook";
    const bool is_version =
        tokens[0] == "ref" && std::isdigit(static_cast<unsigned char>(token[0])) != 0;
    if (is_string_literal(token) && is_string_literal(tokens[i + 1])) {
      return false;  // dbt's static parser does not concatenate adjacent strings.
    }
    if (!is_name && !is_version && !is_string_literal(token) && !is_one_of(token, "[]{},:=") &&
        token != "True" && token != "False") {
      return false;
    }
  }
  return tokens[0] == "config" || tokens[0] == "ref" || tokens[0] == "source";
}

std::vector<std::string_view> tokenize_python(std::string_view code) {
  std::vector<std::string_view> tokens;
  for (std::string_view token = take_token(code); !token.empty(); token = take_token(code)) {
    if (token == "#") {
      code.remove_prefix(std::min(code.find('\n'), code.size()));
    } else {
      tokens.push_back(token);
    }
  }
  return tokens;
}

}  // namespace

Dict extract_unrendered_config(std::string_view code) {
  if (!code.contains("config(")) {
    return {};
  }
  while (const std::optional<Tag> tag = take_tag(code)) {
    const Tokens tokens = tag->tokens;
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
      if (tokens[i] == "config" && tokens[i + 1] == "(" && (i == 0 || tokens[i - 1] != ".")) {
        return parse_named_arguments(tokens.subspan(i + 2));
      }
    }
  }
  return {};
}

bool has_only_literal_calls(std::string_view code) {
  while (const std::optional<Tag> tag = take_tag(code)) {
    if (!tag->is_expression || !is_literal_call(tag->tokens)) {
      return false;
    }
  }
  return true;
}

std::vector<Dict> read_literal_config_calls(std::string_view code) {
  std::vector<Dict> calls;
  while (const std::optional<Tag> tag = take_tag(code)) {
    if (tag->tokens.front() != "config") {
      continue;
    }
    std::string expression = "dict";
    for (const std::string_view token : Tokens(tag->tokens).subspan(1)) {
      expression +=
          is_string_literal(token) ? Value(token.substr(1, token.size() - 2)).to_repr() : token;
    }
    NoGlobals globals;
    const auto source = std::make_shared<const Source>("", std::move(expression));
    calls.push_back(evaluate_expression(source, globals).as_dict());
  }
  return calls;
}

std::vector<PythonCall> find_python_calls(std::string_view code) {
  const std::vector<std::string_view> tokens = tokenize_python(code);
  std::vector<PythonCall> calls;
  for (std::size_t i = 2; i + 1 < tokens.size(); ++i) {
    const std::string_view name = tokens[i];
    if (tokens[i - 1] != "." || tokens[i + 1] != "(") {
      continue;
    }
    const bool reads_setting = (name == "get" || name == "meta_get") && i >= 4 &&
                               tokens[i - 4] == "dbt" && tokens[i - 2] == "config";
    if (!reads_setting &&
        (tokens[i - 2] != "dbt" || (name != "ref" && name != "source" && name != "config"))) {
      continue;
    }
    std::size_t end = i + 2;
    for (int depth = 1; depth > 0 && end < tokens.size(); ++end) {
      depth += get_depth_delta(tokens[end]);
    }
    PythonCall& call =
        calls.emplace_back(format_python_expression(Tokens(tokens).subspan(i, end - i)),
                           1 + static_cast<int>(std::count(code.begin(), name.begin(), '\n')));
    if (reads_setting) {
      call.setting_kind = name == "get" ? "config" : "meta";
      call.expression =
          "[" + call.expression.substr(name.size() + 1, call.expression.size() - name.size() - 2) +
          "]";
    }
  }
  return calls;
}

}  // namespace drumlin
