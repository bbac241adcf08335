#include "ingest/surveyed_file.h"

#include <fmt/format.h>

#include <boost/hash2/xxhash.hpp>
#include <unordered_set>

#include "common/text.h"

namespace drumlin {
namespace {

std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed) {
  boost::hash2::xxhash_64 hash(seed);
  hash.update(bytes.data(), bytes.size());
  return hash.result();
}

/// Sums hashes, so that neither the order of rows nor that of columns matters.
class RowDigest {
 public:
  void add_row(std::span<const TextColumn> columns, std::span<const Cell> cells) {
    while (column_seeds_.size() < cells.size()) {
      column_seeds_.push_back(hash_bytes(to_lower(columns[column_seeds_.size()].name), 0));
    }
    std::uint64_t cell_sum = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cell_sum += is_null(cells[i]) ? 0 : hash_bytes(cells[i], column_seeds_[i]);
    }
    row_sum_ += hash_bytes("", cell_sum);
  }

  std::string format_digest(std::int64_t row_count) const {
    return fmt::format("text:{}:{:016x}", row_count, row_sum_);
  }

 private:
  std::vector<std::uint64_t> column_seeds_;
  std::uint64_t row_sum_ = 0;
};

/// `a`, `b`... `z`, `aa`, `bb`: dbt's name for a column that has none.
std::string get_letter_name(std::size_t index) {
  return std::string((index / 26) + 1, static_cast<char>('a' + (index % 26)));
}

/// Names the columns that have values and no name, or a repeated name, as dbt does.
void assign_names(SurveyedFile& surveyed) {
  std::unordered_set<std::string> used_names;
  for (std::size_t i = 0; i < surveyed.surveys.size(); ++i) {
    std::string& name = surveyed.rows->columns[i].name;
    if (name.empty() && !surveyed.surveys[i].has_value) {
      continue;
    }
    const std::size_t position = used_names.size();
    const std::string stem = name.empty() ? get_letter_name(position) : name;
    std::string unique_name = stem;
    for (int copy = 2; !used_names.insert(to_lower(unique_name)).second; ++copy) {
      unique_name = fmt::format("{}_{}", stem, copy);
    }
    if (unique_name != name) {
      surveyed.rows->notes.emplace_back(
          fmt::format("column {} of {} has no name of its own, and is called {}", position + 1,
                      surveyed.file.name, unique_name));
      name = unique_name;
    }
  }
}

SurveyedFile survey_rows(const DataFile& file, const ReadSettings& settings,
                         std::unique_ptr<TextRows> rows) {
  SurveyedFile surveyed{.file = file, .settings = settings, .rows = std::move(rows)};
  RowDigest digest;
  surveyed.rows->scan_rows([&](std::span<const Cell> cells) {
    ++surveyed.row_count;
    surveyed.surveys.resize(cells.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (!is_null(cells[i])) {
        surveyed.surveys[i].add_cell(cells[i], settings);
      }
    }
    if (!settings.is_seed) {
      digest.add_row(surveyed.rows->columns, cells);
    }
  });
  surveyed.surveys.resize(surveyed.rows->columns.size());
  surveyed.row_digest = settings.is_seed ? "" : digest.format_digest(surveyed.row_count);
  assign_names(surveyed);
  return surveyed;
}

}  // namespace

SurveyedFile survey_file(const DataFile& file, TextFormat format, const ReadSettings& settings) {
  if (format == TextFormat::Json) {
    return survey_rows(file, settings, open_json_rows(file, settings));
  }
  try {
    return survey_rows(file, settings, open_csv_rows(file, settings, false));
  } catch (const Error& standard_error) {
    // A backslash is an ordinary character in every file that is valid that way.
    try {
      return survey_rows(file, settings, open_csv_rows(file, settings, true));
    } catch (const Error& backslash_error) {
      throw Error(backslash_error.location.line > standard_error.location.line ? backslash_error
                                                                               : standard_error);
    }
  }
}

}  // namespace drumlin
