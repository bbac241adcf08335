#include <fmt/format.h>

#include "common/text.h"
#include "translation/literals.h"
#include "translation/operators.h"
#include "translation/overloads.h"
#include "translation/queries/expressions.h"

namespace drumlin::translation {
namespace {

struct IntervalPart {
  TypedSql amount;
  std::string_view unit;
};

/// Parses `3 days`. Without a unit in `text`, the unit is `default_unit`.
std::optional<IntervalPart> parse_interval_part(std::string_view text,
                                                std::string_view default_unit) {
  const std::size_t unit_offset = std::min(text.find_first_not_of("+-0123456789 "), text.size());
  const std::optional<TypedSql> amount =
      parse_number_literal(replace_substrings(text.substr(0, unit_offset), " ", ""));
  const std::optional<std::string_view> unit =
      find_date_part(unit_offset == text.size() ? default_unit : text.substr(unit_offset));
  if (!amount || !unit) {
    return std::nullopt;
  }
  return IntervalPart{.amount = *amount, .unit = *unit};
}

/// Returns the parts in the order in which they are added, or none after a rejection.
std::vector<IntervalPart> parse_interval(Scope& scope, const ast::Expression& interval) {
  const Origin origin = scope.get_origin(interval.span);
  const TypedSql amount = translate_expression(scope, *interval.operands[0]);
  const std::string_view default_unit =
      interval.text.empty() ? "second" : std::string_view(interval.text);
  std::vector<IntervalPart> parts;
  for (const std::string& text : split_string(amount.constant.value_or("?"), ",")) {
    std::optional<IntervalPart> part = parse_interval_part(trim_whitespace(text), default_unit);
    if (!part) {
      origin.reject_unsupported("INTERVAL", "expected integers with units, as in '1 day, 2 hours'");
      return {};
    }
    parts.push_back(std::move(*part));
  }
  return parts;
}

}  // namespace

TypedSql add_interval(Scope& scope, TypedSql value, const ast::Expression& interval,
                      bool is_subtracted) {
  const Origin origin = scope.get_origin(interval.span);
  for (const IntervalPart& part : parse_interval(scope, interval)) {
    const TypedSql amount = apply_sign(origin, is_subtracted ? '-' : '+', part.amount);
    value = call_function(origin, "dateadd", {make_text_literal(part.unit), amount, value});
  }
  return value;
}

std::string translate_interval(Scope& scope, const ast::Expression& interval) {
  std::string text;
  for (const IntervalPart& part : parse_interval(scope, interval)) {
    text += fmt::format("{}{} {}", text.empty() ? "" : " ", part.amount.constant.value_or(""),
                        part.unit);
  }
  return fmt::format("cast({} as interval)", quote_text(text));
}

}  // namespace drumlin::translation
