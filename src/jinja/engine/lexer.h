#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "jinja/template.h"

namespace drumlin::engine {

enum class TokenKind : std::uint8_t {
  Text,
  OutputOpen,
  OutputClose,
  TagOpen,
  TagClose,
  Name,
  String,
  Integer,
  Float,
  Symbol,
  End,
};

struct Token {
  TokenKind kind = TokenKind::End;
  std::string_view
      text;  ///< A view into the source. For End it is empty, but still points into the source.
};

/// Returns the tokens of `part`, a view into `source`, followed by End. Comments and trimmed
/// whitespace are skipped.
std::vector<Token> lex_template(const Source& source, std::string_view part);
/// Like `lex_template`, for an expression without delimiters.
std::vector<Token> lex_expression(const Source& source, std::string_view part);

/// Returns the value of a String, Integer or Float `token`.
Value parse_token_value(const Source& source, const Token& token);

}  // namespace drumlin::engine
