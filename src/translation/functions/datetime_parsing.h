#pragma once

#include <string_view>

#include "translation/function_rule.h"

namespace drumlin::translation {

/// Converts the Text `call[0]` to `call.result_type`, a temporal type. `format` is a format model,
/// or `AUTO` to detect it.
TypedSql parse_temporal(const FunctionCall& call, std::string_view format);

}  // namespace drumlin::translation
