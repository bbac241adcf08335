#include "ingest/csv_source.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "common/csv_writer.h"
#include "common/platform/process.h"
#include "common/text.h"

namespace drumlin {
namespace {

constexpr std::size_t flush_threshold_bytes = std::size_t{1} << 20;
constexpr std::size_t duckdb_default_line_bytes = 2'000'000;

Error make_copy_error() {
  return Error(fmt::format("cannot write a temporary file: {}",
                           std::generic_category().message(errno)))
      .with_hint("set TMPDIR to a directory that has space for a copy of the rows");
}

/// The file has no name, so it disappears with the process.
std::shared_ptr<std::FILE> create_anonymous_file() {
  std::string path = (std::filesystem::temp_directory_path() / "drumlin-XXXXXX").string();
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  std::FILE* file = descriptor < 0 || unlink(path.c_str()) != 0 ? nullptr : fdopen(descriptor, "w");
  if (file == nullptr) {
    throw make_copy_error();
  }
  return {file, std::fclose};
}

/// A null is an empty cell, and every value is quoted.
void append_cell(std::string& text, Cell cell) {
  if (!is_null(cell)) {
    append_quoted_csv_field(text, cell);
  }
  text += ',';
}

}  // namespace

std::string get_source_column_name(std::size_t position) { return fmt::format("v{}", position); }

CsvSource CsvSource::open_copy(SurveyedFile& surveyed, std::span<const ColumnReading> readings) {
  CsvSource source;
  if (!surveyed.rows->direct_csv || std::ranges::any_of(readings, &ColumnReading::changes_cells)) {
    source.append_rows(surveyed, readings);
    return source;
  }
  source.path_ = surveyed.file.path;
  source.format_ = *surveyed.rows->direct_csv;
  for (std::size_t i = 0; i < surveyed.surveys.size(); ++i) {
    source.column_names_.push_back(fmt::format("unnamed{}", i));
  }
  for (std::size_t i = 0; i < readings.size(); ++i) {
    source.column_names_[readings[i].index] = get_source_column_name(i);
  }
  return source;
}

void CsvSource::append_rows(SurveyedFile& surveyed, std::span<const ColumnReading> readings,
                            std::span<const std::string> constant_cells) {
  if (copy_ == nullptr) {
    copy_ = create_anonymous_file();
    path_ = get_descriptor_path(fileno(copy_.get()));
    for (std::size_t i = 0; i < readings.size() + constant_cells.size(); ++i) {
      column_names_.push_back(get_source_column_name(i));
    }
    column_names_.emplace_back("row_end");  // Without it, a row of one null would be a blank line.
  }
  std::string row_end;
  for (const std::string& cell : constant_cells) {
    append_cell(row_end, cell);
  }
  row_end += '\n';
  std::string pending;
  std::string buffer;
  surveyed.rows->scan_rows([&](std::span<const Cell> cells) {
    const std::size_t row_start = pending.size();
    for (const ColumnReading& reading : readings) {
      const Cell cell = cells[reading.index];
      append_cell(pending,
                  reading.changes_cells ? reading.converter.convert_cell(cell, buffer) : cell);
    }
    pending += row_end;
    const std::string_view row = std::string_view(pending).substr(row_start);
    has_quoted_line_breaks_ |= row.find('\n') + 1 < row.size() || row.contains('\r');
    format_.max_record_size = std::max(format_.max_record_size, row.size());
    if (pending.size() >= flush_threshold_bytes) {
      flush_buffer(pending);
    }
  });
  flush_buffer(pending);
}

void CsvSource::flush_buffer(std::string& pending) {
  if (std::fwrite(pending.data(), 1, pending.size(), copy_.get()) != pending.size() ||
      std::fflush(copy_.get()) != 0) {
    throw make_copy_error();
  }
  pending.clear();
}

std::string CsvSource::render_call(const Syntax& syntax) const {
  std::vector<std::string> columns;
  columns.reserve(column_names_.size());
  for (const std::string& name : column_names_) {
    columns.push_back(name + ": 'varchar'");
  }
  const bool is_copy = copy_ != nullptr;
  // A parallel read guesses where rows start, which a line break in a cell can mislead.
  return fmt::format(
      R"(read_csv({}, auto_detect=false, compression='none', header={}, delim={}, new_line='{}', )"
      R"(quote='"', escape='"', comment='', allow_quoted_nulls={}{}{}, columns={{{}}}))",
      render_file_arguments(syntax, path_), !is_copy, syntax.render_literal(format_.delimiter),
      format_.line_terminator == "\n" ? R"(\n)" : R"(\r\n)", !is_copy,
      has_quoted_line_breaks_ ? ", parallel=false" : "",
      format_.max_record_size < duckdb_default_line_bytes
          ? ""
          : fmt::format(", max_line_size={}", format_.max_record_size + 1),
      join_strings(columns, ", "));
}

}  // namespace drumlin
