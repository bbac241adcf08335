#include "translation/types.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "common/text.h"
#include "sql/lexer.h"

namespace drumlin::translation {
namespace {

using enum TypeKind;

constexpr int max_second_digits = 9;
constexpr std::string_view timestamp_tz_struct =
    "STRUCT(instant TIMESTAMP WITH TIME ZONE, offset_minutes INTEGER)";

struct TypeNames {
  TypeKind kind;
  std::string_view snowflake;
  std::string_view duckdb;
  std::string_view aliases;  ///< In lower case without spaces or underscores, between spaces.
};

constexpr auto type_names = std::to_array<TypeNames>({
    {Text, "VARCHAR", "VARCHAR",
     " varchar string text char character nchar nvarchar nvarchar2 varchar2 charvarying "
     "charactervarying ncharvarying "},
    {Number, "NUMBER", "DECIMAL",
     " number decimal dec numeric int integer bigint smallint tinyint byteint "},
    {Boolean, "BOOLEAN", "BOOLEAN", " boolean "},
    {Float, "FLOAT", "DOUBLE", " float float4 float8 double doubleprecision real "},
    {Binary, "BINARY", "BLOB", " binary varbinary "},
    {Date, "DATE", "DATE", " date "},
    {Time, "TIME", "TIME", " time "},
    {TimestampNtz, "TIMESTAMP_NTZ", "TIMESTAMP",
     " timestamp timestampntz datetime timestampwithouttimezone "},
    {TimestampLtz, "TIMESTAMP_LTZ", "TIMESTAMP WITH TIME ZONE",
     " timestampltz timestampwithlocaltimezone "},
    {TimestampTz, "TIMESTAMP_TZ", timestamp_tz_struct, " timestamptz timestampwithtimezone "},
    {Variant, "VARIANT", "JSON", " variant "},
    {Array, "ARRAY", "JSON[]", " array "},
    {Object, "OBJECT", "JSON", " object "},
});

/// Unknown and Null have the names of Text, which is the type of a column of NULL literals.
const TypeNames& get_type_names(TypeKind kind) {
  const auto found = std::ranges::find(type_names, kind, &TypeNames::kind);
  return found == type_names.end() ? type_names.front() : *found;
}

struct StoredTypeEntry {
  std::string_view name;
  TypeKind kind;
  int precision = 0;
  std::string_view conversion;
};

constexpr auto stored_types = std::to_array<StoredTypeEntry>({
    {"TINYINT", Number, 3},
    {"SMALLINT", Number, 5},
    {"INTEGER", Number, 10},
    {"BIGINT", Number, 19},
    {"HUGEINT", Number, max_precision},
    {"UTINYINT", Number, 3, "cast($1 as smallint)"},
    {"USMALLINT", Number, 5, "cast($1 as integer)"},
    {"UINTEGER", Number, 10, "cast($1 as bigint)"},
    {"UBIGINT", Number, 20, "cast($1 as decimal(38,0))"},
    {"UHUGEINT", Number, max_precision, "cast($1 as decimal(38,0))"},
    {"FLOAT", Float, 0, "cast($1 as double)"},
    {"UUID", Text, 0, "cast($1 as varchar)"},
    {"ENUM", Text, 0, "cast($1 as varchar)"},
    {"TIME_NS", Time, 0, "cast($1 as time)"},
    {"TIMESTAMP_S", TimestampNtz, 0, "cast($1 as timestamp)"},
    {"TIMESTAMP_MS", TimestampNtz, 0, "cast($1 as timestamp)"},
    {"TIMESTAMP_NS", TimestampNtz, 0, "cast($1 as timestamp)"},
    {"TIMESTAMPTZ", TimestampLtz},
    {"TIMESTAMPTZ_NS", TimestampLtz, 0, "cast($1 as timestamptz)"},
    {"VARIANT", Variant, 0, "cast(json_normalize(cast($1 as json)) as json)"},
    {"STRUCT", Object, 0, "cast(json_normalize(to_json($1)) as json)"},
    {"MAP", Object, 0, "cast(json_normalize(to_json($1)) as json)"},
    {"\"NULL\"", Null},
});

struct TypeSyntax {
  std::string name;  ///< In lower case without spaces or underscores.
  std::vector<int> sizes;
};

/// Returns nullopt if a parameter is not an integer.
std::optional<TypeSyntax> split_type_name(std::string_view type_name) {
  TypeSyntax syntax;
  bool is_in_parentheses = false;
  SqlLexer lexer(type_name, standard_lexical_rules);
  while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
    const std::string_view text = token->text;
    if (text == "(" || text == ")") {
      is_in_parentheses = text == "(";
    } else if (!is_in_parentheses) {
      syntax.name += replace_substrings(to_lower(text), "_", "");
    } else if (text != ",") {
      const auto [end, error] =
          std::from_chars(text.data(), text.data() + text.size(), syntax.sizes.emplace_back());
      if (error != std::errc() || end != text.data() + text.size()) {
        return std::nullopt;
      }
    }
  }
  return syntax;
}

std::optional<Type> apply_sizes(Type type, const std::vector<int>& sizes) {
  if (sizes.size() > (type.is(Number) ? 2 : 1)) {
    return std::nullopt;
  }
  if (type.is(Number)) {
    const int scale = sizes.size() > 1 ? sizes[1] : 0;
    const bool is_valid = sizes[0] >= 1 && sizes[0] <= max_precision && scale <= sizes[0];
    return is_valid ? std::optional(Type::make_number(sizes[0], scale)) : std::nullopt;
  }
  if (type.is(Text) || type.is(Binary)) {
    type.length = sizes[0];
  } else if ((type.is(Time) || type.is_timestamp()) && sizes[0] <= max_second_digits) {
    type.scale = sizes[0];
  } else if (!type.is(Float)) {
    return std::nullopt;
  }
  return type;
}

Type merge_numbers(const Type& left, const Type& right) {
  const int scale = std::max(left.scale, right.scale);
  return Type::make_number(
      std::max(left.precision - left.scale, right.precision - right.scale) + scale, scale);
}

}  // namespace

