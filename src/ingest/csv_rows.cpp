#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <array>

#include "common/text.h"
#include "common/utf8.h"
#include "ingest/csv_layout.h"
#include "ingest/text_rows.h"
#include "ingest/text_stream.h"

namespace drumlin {
namespace {

/// The sample for the layout grows to this many lines, unless it reaches `max_record_bytes`.
constexpr std::ptrdiff_t min_sample_lines = 30;

std::string_view get_terminator(std::string_view record) {
  if (record.ends_with('\n')) {
    return record.ends_with("\r\n") ? "\r\n" : "\n";
  }
  return record.ends_with('\r') ? "\r" : "";
}

class CsvRows final : public TextRows {
 public:
  CsvRows(DataFile file, ReadSettings settings, bool has_backslash_escapes)
      : file_(std::move(file)), settings_(std::move(settings)) {
    TextStream text = open_text(file_, settings_);
    StreamBuffer& buffer = text.buffer;
    while (!buffer.is_complete() && buffer.get_bytes().size() < max_record_bytes &&
           std::ranges::count(buffer.get_bytes(), '\n') <
               min_sample_lines + settings_.skip_rows.value_or(0)) {
      buffer.read_more();
    }
    const std::string_view sample = buffer.get_bytes();
    if (sample.substr(0, get_line_length(sample)).contains('\0')) {
      throw make_encoding_error(file_, 1, settings_);
    }
    require_utf8(sample.substr(0, sample.find_last_of("\r\n") + 1), 1);
    layout_ =
        detect_csv_layout(file_, sample, buffer.is_complete(), settings_, has_backslash_escapes);
    const std::string_view header_text = sample.substr(0, layout_.data_offset);
    require_utf8(header_text, 1);
    describe_header();
    constexpr std::size_t max_duckdb_delimiter_bytes = 4;
    if (text.is_verbatim && !has_backslash_escapes && !strips_spaces_ &&
        layout_.first_data_line == 2 && layout_.header.size() == layout_.row_width &&
        !header_text.contains(R"( ")") &&
        layout_.dialect.delimiter.size() <= max_duckdb_delimiter_bytes &&
        layout_.dialect.delimiter != " " && get_terminator(header_text).ends_with('\n')) {
      direct_csv = {.delimiter = layout_.dialect.delimiter,
                    .line_terminator = get_terminator(header_text),
                    .max_record_size = header_text.size()};
    }
  }

  void scan_rows(const RowVisitor& visit_row) override {
    if (layout_.header.empty()) {
      return;
    }
    TextStream text = open_text(file_, settings_);
    StreamBuffer& buffer = text.buffer;
    while (buffer.get_bytes().size() < layout_.data_offset && buffer.read_more()) {
    }
    buffer.consume_bytes(std::min(layout_.data_offset, buffer.get_bytes().size()));
    line_ = layout_.first_data_line;
    blank_row_count_ = 0;
    const auto on_record = [&](const CsvRecord& record) {
      visit_record(record, visit_row);
      line_ += 1 + record.quoted_line_break_count;
      return true;
    };
    do {
      std::string_view rest = buffer.get_bytes();
      require_utf8(buffer.is_complete() ? rest : rest.substr(0, rest.find_last_of("\r\n") + 1),
                   line_);
      if (parse_csv(rest, buffer.is_complete(), layout_.dialect, on_record) ==
          CsvStop::InvalidQuote) {
        throw make_line_error("has a quote that does not close at the end of its cell")
            .with_hint("inside a quoted cell, write a double quote twice");
      }
      if (rest.size() > max_record_bytes) {
        throw make_line_error(fmt::format("starts a row of over {} MiB", max_record_bytes >> 20))
            .with_hint("check that each quote is closed");
      }
      buffer.consume_bytes(buffer.get_bytes().size() - rest.size());
    } while (buffer.read_more() || !buffer.get_bytes().empty());
    if (!std::exchange(was_scanned_, true)) {
      describe_rows();
    }
  }

 private:
  Error make_line_error(std::string_view problem) const {
    return make_file_error(file_, line_,
                           fmt::format("line {} of {} {}", line_, file_.name, problem));
  }

  void require_utf8(std::string_view text, int first_line) const {
    if (!simdjson::validate_utf8(text)) {
      const std::string_view valid = text.substr(0, find_invalid_utf8(text).value_or(0));
      throw make_encoding_error(
          file_, first_line + static_cast<int>(std::ranges::count(valid, '\n')), settings_);
    }
  }

