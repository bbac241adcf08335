#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace drumlin {

struct CsvDialect {
  std::string delimiter = ",";
  /// In a quoted cell, `\"` is a quote and `\\` a backslash. `""` is a quote in every dialect.
  bool has_backslash_escapes = false;
};

/// One record. Its views are valid only during the callback that receives it.
struct CsvRecord {
  std::span<const std::string_view> cells;  ///< Without their quotes and escapes.
  std::string_view text;                    ///< As written, with its line terminator.
  int quoted_line_break_count = 0;
  /// False if the record uses anything that RFC 4180 lacks, such as spaces around quotes.
  bool is_standard = true;
};

enum class CsvStop : std::uint8_t {
  End,           ///< All complete records have been parsed.
  InvalidQuote,  ///< The next record has a quoted cell that does not end at a delimiter.
  Requested,     ///< The callback returned false.
};

/// Calls `on_record` for each record of `text`, and removes the record from `text`. Records end
/// with LF, CRLF or CR, in any mixture. Unless `is_complete`, more text follows, and a record that
/// may continue there is left in `text`.
CsvStop parse_csv(std::string_view& text, bool is_complete, const CsvDialect& dialect,
                  const std::function<bool(const CsvRecord&)>& on_record);

}  // namespace drumlin
