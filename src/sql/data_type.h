#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace drumlin {

enum class TypeCategory : std::uint8_t {
  Null,
  Integer,
  Decimal,
  Float,
  Text,
  Date,
  Time,
  Timestamp,
  Struct,
  List,
  Other,
};

/// The maximum decimal precision that every warehouse supports.
inline constexpr int max_decimal_digits = 38;

/// A parsed type name. `Syntax::parse_type` creates it, because a name such as FLOAT has a
/// different meaning in each dialect.
struct DataType {
  /// Creates the unknown type, whose name is empty. Declared so that this is not an aggregate,
  /// which could be given a name without parsing it.
  DataType() = default;

  std::string name;  ///< As the warehouse or the user wrote it: `DECIMAL(18,2)`.
  TypeCategory category = TypeCategory::Other;
  int bits = 0;  ///< Of an integer or a float.
  bool is_signed = true;
  int integer_digits = 0;  ///< Of an integer or a decimal.
  int scale = 0;           ///< Fractional digits of a decimal or of seconds.
  bool has_time_zone = false;
  std::optional<int> length;  ///< The maximum length of a text type, if it has one.

  std::vector<DataType> members;          ///< A struct's fields, or a list's one element.
  std::vector<std::string> member_names;  ///< Of a struct.

  bool operator==(const DataType& other) const { return name == other.name; }

  bool is_exact_number() const {
    return category == TypeCategory::Integer || category == TypeCategory::Decimal;
  }
  bool is_number() const { return is_exact_number() || category == TypeCategory::Float; }
  bool is_date_or_timestamp() const {
    return category == TypeCategory::Date || category == TypeCategory::Timestamp;
  }
};

/// Lets fmt format a type as its name.
inline std::string_view format_as(const DataType& type) { return type.name; }

/// The meaning of one type name without parameters.
struct NamedType {
  std::string_view name;  ///< In lower case.
  TypeCategory category;
  int bits = 0;
  bool is_signed = true;
  int integer_digits = 0;
  int scale = 0;
  bool has_time_zone = false;
};

/// Parses `type_name` by `dialect_types`, or else by the names of standard SQL. An unknown name has
/// the category Other.
DataType parse_type_name(std::string_view type_name, std::span<const NamedType> dialect_types);

}  // namespace drumlin
