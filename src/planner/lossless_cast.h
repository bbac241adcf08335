#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sql/data_type.h"
#include "sql/syntax.h"

// A cast is lossless for a value if casting the result back returns the same value. A cast from
// text to a number, boolean, UUID, date or time type is also lossless if only the notation changes.
namespace drumlin {

/// Whether the types alone guarantee that a cast from `from` to `to` is lossless for every value.
bool is_lossless_cast(const DataType& from, const DataType& to);

/// Returns a condition that is true if casting `value` from `from` to `to` is lossy.
std::string render_is_lossy_cast(const Syntax& syntax, std::string_view value, const DataType& from,
                                 const DataType& to);

/// Returns a candidate type for a `stored` column that cannot represent the `batch` values. The
/// values on both sides must still be checked against it, because a decimal has at most 38 digits
/// and a double is not exact.
std::optional<DataType> find_wider_type(const Syntax& syntax, const DataType& stored,
                                        const DataType& batch);

/// Returns `stored` extended with the struct fields, at any depth, that only `batch` has.
DataType add_new_struct_fields(const Syntax& syntax, const DataType& stored, const DataType& batch);

}  // namespace drumlin
