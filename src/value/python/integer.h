#pragma once

#include <compare>
#include <cstddef>
#include <string>

#include "value/object.h"

// Arbitrary-precision integers. One that fits in 64 bits always has `Value::Kind::Int`, and is
// never an Object.
namespace drumlin {

/// `right` must be nonzero for a division, and non-negative for a power.
Value apply_integer_operator(Operator operation, const Value& left, const Value& right);
std::strong_ordering compare_integers(const Value& left, const Value& right);

/// Returns the digits of the absolute value of `integer`, in lower case.
std::string format_integer_digits(const Value& integer, int base = 10);

}  // namespace drumlin
