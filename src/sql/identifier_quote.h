#pragma once

#include <string>
#include <string_view>

namespace drumlin {

/// How a dialect delimits an identifier. Relations and columns carry their dialect's, so that they
/// can be rendered without it. The default is standard SQL's.
struct IdentifierQuote {
  char delimiter = '"';

  /// Returns `name` between delimiters, with each embedded delimiter doubled.
  std::string quote_identifier(std::string_view name) const;
};

}  // namespace drumlin
