#pragma once

#include <optional>
#include <span>
#include <string>

#include "value/value.h"

namespace drumlin {

/// Compares `expected` and `actual` as multisets. Returns a text table of the rows that differ, or
/// nothing if they are equal.
std::optional<std::string> diff_rows(std::span<const std::string> column_names,
                                     std::span<const List> expected, std::span<const List> actual);

}  // namespace drumlin
