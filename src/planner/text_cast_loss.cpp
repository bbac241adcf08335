#include "planner/text_cast_loss.h"

#include <fmt/format.h>

#include "common/text.h"

namespace drumlin {
namespace {

/// A leading zero, as in a postal code, is information that a number cannot hold.
constexpr std::string_view number_pattern =
    "^ *[-+]?((0|[1-9][0-9]*)([.][0-9]*)?|[.][0-9]+)([eE][-+]?[0-9]+)? *$";

/// The digits of the number in `text` from the first to the last that is not zero. Rounding,
/// overflow and underflow all change them, and comparing them needs no numeric type.
std::string render_significant_digits(std::string_view text) {
  const std::string digits =
      fmt::format("translate(split_part(lower({}), 'e', 1), '+-. ', '')", text);
  return fmt::format("regexp_replace(regexp_replace({}, '^0+', ''), '0+$', '')", digits);
}

}  // namespace

std::optional<std::string> render_text_loses_value(const Syntax& syntax, std::string_view text,
                                                   const DataType& from, const DataType& to) {
  const std::string cast = syntax.render_try_cast(text, from, to);
  if (equals_ignoring_case(to.name, "boolean") || equals_ignoring_case(to.name, "uuid")) {
    return cast + " is null";
  }
  if (!to.is_number()) {
    return std::nullopt;
  }
  const std::string uncollated = syntax.render_binary_collation(text);
  const std::string cast_text = syntax.render_as_text(cast, to);
  // Other text, such as NaN, is lossless if the type formats it identically.
  return fmt::format("case when {} then {} is distinct from {} else {} is distinct from {} end",
                     syntax.render_regex_match(uncollated, number_pattern),
                     render_significant_digits(cast_text), render_significant_digits(uncollated),
                     cast_text, text);
}

}  // namespace drumlin
