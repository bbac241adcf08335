#include "adapters/postgres/binding_rules.h"

#include <array>

#include "adapters/postgres/postgres.h"
#include "sql/binder/bind.h"
#include "sql/binder/type_spelling.h"

namespace drumlin {
namespace {

using Kind = ast::ExpressionKind;

constexpr auto pseudo_columns = std::to_array<PseudoColumn>({
    {.name = "ctid", .type_name = "tid"},
    {.name = "tableoid", .type_name = "oid"},
    {.name = "xmin", .type_name = "xid"},
    {.name = "xmax", .type_name = "xid"},
    {.name = "cmin", .type_name = "cid"},
    {.name = "cmax", .type_name = "cid"},
    {.name = "user", .type_name = "name", .needs_table = false},
    {.name = "system_user", .type_name = "text", .needs_table = false},
});

constexpr auto row_functions = std::to_array<std::string_view>(
    {"array_agg", "count", "json_agg", "jsonb_agg", "row_to_json", "to_json", "to_jsonb"});

/// The internal names of the types that SQL spells differently. A cast is named after them.
constexpr auto internal_type_names = std::to_array<TypeSpellings>({
    {"int2", "smallint"},
    {"int4", "int,integer"},
    {"int8", "bigint"},
    {"float4", "real"},
    {"float8", "float,double precision"},
    {"numeric", "decimal,dec"},
    {"bool", "boolean"},
    {"bpchar", "char,character"},
    {"varchar", "character varying"},
    {"time", "time without time zone"},
    {"timetz", "time with time zone"},
    {"timestamp", "timestamp without time zone"},
    {"timestamptz", "timestamp with time zone"},
});

/// A column's name. An enclosing cast or `case` replaces one that is not strong.
struct DefaultName {
  std::optional<std::string> name = "?column?";
  bool is_strong = false;
};

std::optional<std::string> get_cast_name(std::string_view type_name) {
  WrittenType type = split_type_name(type_name);
  while (type.is_list) {
    type = split_type_name(type.name);
  }
  if (type.name == "float" && !type.sizes.empty()) {
    return std::nullopt;
  }
  const std::string_view internal_name = find_canonical_type(internal_type_names, type.name);
  if (!internal_name.empty()) {
    return std::string(internal_name);
  }
  const bool is_word = !type.name.empty() && type.name.find_first_of(" \"") == std::string::npos;
  return is_word ? std::optional(type.name) : std::nullopt;
}

DefaultName find_default_name(const ast::Expression& expression, const BoundQuery& query) {
  const auto find_operand_name = [&](const DefaultName& fallback, const ast::Expression& operand) {
    DefaultName name = find_default_name(operand, query);
    return name.is_strong ? name : fallback;
  };
  switch (expression.kind) {
    case Kind::Column:
    case Kind::Field:
      return {resolve_identifier(expression.name.back(), *query.syntax), true};
    case Kind::Call: {
      const std::string name = resolve_identifier(expression.name.back(), *query.syntax);
      return {name == "trim" ? "btrim" : name, true};
    }
    case Kind::Parenthesized:
    case Kind::Collate:
    case Kind::Subscript:
    case Kind::Slice:
      return find_default_name(*expression.operands.front(), query);
    case Kind::Cast:
      return find_operand_name({get_cast_name(expression.text)}, *expression.operands.front());
    case Kind::Case:
    case Kind::SimpleCase: {
      const bool has_else =
          (expression.operands.size() % 2 == 1) == (expression.kind == Kind::Case);
      return has_else ? find_operand_name({"case"}, *expression.operands.back())
                      : DefaultName{"case"};
    }
    case Kind::Subquery: {
      const BoundSelect& select = query.get_select(*expression.query);
      if (!expression.text.empty()) {
        return {"array", true};
      }
      const bool is_known = !select.is_open && !select.columns.empty();
      return {is_known ? std::optional(std::string(select.columns.front().name)) : std::nullopt,
              true};
    }
    case Kind::Interval:
      return {"interval"};
    case Kind::Exists:
      return {"exists", true};
    case Kind::List:
      return {"array", true};
    case Kind::Row:
      return {"row", true};
    case Kind::Infix:
      if (expression.text == "at time zone" || expression.text == "overlaps") {
        return {expression.text == "overlaps" ? "overlaps" : "timezone", true};
      }
      return {};
    default:
      return {};
  }
}

class PostgresBindingRules final : public BindingRules {
 public:
  NameRules get_name_rules() const override {
    return {.max_name_bytes = max_identifier_bytes,
            .has_row_references = true,
            .has_forward_cte_references = true,
            .binds_unused_ctes = true,
            .pseudo_columns = pseudo_columns,
            .row_functions = row_functions};
  }

  const TypeRules& get_type_rules() const override { return get_postgres_type_rules(); }

  const FunctionCatalog& get_function_catalog() const override {
    return get_postgres_function_catalog();
  }

  std::optional<std::string> get_default_name(const ast::Expression& expression,
                                              const BoundQuery& query) const override {
    return find_default_name(expression, query).name;
  }
};

}  // namespace

const BindingRules& get_postgres_binding_rules() {
  static const PostgresBindingRules rules;
  return rules;
}

}  // namespace drumlin
