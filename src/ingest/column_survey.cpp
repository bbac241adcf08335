#include "ingest/column_survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "common/text.h"
#include "ingest/notations.h"
#include "sql/data_type.h"

namespace drumlin {
namespace {

using namespace cell_kind;

/// A column with this many words, and no more numbers than words, is text whatever follows.
constexpr std::int64_t decisive_word_count = 64;

}  // namespace

void NotationEvidence::add_readings(std::string_view cell, const std::optional<std::string>& first,
                                    const std::optional<std::string>& second) {
  allows_first &= first.has_value();
  allows_second &= second.has_value();
  if (first && second && first != second && ambiguous_cell.empty()) {
    ambiguous_cell = cell;
  }
}

bool starts_with_iso_date(std::string_view cell) {
  return cell.find_first_not_of("0123456789") == 4 && cell[4] == '-' && cell.size() > 5 &&
         cell[5] >= '0' && cell[5] <= '9';
}

void ColumnSurvey::add_cell(std::string_view written, const ReadSettings& settings) {
  const std::string_view cell = trim_spaces(written);
  has_padded_cell |= cell.size() != written.size();
  if (word_count >= decisive_word_count && word_count > number_count && (kinds & other) != 0 &&
      !dates.allows_either()) {
    kinds |=
        cell.empty() || (cell.size() == 4 && equals_ignoring_case(cell, "null")) ? null_word : 0;
    return;
  }
  const CellFacts facts = classify_cell(cell);
  const CellKinds kind = facts.kind;
  has_value |= !cell.empty();
  if ((kinds & kind) == 0 && kind != null_word) {
    examples.emplace(kind, cell);
  }
  kinds |= kind;
  if (kind == null_word) {
    return;
  }
  ++((kind & (other | boolean | not_finite)) != 0 ? word_count : number_count);
  if ((kind & (integers | fraction)) != 0) {
    add_number(cell, facts);
  } else if ((kind & texts) != 0) {
    add_number_notations(cell, kind);
  } else if (kind != not_finite) {
    numbers.allows_first = numbers.allows_second = false;
  }
  if (dates.allows_either()) {
    add_date_notations(cell, kind, settings);
  }
}

void ColumnSurvey::add_number(std::string_view cell, const CellFacts& facts) {
  whole_digits = std::max(whole_digits, facts.whole_digits);
  scale = std::max(scale, facts.scale);
  if (facts.whole_digits + facts.scale > std::numeric_limits<double>::digits10 &&
      double_fidelity != DoubleFidelity::Changed) {
    if (const DoubleFidelity fidelity = get_double_fidelity(cell); fidelity > double_fidelity) {
      double_fidelity = fidelity;
      inexact_number = cell;
    }
  }
  const bool may_have_point =
      facts.scale > 0 || std::cmp_not_equal(facts.whole_digits, cell.size());
  if (!has_decimal_point && may_have_point && cell.contains('.')) {
    const std::optional<std::string> with_comma = normalize_number(cell, ',');
    numbers.add_readings(cell, std::string(cell), with_comma);
    has_decimal_point = !with_comma;
  }
}

void ColumnSurvey::add_number_notations(std::string_view cell, CellKinds kind) {
  numbers.has_unconventional_cell = true;
  if (!numbers.allows_either() && (has_decimal_comma || kind != formatted || !cell.contains(','))) {
    return;
  }
  const std::optional<std::string> with_point = normalize_number(cell, '.');
  const std::optional<std::string> with_comma = normalize_number(cell, ',');
  numbers.add_readings(cell, with_point, with_comma);
  has_decimal_point |= with_point && !with_comma && cell.contains('.');
  // A unit or a currency beside the number does not hide its separator.
  constexpr std::string_view digits = "0123456789";
  const std::string_view untrimmed = cell.substr(0, cell.find_last_of(digits) + 1);
  const std::string_view number =
      untrimmed.substr(std::min(untrimmed.find_first_of(digits), untrimmed.size()));
  has_decimal_comma |=
      number.contains(',') && normalize_number(number, ',') && !normalize_number(number, '.');
}

void ColumnSurvey::add_date_notations(std::string_view cell, CellKinds kind,
                                      const ReadSettings& settings) {
  if (settings.date_format) {
    const std::optional<std::string> date = normalize_date(cell, *settings.date_format);
    dates.has_unconventional_cell |= date.has_value();
    if (!date && !starts_with_iso_date(cell)) {
      dates.add_readings(cell, date, date);
    }
  } else if (kind != date && !starts_with_iso_date(cell)) {
    dates.has_unconventional_cell = true;
    dates.add_readings(cell, normalize_date(cell, DateOrder::DayFirst),
                       normalize_date(cell, DateOrder::MonthFirst));
  }
}

std::optional<std::string> ColumnSurvey::find_decimal_type() const {
  const int digit_count = std::max(whole_digits, 1) + scale;
  if (!has_only(integers | fraction) || whole_digits + scale > max_decimal_digits) {
    return std::nullopt;
  }
  return fmt::format("DECIMAL({},{})", std::min(digit_count, max_decimal_digits), scale);
}

std::optional<std::string> ColumnSurvey::infer_type(CellForm form) const {
  std::optional<std::string> type = get_type_for_kinds(kinds, form);
  if (type != "DOUBLE" || double_fidelity == DoubleFidelity::Shortest) {
    return type;
  }
  return find_decimal_type().value_or(double_fidelity == DoubleFidelity::RoundTrips ? "DOUBLE"
                                                                                    : "VARCHAR");
}

std::string ColumnSurvey::explain_type(const TextColumn& column, std::string_view type) const {
  if (type == "BIGINT" || type == "HUGEINT") {
    return fmt::format("{} is {}, to hold {}", column.name, type, examples.rbegin()->second);
  }
  if (type.starts_with("DECIMAL")) {
    return fmt::format("{} is {}, because a double would change {}", column.name, type,
                       inexact_number);
  }
  if (type != "VARCHAR" || number_count == 0 || number_count < word_count) {
    return "";
  }
  if (column.form == CellForm::String && has_only(integers | fraction | not_finite)) {
    return fmt::format("{} stays text: the file has its numbers in quotes", column.name);
  }
  if (has_only(integers | fraction | not_finite)) {
    return fmt::format("{} stays text: no number type holds '{:.60}' and its other values exactly",
                       column.name, inexact_number);
  }
  const auto& [kind, example] = *examples.rbegin();
  std::string_view reason = "is not of one type with its other values";
  if ((kind & texts) != 0) {
    reason = kind == zero_padded ? "has a leading zero" : "is not a plain number or an ISO date";
  }
  return fmt::format("{} stays text: '{:.40}' {}", column.name, example, reason);
}

}  // namespace drumlin
