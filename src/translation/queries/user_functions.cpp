#include "translation/queries/user_functions.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "common/text.h"
#include "translation/casts.h"
#include "translation/queries/expressions.h"
#include "translation/queries/queries.h"
#include "translation/snowflake_syntax.h"
#include "translation/templates.h"

namespace drumlin::translation {
namespace {

/// The maximum depth of calls. Snowflake has no recursive SQL functions.
constexpr int max_function_depth = 12;

std::vector<FunctionParameter> parse_parameters(SqlParser& parser, Context& context) {
  std::vector<FunctionParameter> parameters;
  parser.expect_key("(");
  while (!parser.accept_key(")")) {
    FunctionParameter parameter{.name = fold_name(parser.read_identifier())};
    const ast::Span type_span = parser.parse_type_name();
    parameter.type = resolve_type({context, type_span}, parser.get_text(type_span));
    if (parser.accept_key("default")) {
      parameter.default_value = parser.parse_expression();
    }
    parameters.push_back(std::move(parameter));
    if (!parser.is_at(")")) {
      parser.expect_key(",");
    }
  }
  return parameters;
}

/// The definition and the arguments of one call. For its lifetime, names resolve in the schema of
/// the function, and rejections point to the call.
class InlinedCall {
 public:
  InlinedCall(Scope& caller, const ast::Expression& call)
      : origin_(caller.get_origin(call.span)),
        call_(call),
        name_(caller.context.qualify_name(call.name)),
        session_(*caller.context.session),
        caller_session_(caller.context.session),
        caller_tree_(caller.context.tree),
        caller_span_(caller.context.call_span),
        scope_(Scope::make_child(caller)) {
    for (const ast::Expression* operand : call.operands) {
      const bool is_named = operand->kind == ast::ExpressionKind::NamedArgument;
      arguments_.push_back(
          {.name = is_named ? fold_name(operand->name[0]) : "",
           .value =
               operand->kind == ast::ExpressionKind::Star
                   ? TypedSql{.sql = "*"}
                   : translate_expression(caller, is_named ? *operand->operands[0] : *operand)});
    }
    scope_.hides_parent_names = true;
    session_.database = name_.database;
    session_.schema = name_.schema;
    origin_.context.session = &session_;
    origin_.context.call_span = caller_span_.value_or(call.span);
    ++origin_.context.function_depth;
  }
  InlinedCall(const InlinedCall&) = delete;
  InlinedCall& operator=(const InlinedCall&) = delete;
  ~InlinedCall() {
    origin_.context.session = caller_session_;
    origin_.context.tree = caller_tree_;
    origin_.context.call_span = caller_span_;
    --origin_.context.function_depth;
  }

  TypedSql translate_scalar_call() {
    if (!bind_definition(false)) {
      return {.sql = "null"};
    }
    SqlParser parser = open_text(definition_.body);
    const bool is_query = parser.is_query_start() && !parser.is_at("(");
    const ast::Query* query = is_query ? parser.parse_query() : nullptr;
    const ast::Expression* expression = is_query ? nullptr : parser.parse_expression();
    parser.expect_end();
    if (is_query && is_single_expression(*query)) {
      expression = query->items[0].expression;
    }
    // DuckDB has no subqueries in the body of a lambda.
    const bool has_subquery = trees_.back().queries.size() > (is_query && expression ? 1 : 0);
    std::vector<TypedSql> values;
    for (Variable& parameter : scope_.variables) {
      if (has_subquery && parameter.value.is_volatile) {
        return origin_.reject_unsupported(get_construct(),
                                          "a volatile argument of a function "
                                          "with a subquery would be evaluated again");
      }
      if (!has_subquery && needs_binding(parameter.value)) {
        const std::string name =
            fmt::format("_call{}_{}", origin_.context.function_depth, values.size());
        values.push_back(
            std::exchange(parameter.value, {.sql = name, .type = parameter.value.type}));
        bound_names_.push_back(name);
      }
    }
    TypedSql result = convert_result(
        expression != nullptr ? translate_expression(scope_, *expression)
                              : make_scalar_subquery(origin_, translate_query(scope_, *query)));
    if (!values.empty()) {
      result.sql = fmt::format("invoke(lambda {}: {}, {})", join_strings(bound_names_, ", "),
                               result.sql, join_sql(values, ", "));
      result.is_volatile =
          result.is_volatile || std::ranges::any_of(values, &TypedSql::is_volatile);
    }
    return result;
  }

