#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "adapters/postgres/binding_rules.h"
#include "sql/binder/bound_query.h"
#include "sql/binder/function_table.h"
#include "sql/binder/type_spelling.h"
#include "sql/parser/traversal.h"
#include "sql/syntax.h"

namespace drumlin {
namespace {

using Kind = ast::ExpressionKind;
using Category = TypeCategory;

constexpr auto type_spellings = std::to_array<TypeSpellings>({
    {"boolean", "boolean,bool"},
    {"smallint", "smallint,int2"},
    {"integer", "integer,int,int4"},
    {"bigint", "bigint,int8"},
    {"real", "real,float4"},
    {"double precision", "double precision,float,float8"},
    {"numeric", "numeric,decimal,dec"},
    {"text", "text"},
    {"character varying", "varchar,character varying"},
    {"bytea", "bytea"},
    {"date", "date"},
    {"time without time zone", "time,time without time zone"},
    {"time with time zone", "timetz,time with time zone"},
    {"timestamp without time zone", "timestamp,timestamp without time zone"},
    {"timestamp with time zone", "timestamptz,timestamp with time zone"},
    {"interval", "interval"},
    {"uuid", "uuid"},
    {"json", "json"},
    {"jsonb", "jsonb"},
});

/// Types of which each converts implicitly to the later ones.
constexpr auto number_types = std::to_array<std::string_view>(
    {"smallint", "integer", "bigint", "numeric", "real", "double precision"});
constexpr auto date_types = std::to_array<std::string_view>(
    {"date", "timestamp without time zone", "timestamp with time zone"});

/// Returns the later of `left` and `right` in `types`, or an empty name unless it has both.
std::string_view find_wider_type(std::span<const std::string_view> types, const DataType& left,
                                 const DataType& right) {
  const auto wider =
      std::max(std::ranges::find(types, left.name), std::ranges::find(types, right.name));
  return wider == types.end() ? "" : *wider;
}

/// Whether `expression` is a literal that takes its type from its context.
bool is_untyped_literal(const ast::Expression* expression) {
  return expression != nullptr && ast::strip_parentheses(*expression).kind == Kind::String;
}

std::string_view get_number_type_name(std::string_view text) {
  constexpr std::size_t integer_digits = 10;
  constexpr std::size_t bigint_digits = 19;
  if (text.find_first_not_of("0123456789.eE+-") != std::string_view::npos) {
    return "";
  }
  if (text.find_first_of(".eE") != std::string_view::npos) {
    return "numeric";
  }
  if (text.size() < integer_digits) {
    return "integer";
  }
  return text.size() > integer_digits && text.size() < bigint_digits && !text.starts_with('0')
             ? "bigint"
             : "";
}

std::string_view get_arithmetic_type_name(std::string_view symbol, const DataType& left,
                                          const DataType& right) {
  if (symbol.size() != 1 || !std::string_view("+-*/%").contains(symbol)) {
    return "";
  }
  if (left.is_number() && right.is_number()) {
    const std::string_view wider = find_wider_type(number_types, left, right);
    return wider == "real" && left != right ? "double precision" : wider;
  }
  if (left.is_date_or_timestamp() && right.name == "interval") {
    return left.has_time_zone ? date_types[2] : date_types[1];
  }
  if (left.category == Category::Date && right.category == Category::Integer) {
    return "date";
  }
  if (left.is_date_or_timestamp() && right.is_date_or_timestamp()) {
    return left.category == Category::Date && left == right ? "integer" : "interval";
  }
  const bool scales_interval = (left.name == "interval" && (right.is_number() || right == left)) ||
                               (right.name == "interval" && left.is_number());
  return scales_interval ? "interval" : "";
}

class PostgresTypeRules final : public TypeRules {
 public:
  DataType infer_type(const ast::Expression& expression, const BoundQuery& query) const override {
    const DataType type = TypeRules::infer_type(expression, query);
    const bool lacks_else =
        (expression.kind == Kind::Case && expression.operands.size() % 2 == 0) ||
        (expression.kind == Kind::SimpleCase && expression.operands.size() % 2 == 1);
    return lacks_else ? strip_type_modifiers(type, query) : type;
  }

  DataType infer_literal_type(const ast::Expression& literal,
                              const BoundQuery& query) const override {
    switch (literal.kind) {
      case Kind::Number:
        return query.syntax->parse_type(get_number_type_name(literal.text));
      case Kind::String:
        return query.syntax->parse_type("text");
      case Kind::Interval:
        return query.syntax->parse_type(literal.text.empty() ? "interval" : "");
      default:
        return TypeRules::infer_literal_type(literal, query);
    }
  }

