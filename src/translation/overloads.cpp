#include "translation/overloads.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "common/text.h"
#include "translation/casts.h"
#include "translation/operators.h"
#include "translation/signature.h"
#include "translation/templates.h"

namespace drumlin::translation {
namespace {

/// The overloads of one function name. The vectors are parallel.
struct Overloads {
  std::vector<const FunctionRule*> rules;
  std::vector<Signature> signatures;
};

const Overloads* find_overloads(std::string_view name) {
  static const StringMap<Overloads> index = [] {
    StringMap<Overloads> overloads;
    for (const FunctionRule& rule : get_function_rules()) {
      const Signature signature = parse_signature(rule.signature);
      for (const std::string& alias : split_string(rule.names, " ")) {
        overloads[alias].rules.push_back(&rule);
        overloads[alias].signatures.push_back(signature);
      }
    }
    return overloads;
  }();
  const auto found = index.find(name);
  return found == index.end() ? nullptr : &found->second;
}

std::string get_construct(std::string_view name) { return "function " + to_upper(name); }

bool has_unknown_type(const TypedSql& value) { return value.type.is(TypeKind::Unknown); }

std::optional<int> get_total_cost(const Signature& signature, std::span<const TypedSql> arguments) {
  if (!signature.accepts_count(arguments.size())) {
    return std::nullopt;
  }
  int total = 0;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const std::optional<int> cost = signature.get_parameter(index).get_cost(arguments[index]);
    if (!cost) {
      return std::nullopt;
    }
    total += *cost;
  }
  return total;
}

/// Explains why `signature`, which accepts the number of `arguments`, rejects one by its value.
std::optional<std::string> describe_value_mismatch(const Signature& signature,
                                                   std::span<const TypedSql> arguments) {
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Parameter& parameter = signature.get_parameter(index);
    if (parameter.kind == ParameterKind::DatePart && !parameter.get_cost(arguments[index])) {
      return fmt::format("argument {} is not a date or time part", index + 1);
    }
    if (parameter.requires_constant && !arguments[index].constant) {
      return fmt::format("argument {} must be a literal", index + 1);
    }
  }
  return std::nullopt;
}

std::string describe_mismatch(const Overloads& overloads, std::span<const TypedSql> arguments) {
  const auto signature = std::ranges::find_if(overloads.signatures, [&](const Signature& entry) {
    return entry.accepts_count(arguments.size());
  });
  if (signature == overloads.signatures.end()) {
    return fmt::format("no translation for {}", format_count(std::ssize(arguments), "argument"));
  }
  std::vector<std::string> types;
  for (const TypedSql& argument : arguments) {
    types.push_back(has_unknown_type(argument) ? "?" : render_snowflake_type(argument.type));
  }
  return describe_value_mismatch(*signature, arguments)
      .value_or(fmt::format("no translation for the argument types ({})", fmt::join(types, ", ")));
}

/// Appends the defaults, converts the arguments of `call`, and sets its result type.
void convert_arguments(const Origin& origin, const Signature& signature, FunctionCall& call) {
  std::vector<TypedSql>& arguments = call.arguments;
  while (arguments.size() < signature.parameters.size() &&
         signature.parameters[arguments.size()].default_value) {
    arguments.push_back(*signature.parameters[arguments.size()].default_value);
  }
  std::vector<TypedSql> common_values;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (signature.get_parameter(index).kind == ParameterKind::Common) {
      common_values.push_back(arguments[index]);
    }
  }
  const Type common_type = infer_common_type(origin, common_values);
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Parameter& parameter = signature.get_parameter(index);
    arguments[index] = parameter.kind == ParameterKind::Common
                           ? coerce_value(origin, arguments[index], common_type)
                           : parameter.convert_argument(origin, arguments[index]);
  }
  call.result_type = signature.returns_common_type ? common_type : signature.result_type;
  if (signature.result_argument_index) {
    call.result_type = arguments.at(*signature.result_argument_index).type;
  }
}

/// Returns the name of a clause of `call` that its rule does not accept, or an empty string.
std::string_view find_unsupported_clause(const FunctionCall& call) {
  const FunctionRule& rule = call.get_rule();
  const TranslatedClauses& clauses = call.clauses;
  const auto lacks = [&](std::string_view placeholder) {
    return rule.function_class < FunctionClass::Aggregate ||
           (rule.hook == nullptr && !rule.duckdb.contains(placeholder));
  };
  if (clauses.is_distinct && lacks("{distinct}")) {
    return "DISTINCT";
  }
  if (!clauses.within_group.empty() && lacks("{order}")) {
    return "WITHIN GROUP";
  }
  if (clauses.ignores_nulls && lacks("{nulls}")) {
    return "IGNORE NULLS";
  }
  if (clauses.is_from_last && rule.hook == nullptr) {
    return "FROM LAST";
  }
  return !clauses.over.empty() && lacks("{over}") ? "OVER" : "";
}

/// Returns the text of a call whose translation depends on types that are not known.
TypedSql render_untyped_call(const Origin& origin, const FunctionCall& call, const Type& type) {
  origin.require_type();
  return combine_values(
      fmt::format("{}({}){}", call.name, join_sql(call.arguments, ", "), call.clauses.over), type,
      call.arguments);
}

