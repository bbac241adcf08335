#include "sql/identifier_quote.h"

namespace drumlin {

std::string IdentifierQuote::quote_identifier(std::string_view name) const {
  std::string quoted(1, delimiter);
  for (const char character : name) {
    quoted.append(character == delimiter ? 2 : 1, character);
  }
  quoted += delimiter;
  return quoted;
}

}  // namespace drumlin
