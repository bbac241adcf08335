#pragma once

#include <string_view>
#include <vector>

#include "translation/context.h"
#include "translation/function_rule.h"

namespace drumlin::translation {

/// Translates a call of the built-in function `name`, in lower case, by its best overload.
TypedSql call_function(const Origin& origin, std::string_view name, std::vector<TypedSql> arguments,
                       TranslatedClauses clauses = {});

/// Renders a sort key with its direction and an explicit null order.
std::string render_sort_key(std::string_view key, bool is_descending, bool has_nulls_first);

}  // namespace drumlin::translation
