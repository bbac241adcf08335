#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "translation/casts.h"
#include "translation/literals.h"
#include "translation/operators.h"
#include "translation/templates.h"

namespace drumlin::translation {
namespace {

using enum TypeKind;

constexpr std::string_view extract_by_key =
    R"(json_extract($1, '$."' || replace(replace($2, '\', '\\'), '"', '\"') || '"'))";
constexpr std::string_view extract_by_variant =
    "case json_type($2) when 'UBIGINT' then json_extract($1, cast($2 as bigint)) when 'VARCHAR' "
    R"(then json_extract($1, '$.' || cast($2 as varchar)) end)";

/// Returns the step of a DuckDB JSON path for a constant `key`, or nullopt if it has none.
std::optional<std::string> render_path_step(const TypedSql& key) {
  if (const std::optional<std::int64_t> index = get_integer_constant(key); index && *index >= 0) {
    return fmt::format("[{}]", *index);
  }
  if (!key.type.is(Text) || !key.constant || key.constant->empty()) {
    return std::nullopt;
  }
  return fmt::format(
      ".\"{}\"", replace_substrings(replace_substrings(*key.constant, "\\", "\\\\"), "\"", "\\\""));
}

TypedSql access_by_index(const Origin& origin, const TypedSql& value, const TypedSql& key) {
  TypedSql index = coerce_to_integer(origin, key);
  if (get_integer_constant(index).value_or(-1) < 0) {
    index = expand_template(
        "case when $1 < 0 then error('Invalid extraction path: the index is negative') else $1 end",
        index.type, {index});
  }
  return expand_template(value.type.is(Array) ? "list_extract($1, $2 + 1)" : "json_extract($1, $2)",
                         Variant, {value, index});
}

TypedSql access_element(const Origin& origin, const TypedSql& value, const TypedSql& key) {
  if (key.type.is_numeric() || key.type.is(Null)) {
    return access_by_index(origin, value, key);
  }
  const TypedSql variant = coerce_value(origin, value, Variant);
  if (key.type.is(Variant)) {
    return expand_template(extract_by_variant, Variant, {variant, key});
  }
  if (key.constant == "") {  // A JSON path cannot have an empty key, but a JSON pointer can.
    return expand_template("json_extract($1, '/')", Variant, {variant});
  }
  return expand_template(extract_by_key, Variant, {variant, coerce_value(origin, key, Text)});
}

}  // namespace

TypedSql access_elements(const Origin& origin, TypedSql value, std::span<const TypedSql> keys) {
  if (value.type.is(Unknown) || value.type.is(Null)) {
    value = cast_value(origin, value, Variant);
  } else if (!value.type.is_semi_structured()) {
    return origin.reject_invalid(
        "invalid path",
        fmt::format("a path or subscript requires a VARIANT, ARRAY or OBJECT, not {}",
                    render_snowflake_type(value.type)));
  }
  while (!keys.empty()) {
    // Consecutive constant keys form one path, so that the document is parsed once.
    std::string path;
    while (!keys.empty() && !value.type.is(Array)) {
      const std::optional<std::string> step = render_path_step(keys.front());
      if (!step) {
        break;
      }
      path += *step;
      keys = keys.subspan(1);
    }
    if (path.empty()) {
      value = access_element(origin, value, keys.front());
      keys = keys.subspan(1);
    } else {
      value =
          expand_template("json_extract($1, $2)", Variant, {value, make_text_literal('$' + path)});
    }
  }
  return value;
}

std::optional<std::vector<TypedSql>> parse_element_path(std::string_view path) {
  std::vector<TypedSql> keys;
  while (!path.empty()) {
    const bool is_subscript = path.starts_with('[');
    path.remove_prefix(is_subscript || (!keys.empty() && path.find_first_of(".:") == 0) ? 1 : 0);
    const bool is_quoted = path.starts_with(is_subscript ? '\'' : '"');
    const std::size_t end =
        is_quoted ? path.find(path.front(), 1) : std::min(path.find_first_of(".:[]"), path.size());
    if (end == 0 || end == std::string_view::npos) {
      return std::nullopt;
    }
    const std::string_view text = is_quoted ? path.substr(1, end - 1) : path.substr(0, end);
    path.remove_prefix(end + (is_quoted ? 1 : 0));
    std::optional<TypedSql> key =
        is_subscript && !is_quoted ? parse_number_literal(text) : make_text_literal(text);
    if (!key || (is_subscript && !path.starts_with(']'))) {
      return std::nullopt;
    }
    path.remove_prefix(is_subscript ? 1 : 0);
    keys.push_back(std::move(*key));
  }
  return keys;
}

}  // namespace drumlin::translation
