#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Snowflake's data types, and the DuckDB types that represent them.
namespace drumlin::translation {

/// Each comment gives the DuckDB type of an expression of that kind.
enum class TypeKind : std::uint8_t {
  Unknown,       ///< Depends on a table whose columns are not known.
  Null,          ///< The literal NULL.
  Boolean,       ///< BOOLEAN
  Number,        ///< DECIMAL with exactly `scale`, or any integer type if `scale` is 0.
  Float,         ///< DOUBLE
  Text,          ///< VARCHAR
  Binary,        ///< BLOB
  Date,          ///< DATE
  Time,          ///< TIME
  TimestampNtz,  ///< TIMESTAMP
  TimestampLtz,  ///< TIMESTAMPTZ
  TimestampTz,   ///< STRUCT(instant TIMESTAMPTZ, offset_minutes INTEGER)
  Variant,       ///< JSON, minified and with sorted keys. The JSON null is the text `null`.
  Array,         ///< JSON[]. An undefined element is a SQL NULL.
  Object,        ///< As Variant.
};

inline constexpr int max_precision = 38;

struct Type {
  TypeKind kind = TypeKind::Unknown;
  /// Of a Number: an upper bound on its digits, which decides whether arithmetic needs 128 bits.
  int precision = 0;
  int scale = 0;  ///< Of a Number. The fractional digits of a time or timestamp in a cast.
  std::optional<int> length;  ///< Of a Text or Binary in a cast or a column definition.

  Type() = default;
  /// A Number is NUMBER(38,0).
  Type(TypeKind type_kind);  // NOLINT(google-explicit-constructor)
  static Type make_number(int precision, int scale = 0);

  bool operator==(const Type&) const = default;

  bool is(TypeKind other) const { return kind == other; }
  bool is_integer() const { return kind == TypeKind::Number && scale == 0; }
  bool is_numeric() const { return kind == TypeKind::Number || kind == TypeKind::Float; }
  bool is_timestamp() const {
    return kind >= TypeKind::TimestampNtz && kind <= TypeKind::TimestampTz;
  }
  bool is_temporal() const { return kind >= TypeKind::Date && kind <= TypeKind::TimestampTz; }
  bool is_semi_structured() const { return kind >= TypeKind::Variant; }
};

/// Parses a Snowflake type name. Returns nullopt if it is invalid or has no representation.
std::optional<Type> parse_snowflake_type(std::string_view type_name);

/// Returns Snowflake's name, such as `NUMBER(38,0)` or `TIMESTAMP_NTZ`.
std::string render_snowflake_type(const Type& type);

/// Returns the DuckDB type of a column that is declared with `type`.
std::string render_duckdb_type(const Type& type);

/// How a stored DuckDB column is read as a Snowflake value.
struct StoredType {
  Type type;
  /// A template that converts the column `$1` to the representation of `type`, or empty if it has
  /// that representation. Set for types such as REAL, UUID and STRUCT.
  std::string_view conversion;
};

/// Returns nullopt if `duckdb_type` has no Snowflake equivalent. The precision of an integer type
/// is that of its range.
std::optional<StoredType> parse_stored_type(std::string_view duckdb_type);

/// Returns the Snowflake type name to report for a stored column: every integer is `NUMBER(38,0)`.
/// Returns `duckdb_type` itself if it has no equivalent.
std::string describe_stored_type(std::string_view duckdb_type);

/// Returns the type to which `coalesce`, `case` and `union` convert both types, or nullopt.
std::optional<Type> find_common_type(const Type& left, const Type& right);

}  // namespace drumlin::translation
