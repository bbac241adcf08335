#include "translation/signature.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "common/text.h"
#include "sql/expression.h"
#include "translation/casts.h"
#include "translation/literals.h"

namespace drumlin::translation {
namespace {

struct ParameterName {
  std::string_view name;
  ParameterKind kind;
  TypeKind type = TypeKind::Unknown;  ///< For a family of types, the one to which others are cast.
};

constexpr auto parameter_names = std::to_array<ParameterName>({
    {"boolean", ParameterKind::Fixed, TypeKind::Boolean},
    {"float", ParameterKind::Fixed, TypeKind::Float},
    {"text", ParameterKind::Fixed, TypeKind::Text},
    {"binary", ParameterKind::Fixed, TypeKind::Binary},
    {"date", ParameterKind::Fixed, TypeKind::Date},
    {"time", ParameterKind::Fixed, TypeKind::Time},
    {"ntz", ParameterKind::Fixed, TypeKind::TimestampNtz},
    {"ltz", ParameterKind::Fixed, TypeKind::TimestampLtz},
    {"tz", ParameterKind::Fixed, TypeKind::TimestampTz},
    {"variant", ParameterKind::Fixed, TypeKind::Variant},
    {"array", ParameterKind::Fixed, TypeKind::Array},
    {"object", ParameterKind::Fixed, TypeKind::Object},
    {"integer", ParameterKind::Integer, TypeKind::Number},
    {"number", ParameterKind::Number, TypeKind::Number},
    {"numeric", ParameterKind::Numeric, TypeKind::Float},
    {"timestamp", ParameterKind::Timestamp, TypeKind::TimestampNtz},
    {"temporal", ParameterKind::Temporal, TypeKind::TimestampNtz},
    {"T", ParameterKind::Common},
    {"any", ParameterKind::Any},
    {"part", ParameterKind::DatePart},
});

constexpr int integer_result_digits = 18;

const ParameterName& get_parameter_name(std::string_view name) {
  const auto found = std::ranges::find(parameter_names, name, &ParameterName::name);
  if (found == parameter_names.end()) {
    throw std::logic_error(fmt::format("unknown type '{}' in a function signature", name));
  }
  return *found;
}

bool remove_prefix(std::string_view& text, std::string_view prefix) {
  const bool has_prefix = text.starts_with(prefix);
  text.remove_prefix(has_prefix ? prefix.size() : 0);
  return has_prefix;
}

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  const bool has_suffix = text.ends_with(suffix);
  text.remove_suffix(has_suffix ? suffix.size() : 0);
  return has_suffix;
}

TypedSql parse_default_value(std::string_view text) {
  if (text.starts_with('\'')) {
    return make_text_literal(replace_substrings(text.substr(1, text.size() - 2), "''", "'"));
  }
  if (text == "true" || text == "false") {
    return make_boolean_literal(text == "true");
  }
  return text == "null" ? make_null_literal() : parse_number_literal(text).value();
}

Parameter parse_parameter(std::string_view text) {
  Parameter parameter;
  parameter.is_exact = remove_prefix(text, "exact ");
  parameter.requires_constant = remove_prefix(text, "const ");
  parameter.is_exact = remove_prefix(text, "exact ") || parameter.is_exact;
  if (const std::size_t equals = text.find('='); equals != std::string_view::npos) {
    parameter.default_value = parse_default_value(text.substr(equals + 1));
    text = text.substr(0, equals);
  }
  parameter.is_repeated = remove_suffix(text, "...");
  parameter.is_optional =
      remove_suffix(text, "?") || parameter.is_repeated || parameter.default_value;
  const ParameterName& name = get_parameter_name(text);
  parameter.kind = name.kind;
  parameter.type = name.type;
  return parameter;
}

void parse_result(std::string_view text, Signature& signature) {
  if (text == "T") {
    signature.returns_common_type = true;
  } else if (text.starts_with('$')) {
    signature.result_argument_index = std::stoul(std::string(text.substr(1))) - 1;
  } else if (text == "integer") {
    signature.result_type = Type::make_number(integer_result_digits);
  } else if (text.starts_with("number")) {
    signature.result_type = parse_snowflake_type(text).value();
  } else if (text != "?") {
    signature.result_type = get_parameter_name(text).type;
  }
}

/// Whether `parameter` accepts `type` without a cast.
bool is_in_family(const Parameter& parameter, const Type& type) {
  switch (parameter.kind) {
    case ParameterKind::Numeric:
      return type.is_numeric();
    case ParameterKind::Timestamp:
      return type.is_timestamp();
    case ParameterKind::Temporal:
      return type.is_temporal();
    case ParameterKind::Common:
    case ParameterKind::Any:
      return true;
    default:
      return type.is(parameter.type);
  }
}

}  // namespace

std::optional<int> Parameter::get_cost(const TypedSql& argument) const {
  if (kind == ParameterKind::DatePart) {
    return argument.constant && find_date_part(*argument.constant) ? std::optional(0)
                                                                   : std::nullopt;
  }
  if (requires_constant && !argument.constant && !argument.type.is(TypeKind::Null)) {
    return std::nullopt;
  }
  if (is_in_family(*this, argument.type)) {
    return kind == ParameterKind::Integer && !argument.type.is_integer() ? 1 : 0;
  }
  if (argument.type.is(TypeKind::Binary) && type == TypeKind::Text) {
    return std::nullopt;  // The function would see hexadecimal digits instead of bytes.
  }
  const std::optional<int> cost = get_coercion_cost(argument.type.kind, type);
  return is_exact && cost != 0 ? std::nullopt : cost;
}

TypedSql Parameter::convert_argument(const Origin& origin, const TypedSql& argument) const {
  if (kind == ParameterKind::DatePart) {
    return make_text_literal(*find_date_part(*argument.constant));
  }
  if (kind == ParameterKind::Integer) {
    return coerce_to_integer(origin, argument);
  }
  if (is_in_family(*this, argument.type)) {
    return argument;
  }
  if (argument.type.is(TypeKind::Unknown) && kind != ParameterKind::Fixed) {
    return argument;  // The member of the family is not known.
  }
  const bool is_exact_number = kind == ParameterKind::Number ||
                               (kind == ParameterKind::Numeric && argument.type.is(TypeKind::Null));
  return is_exact_number ? coerce_to_number(origin, argument) : cast_value(origin, argument, type);
}

bool Signature::accepts_count(std::size_t argument_count) const {
  if (argument_count < parameters.size()) {
    return parameters[argument_count].is_optional;
  }
  return argument_count == parameters.size() ||
         (!parameters.empty() && parameters.back().is_repeated);
}

const Parameter& Signature::get_parameter(std::size_t index) const {
  return parameters[std::min(index, parameters.size() - 1)];
}

Signature parse_signature(std::string_view text) {
  const std::size_t arrow = text.rfind("->");
  if (arrow == std::string_view::npos) {
    throw std::logic_error(fmt::format("the function signature '{}' has no result", text));
  }
  Signature signature;
  if (const std::string_view list = trim_whitespace(text.substr(0, arrow)); !list.empty()) {
    for (const std::string& parameter : split_sql_list(list, standard_lexical_rules)) {
      signature.parameters.push_back(parse_parameter(trim_whitespace(parameter)));
    }
  }
  parse_result(trim_whitespace(text.substr(arrow + 2)), signature);
  return signature;
}

}  // namespace drumlin::translation