  std::optional<TranslatedQuery> translate_table_call() {
    if (!bind_definition(true)) {
      return std::nullopt;
    }
    SqlParser parser = open_text(definition_.body);
    const ast::Query* body = parser.parse_query();
    parser.expect_end();
    const TranslatedQuery query = translate_query(scope_, *body);
    if (query.is_open) {
      return std::nullopt;
    }
    std::vector<TypedSql> values = get_column_values(query);
    if (values.size() != definition_.result_columns.size()) {
      origin_.reject_invalid(get_construct(), "the query does not return the declared columns");
      return std::nullopt;
    }
    std::vector<std::string> names;
    for (std::size_t index = 0; index < values.size(); ++index) {
      names.push_back(definition_.result_columns[index].name);
      values[index] =
          convert_to_declared_type(values[index], definition_.result_columns[index].type);
    }
    return project_query(query, values, make_result_columns(names));
  }

  TypedSql reject_definition(const ParseException& exception) const {
    return origin_.reject_unsupported(get_construct(), exception.failure.message);
  }

 private:
  std::string get_construct() const {
    std::vector<std::string> parts;
    for (const ast::Identifier& part : call_.name) {
      parts.push_back(fold_name(part));
    }
    return "function " + join_strings(parts, ".");
  }

  static bool is_single_expression(const ast::Query& query) {
    return query.kind == ast::QueryKind::Select && query.ctes.empty() && query.items.size() == 1 &&
           query.span.end == query.items[0].span.end;
  }

  SqlParser open_text(std::string sql) {
    trees_.emplace_back().sql = std::move(sql);
    origin_.context.tree = &trees_.back();
    return {trees_.back(), snowflake_lexical_rules, snowflake_grammar};
  }

  /// A declared type does not change the scale of a number or check the length of a string.
  TypedSql convert_to_declared_type(const TypedSql& value, const Type& type) const {
    return value.type.kind == type.kind ? value : cast_value(origin_, value, type);
  }

  TypedSql convert_result(const TypedSql& body) const {
    TypedSql result = convert_to_declared_type(body, definition_.result_type);
    result.constant.reset();
    result.sql = fmt::format("coalesce({})", result.sql);  // A literal is not a column position.
    if (definition_.returns_null_on_null_input) {
      for (const Variable& parameter : scope_.variables) {
        result.sql =
            fmt::format("(case when {} is not null then {} end)", parameter.value.sql, result.sql);
      }
    }
    return result;
  }

  /// Returns the argument for the parameter at `index`, or null.
  const Variable* find_argument(const FunctionDefinition& definition, std::size_t index) const {
    if (index < arguments_.size() && arguments_[index].name.empty()) {
      return &arguments_[index];
    }
    const auto found =
        std::ranges::find(arguments_, definition.parameters[index].name, &Variable::name);
    return found == arguments_.end() ? nullptr : &*found;
  }

  std::optional<int> get_cost(const FunctionDefinition& definition) const {
    int total = 0;
    std::size_t used_count = 0;
    for (std::size_t index = 0; index < definition.parameters.size(); ++index) {
      const FunctionParameter& parameter = definition.parameters[index];
      const Variable* argument = find_argument(definition, index);
      const std::optional<int> cost =
          argument != nullptr ? get_coercion_cost(argument->value.type.kind, parameter.type.kind)
          : parameter.default_value != nullptr ? std::optional(0)
                                               : std::nullopt;
      if (!cost) {
        return std::nullopt;
      }
      total += *cost;
      used_count += argument != nullptr ? 1 : 0;
    }
    return used_count == arguments_.size() ? std::optional(total) : std::nullopt;
  }

  /// Sets `definition_` to the best overload. Returns false after a rejection.
  bool choose_definition(bool is_table_function) {
    const std::vector<std::string> statements = origin_.context.catalog->find_functions(name_);
    if (statements.empty()) {
      // A qualified name outside the shared database SNOWFLAKE cannot be a built-in function.
      if (call_.name.size() > 1 && name_.database != "SNOWFLAKE" &&
          name_.schema != "INFORMATION_SCHEMA") {
        origin_.reject_missing("unknown function", get_construct() + " does not exist");
      } else {
        origin_.reject_unsupported(get_construct());
      }
      return false;
    }
    std::optional<int> best_cost;
    for (const std::string& statement : statements) {
      SqlParser parser = open_text(statement);
      while (!parser.is_at_end() && !parser.accept_key("function")) {
        parser.read_token();
      }
      FunctionDefinition definition = parse_function_definition(parser, origin_.context);
      const std::optional<int> cost = get_cost(definition);
      if (cost && (!best_cost || *cost < *best_cost) &&
          definition.result_columns.empty() != is_table_function) {
        best_cost = cost;
        definition_ = std::move(definition);
      }
    }
    if (!best_cost) {
      origin_.reject_invalid(get_construct(), get_construct() + " does not accept these arguments");
    }
    return best_cost.has_value();
  }

