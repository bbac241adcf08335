#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "common/csv_parser.h"
#include "common/csv_writer.h"
#include "common/json_string.h"
#include "common/text_table.h"

namespace drumlin {
namespace {

TEST(CsvWriter, QuotesOnlyFieldsThatNeedIt) {
  std::string text;
  append_csv_record(text, std::vector{"plain", "", "a,b", "say \"hi\"", "x\ny"}, append_csv_field);
  EXPECT_EQ(text, "plain,,\"a,b\",\"say \"\"hi\"\"\",\"x\ny\"\n");
}

TEST(CsvWriter, OutputParsesToTheSameCells) {
  const std::vector<std::string> expected = {"", "\"", ",", "\r\n", " é "};
  std::string text;
  append_csv_record(text, expected, append_quoted_csv_field);
  std::vector<std::string> actual;
  std::string_view unparsed = text;
  parse_csv(unparsed, true, {}, [&](const CsvRecord& record) {
    actual.insert(actual.end(), record.cells.begin(), record.cells.end());
    return true;
  });
  EXPECT_EQ(actual, expected);
}

TEST(CsvWriter, DetectsSpreadsheetFormulas) {
  for (const char* text : {"=1+1", "  @sum(A1)", "+1", "-1", "\tx"}) {
    EXPECT_TRUE(is_spreadsheet_formula(text)) << text;
  }
  for (const char* text : {"", "1-1", "a=b"}) {
    EXPECT_FALSE(is_spreadsheet_formula(text)) << text;
  }
}

TEST(JsonString, EscapesNonAsciiCharactersOnlyOnRequest) {
  std::string utf8;
  std::string ascii;
  append_json_string(utf8, "é\"\n\x01😀");
  append_json_string(ascii, "é\"\n\x01😀", JsonCharset::Ascii);
  EXPECT_EQ(utf8, R"("é\"\n\u0001😀")");
  EXPECT_EQ(ascii, R"("\u00e9\"\n\u0001\ud83d\ude00")");
}

TEST(TextTable, MarkdownStyleAlignsByCodePoints) {
  const std::vector<PrintedColumn> columns = {{.cells = {"name", "é"}},
                                              {.cells = {"n", "100"}, .is_left_aligned = false}};
  EXPECT_EQ(format_text_table(columns, TableStyle::Markdown),
            "| name |   n |\n"
            "| ---- | --- |\n"
            "| é    | 100 |");
}

TEST(TextTable, PlainStyleLeavesTheLastColumnUnpadded) {
  const std::vector<PrintedColumn> columns = {{.cells = {"name", "日"}}, {.cells = {"n", "100"}}};
  EXPECT_EQ(format_text_table(columns, TableStyle::Plain), "name | n\n日   | 100");
}

}  // namespace
}  // namespace drumlin
