#include "common/csv_writer.h"

#include "common/text.h"

namespace drumlin {

void append_quoted_csv_field(std::string& out, std::string_view text) {
  out += '"';
  if (text.contains('"')) {
    out += replace_substrings(text, "\"", "\"\"");
  } else {
    out += text;
  }
  out += '"';
}

void append_csv_field(std::string& out, std::string_view text) {
  if (text.find_first_of(",\"\r\n") == std::string_view::npos) {
    out += text;
  } else {
    append_quoted_csv_field(out, text);
  }
}

bool is_spreadsheet_formula(std::string_view text) {
  return trim_whitespace(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0;
}

}  // namespace drumlin
