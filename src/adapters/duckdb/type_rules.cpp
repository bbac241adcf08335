#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "adapters/duckdb/binding_rules.h"
#include "common/text.h"
#include "sql/binder/bound_query.h"
#include "sql/binder/function_table.h"
#include "sql/binder/type_spelling.h"
#include "sql/portable_type.h"

namespace drumlin {
namespace {

using Kind = ast::ExpressionKind;
using Category = TypeCategory;

/// The widest decimal that is stored in 64 bits.
constexpr int max_narrow_digits = 18;
/// Nested structs can double in size with each CTE, so a longer type is left unknown.
constexpr std::size_t max_type_name_bytes = 10'000;

constexpr auto type_spellings = std::to_array<TypeSpellings>({
    {"BOOLEAN", "boolean,bool,logical"},
    {"TINYINT", "tinyint,int1"},
    {"SMALLINT", "smallint,int2,short,int16"},
    {"INTEGER", "integer,int,int4,signed,int32"},
    {"BIGINT", "bigint,int8,long,int64"},
    {"HUGEINT", "hugeint,int128"},
    {"UTINYINT", "utinyint"},
    {"USMALLINT", "usmallint"},
    {"UINTEGER", "uinteger"},
    {"UBIGINT", "ubigint"},
    {"UHUGEINT", "uhugeint"},
    {"FLOAT", "float,float4,real"},
    {"DOUBLE", "double,double precision,float8"},
    {"DECIMAL(18,3)", "decimal,numeric,dec"},
    {"VARCHAR", "varchar,text,string,char,bpchar,character,character varying,nvarchar"},
    {"BLOB", "blob,bytea,binary,varbinary"},
    {"DATE", "date"},
    {"TIME", "time,time without time zone"},
    {"TIME WITH TIME ZONE", "timetz,time with time zone"},
    {"TIMESTAMP", "timestamp,datetime,timestamp without time zone"},
    {"TIMESTAMP WITH TIME ZONE", "timestamptz,timestamp with time zone"},
    {"TIMESTAMP_S", "timestamp_s"},
    {"TIMESTAMP_MS", "timestamp_ms"},
    {"TIMESTAMP_NS", "timestamp_ns"},
    {"INTERVAL", "interval"},
    {"UUID", "uuid"},
    {"JSON", "json"},
    {"VARIANT", "variant"},
});

DataType make_decimal_type(int precision, int scale) {
  return precision > max_decimal_digits || scale > precision
             ? DataType()
             : parse_portable_type(fmt::format("DECIMAL({},{})", precision, scale));
}

int get_precision(const DataType& type) { return type.integer_digits + type.scale; }

/// A number whose conversions are described here: no unsigned or 128-bit integer.
bool is_ordinary_number(const DataType& type) {
  return type.is_number() && type.is_signed && type.bits <= 64;
}

bool is_timestamp(const DataType& type) {
  return type.category == Category::Timestamp && type.scale == 6;
}

bool is_date_or_timestamp(const DataType& type) {
  return type.category == Category::Date || is_timestamp(type);
}

/// Returns the literal that `expression` consists of, without its sign, or null.
const ast::Expression* find_literal(const ast::Expression* expression) {
  while (expression != nullptr && (expression->kind == Kind::Parenthesized ||
                                   (expression->kind == Kind::Prefix && expression->text == "-"))) {
    expression = expression->operands.front();
  }
  const bool is_literal = expression != nullptr &&
                          (expression->kind == Kind::Number || expression->kind == Kind::String);
  return is_literal ? expression : nullptr;
}

DataType infer_number_type(std::string_view text) {
  if (text.find_first_not_of("0123456789.eE+-") != std::string_view::npos) {
    return {};
  }
  if (text.find_first_of("eE") != std::string_view::npos) {
    return parse_portable_type("DOUBLE");
  }
  if (const std::size_t point = text.find('.'); point != std::string_view::npos) {
    return make_decimal_type(static_cast<int>(text.size() - 1),
                             static_cast<int>(text.size() - point - 1));
  }
  std::int64_t value = 0;
  if (std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), value).ec !=
      std::errc()) {
    return {};
  }
  return parse_portable_type(value <= std::numeric_limits<std::int32_t>::max() ? "INTEGER"
                                                                               : "BIGINT");
}

