#include <algorithm>
#include <array>
#include <optional>

#include "adapters/snowflake/binding_rules.h"
#include "common/text.h"
#include "sql/binder/bound_query.h"
#include "sql/binder/function_table.h"
#include "sql/syntax.h"
#include "translation/function_rule.h"
#include "translation/signature.h"

namespace drumlin {
namespace {

using translation::Dependency;
using translation::FunctionRule;
using translation::Signature;
using RuleClass = translation::FunctionClass;

/// The functions that have no translation rule.
constexpr auto other_functions = std::to_array<FunctionGroup>({
    {"flatten generator split_to_table strtok_split_to_table", function_classes::row_source},
    {"result_scan to_query", function_classes::external_source},
    {"seq1 seq2 seq4 seq8", {FunctionKind::Scalar, Determinism::OrderDependent}},
    {"zipf", function_classes::random_value},
    {"ilike like", function_classes::scalar, "BOOLEAN"},
    {"collate filter grouping grouping_id jarowinkler_similarity parse_xml reduce soundex "
     "transform xmlget",
     function_classes::scalar},
});

FunctionKind get_function_kind(const FunctionRule& rule) {
  if (rule.function_class == RuleClass::Aggregate) {
    return FunctionKind::Aggregate;
  }
  return rule.function_class < RuleClass::Aggregate ? FunctionKind::Scalar : FunctionKind::Window;
}

Determinism get_determinism(const FunctionRule& rule) {
  if (rule.function_class == RuleClass::Volatile) {
    return Determinism::Random;
  }
  switch (rule.dependency) {
    case Dependency::CurrentTime:
      return Determinism::CurrentTime;
    case Dependency::Session:
      return Determinism::Session;
    case Dependency::RowOrder:
      return Determinism::OrderDependent;
    case Dependency::Ties:  // The binder derives ties from a window's `order by`.
      return rule.function_class == RuleClass::Aggregate ? Determinism::Deterministic
                                                         : Determinism::OrderDependent;
    default:
      return Determinism::Deterministic;
  }
}

/// False if the number of arguments differs, or a known type differs from an `exact` parameter.
bool may_accept_arguments(const Signature& signature, const ast::Expression& call,
                          const BoundQuery& query) {
  if (!signature.accepts_count(call.operands.size())) {
    return false;
  }
  for (std::size_t index = 0; index < call.operands.size(); ++index) {
    const translation::Parameter& parameter = signature.get_parameter(index);
    const std::optional<translation::Type> type =
        parameter.is_exact
            ? translation::parse_snowflake_type(query.get_type(*call.operands[index]).name)
            : std::nullopt;
    if (type && !parameter.get_cost({.type = *type})) {
      return false;
    }
  }
  return true;
}

/// Whether Snowflake reports a rule's result `type` as it is. A rule has no length of a text or
/// precision of a time, and only a bound on the precision of a number that is not a count.
bool is_reported_type(const translation::Type& type) {
  using enum translation::TypeKind;
  constexpr int count_precision = 18;
  return type.is(Boolean) || type.is(Float) || type.is(Date) || type.is_semi_structured() ||
         (type.is_integer() && type.precision == count_precision);
}

DataType infer_signature_type(const Signature& signature, const ast::Expression& call,
                              const BoundQuery& query) {
  if (signature.returns_common_type) {
    ast::Expressions values;
    for (std::size_t index = 0; index < call.operands.size(); ++index) {
      if (signature.get_parameter(index).kind == translation::ParameterKind::Common) {
        values.push_back(call.operands[index]);
      }
    }
    return query.syntax->get_binding_rules().get_type_rules().find_common_type(
        get_typed_values(values, query), query);
  }
  if (const std::optional<std::size_t> index = signature.result_argument_index) {
    const DataType& type = get_argument_type(call, *index, query);
    const translation::ParameterKind kind = signature.get_parameter(*index).kind;
    const bool is_unconverted =
        (kind == translation::ParameterKind::Any && type.category != TypeCategory::Null) ||
        (kind == translation::ParameterKind::Temporal && type.is_date_or_timestamp());
    return is_unconverted ? type : DataType();
  }
  return is_reported_type(signature.result_type)
             ? query.syntax->parse_type(translation::render_snowflake_type(signature.result_type))
             : DataType();
}

bool has_time_limit(const ast::Expression& call) {
  return call.text == "generator" && std::ranges::any_of(call.operands, [](const auto* argument) {
           return argument->name.empty() ||
                  !equals_ignoring_case(argument->name.front().name, "rowcount");
         });
}

class SnowflakeFunctionCatalog final : public FunctionTable {
 public:
  SnowflakeFunctionCatalog() : FunctionTable(other_functions) {}

  FunctionClass classify_call(const ast::Expression& call, const BoundQuery& query) const override {
    const std::span rules = translation::find_function_rules(call.text);
    if (rules.empty()) {
      return has_time_limit(call) ? FunctionClass{FunctionKind::Table, Determinism::Random}
                                  : FunctionTable::classify_call(call, query);
    }
    const auto match = std::ranges::find_if(rules, [&](const FunctionRule* candidate) {
      return translation::parse_signature(candidate->signature).accepts_count(call.operands.size());
    });
    const FunctionRule& rule = match == rules.end() ? *rules.front() : **match;
    return {.kind = get_function_kind(rule),
            .determinism = get_determinism(rule),
            .depends_on_ties =
                rule.dependency == Dependency::Ties && rule.function_class == RuleClass::Aggregate,
            .accumulates_rounding = rule.dependency == Dependency::Rounding};
  }

  DataType infer_result_type(const ast::Expression& call, const BoundQuery& query) const override {
    std::optional<DataType> result;
    for (const FunctionRule* rule : translation::find_function_rules(call.text)) {
      const Signature signature = translation::parse_signature(rule->signature);
      if (!may_accept_arguments(signature, call, query)) {
        continue;
      }
      DataType type = infer_signature_type(signature, call, query);
      if (result && *result != type) {
        return {};
      }
      result = std::move(type);
    }
    return result ? std::move(*result) : FunctionTable::infer_result_type(call, query);
  }

  TableSchema get_table_columns(const ast::TableReference& table,
                                const BoundQuery& query) const override {
    const std::string& function = table.function->text;
    std::vector<const char*> names;
    if (function == "flatten") {
      names = {"SEQ", "KEY", "PATH", "INDEX", "VALUE", "THIS"};
    } else if (function.ends_with("split_to_table")) {
      names = {"SEQ", "INDEX", "VALUE"};
    }
    TableSchema schema{.is_open = names.empty() && function != "generator"};
    for (const char* name : names) {
      schema.columns.push_back(query.syntax->make_column(name, DataType()));
    }
    return schema;
  }
};

}  // namespace

const FunctionCatalog& get_snowflake_function_catalog() {
  static const SnowflakeFunctionCatalog catalog;
  return catalog;
}

}  // namespace drumlin
