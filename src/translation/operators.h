#pragma once

#include <span>
#include <string>
#include <string_view>

#include "translation/context.h"

namespace drumlin::translation {

/// Applies an arithmetic or comparison operator, or `[]`.
TypedSql apply_operator(const Origin& origin, std::string_view symbol, const TypedSql& left,
                        const TypedSql& right);

// arithmetic.cpp

/// Applies `+`, `-`, `*`, `/` or `%`.
TypedSql apply_arithmetic(const Origin& origin, char symbol, const TypedSql& left,
                          const TypedSql& right);
/// Applies the prefix `+` or `-`.
TypedSql apply_sign(const Origin& origin, char symbol, const TypedSql& operand);

// comparison.cpp

bool is_comparison_operator(std::string_view symbol);
/// Converts `values` to expressions that DuckDB's operator `symbol` compares as Snowflake does.
void make_comparable(const Origin& origin, std::string_view symbol, std::span<TypedSql> values);
TypedSql apply_comparison(const Origin& origin, std::string_view symbol, const TypedSql& left,
                          const TypedSql& right);
/// Returns an expression that DuckDB sorts as Snowflake sorts `value`.
TypedSql make_sort_key(const TypedSql& value);
/// Returns an expression that is equal for the values that are equal in Snowflake.
TypedSql make_equality_key(const TypedSql& value);

// element_access.cpp

/// Translates `value[keys[0]][keys[1]]...`.
TypedSql access_elements(const Origin& origin, TypedSql value, std::span<const TypedSql> keys);
/// Returns the keys and indexes of a path such as `a.b[0]`, or nullopt if it is malformed.
std::optional<std::vector<TypedSql>> parse_element_path(std::string_view path);

}  // namespace drumlin::translation