  void describe_header() {
    const std::vector<std::string>& header = layout_.header;
    is_comma_delimited = layout_.dialect.delimiter == ",";
    columns.resize(layout_.row_width);
    cells_.resize(layout_.row_width);
    for (std::size_t i = 0; i < std::min(header.size(), columns.size()); ++i) {
      columns[i].name = trim_whitespace(header[i]);
    }
    if (layout_.title_line_count > 0) {
      notes.emplace_back(fmt::format("skipped {} above the header of {}",
                                     format_count(layout_.title_line_count, "line"), file_.name));
    }
    const auto has_space = [](const std::string& name) { return name.starts_with(' '); };
    if (header.size() > 1 && !has_space(header.front()) &&
        std::all_of(header.begin() + 1, header.end(), has_space)) {
      strips_spaces_ = !settings_.is_seed;
      if (settings_.is_seed) {
        notes.emplace_back(
            fmt::format("{} has spaces after its separators, which text cells keep", file_.name));
      }
    }
  }

  /// Notes what was skipped, and what is loaded as written but may not have been meant so.
  void describe_rows() {
    if (blank_row_count_ > 0) {
      notes.emplace_back(fmt::format("left out {} of {}",
                                     format_count(blank_row_count_, "empty row"), file_.name));
    }
    static constexpr std::array total_labels = {"total", "totals", "total:", "grand total", "sum"};
    if (std::ranges::contains(total_labels, to_lower(trim_whitespace(last_label_)))) {
      notes.emplace_back(
          fmt::format("the last row of {} starts with '{}', and is loaded like any other",
                      file_.name, last_label_));
    }
  }

  [[noreturn]] void reject_width(const CsvRecord& record) const {
    if (record.text.starts_with("```")) {
      throw make_line_error("is a Markdown code fence")
          .with_hint("remove the lines around the table");
    }
    const std::size_t width = layout_.row_width;
    throw make_line_error(fmt::format("has too {} cells: {}, where the header in line {} has {}",
                                      record.cells.size() < width ? "few" : "many",
                                      record.cells.size(), layout_.header_line, width))
        .with_hint(fmt::format(
            "a cell that contains the delimiter '{}' needs double quotes; if that is not the "
            "delimiter, or the header is a later line, set {} or `skip_rows`",
            layout_.dialect.delimiter, settings_.describe_setting("delimiter")));
  }

  void visit_record(const CsvRecord& record, const RowVisitor& visit_row) {
    const bool is_blank_row = std::ranges::all_of(record.cells, is_blank);
    if (direct_csv) {
      const std::string_view terminator = get_terminator(record.text);
      direct_csv->max_record_size = std::max(direct_csv->max_record_size, record.text.size());
      if (is_blank_row || !record.is_standard || record.quoted_line_break_count > 0 ||
          (!terminator.empty() && terminator.size() != direct_csv->line_terminator.size()) ||
          terminator == "\r") {
        direct_csv.reset();
      }
    }
    if (is_blank_row) {
      ++blank_row_count_;
      return;
    }
    if (record.cells.size() != cells_.size()) {
      reject_width(record);
    }
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      Cell cell = record.cells[i];
      // A quoted cell is preceded by its quote, or is a copy.
      if (strips_spaces_ && i > 0 && cell.starts_with(' ') && cell.data() > record.text.data() &&
          cell.data() < record.text.data() + record.text.size() && cell.data()[-1] != '"') {
        cell.remove_prefix(1);
      }
      cells_[i] = cell.empty() ? Cell() : cell;
    }
    constexpr std::size_t max_label_size = 15;
    last_label_ = record.cells.front().substr(0, max_label_size);
    visit_row(cells_);
  }

  DataFile file_;
  ReadSettings settings_;
  CsvLayout layout_;
  bool strips_spaces_ = false;
  bool was_scanned_ = false;
  int line_ = 0;
  std::int64_t blank_row_count_ = 0;
  std::string last_label_;
  std::vector<Cell> cells_;
};

}  // namespace

std::unique_ptr<TextRows> open_csv_rows(const DataFile& file, const ReadSettings& settings,
                                        bool has_backslash_escapes) {
  return std::make_unique<CsvRows>(file, settings, has_backslash_escapes);
}

}  // namespace drumlin
