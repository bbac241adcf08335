#include "common/csv_parser.h"

#include <gtest/gtest.h>

#include <random>

namespace drumlin {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// Parses `text` as a stream that delivers `chunk_size` bytes at a time.
std::pair<Rows, CsvStop> parse_in_chunks(std::string_view text, std::size_t chunk_size,
                                         const CsvDialect& dialect) {
  Rows rows;
  const auto add_row = [&](const CsvRecord& record) {
    rows.emplace_back(record.cells.begin(), record.cells.end());
    return true;
  };
  std::string_view window = text.substr(0, 0);
  while (true) {
    window = {window.begin(),
              window.end() + std::min<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(chunk_size),
                                                      text.end() - window.end())};
    const bool is_complete = window.end() == text.end();
    if (const CsvStop stop = parse_csv(window, is_complete, dialect, add_row);
        stop != CsvStop::End || is_complete) {
      return {rows, stop};
    }
  }
}

TEST(CsvParser, ReadsQuotesEscapesAndEveryLineTerminator) {
  const auto [rows, stop] = parse_in_chunks("a,\"b\"\"\r\n\"\r\n \"c,\" ,5\"\r\"\\\"\\\\\",\n", 100,
                                            {.has_backslash_escapes = true});
  EXPECT_EQ(stop, CsvStop::End);
  EXPECT_EQ(rows, (Rows{{"a", "b\"\r\n"}, {"c,", "5\""}, {"\"\\", ""}}));
}

TEST(CsvParser, ReturnsSameRecordsForAnyChunkSize) {
  std::mt19937 generator(1);
  constexpr std::string_view alphabet = "aa,,\"\"\r\n \\";
  for (int iteration = 0; iteration < 2000; ++iteration) {
    std::string text(generator() % 24, ' ');
    std::ranges::generate(text, [&] { return alphabet[generator() % alphabet.size()]; });
    const CsvDialect dialect{.has_backslash_escapes = iteration % 2 == 0};
    EXPECT_EQ(parse_in_chunks(text, 1 + (generator() % 5), dialect),
              parse_in_chunks(text, text.size(), dialect))
        << text;
  }
}

}  // namespace
}  // namespace drumlin
