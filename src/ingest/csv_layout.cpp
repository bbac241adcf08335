#include "ingest/csv_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <span>

#include "common/text.h"
#include "ingest/cell_kinds.h"
#include "ingest/notations.h"

namespace drumlin {
namespace {

constexpr std::size_t max_sample_records = 100;
constexpr std::size_t max_title_records = 20;

/// A non-blank record of the sample.
struct Record {
  std::vector<std::string> cells;  ///< Empty if its quotes are invalid.
  int line = 0;
  int next_line = 0;
  std::size_t end_offset = 0;
  bool follows_blank_line = false;

  std::size_t count_values() const {
    return cells.size() - static_cast<std::size_t>(std::ranges::count_if(cells, is_blank));
  }
};

using Records = std::span<const Record>;

/// The text that remains after the lines that `skip_rows` and a `sep=` line account for.
struct Sample {
  std::string_view text;
  bool is_complete = false;
  std::size_t offset = 0;
  int line = 1;

  void skip_line() {
    const std::size_t length = get_line_length(text);
    text.remove_prefix(length);
    offset += length;
    ++line;
  }
};

std::vector<Record> parse_sample(Sample sample, const CsvDialect& dialect) {
  std::vector<Record> records;
  bool follows_blank_line = false;
  const auto add_record = [&](std::span<const std::string_view> cells, int line) {
    records.push_back({.cells = {cells.begin(), cells.end()},
                       .line = line,
                       .next_line = sample.line,
                       .end_offset = sample.offset,
                       .follows_blank_line = std::exchange(follows_blank_line, false)});
  };
  const auto on_record = [&](const CsvRecord& record) {
    const int line = std::exchange(sample.line, sample.line + 1 + record.quoted_line_break_count);
    sample.offset += record.text.size();
    if (std::ranges::all_of(record.cells, is_blank)) {
      follows_blank_line = true;
    } else {
      add_record(record.cells, line);
    }
    return records.size() < max_sample_records;
  };
  while (records.size() < max_sample_records &&
         parse_csv(sample.text, sample.is_complete, dialect, on_record) == CsvStop::InvalidQuote) {
    sample.skip_line();
    add_record({}, sample.line - 1);
  }
  return records;
}

/// True if `cell` is a number, a date or a boolean in any spelling, and so is unlikely to be a
/// name.
bool is_typed_value(std::string_view cell) {
  return (classify_cell(trim_whitespace(cell)).kind & (cell_kind::other | cell_kind::null_word)) ==
         0;
}

/// The number of columns that have a value in `rows`, and only typed values.
std::size_t count_typed_columns(Records rows, std::size_t width) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < width; ++i) {
    auto values = rows | std::views::filter([i](const Record& row) {
                    return i < row.cells.size() && !is_blank(row.cells[i]);
                  });
    const auto is_typed = [i](const Record& row) { return is_typed_value(row.cells[i]); };
    count += !values.empty() && std::ranges::all_of(values, is_typed) ? 1 : 0;
  }
  return count;
}

/// The number of columns in which any of `records` has a value.
std::size_t count_used_columns(Records records) {
  std::vector<bool> is_used;
  for (const Record& record : records) {
    is_used.resize(std::max(is_used.size(), record.cells.size()));
    for (std::size_t i = 0; i < record.cells.size(); ++i) {
      is_used[i] = is_used[i] || !is_blank(record.cells[i]);
    }
  }
  return static_cast<std::size_t>(std::ranges::count(is_used, true));
}

/// True if the first record names too few of the used columns to be their header.
bool starts_with_title(Records records) {
  const Record& first = records.front();
  const std::size_t used_count = count_used_columns(records);
  const bool names_first_of_two =
      used_count == 2 && first.count_values() == 1 && !is_blank(first.cells.front());
  return first.count_values() * 2 < used_count || names_first_of_two;
}

/// The width of the rows if they all have the same, and it differs from the header's only by cells
/// that are blank.
std::optional<std::size_t> find_row_width(const Record& header, Records rows) {
  const std::size_t width = rows.empty() ? header.cells.size() : rows.front().cells.size();
  const std::size_t shared_width = std::min(width, header.cells.size());
  const auto has_only_blank_surplus = [&](const Record& record) {
    return std::ranges::all_of(record.cells | std::views::drop(shared_width), is_blank);
  };
  const auto fits = [&](const Record& row) {
    return row.cells.size() == width && has_only_blank_surplus(row);
  };
  const bool is_table =
      shared_width > 0 && has_only_blank_surplus(header) && std::ranges::all_of(rows, fits);
  return is_table ? std::optional(width) : std::nullopt;
}

/// The table that one delimiter finds in the sample.
struct Candidate {
  CsvDialect dialect;
  std::vector<Record> records;
  std::size_t header_index = 0;
  std::optional<std::size_t> row_width;  ///< Unset if no header is followed by rows of one width.

  const Record& get_header() const { return records[header_index]; }
  Records get_title() const { return Records(records).first(header_index); }
  Records get_rows() const { return Records(records).subspan(header_index + 1); }
};

