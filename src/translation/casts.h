#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "translation/context.h"

namespace drumlin::translation {

/// What a cast does with a value that it cannot convert.
enum class CastFailure : std::uint8_t { RaiseError, ReturnNull };

/// Translates `value::type`.
TypedSql cast_value(const Origin& origin, const TypedSql& value, const Type& type,
                    CastFailure failure = CastFailure::RaiseError);

/// As `cast_value`, but returns `value` itself if it has the kind and the scale of `type`.
TypedSql coerce_value(const Origin& origin, const TypedSql& value, const Type& type);

/// Converts `value` to a BIGINT, and rounds a fraction.
TypedSql coerce_to_integer(const Origin& origin, const TypedSql& value);
/// Converts `value` to a Number, whose scale depends on the type of `value`.
TypedSql coerce_to_number(const Origin& origin, const TypedSql& value);

/// Returns the common type of `values`, or records a rejection and returns Unknown.
Type infer_common_type(const Origin& origin, std::span<const TypedSql> values);
/// Converts `values` to their common type, and returns it.
Type unify_values(const Origin& origin, std::span<TypedSql> values);

/// Returns the relative cost of an implicit cast, which is 0 for equal kinds. Returns nullopt if
/// there is no cast.
std::optional<int> get_coercion_cost(TypeKind from, TypeKind to);

}  // namespace drumlin::translation
