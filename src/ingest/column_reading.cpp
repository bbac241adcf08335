#include "ingest/column_reading.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "ingest/transfer.h"
#include "planner/lossless_cast.h"
#include "sql/portable_type.h"

namespace drumlin {
namespace {

using namespace cell_kind;

/// Surveys again the columns whose converters change their notation, as converted.
void survey_converted_cells(SurveyedFile& surveyed, const std::vector<ColumnReading>& readings,
                            std::vector<ColumnSurvey>& surveys) {
  std::vector<const ColumnReading*> converted;
  for (const ColumnReading& reading : readings) {
    if (reading.converter.changes_notation()) {
      converted.push_back(&reading);
      surveys[reading.index] = {};
    }
  }
  if (converted.empty()) {
    return;
  }
  const ReadSettings no_settings;
  std::string buffer;
  surveyed.rows->scan_rows([&](std::span<const Cell> cells) {
    for (const ColumnReading* reading : converted) {
      if (const Cell cell = reading->converter.convert_cell(cells[reading->index], buffer);
          !is_null(cell)) {
        surveys[reading->index].add_cell(cell, no_settings);
      }
    }
  });
}

/// `type` with each exact number in it, at any depth, as a decimal of the largest precision and
/// `scale`.
std::string widen_nested_numbers(const DataType& type, int scale) {
  if (type.category == TypeCategory::List) {
    return widen_nested_numbers(type.members.front(), scale) + "[]";
  }
  if (type.category != TypeCategory::Struct) {
    return type.is_exact_number() ? fmt::format("DECIMAL({},{})", max_decimal_digits,
                                                std::min(scale, max_decimal_digits + 1))
                                  : type.name;
  }
  std::vector<std::string> fields;
  fields.reserve(type.members.size());
  for (std::size_t i = 0; i < type.members.size(); ++i) {
    fields.push_back(fmt::format("{} {}", IdentifierQuote().quote_identifier(type.member_names[i]),
                                 widen_nested_numbers(type.members[i], scale)));
  }
  return fmt::format("STRUCT({})", join_strings(fields, ", "));
}

/// A number of `column` that a floating-point member of `type`, at `path`, would change.
std::optional<std::string> find_inexact_member(const TextColumn& column, const DataType& type,
                                               const std::string& path) {
  if (type.category == TypeCategory::Float) {
    const auto entry = column.nested_inexact_numbers.find(path);
    return entry == column.nested_inexact_numbers.end() ? std::nullopt
                                                        : std::optional(entry->second);
  }
  for (std::size_t i = 0; i < type.members.size(); ++i) {
    const std::string step =
        type.category == TypeCategory::Struct ? "." + to_lower(type.member_names[i]) : "";
    if (std::optional number = find_inexact_member(column, type.members[i], path + step)) {
      return number;
    }
  }
  return std::nullopt;
}

/// Decides the DuckDB type of one column.
class TypeChooser {
 public:
  TypeChooser(SurveyedFile& surveyed, const ColumnSurvey& survey, ColumnReading& reading)
      : surveyed_(surveyed),
        survey_(survey),
        reading_(reading),
        inferred_(survey.infer_type(reading.column.form)) {}

  void infer_type(bool has_ambiguous_points, Notes& notes) {
    if (has_ambiguous_points && inferred_ != "VARCHAR") {
      accept_type("VARCHAR");
      notes.emplace_back(fmt::format(
          "{} stays text: the file has decimal commas, so its points may "
          "separate thousands; set {} to read it as numbers",
          reading_.column.name, surveyed_.settings.describe_setting("decimal_separator")));
      return;
    }
    // With its format given, a date is a date whatever its neighbours' times look like.
    if (reading_.converter.date_format && inferred_ == "VARCHAR") {
      reading_.type = "TIMESTAMP";
      return;
    }
    accept_type(inferred_.value_or(type_without_values));
    reading_.is_untyped = !inferred_;
    if (std::string explanation = survey_.explain_type(reading_.column, reading_.type);
        !explanation.empty()) {
      notes.emplace_back(std::move(explanation));
    }
  }

  /// `type` is DuckDB's type for the target. It is text if the warehouse has to parse the cells.
  void apply_target(const DataType& type) {
    reading_.type = type.name;
    if (reading_.column.form == CellForm::Json) {
      read_json(type);
    } else if (!inferred_ || type.category == TypeCategory::Text || inferred_ == type.name ||
               (type.name == "BOOLEAN" && survey_.has_only(boolean))) {
      accept_type(type.name);
    } else if (type.is_number()) {
      read_numbers(type);
    } else if (type.is_date_or_timestamp() || type.category == TypeCategory::Time) {
      reading_.is_known_to_fit =
          type.category == TypeCategory::Timestamp && survey_.has_only(date | spaced_timestamp);
      if (!reading_.is_declared && type.category == TypeCategory::Date) {
        reading_.wider_type = "TIMESTAMP";
      }
    } else if (!reading_.is_declared) {
      accept_type("VARCHAR");  // The table takes it only if the stored type holds all that it says.
    }
  }

 private:
  void accept_type(std::string type) {
    reading_.type = std::move(type);
    reading_.is_known_to_fit = true;
  }