TypedSql apply_rule(const Origin& origin, const Signature& signature, FunctionCall& call) {
  const FunctionRule& rule = call.get_rule();
  if (const std::string_view clause = find_unsupported_clause(call); !clause.empty()) {
    return call.reject(fmt::format("no translation with {}", clause));
  }
  if (rule.function_class >= FunctionClass::Window && call.clauses.over.empty()) {
    return origin.reject_invalid(get_construct(call.name),
                                 get_construct(call.name) + " requires an OVER clause");
  }
  convert_arguments(origin, signature, call);
  const bool is_untyped = std::ranges::any_of(call.arguments, has_unknown_type) ||
                          std::ranges::any_of(call.clauses.within_group, has_unknown_type,
                                              &TranslatedClauses::SortKey::value);
  if (is_untyped && rule.hook != nullptr) {
    return render_untyped_call(origin, call, call.result_type);
  }
  TypedSql result =
      rule.hook != nullptr ? rule.hook(call) : call.expand(rule.duckdb, call.result_type);
  if (rule.function_class >= FunctionClass::Aggregate) {
    result.constant.reset();
  }
  result.is_volatile = result.is_volatile || rule.function_class == FunctionClass::Volatile;
  return result;
}

}  // namespace

TypedSql call_function(const Origin& origin, std::string_view name, std::vector<TypedSql> arguments,
                       TranslatedClauses clauses) {
  const Overloads* overloads = find_overloads(name);
  if (overloads == nullptr) {
    return origin.reject_unsupported(get_construct(name));
  }
  std::vector<std::pair<int, std::size_t>> candidates;  // The cost and the index of each.
  for (std::size_t index = 0; index < overloads->rules.size(); ++index) {
    if (const std::optional<int> cost = get_total_cost(overloads->signatures[index], arguments)) {
      candidates.emplace_back(*cost, index);
    }
  }
  if (candidates.empty()) {
    return origin.reject_unsupported(get_construct(name), describe_mismatch(*overloads, arguments));
  }
  const std::size_t best = std::ranges::min(candidates).second;
  FunctionCall call(origin.context, *overloads->rules[best], origin.span);
  call.name = name;
  call.arguments = std::move(arguments);
  call.clauses = std::move(clauses);
  if (candidates.size() > 1 && std::ranges::any_of(call.arguments, has_unknown_type)) {
    const Type& type = overloads->signatures[best].result_type;
    const bool has_one_type = std::ranges::all_of(candidates, [&](const auto& candidate) {
      return overloads->signatures[candidate.second].result_type == type;
    });
    return render_untyped_call(origin, call, has_one_type ? type : Type());
  }
  return apply_rule(origin, overloads->signatures[best], call);
}

std::span<const FunctionRule* const> find_function_rules(std::string_view name) {
  const Overloads* overloads = find_overloads(name);
  return overloads == nullptr ? std::span<const FunctionRule* const>() : overloads->rules;
}

std::string render_sort_key(std::string_view key, bool is_descending, bool has_nulls_first) {
  return fmt::format("{}{} nulls {}", key, is_descending ? " desc" : "",
                     has_nulls_first ? "first" : "last");
}

const Session& FunctionCall::get_session() const { return *context_->session; }

TypedSql FunctionCall::expand(std::string_view duckdb_template, const Type& type) const {
  return expand(duckdb_template, type, arguments);
}

TypedSql FunctionCall::expand(std::string_view duckdb_template, const Type& type,
                              std::span<const TypedSql> values) const {
  if (rule_->function_class < FunctionClass::Aggregate) {
    return expand_template(duckdb_template, type, values);
  }
  std::string order;
  for (const TranslatedClauses::SortKey& key : clauses.within_group) {
    order += order.empty() ? " order by " : ", ";
    order += render_sort_key(make_sort_key(key.value), key.is_descending, key.has_nulls_first);
  }
  return expand_aggregate_template(duckdb_template, type, values,
                                   {.distinct = clauses.is_distinct ? "distinct " : "",
                                    .order = order,
                                    .nulls = clauses.ignores_nulls ? " ignore nulls" : "",
                                    .over = clauses.over});
}

TypedSql FunctionCall::expand(std::string_view duckdb_template, const Type& type,
                              std::initializer_list<TypedSql> values) const {
  return expand(duckdb_template, type, std::span(values.begin(), values.size()));
}

TypedSql FunctionCall::cast(const TypedSql& value, const Type& type) const {
  return cast_value({*context_, span_}, value, type);
}

TypedSql FunctionCall::try_cast(const TypedSql& value, const Type& type) const {
  return cast_value({*context_, span_}, value, type, CastFailure::ReturnNull);
}

Type FunctionCall::unify(std::span<TypedSql> values) const {
  return unify_values({*context_, span_}, values);
}

TypedSql FunctionCall::apply_operator(std::string_view symbol, const TypedSql& left,
                                      const TypedSql& right) const {
  return translation::apply_operator({*context_, span_}, symbol, left, right);
}

std::string FunctionCall::make_sort_key(const TypedSql& value) const {
  return translation::make_sort_key(value).sql;
}

TypedSql FunctionCall::call_function(std::string_view function,
                                     std::vector<TypedSql> values) const {
  return translation::call_function({*context_, span_}, function, std::move(values));
}

TypedSql FunctionCall::reject(std::string_view reason) const {
  return Origin{*context_, span_}.reject_unsupported(get_construct(name), reason);
}

}  // namespace drumlin::translation