DataType combine_numbers(const DataType& left, const DataType& right) {
  if (left.category == Category::Float || right.category == Category::Float) {
    const bool is_double = left.name == "DOUBLE" || right.name == "DOUBLE";
    return parse_portable_type(is_double ? "DOUBLE" : "FLOAT");
  }
  if (left.category == Category::Integer && right.category == Category::Integer) {
    if (!left.is_signed || !right.is_signed) {
      return left == right ? left : DataType();
    }
    return left.bits >= right.bits ? left : right;
  }
  const int scale = std::max(left.scale, right.scale);
  return make_decimal_type(std::max(left.integer_digits, right.integer_digits) + scale, scale);
}

DataType combine_types(const DataType& left, const DataType& right) {
  if (left == right || right.category == Category::Null) {
    return left;
  }
  if (left.category == Category::Null) {
    return right;
  }
  if (left.is_number() && right.is_number()) {
    return combine_numbers(left, right);
  }
  if (is_date_or_timestamp(left) && is_date_or_timestamp(right)) {
    return left.has_time_zone || right.category == Category::Date ? left : right;
  }
  return {};
}

DataType infer_decimal_operation(std::string_view symbol, const DataType& left,
                                 const DataType& right) {
  const int widest = std::max(get_precision(left), get_precision(right));
  if (symbol == "*") {
    const int scale = left.scale + right.scale;
    const bool stays_narrow = widest <= max_narrow_digits && scale < max_narrow_digits;
    return make_decimal_type(std::min(get_precision(left) + get_precision(right),
                                      stays_narrow ? max_narrow_digits : max_decimal_digits),
                             scale);
  }
  if (symbol != "+" && symbol != "-") {
    return {};
  }
  const int scale = std::max(left.scale, right.scale);
  const int precision = std::max(left.integer_digits, right.integer_digits) + scale + 1;
  return make_decimal_type(std::min(precision, max_decimal_digits), scale);
}

DataType infer_date_operation(std::string_view symbol, const DataType& left,
                              const DataType& right) {
  if (symbol == "+" && is_date_or_timestamp(right) && !is_date_or_timestamp(left)) {
    return infer_date_operation(symbol, right, left);
  }
  if (!is_date_or_timestamp(left) || (symbol != "+" && symbol != "-")) {
    return {};
  }
  if (right.name == "INTERVAL") {
    return is_timestamp(left) ? left : parse_portable_type("TIMESTAMP");
  }
  if (symbol == "-" && is_date_or_timestamp(right)) {
    return parse_portable_type(is_timestamp(left) || is_timestamp(right) ? "INTERVAL" : "BIGINT");
  }
  return left.category == Category::Date && right.name == "INTEGER" ? left : DataType();
}

class DuckDbTypeRules final : public TypeRules {
 public:
  DataType infer_literal_type(const ast::Expression& literal,
                              const BoundQuery& query) const override {
    switch (literal.kind) {
      case Kind::Number:
        return infer_number_type(literal.text);
      case Kind::String:
        return parse_portable_type("VARCHAR");
      case Kind::Interval:
        return parse_portable_type("INTERVAL");
      default:
        return TypeRules::infer_literal_type(literal, query);
    }
  }

  DataType infer_operator_type(const ast::Expression& operation,
                               const BoundQuery& query) const override {
    const ast::Expressions& operands = operation.operands;
    if (std::ranges::any_of(operands, [&](const ast::Expression* operand) {
          return query.get_type(*operand).name.empty() || is_null_constant(*operand, query);
        })) {
      return {};
    }
    const DataType& left = query.get_type(*operands.front());
    const DataType& right = query.get_type(*operands.back());
    if (operation.kind == Kind::Concatenation) {
      const bool is_text = std::ranges::all_of(operands, [&](const ast::Expression* operand) {
        const DataType& type = query.get_type(*operand);
        return type.category == Category::Text || type.is_number() || type.is_date_or_timestamp();
      });
      return is_text ? parse_portable_type("VARCHAR") : DataType();
    }
    if (operation.kind == Kind::Prefix) {
      return operation.text == "-" && left.is_number() && left.is_signed ? left : DataType();
    }
    if (operation.text == "->>" && right.category != Category::List &&
        (find_literal(operands.back()) == nullptr ||
         !find_literal(operands.back())->text.contains('*'))) {
      return parse_portable_type("VARCHAR");
    }
    return left.is_number() && right.is_number()
               ? infer_arithmetic_type(operation, query)
               : infer_date_operation(operation.text, left, right);
  }

  DataType infer_member_type(const ast::Expression& access,
                             const BoundQuery& query) const override {
    const DataType& type = query.get_type(*access.operands.front());
    if (access.kind == Kind::Field || is_null_constant(*access.operands.front(), query)) {
      return TypeRules::infer_member_type(access, query);
    }
    if (type.name == "VARCHAR" || (access.kind == Kind::Slice && type.category == Category::List)) {
      return type;
    }
    if (access.kind != Kind::Subscript) {
      return {};
    }
    const ast::Expression& key = *access.operands.back();
    return key.kind == Kind::String ? get_field_type(type, key.text, query)
                                    : get_element_type(type);
  }

