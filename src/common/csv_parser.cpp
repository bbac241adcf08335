#include "common/csv_parser.h"

#include <algorithm>
#include <boost/spirit/home/x3.hpp>
#include <deque>
#include <vector>

namespace drumlin {
namespace {

namespace x3 = boost::spirit::x3;

/// Collects the cells of one record.
struct RecordBuilder {
  void reset_record() {
    cells.clear();
    unescaped_cells.clear();
    record = {};
    has_unclosed_quote = false;
  }

  void add_quoted_cell(std::string_view content, bool has_backslash_escapes) {
    record.quoted_line_break_count += static_cast<int>(std::ranges::count(content, '\n'));
    if (!content.contains('"') && !(has_backslash_escapes && content.contains('\\'))) {
      cells.push_back(content);
      return;
    }
    std::string& cell = unescaped_cells.emplace_back();
    for (std::size_t i = 0; i < content.size(); ++i) {
      const std::string_view pair = content.substr(i, 2);
      const bool is_escape =
          pair == R"("")" || (has_backslash_escapes && (pair == R"(\")" || pair == R"(\\)"));
      cell += content[is_escape ? ++i : i];
    }
    cells.push_back(cell);
  }

  std::vector<std::string_view> cells;
  std::deque<std::string> unescaped_cells;
  CsvRecord record;
  bool has_unclosed_quote = false;
};

std::string_view get_match(const auto& context) {
  return {x3::_attr(context).begin(), x3::_attr(context).end()};
}

}  // namespace

CsvStop parse_csv(std::string_view& text, bool is_complete, const CsvDialect& dialect,
                  const std::function<bool(const CsvRecord&)>& on_record) {
  RecordBuilder builder;
  std::string_view content;
  const auto save_content = [&](const auto& context) { content = get_match(context); };
  const auto on_unclosed_quote = [&](const auto&) { builder.has_unclosed_quote = true; };
  const auto on_quoted_cell = [&](const auto& context) {
    builder.record.is_standard &= get_match(context).size() == content.size() + 2;
    builder.add_quoted_cell(content, dialect.has_backslash_escapes);
  };
  const auto on_unquoted_cell = [&](const auto& context) {
    const std::string_view cell = get_match(context);
    builder.record.is_standard &= !(cell.starts_with(' ') && cell.contains('"'));
    builder.cells.push_back(cell);
  };

  const auto delimiter = x3::lit(dialect.delimiter.c_str());
  const auto cell_end = delimiter | x3::eol | x3::eoi;
  const auto padding = *(x3::lit(' ') - delimiter);
  const auto escape = "\\" >> x3::eps(dialect.has_backslash_escapes) >> x3::char_;
  const auto quoted_content = x3::raw[*(escape | ~x3::char_('"') | R"("")")][save_content];
  const auto quoted_cell =
      x3::raw[padding >> '"' >> quoted_content >> -x3::eoi[on_unclosed_quote] >> '"' >> padding >>
              &cell_end][on_quoted_cell];
  const auto ordinary_character = x3::char_ - dialect.delimiter.front() - '\n' - '\r';
  const auto unquoted_cell =
      !x3::lit('"') >> x3::raw[*(+ordinary_character | (x3::char_ - cell_end))][on_unquoted_cell];
  const auto record = ((quoted_cell | unquoted_cell) % delimiter) >> (x3::eol | x3::eoi);

  // The last byte of incomplete text may be the CR of a CRLF.
  const std::size_t size =
      is_complete || text.empty()
          ? text.size()
          : text.substr(0, text.size() - (text.ends_with('\r') ? 1 : 0)).find_last_of("\r\n") + 1;
  const auto end = text.begin() + size;
  while (text.begin() != end) {
    builder.reset_record();
    auto position = text.begin();
    const bool is_valid = x3::parse(position, end, record);
    if (builder.has_unclosed_quote && !is_complete) {
      break;
    }
    if (!is_valid) {
      return CsvStop::InvalidQuote;
    }
    builder.record.cells = builder.cells;
    builder.record.text = {text.begin(), position};
    text.remove_prefix(builder.record.text.size());
    if (!on_record(builder.record)) {
      return CsvStop::Requested;
    }
  }
  return CsvStop::End;
}

}  // namespace drumlin