  void read_json(const DataType& type) {
    const bool has_members =
        type.category == TypeCategory::Struct || type.category == TypeCategory::List;
    if (const std::optional number = find_inexact_member(reading_.column, type, "")) {
      throw make_lossy_value_error(surveyed_, reading_, *number);
    }
    if (has_members && !type.name.contains("JSON")) {
      // DuckDB casts a JSON number through a double, and a JSON string exactly.
      surveyed_.rows->columns[reading_.index].quotes_nested_numbers = true;
      accept_type(widen_nested_numbers(type, reading_.column.nested_scale));
    } else if (type.category != TypeCategory::Text) {
      accept_type("JSON");
    } else if (reading_.is_declared) {
      accept_type(type.name);
    } else {
      throw Error(fmt::format("column {} is text, but the file has an object or an array in it",
                              reading_.column.name));
    }
  }

  void read_numbers(const DataType& type) {
    const bool is_double = type.category == TypeCategory::Float && type.bits == 64;
    if (!survey_.has_only(integers | fraction | not_finite)) {
      // A declared type may also take a number with a leading zero.
      if (!reading_.is_declared) {
        throw make_lossy_value_error(surveyed_, reading_, survey_.examples.rbegin()->second);
      }
      return;
    }
    if (is_double && survey_.double_fidelity == DoubleFidelity::Changed) {
      throw make_lossy_value_error(surveyed_, reading_, survey_.inexact_number);
    }
    const bool fits_decimal =
        type.category == TypeCategory::Decimal && survey_.has_only(integers | fraction) &&
        survey_.whole_digits <= type.integer_digits && survey_.scale <= type.scale;
    const std::string inferred_type = *survey_.infer_type(CellForm::Bare);
    reading_.is_known_to_fit =
        is_double || fits_decimal || is_lossless_cast(parse_portable_type(inferred_type), type);
    if (!reading_.is_declared && type.category == TypeCategory::Decimal) {
      reading_.wider_type = survey_.find_decimal_type();
    } else if (!reading_.is_declared && inferred_type != "VARCHAR") {
      reading_.wider_type = inferred_type;
    }
  }

  SurveyedFile& surveyed_;
  const ColumnSurvey& survey_;
  ColumnReading& reading_;
  std::optional<std::string> inferred_;
};

/// True if spaces and the word null are part of a value of `type`.
bool is_textual(const DataType& type) {
  return type.category == TypeCategory::Text || type.name.starts_with("ENUM") ||
         type.name == "BLOB";
}

}  // namespace

std::vector<ColumnReading> choose_readings(SurveyedFile& surveyed, const Dialect& dialect,
                                           const FindTargetType& find_target, Notes& notes) {
  const NotationChooser notations(surveyed);
  std::vector<ColumnReading> readings;
  std::vector<std::optional<DataType>> targets;
  for (std::size_t i = 0; i < surveyed.surveys.size(); ++i) {
    TextColumn& column = surveyed.rows->columns[i];
    if (column.name.empty()) {
      continue;
    }
    const std::optional<TargetType> target = find_target(column.name);
    targets.push_back(target.transform([](const TargetType& each) { return each.type; }));
    column.quotes_nested_numbers = false;
    if (target && surveyed.rows->is_json && get_reader_type(dialect, target->type) == "JSON") {
      column.form = CellForm::Json;
    }
    readings.push_back({.index = i,
                        .column = column,
                        .converter = notations.choose_converter(i, targets.back()),
                        .is_declared = target && target->is_declared});
  }
  std::vector<ColumnSurvey> surveys = surveyed.surveys;
  survey_converted_cells(surveyed, readings, surveys);

  for (std::size_t i = 0; i < readings.size(); ++i) {
    ColumnReading& reading = readings[i];
    const ColumnSurvey& survey = surveys[reading.index];
    TypeChooser chooser(surveyed, survey, reading);
    if (targets[i]) {
      chooser.apply_target(parse_portable_type(get_reader_type(dialect, *targets[i])));
    } else {
      chooser.infer_type(notations.has_ambiguous_points(reading.index), notes);
    }
    if (reading.column.form == CellForm::Json ||
        is_textual(targets[i].value_or(parse_portable_type(reading.type)))) {
      reading.converter = {.reads_null_word = surveyed.settings.is_seed};
    }
    const CellConverter& converter = reading.converter;
    reading.may_have_offsets = (survey.kinds & (offset_timestamp | texts)) != 0;
    reading.changes_cells = converter.changes_notation() ||
                            (converter.trims && survey.has_padded_cell) ||
                            (converter.reads_null_word && (survey.kinds & null_word) != 0);
  }
  return readings;
}

Error make_lossy_value_error(const SurveyedFile& surveyed, const ColumnReading& reading,
                             std::string_view cell) {
  const ReadSettings& settings = surveyed.settings;
  const DataType type = parse_portable_type(reading.type);
  std::string hint =
      settings.is_seed
          ? "correct the value, or give the column a type that holds it in column_types"
      : reading.is_declared ? "correct the value, or give the column a data_type that holds it"
                            : "correct the value, or alter the column to a type that holds it";
  if (type.is_date_or_timestamp() && !starts_with_iso_date(cell)) {
    hint += "; to read another form of date, set " + settings.describe_setting("date_format");
  } else if (type.is_number() && cell.contains(',')) {
    hint += "; the column must use one " + settings.describe_setting("decimal_separator");
  }
  return make_file_error(
             surveyed.file, 0,
             fmt::format("column {} of {} holds '{:.200}', which does not fit its type {}",
                         reading.column.name, surveyed.file.name, cell, reading.type))
      .with_hint(std::move(hint))
      .with_code(ErrorCode::LossyCast);
}

}  // namespace drumlin