  DataType infer_constructor_type(const ast::Expression& constructor,
                                  const BoundQuery& query) const override {
    const ast::Expressions& operands = constructor.operands;
    if (constructor.kind == Kind::List) {
      return make_list_type(find_common_type(get_typed_values(operands, query), query));
    }
    if (constructor.kind != Kind::Struct || operands.empty()) {
      return {};
    }
    std::vector<std::string> fields;
    for (std::size_t index = 0; index + 1 < operands.size(); index += 2) {
      const DataType& type = query.get_type(*operands[index + 1]);
      if (type.name.empty() || type.category == Category::Null || operands[index]->text.empty() ||
          type.name.size() * operands.size() > max_type_name_bytes) {
        return {};
      }
      fields.push_back(format_duckdb_identifier(operands[index]->text) + " " + type.name);
    }
    return parse_portable_type(fmt::format("STRUCT({})", join_strings(fields, ", ")));
  }

  DataType resolve_type_name(std::string_view type_name, const BoundQuery& query) const override {
    const WrittenType written = split_type_name(type_name);
    if (written.is_list) {
      return make_list_type(resolve_type_name(written.name, query));
    }
    const std::string_view name = find_canonical_type(type_spellings, written.name);
    if (name.starts_with("DECIMAL") && !written.sizes.empty()) {
      return make_decimal_type(written.sizes[0], written.sizes.size() > 1 ? written.sizes[1] : 0);
    }
    return name.empty() || (!written.sizes.empty() && name != "VARCHAR")
               ? DataType()
               : parse_portable_type(name);
  }

  /// A string literal takes the type of the other values. An integer literal takes any integer type
  /// that can hold it, so with a narrow or unsigned type the result is left unknown.
  DataType find_common_type(std::span<const TypedValue> values,
                            const BoundQuery& /*query*/) const override {
    DataType result = get_null_type();
    bool has_string_literal = false;
    bool has_integer_literal = false;
    bool has_narrow_integer = false;
    for (const TypedValue& value : values) {
      const ast::Expression* literal = find_literal(value.expression);
      if (value.type->name.empty()) {
        return {};
      }
      if (literal != nullptr && literal->kind == Kind::String && !value.is_column) {
        if (has_string_literal && result.category == Category::Null) {
          result = *value.type;
        }
        has_string_literal = true;
        continue;
      }
      has_integer_literal |= literal != nullptr && value.type->category == Category::Integer;
      has_narrow_integer |= value.type->category == Category::Integer &&
                            (value.type->bits < 32 || !value.type->is_signed);
      result = combine_types(result, *value.type);
    }
    if (has_string_literal && result.category == Category::Null) {
      return parse_portable_type("VARCHAR");
    }
    return has_integer_literal && has_narrow_integer ? DataType() : result;
  }

  DataType resolve_null_type(bool is_outermost, const BoundQuery& /*query*/) const override {
    return is_outermost ? DataType() : get_null_type();
  }

 private:
  DataType infer_arithmetic_type(const ast::Expression& operation, const BoundQuery& query) const {
    const DataType& left = query.get_type(*operation.operands.front());
    const DataType& right = query.get_type(*operation.operands.back());
    const std::string& symbol = operation.text;
    const bool has_float = left.category == Category::Float || right.category == Category::Float;
    if (symbol == "^" || symbol == "**" || (symbol == "/" && !has_float)) {
      return parse_portable_type("DOUBLE");
    }
    if (symbol != "//" && (symbol.size() > 1 || !std::string_view("+-*/%").contains(symbol))) {
      return {};
    }
    if (has_float || (left.category == Category::Integer && right.category == Category::Integer)) {
      return find_common_type(get_typed_values(operation.operands, query), query);
    }
    return is_ordinary_number(left) && is_ordinary_number(right)
               ? infer_decimal_operation(symbol, left, right)
               : DataType();
  }
};

}  // namespace

const TypeRules& get_duckdb_type_rules() {
  static const DuckDbTypeRules rules;
  return rules;
}

bool is_null_constant(const ast::Expression& expression, const BoundQuery& query) {
  const ast::Expression* inner = &expression;
  while (inner->kind == Kind::Parenthesized || inner->kind == Kind::Cast ||
         inner->kind == Kind::TryCast) {
    inner = inner->operands.front();
  }
  return query.get_type(*inner).category == Category::Null;
}

}  // namespace drumlin
