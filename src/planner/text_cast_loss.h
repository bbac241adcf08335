#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sql/data_type.h"
#include "sql/syntax.h"

namespace drumlin {

/// For a number, boolean or UUID type `to`: the condition that casting `text`, of type `from`, to
/// it fails or loses anything but notation. Empty for any other type.
std::optional<std::string> render_text_loses_value(const Syntax& syntax, std::string_view text,
                                                   const DataType& from, const DataType& to);

}  // namespace drumlin
