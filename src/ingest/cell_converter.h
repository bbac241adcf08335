#pragma once

#include <optional>
#include <string>

#include "ingest/notations.h"
#include "ingest/surveyed_file.h"
#include "sql/data_type.h"

namespace drumlin {

/// Rewrites the cells of one column in the form that SQL casts.
struct CellConverter {
  /// Returns the converted `cell`, which may be a view of `buffer`.
  Cell convert_cell(Cell cell, std::string& buffer) const;
  bool changes_notation() const { return decimal_separator || date_order || date_format; }

  bool trims = false;  ///< A cell that has only spaces becomes null.
  bool reads_null_word = false;
  std::optional<char> decimal_separator;
  std::optional<DateOrder> date_order;
  std::optional<std::string> date_format;
};

/// Chooses the notations in which to read the columns of one file.
class NotationChooser {
 public:
  explicit NotationChooser(const SurveyedFile& surveyed);

  /// The converter for the column at `index`, whose type is `target` or else is to be inferred.
  /// Throws if the target needs a number or a date, and the file leaves two readings.
  CellConverter choose_converter(std::size_t index, const std::optional<DataType>& target) const;

  /// True if the column's cells look like plain numbers, but their points may separate thousands.
  bool has_ambiguous_points(std::size_t index) const;

 private:
  std::optional<char> choose_decimal_separator(std::size_t index, const DataType& target) const;
  std::optional<DateOrder> choose_date_order(std::size_t index) const;
  [[noreturn]] void reject_ambiguity(std::size_t index, const std::string& cell,
                                     std::string_view readings, std::string_view setting,
                                     std::string_view values) const;

  const SurveyedFile& surveyed_;
  bool has_decimal_point_ = false;
  bool has_decimal_comma_ = false;
  bool has_day_first_ = false;
  bool has_month_first_ = false;
};

}  // namespace drumlin
