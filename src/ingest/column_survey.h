#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "ingest/cell_kinds.h"
#include "ingest/read_settings.h"

namespace drumlin {

/// Which of two notations can read every value of a column.
struct NotationEvidence {
  bool allows_first = true;
  bool allows_second = true;
  bool has_unconventional_cell = false;  ///< Some cell is not in the form that SQL casts.
  std::string ambiguous_cell;            ///< One to which the notations give different values.

  bool allows_either() const { return allows_first || allows_second; }
  /// Takes the readings of `cell`, each of which is unset if that notation cannot read it.
  void add_readings(std::string_view cell, const std::optional<std::string>& first,
                    const std::optional<std::string>& second);
};

/// Accumulates what the cells of one column can mean.
struct ColumnSurvey {
  /// `cell` is not null.
  void add_cell(std::string_view cell, const ReadSettings& settings);

  /// The DuckDB type that holds every cell exactly, by dbt's rules; nothing if there is no value.
  std::optional<std::string> infer_type(CellForm form) const;
  /// The narrowest decimal type that holds every cell, if all are finite numbers and there is one.
  std::optional<std::string> find_decimal_type() const;
  /// Why `type`, which was inferred, is not what dbt or a user would expect; empty if it is.
  std::string explain_type(const TextColumn& column, std::string_view type) const;

  bool has_only(CellKinds allowed) const {
    return (kinds & ~(allowed | cell_kind::null_word)) == 0;
  }

  CellKinds kinds = 0;
  bool has_value = false;
  bool has_padded_cell = false;
  std::int64_t word_count = 0;
  std::int64_t number_count = 0;  ///< Dates too, and in any notation.
  std::map<CellKinds, std::string> examples;

  int whole_digits = 0;
  int scale = 0;
  DoubleFidelity double_fidelity = DoubleFidelity::Shortest;  ///< The worst of any number.
  std::string inexact_number;                                 ///< One with that fidelity.

  NotationEvidence numbers;  ///< A decimal point, then a decimal comma.
  bool has_decimal_point = false;
  bool has_decimal_comma = false;
  NotationEvidence dates;  ///< Day first, then month first; with a `date_format`, both are that.

 private:
  void add_number(std::string_view cell, const CellFacts& facts);
  void add_number_notations(std::string_view cell, CellKinds kind);
  void add_date_notations(std::string_view cell, CellKinds kind, const ReadSettings& settings);
};

/// `cell` without the spaces around it.
inline std::string_view trim_spaces(std::string_view cell) {
  while (cell.starts_with(' ')) {
    cell.remove_prefix(1);
  }
  while (cell.ends_with(' ')) {
    cell.remove_suffix(1);
  }
  return cell;
}

/// True if `cell` starts with a four-digit year and a numeric month, as in ISO 8601.
bool starts_with_iso_date(std::string_view cell);

}  // namespace drumlin