  DataType infer_operator_type(const ast::Expression& operation,
                               const BoundQuery& query) const override {
    const DataType left = strip_type_modifiers(query.get_type(*operation.operands.front()), query);
    const DataType right = strip_type_modifiers(query.get_type(*operation.operands.back()), query);
    if (operation.kind == Kind::Prefix) {
      return operation.text == "-" && left.is_number() ? left : DataType();
    }
    if (operation.kind == Kind::Concatenation) {
      const bool is_text = std::ranges::all_of(operation.operands, [&](const auto* operand) {
        const DataType& type = query.get_type(*operand);
        return type.category == Category::Text || type.is_number() || type.is_date_or_timestamp();
      });
      return is_text ? query.syntax->parse_type("text") : DataType();
    }
    if (left.name == "json" || left.name == "jsonb") {
      if (operation.text == "->>" || operation.text == "#>>") {
        return query.syntax->parse_type("text");
      }
      return operation.text == "->" || operation.text == "#>" ? left : DataType();
    }
    return query.syntax->parse_type(get_arithmetic_type_name(operation.text, left, right));
  }

  DataType infer_member_type(const ast::Expression& access,
                             const BoundQuery& query) const override {
    const DataType& type = query.get_type(*access.operands.front());
    // An index after a slice is another dimension of the slice.
    const bool is_index =
        access.kind == Kind::Subscript && access.operands.front()->kind != Kind::Slice;
    return is_index ? get_element_type(type) : DataType();
  }

  DataType infer_constructor_type(const ast::Expression& constructor,
                                  const BoundQuery& query) const override {
    if (constructor.kind != Kind::List) {
      return {};
    }
    const DataType element = find_common_type(get_typed_values(constructor.operands, query), query);
    return element.category == Category::List ? element : make_list_type(element);
  }

  DataType resolve_type_name(std::string_view type_name, const BoundQuery& query) const override {
    const WrittenType written = split_type_name(type_name);
    if (written.is_list) {
      const DataType element = resolve_type_name(written.name, query);
      return element.category == Category::List ? element : make_list_type(element);
    }
    const std::string_view name = find_canonical_type(type_spellings, written.name);
    if (written.sizes.empty()) {
      return query.syntax->parse_type(name);
    }
    if (name == "numeric") {
      return query.syntax->parse_type(fmt::format("numeric({},{})", written.sizes[0],
                                                  written.sizes.size() > 1 ? written.sizes[1] : 0));
    }
    return name == "character varying"
               ? query.syntax->parse_type(fmt::format("{}({})", name, written.sizes[0]))
               : DataType();
  }

  /// The result keeps a length or a scale only if every value has the same.
  DataType find_common_type(std::span<const TypedValue> values,
                            const BoundQuery& query) const override {
    std::optional<DataType> result;
    bool has_equal_types = true;
    for (const TypedValue& value : values) {
      if (value.type->category == Category::Null || is_untyped_literal(value.expression)) {
        has_equal_types = false;
        continue;
      }
      has_equal_types = has_equal_types && *value.type == *values.front().type;
      const DataType type = strip_type_modifiers(*value.type, query);
      if (!result || *result == type) {
        result = type;
      } else {
        result = query.syntax->parse_type(
            find_wider_type(type.is_number() ? std::span<const std::string_view>(number_types)
                                             : std::span<const std::string_view>(date_types),
                            *result, type));
      }
    }
    if (!result) {
      return query.syntax->parse_type("text");
    }
    return has_equal_types ? *values.front().type : *result;
  }

  DataType resolve_null_type(bool /*is_outermost*/, const BoundQuery& query) const override {
    return query.syntax->parse_type("text");
  }
};

}  // namespace

const TypeRules& get_postgres_type_rules() {
  static const PostgresTypeRules rules;
  return rules;
}

DataType strip_type_modifiers(const DataType& type, const BoundQuery& query) {
  if (!type.name.contains('(') && !type.name.starts_with("interval ")) {
    return type;
  }
  if (type.category == Category::List) {
    return make_list_type(strip_type_modifiers(type.members.front(), query));
  }
  return query.syntax->parse_type(
      find_canonical_type(type_spellings, split_type_name(type.name).name));
}

}  // namespace drumlin