Type::Type(TypeKind type_kind) : kind(type_kind) {
  if (is(Number)) {
    precision = max_precision;
  } else if (is(Time) || is_timestamp()) {
    scale = max_second_digits;
  }
}

Type Type::make_number(int precision, int scale) {
  Type type(Number);
  type.scale = scale;
  type.precision = std::min(std::max({precision, scale, 1}), max_precision);
  return type;
}

std::optional<Type> parse_snowflake_type(std::string_view type_name) {
  // This structured type constrains neither keys nor values.
  if (replace_substrings(to_lower(type_name), " ", "") == "map(varchar,variant)") {
    return Object;
  }
  const std::optional<TypeSyntax> syntax = split_type_name(type_name);
  if (!syntax) {
    return std::nullopt;
  }
  const std::string key = ' ' + syntax->name + ' ';
  const auto names = std::ranges::find_if(
      type_names, [&](const TypeNames& entry) { return entry.aliases.contains(key); });
  if (names == type_names.end()) {
    return std::nullopt;
  }
  Type type(names->kind);
  if (key == " char " || key == " character " || key == " nchar ") {
    type.length = 1;
  }
  return syntax->sizes.empty() ? type : apply_sizes(type, syntax->sizes);
}

std::string render_snowflake_type(const Type& type) {
  if (type.is(Number)) {
    return fmt::format("NUMBER({},{})", type.precision, type.scale);
  }
  const std::string_view name = get_type_names(type.kind).snowflake;
  return type.length ? fmt::format("{}({})", name, *type.length) : std::string(name);
}

std::string render_duckdb_type(const Type& type) {
  return type.is(Number) ? fmt::format("DECIMAL({},{})", type.precision, type.scale)
                         : std::string(get_type_names(type.kind).duckdb);
}

std::optional<StoredType> parse_stored_type(std::string_view duckdb_type) {
  if (duckdb_type.starts_with("DECIMAL(") && duckdb_type.ends_with(')')) {
    return parse_snowflake_type(duckdb_type).transform([](const Type& type) {
      return StoredType{.type = type};
    });
  }
  if (const auto names = std::ranges::find(type_names, duckdb_type, &TypeNames::duckdb);
      names != type_names.end()) {
    return StoredType{.type = names->kind};
  }
  if (duckdb_type.ends_with(']')) {
    return StoredType{.type = Array,
                      .conversion =
                          "list_transform($1, lambda _element: "
                          "cast(json_normalize(to_json(_element)) as json))"};
  }
  const auto entry = std::ranges::find(stored_types, duckdb_type.substr(0, duckdb_type.find('(')),
                                       &StoredTypeEntry::name);
  if (entry == stored_types.end()) {
    return std::nullopt;
  }
  return StoredType{
      .type = entry->kind == Number ? Type::make_number(entry->precision) : Type(entry->kind),
      .conversion = entry->conversion};
}

std::string describe_stored_type(std::string_view duckdb_type) {
  const std::optional<StoredType> stored = parse_stored_type(duckdb_type);
  if (!stored) {
    return std::string(duckdb_type);
  }
  return render_snowflake_type(duckdb_type.starts_with("DECIMAL") ? stored->type
                                                                  : Type(stored->type.kind));
}

std::optional<Type> find_common_type(const Type& left, const Type& right) {
  const auto& [lower, higher] = std::minmax(
      left, right, [](const Type& first, const Type& second) { return first.kind < second.kind; });
  if (lower.is(Unknown)) {
    return lower;
  }
  if (higher.is(Number) && !lower.is(Boolean)) {
    return lower.is(Null) ? higher : merge_numbers(lower, higher);
  }
  if (lower.is(Null) || lower.kind == higher.kind) {
    return Type(higher.kind);
  }
  if (higher.is(Variant)) {
    // Numbers and booleans are coercible to a variant. A variant is coercible to the other types.
    return lower.kind <= Float ? Type(Variant) : Type(lower.kind);
  }
  if (lower.is(Variant)) {
    return lower;
  }
  if (lower.is(Boolean) && higher.kind <= Text) {
    return lower;
  }
  if (lower.is(Number) && higher.is(Text)) {
    // Text is coerced to scale 5. Snowflake fails above 18 digits, where this does not.
    return merge_numbers(lower, Type::make_number(max_precision, 5));
  }
  if (lower.is_numeric() && higher.kind <= Text) {
    return Type(Float);
  }
  const bool is_temporal_pair = (lower.is(Text) && higher.is_temporal()) ||
                                ((lower.is(Date) || lower.is_timestamp()) && higher.is_timestamp());
  return is_temporal_pair ? std::optional(Type(higher.kind)) : std::nullopt;
}

}  // namespace drumlin::translation
