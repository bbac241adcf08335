#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "adapter/dialect.h"
#include "ingest/cell_converter.h"
#include "sql/data_type.h"

namespace drumlin {

/// The type that a column with no values gets.
inline constexpr const char* type_without_values = "INTEGER";

/// The type that a file's column is to have in the warehouse.
struct TargetType {
  DataType type;
  /// If false, it is the type of a stored column, which may be widened for values that do not fit.
  bool is_declared = false;
};

/// How one column of a file becomes a typed column in DuckDB.
struct ColumnReading {
  std::size_t index = 0;  ///< In the file's columns.
  TextColumn column;
  CellConverter converter;
  std::string type;
  /// If false, DuckDB must check that `type` holds each converted cell exactly.
  bool is_known_to_fit = false;
  std::optional<std::string> wider_type;  ///< Replaces `type` if a cell does not fit that.
  bool is_declared = false;
  bool may_have_offsets = false;  ///< A time with a UTC offset needs more than a cast.
  bool changes_cells = false;     ///< `converter` changes at least one cell.
  bool is_untyped = false;        ///< There is no target and no value, so `type` is a placeholder.
};

using FindTargetType = std::function<std::optional<TargetType>(const std::string& column_name)>;

/// Decides how to read each named column of `surveyed` for a warehouse of `dialect`, and adds to
/// `notes` why an inferred type may surprise. Throws for a value that no reading keeps exactly.
std::vector<ColumnReading> choose_readings(SurveyedFile& surveyed, const Dialect& dialect,
                                           const FindTargetType& find_target, Notes& notes);

/// The error for a `cell` that the type in `reading` cannot hold.
Error make_lossy_value_error(const SurveyedFile& surveyed, const ColumnReading& reading,
                             std::string_view cell);

}  // namespace drumlin