/// True if the records above the header cannot be the header and the first rows of a faulty table.
bool is_title_certain(const Candidate& table) {
  const Record& header = table.get_header();
  const auto could_be_row = [&](const Record& record) {
    return (record.count_values() > 1 && is_typed_value(record.cells.front())) ||
           (record.cells.size() == header.cells.size() &&
            record.count_values() * 2 > header.count_values());
  };
  const auto is_padded = [&](const Record& record) {
    return record.cells.size() == header.cells.size();
  };
  if (std::ranges::any_of(header.cells, is_typed_value) ||
      std::ranges::any_of(table.get_title(), could_be_row)) {
    return false;
  }
  return header.follows_blank_line ||
         count_typed_columns(table.get_rows(), header.cells.size()) > 0 ||
         (header.cells.size() > 2 && std::ranges::all_of(table.get_title(), is_padded));
}

Candidate find_table(const Sample& sample, const CsvDialect& dialect, bool allows_title) {
  Candidate table{.dialect = dialect, .records = parse_sample(sample, dialect)};
  const Records records = table.records;
  std::optional<std::size_t> first_wide_index;
  for (std::size_t i = 0; i < std::min(records.size(), allows_title ? max_title_records : 1); ++i) {
    const bool is_last_line = i > 0 && i + 1 == records.size();
    if (records[i].cells.size() < 2 || (allows_title && starts_with_title(records.subspan(i)))) {
      continue;
    }
    table.header_index = i;
    table.row_width = find_row_width(records[i], records.subspan(i + 1));
    // A later record is no header if one above it already spans the table, whose rows are faulty.
    const bool needs_certainty = first_wide_index || is_last_line;
    if (table.row_width && (!needs_certainty || is_title_certain(table))) {
      return table;
    }
    first_wide_index = is_last_line ? first_wide_index : first_wide_index.value_or(i);
  }
  table.header_index = first_wide_index.value_or(0);
  table.row_width.reset();
  return table;
}

/// The index of a later record that is more likely the header, because it has names above columns
/// of numbers or dates.
std::optional<std::size_t> find_second_header(const Candidate& table) {
  const Records records = table.records;
  const Record& first = table.get_header();
  for (std::size_t i = table.header_index + 1; i + 1 < std::min(records.size(), max_title_records);
       ++i) {
    const Record& record = records[i];
    if (std::ranges::any_of(record.cells, is_typed_value) &&
        record.count_values() * 2 > record.cells.size()) {
      break;
    }
    auto names =
        record.cells | std::views::filter(std::not_fn(is_blank)) | std::ranges::to<std::vector>();
    std::ranges::sort(names);
    if (std::ranges::any_of(names, is_typed_value) ||
        std::ranges::adjacent_find(names) != names.end() ||
        names.size() < count_used_columns(records.subspan(i)) ||
        std::ranges::any_of(names, is_missing_value_word)) {
      continue;
    }
    const std::size_t typed_count =
        count_typed_columns(records.subspan(i + 1), record.cells.size());
    const bool is_first_prose =
        first.cells[1].starts_with(' ') && !record.cells.back().starts_with(' ');
    const bool is_first_sparse =
        first.count_values() * 2 <= names.size() && !is_blank(first.cells[0]);
    const bool is_likely =
        typed_count > 1 || is_first_prose || is_first_sparse || record.follows_blank_line;
    const bool is_separate_title = is_first_prose && record.follows_blank_line;
    return (typed_count > 0 && is_likely) || is_separate_title ? std::optional(i) : std::nullopt;
  }
  return std::nullopt;
}

Error make_header_error(const DataFile& file, const ReadSettings& settings, const Record& first,
                        const Record& second) {
  return make_file_error(file, first.line,
                         fmt::format("line {} of {} may be a title, and line {} the header",
                                     first.line, file.name, second.line))
      .with_hint(fmt::format(
          "set {} to {} if line {} is the header, or to {} if line {} is{}",
          settings.describe_setting("skip_rows"), second.line - 1, second.line, first.line - 1,
          first.line,
          first.cells.size() < second.cells.size() && first.cells.size() == 1
              ? "; a file of one column also needs a `delimiter` that it does not contain"
              : ""))
      .with_code(ErrorCode::AmbiguousFile);
}

/// Moves the header of `table` below a title that has the width of its rows. Throws if it is not
/// certain which record is the header.
void confirm_header(const DataFile& file, const ReadSettings& settings, Candidate& table) {
  const std::size_t first_index = table.header_index;
  const std::optional<std::size_t> second_index = find_second_header(table);
  table.header_index = second_index.value_or(first_index);
  if (table.header_index > 0 && !is_title_certain(table)) {
    throw make_header_error(file, settings, table.records[second_index ? first_index : 0],
                            table.get_header());
  }
}

/// Throws if only a blank line separates the first line of a file of one column from a possible
/// name.
void confirm_single_header(const DataFile& file, const ReadSettings& settings, Records records) {
  if (records.size() > 2 && records[1].follows_blank_line && !records[2].follows_blank_line &&
      records[1].cells.size() == 1 && !is_typed_value(records[1].cells.front())) {
    throw make_header_error(file, settings, records[0], records[1]);
  }
}

