#pragma once

#include <chrono>
#include <optional>

#include "common/text_cursor.h"

// Parsers for the components of ISO 8601 text, with or without separators. Each returns nullopt for
// malformed text.
namespace drumlin {

/// Returns nullopt unless the date exists and `year` is between 1 and 9999.
std::optional<std::chrono::sys_days> make_civil_date(long long year, long long month,
                                                     long long day);

std::optional<std::chrono::sys_days> read_iso_date(TextCursor& cursor);
/// Parses `HH[:MM[:SS[.fraction]]]` and returns the duration since midnight.
std::optional<std::chrono::microseconds> read_iso_time(TextCursor& cursor);
/// Parses a UTC offset: `Z`, or a sign followed by a time.
std::optional<std::chrono::microseconds> read_iso_offset(TextCursor& cursor);

}  // namespace drumlin
