#include "commands/verify/diff_report.h"

#include <fmt/format.h>

#include <ranges>

#include "adapter/count_cell.h"
#include "commands/verify/findings.h"
#include "common/row_values.h"
#include "common/utf8.h"

namespace drumlin {
namespace {

/// Formats `cell` on one line, truncating a long value.
std::string format_diff_cell(const Value& cell) {
  if (!cell.has_value()) {
    return "null";
  }
  constexpr std::size_t max_length = 120;
  std::string text = cell.to_str();
  if (text.size() > max_length) {
    std::size_t kept_length = max_length;
    while (is_continuation_byte(text[kept_length])) {
      --kept_length;
    }
    text = text.substr(0, kept_length) + "...";
  }
  return Value(std::move(text)).to_repr();
}

List get_key_cells(const TableComparison& comparison, const List& row) {
  return {row.begin(), row.begin() + static_cast<std::ptrdiff_t>(comparison.key_size)};
}

/// Returns the indexes of the fields in which a paired row differs.
std::vector<std::size_t> find_differing_fields(const TableDiff& table_diff) {
  std::vector<std::size_t> indexes;
  for (std::size_t i = 0; i < table_diff.differing_counts_by_field.size(); ++i) {
    if (table_diff.differing_counts_by_field[i] > 0) {
      indexes.push_back(table_diff.comparison.key_size + i);
    }
  }
  return indexes;
}

void append_unpaired_rows(Session& session, const TableDiff& table_diff, bool is_missing,
                          std::vector<std::string>& lines) {
  const std::int64_t count = is_missing ? table_diff.missing_count : table_diff.extra_count;
  if (count == 0) {
    return;
  }
  lines.push_back(is_missing ? format_count(count, "missing row") + ", which only a rebuild has:"
                             : format_count(count, "extra row") + ", which only the table has:");
  const std::vector<std::string> labels = get_key_labels(table_diff.comparison);
  for (const auto& [key, stored, rebuilt] :
       read_unpaired_samples(session, table_diff, is_missing)) {
    std::string line = "  " + format_key_cells(labels, key);
    if (stored + rebuilt > 1) {
      line += fmt::format(" (stored {}, and {} in a rebuild)", format_count(stored, "time"),
                          format_count(rebuilt, "time"));
    }
    if (line != lines.back()) {
      register_row_values(line);
      lines.push_back(std::move(line));
    }
  }
}

void append_differing_rows(Session& session, const TableDiff& table_diff,
                           std::vector<std::string>& lines) {
  lines.push_back(
      fmt::format("{}, in {}:", format_count(table_diff.differing_count, "differing row"),
                  format_column_counts(list_differing_columns(table_diff))));
  const std::vector<std::string> labels = get_key_labels(table_diff.comparison);
  for (const PairedSample& sample : read_paired_samples(session, table_diff)) {
    std::vector<std::string> changes;
    changes.reserve(sample.values.size());
    for (const auto& [column, stored, rebuilt] : sample.values) {
      changes.push_back(format_value_change(column, stored, rebuilt));
    }
    register_row_values(lines.emplace_back(fmt::format(
        "  {}: {}", format_key_cells(labels, sample.key), join_strings(changes, ", "))));
  }
}

}  // namespace

std::vector<UnpairedSample> read_unpaired_samples(Session& session, const TableDiff& table_diff,
                                                  bool is_missing) {
  std::vector<UnpairedSample> samples;
  if ((is_missing ? table_diff.missing_count : table_diff.extra_count) == 0) {
    return samples;
  }
  const TableComparison& comparison = table_diff.comparison;
  const QueryResult result = session.execute_sql(render_unpaired_sample_query(
      session.get_dialect(), comparison, table_diff.differences, is_missing, sample_size));
  for (const List& row : result.rows) {
    samples.push_back({.key = get_key_cells(comparison, row),
                       .stored_count = read_count_cell(row[comparison.key_size]),
                       .rebuilt_count = read_count_cell(row.back())});
  }
  return samples;
}

std::vector<PairedSample> read_paired_samples(Session& session, const TableDiff& table_diff) {
  const TableComparison& comparison = table_diff.comparison;
  const std::vector<std::size_t> field_indexes = find_differing_fields(table_diff);
  std::vector<PairedSample> samples;
  for (const auto& chunk : field_indexes | std::views::chunk(fields_per_query)) {
    const std::vector<std::size_t> indexes(chunk.begin(), chunk.end());
    const QueryResult result = session.execute_sql(render_paired_sample_query(
        session.get_dialect(), comparison, table_diff.differences, indexes, sample_size));
    samples.resize(result.rows.size());
    for (auto&& [sample, row] : std::views::zip(samples, result.rows)) {
      sample.key = get_key_cells(comparison, row);
      for (std::size_t i = 0; i < indexes.size(); ++i) {
        const std::size_t offset = comparison.key_size + (3 * i);
        if (read_count_cell(row[offset]) > 0) {
          sample.values.push_back({.column = comparison.fields[indexes[i]].label,
                                   .stored = row[offset + 1],
                                   .rebuilt = row[offset + 2]});
        }
      }
    }
  }
  return samples;
}

ColumnCounts list_differing_columns(const TableDiff& table_diff) {
  const TableComparison& comparison = table_diff.comparison;
  ColumnCounts counts;
  for (const std::size_t index : find_differing_fields(table_diff)) {
    counts.emplace_back(comparison.fields[index].label,
                        table_diff.differing_counts_by_field[index - comparison.key_size]);
  }
  return counts;
}

std::vector<std::string> get_key_labels(const TableComparison& comparison) {
  return std::span(comparison.fields).first(comparison.key_size) |
         std::views::transform(&Field::label) | std::ranges::to<std::vector>();
}

std::string format_key_cells(std::span<const std::string> labels, const List& key) {
  std::vector<std::string> parts;
  parts.reserve(labels.size());
  for (const auto& [label, cell] : std::views::zip(labels, key)) {
    parts.push_back(
        fmt::format("{} {} {}", label, cell.has_value() ? "=" : "is", format_diff_cell(cell)));
  }
  return join_strings(parts, ", ");
}

std::string format_value_change(std::string_view column, const Value& from, const Value& to) {
  return fmt::format("{} {} -> {}", column, format_diff_cell(from), format_diff_cell(to));
}

std::string format_column_counts(const ColumnCounts& counts) {
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [name, count] : counts) {
    parts.push_back(fmt::format("{} ({})", name, format_count(count, "row")));
  }
  return join_strings(parts, ", ");
}

std::string format_diff_summary(const TableDiff& table_diff) {
  std::vector<std::string> parts;
  for (const auto& [count, kind] :
       {std::pair(table_diff.missing_count, "missing"), std::pair(table_diff.extra_count, "extra"),
        std::pair(table_diff.differing_count, "differing")}) {
    if (count > 0) {
      parts.push_back(fmt::format("{} {}", count, kind));
    }
  }
  return join_strings(parts, ", ");
}

std::vector<std::string> format_diff_details(Session& session, const TableDiff& table_diff) {
  std::vector<std::string> lines;
  append_unpaired_rows(session, table_diff, true, lines);
  append_unpaired_rows(session, table_diff, false, lines);
  if (table_diff.differing_count > 0) {
    append_differing_rows(session, table_diff, lines);
  }
  return lines;
}

}  // namespace drumlin