  /// Chooses the definition and binds its parameters. Returns false after a rejection.
  bool bind_definition(bool is_table_function) {
    if (!choose_definition(is_table_function)) {
      return false;
    }
    std::string reason;
    if (definition_.language != "sql") {
      reason = fmt::format("its language is {}, not SQL", to_upper(definition_.language));
    } else if (origin_.context.function_depth > max_function_depth) {
      reason = fmt::format("calls are nested more than {} deep", max_function_depth);
    } else if (call_.call->window || call_.call->is_distinct || !call_.call->order_by.empty()) {
      reason = "a SQL function cannot have OVER, DISTINCT or WITHIN GROUP";
    }
    if (!reason.empty()) {
      origin_.reject_unsupported(get_construct(), reason);
      return false;
    }
    for (std::size_t index = 0; index < definition_.parameters.size(); ++index) {
      const FunctionParameter& parameter = definition_.parameters[index];
      const Variable* argument = find_argument(definition_, index);
      const TypedSql value = argument != nullptr
                                 ? argument->value
                                 : translate_expression(scope_, *parameter.default_value);
      scope_.variables.push_back(
          {.name = parameter.name, .value = convert_to_declared_type(value, parameter.type)});
    }
    return true;
  }

  Origin origin_;
  const ast::Expression& call_;
  ObjectName name_;
  Session session_;
  const Session* caller_session_;
  const ast::SyntaxTree* caller_tree_;
  std::optional<ast::Span> caller_span_;
  Scope scope_;
  std::vector<Variable> arguments_;
  std::vector<std::string> bound_names_;
  std::deque<ast::SyntaxTree> trees_;
  FunctionDefinition definition_;
};

}  // namespace

std::string FunctionDefinition::render_signature() const {
  std::vector<std::string> types;
  for (const FunctionParameter& parameter : parameters) {
    const std::string type = render_snowflake_type(parameter.type);
    types.push_back(type.substr(0, type.find('(')));
  }
  return '(' + join_strings(types, ", ") + ')';
}

FunctionDefinition parse_function_definition(SqlParser& parser, Context& context) {
  FunctionDefinition definition{.has_existence_clause =
                                    parser.accept_keys({"if", "not", "exists"})};
  definition.name = parser.read_qualified_name();
  definition.parameters = parse_parameters(parser, context);
  parser.accept_keys({"copy", "grants"});
  parser.expect_key("returns");
  if (parser.accept_key("table")) {
    definition.result_columns = parse_parameters(parser, context);
  } else {
    const ast::Span type_span = parser.parse_type_name();
    definition.result_type = resolve_type({context, type_span}, parser.get_text(type_span));
  }
  while (!parser.is_at_end() && !parser.is_at(";")) {
    if (parser.accept_key("as")) {
      definition.body = parser.read_string();
    } else if (parser.accept_key("language")) {
      definition.language = to_lower(parser.read_identifier().name);
    } else if (parser.accept_key("api_integration")) {
      definition.language = "external";
    } else if (parser.accept_key("strict") || parser.accept_keys({"returns", "null"})) {
      definition.returns_null_on_null_input = true;
    } else {
      parser.skip_group();
    }
  }
  return definition;
}

TypedSql inline_scalar_function(Scope& scope, const ast::Expression& call) {
  InlinedCall inlined(scope, call);
  try {
    return inlined.translate_scalar_call();
  } catch (const ParseException& exception) {
    return inlined.reject_definition(exception);
  }
}

std::optional<TranslatedQuery> inline_table_function(Scope& scope, const ast::Expression& call) {
  InlinedCall inlined(scope, call);
  try {
    return inlined.translate_table_call();
  } catch (const ParseException& exception) {
    inlined.reject_definition(exception);
    return std::nullopt;
  }
}

}  // namespace drumlin::translation
