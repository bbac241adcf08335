#include "sql/portable_type.h"

#include <array>

namespace drumlin {
namespace {

constexpr auto portable_types = std::to_array<NamedType>({
    {.name = "\"null\"", .category = TypeCategory::Null},
    {.name = "tinyint", .category = TypeCategory::Integer, .bits = 8, .integer_digits = 3},
    {.name = "hugeint", .category = TypeCategory::Integer, .bits = 128, .integer_digits = 39},
    {.name = "utinyint",
     .category = TypeCategory::Integer,
     .bits = 8,
     .is_signed = false,
     .integer_digits = 3},
    {.name = "usmallint",
     .category = TypeCategory::Integer,
     .bits = 16,
     .is_signed = false,
     .integer_digits = 5},
    {.name = "uinteger",
     .category = TypeCategory::Integer,
     .bits = 32,
     .is_signed = false,
     .integer_digits = 10},
    {.name = "ubigint",
     .category = TypeCategory::Integer,
     .bits = 64,
     .is_signed = false,
     .integer_digits = 20},
    {.name = "uhugeint",
     .category = TypeCategory::Integer,
     .bits = 128,
     .is_signed = false,
     .integer_digits = 39},
    {.name = "float", .category = TypeCategory::Float, .bits = 32},
    {.name = "double", .category = TypeCategory::Float, .bits = 64},
    {.name = "time_ns", .category = TypeCategory::Time, .scale = 9},
    {.name = "timestamp_s", .category = TypeCategory::Timestamp},
    {.name = "timestamp_ms", .category = TypeCategory::Timestamp, .scale = 3},
    {.name = "timestamp_ns", .category = TypeCategory::Timestamp, .scale = 9},
    {.name = "timestamptz", .category = TypeCategory::Timestamp, .scale = 6, .has_time_zone = true},
    {.name = "timestamptz_ns",
     .category = TypeCategory::Timestamp,
     .scale = 9,
     .has_time_zone = true},
});

}  // namespace

std::span<const NamedType> get_portable_named_types() { return portable_types; }

DataType parse_portable_type(std::string_view type_name) {
  return parse_type_name(type_name, portable_types);
}

}  // namespace drumlin
