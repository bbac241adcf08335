#pragma once

#include <string_view>

#include "value/value.h"

namespace drumlin {

/// Parses `text` into dicts keyed by the header. An empty or missing cell is none, and blank lines
/// are skipped. Throws an Error for a row with more cells than the header, or an unclosed quote.
List parse_csv_fixture(std::string_view text);

}  // namespace drumlin
