#include "ingest/cell_converter.h"

#include <fmt/format.h>

#include "common/text.h"

namespace drumlin {

Cell CellConverter::convert_cell(Cell cell, std::string& buffer) const {
  if (is_null(cell)) {
    return cell;
  }
  cell = trims ? trim_spaces(cell) : cell;
  if ((trims && cell.empty()) || (reads_null_word && equals_ignoring_case(cell, "null"))) {
    return {};
  }
  std::optional<std::string> normalized;
  if (decimal_separator) {
    normalized = normalize_number(cell, *decimal_separator);
  } else if (date_format) {
    normalized = normalize_date(cell, *date_format);
  } else if (date_order && !starts_with_iso_date(cell)) {
    normalized = normalize_date(cell, *date_order);
  }
  return normalized ? Cell(buffer = std::move(*normalized)) : cell;
}

NotationChooser::NotationChooser(const SurveyedFile& surveyed) : surveyed_(surveyed) {
  for (std::size_t i = 0; i < surveyed.surveys.size(); ++i) {
    const ColumnSurvey& survey = surveyed.surveys[i];
    const TextColumn& column = surveyed.rows->columns[i];
    if (column.form == CellForm::Json) {
      continue;
    }
    // Between commas, a quoted "1,2" among other values is more likely a list than a number.
    const bool is_numeric =
        surveyed.rows->is_comma_delimited
            ? survey.numbers.allows_either()
            : survey.numbers.allows_either() || survey.number_count >= survey.word_count;
    if (is_numeric && !column.has_json_numbers) {
      has_decimal_point_ |= survey.has_decimal_point;
      has_decimal_comma_ |= survey.has_decimal_comma;
    }
    has_day_first_ |= survey.dates.allows_first && !survey.dates.allows_second;
    has_month_first_ |= survey.dates.allows_second && !survey.dates.allows_first;
  }
}

bool NotationChooser::has_ambiguous_points(std::size_t index) const {
  const ColumnSurvey& survey = surveyed_.surveys[index];
  const std::optional<char> configured = surveyed_.settings.decimal_separator;
  if (surveyed_.rows->columns[index].has_json_numbers || survey.numbers.has_unconventional_cell) {
    return false;
  }
  return configured ? configured == ',' && survey.has_decimal_point
                    : has_decimal_comma_ && !survey.has_decimal_point &&
                          !survey.numbers.ambiguous_cell.empty();
}

CellConverter NotationChooser::choose_converter(std::size_t index,
                                                const std::optional<DataType>& target) const {
  const ColumnSurvey& survey = surveyed_.surveys[index];
  const TextColumn& column = surveyed_.rows->columns[index];
  const ReadSettings& settings = surveyed_.settings;
  CellConverter converter{.trims = true, .reads_null_word = true};
  if (column.form == CellForm::Json) {
    return converter;
  }
  if (settings.date_format && survey.dates.allows_first && survey.dates.has_unconventional_cell &&
      (!target || target->is_date_or_timestamp())) {
    converter.date_format = settings.date_format;
  } else if (target && target->is_date_or_timestamp() && !settings.date_format) {
    converter.date_order = choose_date_order(index);
  } else if (target && target->is_number() && !column.has_json_numbers) {
    converter.decimal_separator = choose_decimal_separator(index, *target);
  } else if (!target && settings.decimal_separator && column.form == CellForm::Bare &&
             !column.has_json_numbers && !has_ambiguous_points(index) &&
             (settings.decimal_separator == ',' ? survey.numbers.allows_second
                                                : survey.numbers.allows_first)) {
    converter.decimal_separator = choose_decimal_separator(index, {});
  }
  return converter;
}

std::optional<char> NotationChooser::choose_decimal_separator(std::size_t index,
                                                              const DataType& target) const {
  const NotationEvidence& numbers = surveyed_.surveys[index].numbers;
  const std::optional<char> configured = surveyed_.settings.decimal_separator;
  const bool is_ambiguous =
      numbers.allows_first && numbers.allows_second && !numbers.ambiguous_cell.empty();
  char separator = numbers.allows_first ? '.' : ',';
  if (configured) {
    separator = *configured;
    if (separator == ',' && surveyed_.surveys[index].has_decimal_point) {
      throw make_file_error(surveyed_.file, 0,
                            fmt::format("column {} of {} has a decimal point, but {} is ','",
                                        surveyed_.rows->columns[index].name, surveyed_.file.name,
                                        surveyed_.settings.describe_setting("decimal_separator")));
    }
  } else if (!numbers.allows_either() && has_decimal_comma_ && !numbers.ambiguous_cell.empty()) {
    throw make_file_error(
        surveyed_.file, 0,
        fmt::format("column {} of {} holds '{}', but not all of its values use the "
                    "file's decimal comma",
                    surveyed_.rows->columns[index].name, surveyed_.file.name,
                    numbers.ambiguous_cell))
        .with_hint("correct the values, or set " +
                   surveyed_.settings.describe_setting("decimal_separator"));
  } else if (is_ambiguous && has_decimal_comma_ != has_decimal_point_) {
    separator = has_decimal_comma_ ? ',' : '.';
  } else if (is_ambiguous && (has_decimal_comma_ || numbers.has_unconventional_cell ||
                              (target.is_exact_number() && target.scale == 0 &&
                               !surveyed_.rows->is_comma_delimited))) {
    const std::string& cell = numbers.ambiguous_cell;
    reject_ambiguity(index, cell,
                     fmt::format("{} or {}", normalize_number(cell, '.').value_or(cell),
                                 normalize_number(cell, ',').value_or(cell)),
                     "decimal_separator", "'.' or ','");
  }
  const bool is_plain =
      !numbers.has_unconventional_cell && (separator == '.' || numbers.ambiguous_cell.empty());
  return is_plain || !numbers.allows_either() ? std::nullopt : std::optional(separator);
}

std::optional<DateOrder> NotationChooser::choose_date_order(std::size_t index) const {
  const NotationEvidence& dates = surveyed_.surveys[index].dates;
  if (!dates.has_unconventional_cell || !dates.allows_either()) {
    return std::nullopt;
  }
  if (dates.allows_first != dates.allows_second || dates.ambiguous_cell.empty()) {
    return dates.allows_first ? DateOrder::DayFirst : DateOrder::MonthFirst;
  }
  if (has_day_first_ == has_month_first_) {
    const std::string& cell = dates.ambiguous_cell;
    reject_ambiguity(index, cell,
                     fmt::format("{} or {}", *normalize_date(cell, DateOrder::DayFirst),
                                 *normalize_date(cell, DateOrder::MonthFirst)),
                     "date_format", "a format such as '%d/%m/%Y' or '%m/%d/%Y'");
  }
  return has_day_first_ ? DateOrder::DayFirst : DateOrder::MonthFirst;
}

void NotationChooser::reject_ambiguity(std::size_t index, const std::string& cell,
                                       std::string_view readings, std::string_view setting,
                                       std::string_view values) const {
  throw make_file_error(
      surveyed_.file, 0,
      fmt::format("column {} of {} holds '{}', which could be {}",
                  surveyed_.rows->columns[index].name, surveyed_.file.name, cell, readings))
      .with_hint(fmt::format("set {} to {}", surveyed_.settings.describe_setting(setting), values))
      .with_code(ErrorCode::AmbiguousFile);
}

}  // namespace drumlin
