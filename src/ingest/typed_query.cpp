#include "ingest/typed_query.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "common/text.h"
#include "sql/data_type.h"
#include "sql/portable_type.h"

namespace drumlin {
namespace {

/// DuckDB's planning time grows faster than the number of such expressions in one query.
constexpr std::size_t checks_per_query = 50;

/// A plain cast would drop an offset, so a time that has one goes through a zoned timestamp.
std::string render_utc_cast(std::string_view text, std::string_view type, std::string_view cast) {
  return fmt::format(
      "case when length({0}) > 16 and regexp_matches({0}, ':[0-9.]+ *([+A-Ya-z-]|Z.)') "
      "then {2}(timezone('UTC', {2}({0} as timestamptz)) as {1}) else {2}({0} as {1}) end",
      text, type, cast);
}

std::string render_cast(std::string_view text, std::string_view type, std::string_view cast) {
  if (const DataType parsed = parse_portable_type(type);
      parsed.category == TypeCategory::Timestamp && !parsed.has_time_zone) {
    return render_utc_cast(text, type, cast);
  }
  return fmt::format("{}({} as {})", cast, text, type);
}

/// A condition that `value`, which is not null, says all that `text` says.
std::string render_keeps_value(std::string_view text, std::string_view value, const DataType& type,
                               bool allows_approximation) {
  std::string keeps_scale = fmt::format("{} <= {}", render_decimal_places(text), type.scale);
  // DuckDB reads 01/02/03 as a day of the year 1.
  const std::string has_year = fmt::format("not regexp_matches({}, '^[0-9]{{1,3}}[^0-9]')", text);
  switch (type.category) {
    case TypeCategory::Integer:
    case TypeCategory::Decimal:
      return keeps_scale;
    case TypeCategory::Float:
      return fmt::format(
          "({2} or {1}::varchar::double = try_cast({0} as double)) "
          "and (isfinite({1}) or not regexp_matches({0}, '[0-9]')) "
          "and (not regexp_full_match({0}, '[+-]?[0-9]{{1,38}}') "
          "or try_cast({0} as hugeint) in (try_cast({1} as hugeint), try_cast({1}::varchar as "
          "hugeint)))",
          text, value, allows_approximation);
    case TypeCategory::Date:
      return fmt::format("{} and {} = {}", has_year, value,
                         render_utc_cast(text, "timestamp", "try_cast"));
    case TypeCategory::Timestamp:
      // A zoned timestamp, by way of which an offset is applied, ends at microseconds.
      return fmt::format("{} and {} and ({} <= 6 or not regexp_matches({}, ':[0-9.]+ *[+-]'))",
                         has_year, keeps_scale, render_decimal_places(text), text);
    case TypeCategory::Time:
      return fmt::format("{} and (regexp_full_match({}, '[0-9:.]+') or {})", keeps_scale, text,
                         type.has_time_zone);
    default:
      return "true";
  }
}

struct FitCheck {
  std::size_t position = 0;
  std::string type;
  bool allows_approximation = false;
};

struct LossyCell {
  std::size_t position = 0;
  std::string cell;
};

/// One cell that does not fit, for each of the `checks` that has one.
std::vector<LossyCell> find_lossy_cells(Session& reader, const CsvSource& source,
                                        const std::vector<FitCheck>& checks) {
  std::vector<LossyCell> lossy_cells;
  for (const auto chunk : checks | std::views::chunk(checks_per_query)) {
    std::vector<std::string> searches;
    for (const FitCheck& check : chunk) {
      const std::string cell = get_source_column_name(check.position);
      const std::string value = render_cast(cell, check.type, "try_cast");
      searches.push_back(fmt::format(
          "min(case when try_cast({0} as {1})::varchar = {0} then null when {2} is not null and "
          "{3} then null else {0} end)",
          cell, check.type, value,
          render_keeps_value(cell, value, parse_portable_type(check.type),
                             check.allows_approximation)));
    }
    const QueryResult found =
        reader.execute_sql(fmt::format("select {} from {}", join_strings(searches, ", "),
                                       source.render_call(reader.get_dialect())));
    for (const auto& [check, cell] : std::views::zip(chunk, found.rows.at(0))) {
      if (cell.has_value()) {
        lossy_cells.push_back({.position = check.position, .cell = cell.to_str()});
      }
    }
  }
  return lossy_cells;
}

}  // namespace

std::string render_decimal_places(std::string_view text) {
  return fmt::format(
      R"((length(rtrim(regexp_extract({0}, '\.([0-9]*)', 1), '0')) - )"
      R"(coalesce(try_cast(regexp_extract({0}, '[0-9.][eE]([+-]?[0-9]+)$', 1) as bigint), 0)))",
      text);
}

void validate_readings(Session& reader, const SurveyedFile& surveyed, const CsvSource& source,
                       std::vector<ColumnReading>& readings, Notes& notes) {
  std::vector<FitCheck> checks;
  for (std::size_t i = 0; i < readings.size(); ++i) {
    if (!readings[i].is_known_to_fit) {
      checks.push_back({.position = i, .type = readings[i].type});
    }
  }
  const std::vector<LossyCell> lossy_cells = find_lossy_cells(reader, source, checks);
  checks.clear();
  for (const auto& [position, cell] : lossy_cells) {
    const ColumnReading& reading = readings[position];
    const bool is_approximate = reading.is_declared && reading.type == "FLOAT";
    if (!reading.wider_type && !is_approximate) {
      throw make_lossy_value_error(surveyed, reading, cell);
    }
    checks.push_back({.position = position,
                      .type = reading.wider_type.value_or(reading.type),
                      .allows_approximation = is_approximate});
  }
  if (const std::vector<LossyCell> remaining = find_lossy_cells(reader, source, checks);
      !remaining.empty()) {
    throw make_lossy_value_error(surveyed, readings[remaining.front().position],
                                 remaining.front().cell);
  }
  for (const auto& [position, cell] : lossy_cells) {
    ColumnReading& reading = readings[position];
    if (reading.wider_type) {
      reading.type = *reading.wider_type;
    } else {
      notes.push_back(make_warning("ValueApproximated",
                                   fmt::format("{} is {}, which holds {} only approximately",
                                               reading.column.name, reading.type, cell)));
    }
  }
}

std::string render_typed_columns(const Syntax& reader_syntax,
                                 std::span<const ColumnReading> readings) {
  std::vector<std::string> values;
  values.reserve(readings.size());
  for (const ColumnReading& reading : readings) {
    std::string value = get_source_column_name(values.size());
    if (reading.column.form == CellForm::Json) {
      value = fmt::format("cast({} as json)", value);
    }
    values.push_back(fmt::format("{} as {}",
                                 reading.may_have_offsets
                                     ? render_cast(value, reading.type, "cast")
                                     : fmt::format("cast({} as {})", value, reading.type),
                                 reader_syntax.quote_identifier(reading.column.name)));
  }
  return join_strings(values, ",\n  ");
}

}  // namespace drumlin
