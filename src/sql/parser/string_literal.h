#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sql/lexer.h"

namespace drumlin {

/// Returns the value of `literal`, the text of a String token, or nullopt if it is unterminated or
/// has an escape for an invalid code point.
std::optional<std::string> decode_string_literal(std::string_view literal, LexicalRules rules);

}  // namespace drumlin
