#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace drumlin {

/// With `Ascii`, every other character is written as a `\u` escape, as Python does by default.
enum class JsonCharset : std::uint8_t { Utf8, Ascii };

/// Appends `text` to `out` as a JSON string, with its quotes. An invalid byte becomes U+FFFD.
void append_json_string(std::string& out, std::string_view text,
                        JsonCharset charset = JsonCharset::Utf8);

}  // namespace drumlin
