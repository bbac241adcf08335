#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "adapter/session.h"
#include "ingest/csv_source.h"

// Casting a file's cells in DuckDB without changing what they say.
namespace drumlin {

/// Has `reader` check the `readings` that are not known to fit. A column that does not fit takes
/// its wider type, or else is rejected. A declared 32-bit float approximates fractions, with a
/// warning.
void validate_readings(Session& reader, const SurveyedFile& surveyed, const CsvSource& source,
                       std::vector<ColumnReading>& readings, Notes& notes);

/// The select list that gives the columns of a CsvSource in the types of `readings`.
std::string render_typed_columns(const Syntax& reader_syntax,
                                 std::span<const ColumnReading> readings);

/// SQL for the number of decimal places that the number or the time in `text` needs.
std::string render_decimal_places(std::string_view text);

}  // namespace drumlin
