#include <fmt/format.h>

#include <array>

#include "translation/functions/families.h"
#include "translation/functions/regex_pattern.h"
#include "translation/functions/support.h"
#include "translation/literals.h"

namespace drumlin::translation {
namespace {

using enum FunctionClass;

constexpr std::string_view never_matching_pattern = R"([^\x00-\x{10FFFF}])";

struct Regex {
  TypedSql pattern;                ///< For DuckDB, with the flags at its start.
  std::optional<int> group_count;  ///< Known if the pattern is a literal.
  bool extracts_group = false;     ///< The parameter `e`.
};

/// Returns RE2's flag group for Snowflake's `parameters`, or an empty string if all are off.
std::string convert_parameters(const FunctionCall& call, std::string_view parameters) {
  if (parameters.find_first_not_of("cimes") != std::string_view::npos) {
    call.reject(
        fmt::format("the parameters '{}' are not a combination of c, i, m, e and s", parameters));
  }
  const std::size_t case_index = parameters.find_last_of("ci");
  const std::string flags = fmt::format(
      "{}{}{}", case_index != std::string_view::npos && parameters[case_index] == 'i' ? "i" : "",
      parameters.contains('m') ? "m" : "", parameters.contains('s') ? "s" : "");
  return flags.empty() ? "" : fmt::format("(?{})", flags);
}

/// Converts the pattern `call[1]` and the parameters at `parameters_index`. Unless `is_anchored`,
/// an empty pattern matches nothing.
Regex read_regex(const FunctionCall& call, std::size_t parameters_index, bool is_anchored = false) {
  const std::string parameters = call[parameters_index].constant.value_or("");
  const std::string flags = convert_parameters(call, parameters);
  const std::string_view empty_pattern = is_anchored ? "" : never_matching_pattern;
  Regex regex{.extracts_group = parameters.contains('e')};
  if (!call[1].constant) {
    regex.pattern =
        call.expand("case when $1 = '' then $2 else $3 || $1 end", TypeKind::Text,
                    {call[1], make_text_literal(empty_pattern), make_text_literal(flags)});
    return regex;
  }
  const auto converted = convert_regex_pattern(*call[1].constant);
  if (!converted) {
    regex.pattern = call.reject(fmt::format("the pattern is invalid: {}", converted.error()));
    return regex;
  }
  regex.pattern = make_text_literal(converted->text.empty() ? std::string(empty_pattern)
                                                            : flags + converted->text);
  regex.group_count = converted->group_count;
  return regex;
}

/// Returns the argument at `index`, or an expression that fails if it is less than 1.
TypedSql require_positive(const FunctionCall& call, std::size_t index, std::string_view name) {
  if (get_integer_constant(call[index]) > 0) {
    return call[index];
  }
  return call.expand(
      fmt::format("case when $1 < 1 then error('the {} must be positive, but is ' || $1) "
                  "else $1 end",
                  name),
      call[index].type, {call[index]});
}

/// Returns the subject from the position at `position_index`.
TypedSql get_searched_text(const FunctionCall& call, std::size_t position_index) {
  if (get_integer_constant(call[position_index]) == 1) {
    return call[0];
  }
  return call.expand("substr($1, $2)", TypeKind::Text,
                     {call[0], require_positive(call, position_index, "position")});
}

/// Returns the group that the argument at `group_index` or the parameter `e` selects.
TypedSql get_group(const FunctionCall& call, const Regex& regex, std::size_t group_index) {
  if (group_index < call.size()) {
    return call[group_index];
  }
  return make_integer_literal(regex.extracts_group && regex.group_count != 0 ? 1 : 0);
}

/// Returns the DuckDB list of the selected group of each match, for `regexp_substr[_all]`.
TypedSql extract_matches(const FunctionCall& call) {
  const Regex regex = read_regex(call, 4);
  const TypedSql group = get_group(call, regex, 5);
  if (regex.group_count && get_integer_constant(group) > *regex.group_count) {
    return call.expand("null::varchar[]", TypeKind::Array);
  }
  return call.expand("regexp_extract_all($1, $2, $3::integer)", TypeKind::Array,
                     {get_searched_text(call, 2), regex.pattern, group});
}

/// Returns the number of characters of `text` before the start of a match, or before its end if
/// `includes_match` is true. It is null if there is no such `occurrence`.
TypedSql locate_match(const FunctionCall& call, const TypedSql& text, const TypedSql& pattern,
                      const TypedSql& occurrence, const TypedSql& includes_match) {
  // Each segment extends from the end of one match to the end of the next. After an empty segment
  // DuckDB skips a character.
  return call.expand(
      "invoke(lambda _segments: coalesce(list_sum(list_transform(list_slice(_segments, 1, $3 - 1), "
      "lambda _segment: greatest(length(_segment), 1)))::bigint, 0) + length(_segments[$3]), "
      "regexp_extract_all($1, '(?s:.*?)(?:' || $2 || ')')) - "
      "case when $4 then 0 else length(regexp_extract_all($1, $2)[$3]) end",
      Type::make_number(18), {text, pattern, occurrence, includes_match});
}

TypedSql translate_like(FunctionCall& call) {
  return call.expand("regexp_full_match($1, $2)", TypeKind::Boolean,
                     {call[0], read_regex(call, 2, true).pattern});
}

TypedSql translate_count(FunctionCall& call) {
  return call.expand("len(regexp_extract_all($1, $2))", call.result_type,
                     {get_searched_text(call, 2), read_regex(call, 3).pattern});
}

TypedSql translate_substr(FunctionCall& call) {
  return call.expand("list_extract($1, $2)", TypeKind::Text,
                     {extract_matches(call), require_positive(call, 3, "occurrence")});
}

TypedSql translate_substr_all(FunctionCall& call) {
  TypedSql matches = extract_matches(call);
  if (get_integer_constant(call[3]) != 1) {
    matches = call.expand("list_slice($1, $2, -1)", TypeKind::Array,
                          {matches, require_positive(call, 3, "occurrence")});
  }
  return make_text_array(matches);
}

TypedSql translate_instr(FunctionCall& call) {
  const Regex regex = read_regex(call, 5);
  if (get_integer_constant(get_group(call, regex, 6)) != 0) {
    return call.reject("the position of a group is not supported");
  }
  const TypedSql includes_match = call.expand(
      "case when $5 not in (0, 1) then error('the option must be 0 or 1, but is ' || $5) "
      "else $5 = 1 end",
      TypeKind::Boolean);
  const TypedSql offset = locate_match(call, get_searched_text(call, 2), regex.pattern,
                                       require_positive(call, 3, "occurrence"), includes_match);
  return call.expand(
      "case when $1 is not null and $2 is not null and $3 + $4 + $5 is not null "
      "then coalesce($6 + $3, 0) end",
      call.result_type, {call[0], call[1], call[2], call[3], call[4], offset});
}

TypedSql translate_replace(FunctionCall& call) {
  const TypedSql pattern = read_regex(call, 5).pattern;
  const std::int64_t occurrence = get_integer_constant(call[4]).value_or(-1);
  if (occurrence < 0) {
    return call.reject("the occurrence must be an integer of at least 0");
  }
  const TypedSql text = get_searched_text(call, 3);
  TypedSql replaced;
  if (occurrence <= 1) {
    replaced = call.expand(
        occurrence == 0 ? "regexp_replace($1, $2, $3, 'g')" : "regexp_replace($1, $2, $3)",
        TypeKind::Text, {text, pattern, call[2]});
  } else {
    const TypedSql offset =
        locate_match(call, text, pattern, call[4], {.sql = "false", .type = TypeKind::Boolean});
    replaced = call.expand(
        "case when $2 || $3 is not null then "
        "coalesce(left($1, $4) || regexp_replace(substr($1, $4 + 1), $2, $3), $1) end",
        TypeKind::Text, {text, pattern, call[2], offset});
  }
  if (get_integer_constant(call[3]) == 1) {
    return replaced;
  }
  return call.expand("left($1, $2 - 1) || $3", TypeKind::Text, {call[0], call[3], replaced});
}

constexpr auto rules = std::to_array<FunctionRule>({
    {"regexp_like rlike", "text, text, const text='c' -> boolean", "", Scalar, translate_like},
    {"regexp_count", "text, text, integer=1, const text='c' -> integer", "", Scalar,
     translate_count},
    {"regexp_substr", "text, text, integer=1, integer=1, const text='c', integer? -> text", "",
     Scalar, translate_substr},
    {"regexp_substr_all regexp_extract_all",
     "text, text, integer=1, integer=1, const text='c', integer? -> array", "", Scalar,
     translate_substr_all},
    {"regexp_instr",
     "text, text, integer=1, integer=1, integer=0, const text='c', integer? -> integer", "", Scalar,
     translate_instr},
    {"regexp_replace", "text, text, text='', integer=1, const integer=0, const text='c' -> text",
     "", Scalar, translate_replace},
});

}  // namespace

FunctionRules get_regex_rules() { return rules; }

}  // namespace drumlin::translation
