#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/text.h"
#include "translation/casts.h"
#include "translation/literals.h"
#include "translation/operators.h"
#include "translation/overloads.h"
#include "translation/queries/expressions.h"
#include "translation/queries/queries.h"
#include "translation/queries/user_functions.h"

namespace drumlin::translation {
namespace {

using enum TypeKind;

constexpr int bigint_digits = 18;

/// The arguments of a table function, by the lower-case name of the parameter.
using Arguments = std::map<std::string, TypedSql, std::less<>>;

/// Returns nullopt after a rejection. The first `required_count` of `parameters` are required.
std::optional<Arguments> translate_arguments(Scope& scope, const ast::Expression& call,
                                             const std::vector<std::string>& parameters,
                                             std::size_t required_count) {
  const std::string construct = "function " + to_upper(call.text);
  Arguments arguments;
  for (const ast::Expression* operand : call.operands) {
    const bool is_named = operand->kind == ast::ExpressionKind::NamedArgument;
    const std::string name = is_named ? to_lower(operand->name[0].name)
                             : arguments.size() < parameters.size()
                                 ? parameters[arguments.size()]
                                 : std::to_string(arguments.size() + 1);
    if (!std::ranges::contains(parameters, name) || arguments.contains(name)) {
      scope.get_origin(operand->span)
          .reject_unsupported(construct,
                              fmt::format("argument {} is not supported", to_upper(name)));
      return std::nullopt;
    }
    arguments[name] = translate_expression(scope, is_named ? *operand->operands[0] : *operand);
  }
  for (const std::string& name : std::span(parameters).first(required_count)) {
    if (!arguments.contains(name)) {
      scope.get_origin(call.span).reject_invalid(
          construct, fmt::format("{} requires the argument {}", construct, to_upper(name)));
      return std::nullopt;
    }
  }
  return arguments;
}

/// Adds the source of a lateral function with the column SEQ, which identifies the input row.
Source& add_lateral_source(Scope& scope, std::string name, std::string_view sql) {
  std::vector<std::string> row_numbers;
  row_numbers.reserve(scope.sources.size());
  for (const Source& source : scope.sources) {
    row_numbers.push_back(source.sql_alias + "._row");
  }
  Source& source = scope.add_source(std::move(name));
  source.sql = fmt::format("({})", sql);
  source.is_lateral = !row_numbers.empty();
  const std::string sequence =
      row_numbers.size() > 1
          ? fmt::format("cast(hash({}) as decimal(38,0))", join_strings(row_numbers, " || ',' || "))
          : fmt::format("cast({} as bigint)", row_numbers.empty() ? "1" : row_numbers.front());
  source.columns.push_back({.name = "SEQ",
                            .value = {.sql = sequence, .type = Number},
                            .numbered_source_count = row_numbers.size()});
  return source;
}

struct FlattenOptions {
  std::string path;
  bool is_outer = false;
  bool is_recursive = false;
  bool expands_objects = true;
  bool expands_arrays = true;
};

FlattenOptions read_flatten_options(const Origin& origin, const Arguments& arguments) {
  const auto read_option = [&](std::string_view name, std::vector<std::string_view> choices) {
    const auto found = arguments.find(name);
    if (found == arguments.end()) {
      return std::string(choices.empty() ? "" : choices.front());
    }
    const std::string text = found->second.constant.value_or("");
    if (!found->second.constant ||
        (!choices.empty() && !std::ranges::contains(choices, to_lower(text)))) {
      origin.reject_unsupported("function FLATTEN",
                                fmt::format("{} must be a valid literal", to_upper(name)));
    }
    return choices.empty() ? text : to_lower(text);
  };
  const std::string mode = read_option("mode", {"both", "object", "array"});
  return {.path = read_option("path", {}),
          .is_outer = read_option("outer", {"false", "true"}) == "true",
          .is_recursive = read_option("recursive", {"false", "true"}) == "true",
          .expands_objects = mode != "array",
          .expands_arrays = mode != "object"};
}

/// Returns the query over the direct elements of `input`. Parallel `unnest` calls pad the shorter
/// lists with nulls.
std::string render_flat_expansion(const TypedSql& input, const FlattenOptions& options) {
  std::string keys = "cast([] as varchar[])";
  std::string indexes = "cast([] as bigint[])";
  std::vector<std::string> values{"cast([] as json[])"};
  if (input.type.is(Array) && options.expands_arrays) {  // An undefined element has no row.
    indexes = "list_filter(range(len(_input)), lambda _index: _input[_index + 1] is not null)";
    values = {"list_filter(_input, lambda _element: _element is not null)"};
  } else if (!input.type.is(Array)) {
    values.clear();
    if (options.expands_arrays) {
      indexes = "range(cast(json_array_length(_input) as bigint))";
      values.emplace_back("json_extract(_input, '$[*]')");
    }
    if (options.expands_objects) {
      keys = "json_keys(_input)";
      values.emplace_back("json_extract(_input, '$.*')");
    }
  }
  return fmt::format(
      "select \"KEY\", {0} || case when \"INDEX\" is not null then '[' || \"INDEX\" || ']' "
      "when regexp_full_match(\"KEY\", '[A-Za-z_][A-Za-z0-9_]*') then '{1}' || \"KEY\" "
      "else coalesce('[''' || \"KEY\" || ''']', '') end as \"PATH\", \"INDEX\", \"VALUE\", "
      "{2} as \"THIS\" from (select _input, unnest({3}) as \"KEY\", unnest({4}) as \"INDEX\", "
      "unnest({5}) as \"VALUE\"{6} from (select {7} as _input) as _document) as _elements",
      quote_text(options.path), options.path.empty() ? "" : ".",
      input.type.is(Array) ? "to_json(_input)" : "_input", keys, indexes,
      join_strings(values, " || "), options.is_outer ? ", unnest([1]) as _padding" : "", input.sql);
}

/// Returns the query over all descendants of the variant `input`.
std::string render_recursive_expansion(const TypedSql& input, const FlattenOptions& options) {
  std::string condition = "_node.fullkey <> '$'";
  if (!options.expands_arrays || !options.expands_objects) {
    condition += fmt::format(
        R"( and not contains(regexp_replace(_node.fullkey, '"([^"\\]|\\.)*"', '', 'g'), '{}'))",
        options.expands_arrays ? "." : "[");
  }
  // DuckDB's path `$.a."b c"[0]` is `a['b c'][0]` in Snowflake.
  const std::string path = fmt::format(
      R"(ltrim({} || regexp_replace(regexp_replace(substr(coalesce(_node.fullkey, '$'), 2), )"
      R"sql('\."([A-Za-z_][A-Za-z0-9_]*)"', '.\1', 'g'), '\."(([^"\\]|\\.)*)"', '[''\1'']', 'g'), '.'))sql",
      quote_text(options.path));
  return fmt::format(
      "select case when not ends_with(_node.fullkey, ']') then _node.key end as \"KEY\", "
      "{} as \"PATH\", case when ends_with(_node.fullkey, ']') then cast(_node.key as bigint) end "
      "as \"INDEX\", _node.value as \"VALUE\", json_extract(_input, coalesce(_node.path, '$')) as "
      "\"THIS\" from (select {} as _input) as _document {} join lateral (select * from "
      "json_tree(_document._input) as _node where {}) as _node on true",
      path, input.sql, options.is_outer ? "left" : "inner", condition);
}

Source& add_flatten_source(Scope& scope, const Origin& origin, Arguments arguments,
                           std::string name) {
  const FlattenOptions options = read_flatten_options(origin, arguments);
  TypedSql input = std::move(arguments["input"]);
  if (!input.type.is_semi_structured() && !input.type.is(Unknown) && !input.type.is(Null)) {
    input = origin.reject_invalid(
        "function FLATTEN",
        fmt::format("the input of FLATTEN must be a VARIANT, ARRAY or OBJECT, not {}",
                    render_snowflake_type(input.type)));
  }
  const std::optional<std::vector<TypedSql>> keys = parse_element_path(options.path);
  input = keys ? access_elements(origin, std::move(input), *keys)
               : origin.reject_invalid("function FLATTEN",
                                       fmt::format("invalid path '{}'", options.path));
  Source& source = add_lateral_source(
      scope, std::move(name),
      options.is_recursive
          ? render_recursive_expansion(coerce_value(origin, input, Variant), options)
          : render_flat_expansion(input, options));
  source.add_column("KEY", "\"KEY\"", Text);
  source.add_column("PATH", "\"PATH\"", Text);
  source.add_column("INDEX", "\"INDEX\"", Type::make_number(bigint_digits));
  source.add_column("VALUE", "\"VALUE\"", Variant);
  source.add_column("THIS", "\"THIS\"", Variant);
  return source;
}

/// Adds a source with one row for each string in the array `parts`.
Source& add_split_source(Scope& scope, const TypedSql& parts, std::string name) {
  Source& source = add_lateral_source(
      scope, std::move(name),
      fmt::format("select unnest(range(1, len(_parts) + 1)) as \"INDEX\", json_extract_string("
                  "unnest(_parts), '$') as \"VALUE\" from (select {} as _parts) as _document",
                  parts.sql));
  source.add_column("INDEX", "\"INDEX\"", Type::make_number(bigint_digits));
  source.add_column("VALUE", "\"VALUE\"", Text);
  return source;
}

Source& add_generator_source(Scope& scope, const TypedSql& row_count, std::string name) {
  Source& source = scope.add_source(std::move(name));
  source.sql = fmt::format("(select unnest(range({})) as _index)", row_count.sql);
  scope.generator_index = source.sql_alias + "._index";
  return source;
}

}  // namespace

Source& add_function_source(Scope& scope, const ast::Expression& call, std::string name) {
  const Origin origin = scope.get_origin(call.span);
  const std::string function = call.name.size() == 1 ? call.text : "";
  if (function == "flatten") {
    if (auto arguments =
            translate_arguments(scope, call, {"input", "path", "outer", "recursive", "mode"}, 1)) {
      return add_flatten_source(scope, origin, std::move(*arguments), std::move(name));
    }
  } else if (function == "split_to_table" || function == "strtok_split_to_table") {
    const bool is_split = function == "split_to_table";
    if (auto arguments =
            translate_arguments(scope, call, {"string", "delimiter"}, is_split ? 2 : 1)) {
      arguments->try_emplace("delimiter", make_text_literal(" "));
      return add_split_source(scope,
                              call_function(origin, is_split ? "split" : "strtok_to_array",
                                            {arguments->at("string"), arguments->at("delimiter")}),
                              std::move(name));
    }
  } else if (function == "generator") {
    if (auto arguments = translate_arguments(scope, call, {"rowcount"}, 1)) {
      return add_generator_source(scope, coerce_to_integer(origin, arguments->at("rowcount")),
                                  std::move(name));
    }
  } else if (const std::optional<TranslatedQuery> body = inline_table_function(scope, call)) {
    Source& source = scope.add_source(std::move(name));
    source.assign_query(*body);
    source.sql = '(' + source.sql + ')';
    source.is_lateral = scope.sources.size() > 1;
    return source;
  }
  Source& placeholder = scope.add_source(std::move(name));
  placeholder.assign_query({.sql = "(select null)", .is_open = true});
  return placeholder;
}

}  // namespace drumlin::translation
