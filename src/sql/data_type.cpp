#include "sql/data_type.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "common/text.h"
#include "sql/expression.h"
#include "sql/lexer.h"

namespace drumlin {
namespace {

/// PostgreSQL's `numeric` without a precision holds at least this many integer digits and
/// fractional digits.
constexpr int unlimited_digits = 1000;

constexpr auto standard_types = std::to_array<NamedType>({
    {.name = "smallint", .category = TypeCategory::Integer, .bits = 16, .integer_digits = 5},
    {.name = "integer", .category = TypeCategory::Integer, .bits = 32, .integer_digits = 10},
    {.name = "int", .category = TypeCategory::Integer, .bits = 32, .integer_digits = 10},
    {.name = "bigint", .category = TypeCategory::Integer, .bits = 64, .integer_digits = 19},
    {.name = "decimal", .category = TypeCategory::Decimal},
    {.name = "numeric", .category = TypeCategory::Decimal},
    {.name = "real", .category = TypeCategory::Float, .bits = 32},
    {.name = "double precision", .category = TypeCategory::Float, .bits = 64},
    {.name = "varchar", .category = TypeCategory::Text},
    {.name = "text", .category = TypeCategory::Text},
    {.name = "character", .category = TypeCategory::Text},
    {.name = "character varying", .category = TypeCategory::Text},
    {.name = "date", .category = TypeCategory::Date},
    {.name = "time", .category = TypeCategory::Time, .scale = 6},
    {.name = "time without time zone", .category = TypeCategory::Time, .scale = 6},
    {.name = "time with time zone",
     .category = TypeCategory::Time,
     .scale = 6,
     .has_time_zone = true},
    {.name = "timestamp", .category = TypeCategory::Timestamp, .scale = 6},
    {.name = "timestamp without time zone", .category = TypeCategory::Timestamp, .scale = 6},
    {.name = "timestamp with time zone",
     .category = TypeCategory::Timestamp,
     .scale = 6,
     .has_time_zone = true},
});

const NamedType* find_named_type(std::string_view name, std::span<const NamedType> dialect_types) {
  for (const auto types : {dialect_types, std::span<const NamedType>(standard_types)}) {
    if (const auto found = std::ranges::find(types, name, &NamedType::name); found != types.end()) {
      return &*found;
    }
  }
  return nullptr;
}

std::vector<int> parse_type_sizes(std::string_view arguments) {
  std::vector<int> sizes;
  for (const std::string& size_text : split_sql_list(arguments, standard_lexical_rules)) {
    std::from_chars(size_text.data(), size_text.data() + size_text.size(), sizes.emplace_back(0));
  }
  return sizes;
}

void parse_struct_fields(DataType& type, std::string_view arguments,
                         std::span<const NamedType> dialect_types) {
  type.category = TypeCategory::Struct;
  for (const std::string& field : split_sql_list(arguments, standard_lexical_rules)) {
    const std::string_view name =
        SqlLexer(field, standard_lexical_rules).read_token().value_or(SqlToken{}).text;
    type.member_names.push_back(as_identifier(name).value_or(""));
    type.members.push_back(parse_type_name(
        trim_whitespace(std::string_view(field).substr(name.size())), dialect_types));
  }
}

void apply_type_sizes(DataType& type, const std::vector<int>& sizes) {
  if (type.category == TypeCategory::Decimal) {
    type.scale = sizes.empty() ? unlimited_digits : sizes.size() > 1 ? sizes[1] : 0;
    type.integer_digits = sizes.empty() ? unlimited_digits : sizes[0] - type.scale;
  } else if (!sizes.empty() && type.category == TypeCategory::Text) {
    type.length = sizes[0];
  } else if (!sizes.empty() &&
             (type.category == TypeCategory::Timestamp || type.category == TypeCategory::Time)) {
    type.scale = sizes[0];
  }
}

}  // namespace

DataType parse_type_name(std::string_view type_name, std::span<const NamedType> dialect_types) {
  DataType type;
  type.name = type_name;
  type_name = trim_whitespace(type_name);
  if (type_name.ends_with("[]")) {
    type.category = TypeCategory::List;
    type.members.push_back(
        parse_type_name(type_name.substr(0, type_name.size() - 2), dialect_types));
    return type;
  }

  std::string name = to_lower(type_name);
  std::string_view arguments;
  const std::size_t open_offset = type_name.find('(');
  const std::size_t close_offset = type_name.rfind(')');
  if (open_offset < close_offset && close_offset != std::string_view::npos) {
    arguments = type_name.substr(open_offset + 1, close_offset - open_offset - 1);
    name.erase(open_offset, close_offset - open_offset + 1);
  }
  if (name == "struct") {
    parse_struct_fields(type, arguments, dialect_types);
    return type;
  }
  name = name.substr(0, name.find(" collate "));
  if (const NamedType* named_type = find_named_type(name, dialect_types)) {
    type.category = named_type->category;
    type.bits = named_type->bits;
    type.is_signed = named_type->is_signed;
    type.integer_digits = named_type->integer_digits;
    type.scale = named_type->scale;
    type.has_time_zone = named_type->has_time_zone;
    apply_type_sizes(type, parse_type_sizes(arguments));
  }
  return type;
}

}  // namespace drumlin
