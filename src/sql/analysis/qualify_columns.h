#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sql/syntax.h"

namespace drumlin {

/// Returns an expression that evaluates `expression` on the `columns` of the table `alias`, even
/// where other tables have such columns.
std::string qualify_columns(std::string_view expression, std::span<const Column> columns,
                            std::string_view alias, const Syntax& syntax);

}  // namespace drumlin
