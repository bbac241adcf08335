#pragma once

#include "commands/verify/comparison.h"

// Reads samples of a TableDiff, in which every value is text or none, and formats them.
namespace drumlin {

/// A row that one side has more often than the other.
struct UnpairedSample {
  List key;
  std::int64_t stored_count = 0;
  std::int64_t rebuilt_count = 0;
};

struct DifferingValue {
  std::string column;
  Value stored;
  Value rebuilt;
};

/// A stored row and a rebuilt row that have the same key.
struct PairedSample {
  List key;
  std::vector<DifferingValue> values;
};

/// Column names, each with a number of rows.
using ColumnCounts = std::vector<std::pair<std::string, std::int64_t>>;

/// Returns the first missing rows if `is_missing`, and otherwise the first extra rows.
std::vector<UnpairedSample> read_unpaired_samples(Session& session, const TableDiff& table_diff,
                                                  bool is_missing);
std::vector<PairedSample> read_paired_samples(Session& session, const TableDiff& table_diff);

/// Returns each column in which a paired row differs.
ColumnCounts list_differing_columns(const TableDiff& table_diff);
std::vector<std::string> get_key_labels(const TableComparison& comparison);

/// `site = 'east', slot is null`.
std::string format_key_cells(std::span<const std::string> labels, const List& key);
/// `fare '20' -> '25'`.
std::string format_value_change(std::string_view column, const Value& from, const Value& to);
/// `fare (2 rows), tip (1 row)`.
std::string format_column_counts(const ColumnCounts& counts);

/// `1 missing, 2 differing`.
std::string format_diff_summary(const TableDiff& table_diff);

/// Returns lines for the missing, extra and differing rows, each with sample keys or rows.
std::vector<std::string> format_diff_details(Session& session, const TableDiff& table_diff);

}  // namespace drumlin