/// Skips a first line such as `sep=;`, by which Excel is told the delimiter, and returns that.
std::optional<std::string> skip_separator_line(Sample& sample) {
  std::string_view line = sample.text.substr(0, sample.text.find_first_of("\r\n"));
  line.remove_prefix(line.starts_with('"') ? 1 : 0);
  if (line.size() < 5 || !equals_ignoring_case(line.substr(0, 4), "sep=") ||
      line.find_first_not_of("\",;\t| ", 5) != std::string_view::npos || line[4] == '"' ||
      line[4] == '\0') {
    return std::nullopt;
  }
  sample.skip_line();
  return std::string(1, line[4]);
}

/// The candidate whose table starts first. Throws if two delimiters give a table from that line.
Candidate choose_candidate(const DataFile& file, const ReadSettings& settings,
                           std::vector<Candidate> candidates) {
  // Without a table, the header that has cells gives the most useful error for the rows.
  const auto get_rank = [](const Candidate& table) {
    const bool has_cells = !table.records.empty() && table.get_header().cells.size() > 1;
    const bool is_certain = table.row_width && (table.header_index == 0 || is_title_certain(table));
    return std::tuple(!is_certain, !has_cells, has_cells ? table.get_header().line : 0,
                      !table.row_width, table.dialect.delimiter != "\t" || !has_cells);
  };
  std::ranges::stable_sort(candidates, {}, get_rank);
  const Candidate& best = candidates.front();
  if (candidates.size() > 1 && best.row_width && get_rank(best) == get_rank(candidates[1])) {
    throw make_file_error(
        file, best.get_header().line,
        fmt::format("{} is a table with either '{}' or '{}' as its delimiter", file.name,
                    best.dialect.delimiter, candidates[1].dialect.delimiter))
        .with_hint("set " + settings.describe_setting("delimiter"))
        .with_code(ErrorCode::AmbiguousFile);
  }
  return std::move(candidates.front());
}

}  // namespace

std::size_t get_line_length(std::string_view text) {
  const std::size_t end = text.find_first_of("\r\n");
  return end == std::string_view::npos ? text.size()
                                       : end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
}

CsvLayout detect_csv_layout(const DataFile& file, std::string_view text, bool is_complete,
                            const ReadSettings& settings, bool has_backslash_escapes) {
  Sample sample{.text = text, .is_complete = is_complete};
  const std::optional<std::string> announced = skip_separator_line(sample);
  while (sample.line <= settings.skip_rows.value_or(0) && !sample.text.empty()) {
    sample.skip_line();
  }
  std::vector<std::string> delimiters = {settings.delimiter.value_or(announced.value_or(","))};
  if (!settings.delimiter && !announced) {
    delimiters.append_range(std::array{";", "\t", "|"} | std::views::filter([&](const char* other) {
                              return sample.text.contains(other);
                            }));
  }
  std::vector<Candidate> candidates;
  candidates.reserve(delimiters.size());
  for (std::string& delimiter : delimiters) {
    candidates.push_back(find_table(
        sample, {.delimiter = std::move(delimiter), .has_backslash_escapes = has_backslash_escapes},
        !settings.skip_rows));
  }
  // Below a single name, a comma that the settings make a decimal separator separates no cells.
  if (const Records records = candidates.front().records;
      settings.decimal_separator == ',' && !settings.delimiter && !announced &&
      candidates.size() == 1 && !records.empty() && records.front().cells.size() == 1) {
    if (const auto is_number =
            [](const Record& row) {
              return normalize_number(join_strings(row.cells, ","), ',').has_value();
            };
        std::ranges::all_of(records.subspan(1), is_number)) {
      candidates.front() = find_table(sample, {.delimiter = ";"}, false);
    }
  }
  Candidate table = choose_candidate(file, settings, std::move(candidates));
  if (table.records.empty()) {
    if (!is_complete || (settings.skip_rows > 0 && !trim_whitespace(text).empty())) {
      throw make_file_error(file, sample.line,
                            fmt::format("{} has no header from line {} on", file.name, sample.line))
          .with_hint(fmt::format("check {}, and that each quote is closed",
                                 settings.describe_setting("skip_rows")));
    }
    return {};
  }
  if (table.row_width && !settings.skip_rows) {
    confirm_header(file, settings, table);
  } else if (!settings.skip_rows && table.get_header().cells.size() == 1) {
    confirm_single_header(file, settings, table.records);
  }
  const Record& header = table.get_header();
  if (header.cells.empty()) {
    throw make_file_error(
        file, header.line,
        fmt::format("line {} of {} has a quote that does not close at the end of its cell",
                    header.line, file.name));
  }
  return {.dialect = table.dialect,
          .header = header.cells,
          .header_line = header.line,
          .first_data_line = header.next_line,
          .data_offset = header.end_offset,
          .row_width = table.row_width.value_or(header.cells.size()),
          .title_line_count = static_cast<int>(table.header_index)};
}

}  // namespace drumlin
