#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "jinja/template.h"

// Text scanning helpers shared by the lexer and the block scanner.
namespace drumlin::engine {

/// `position` points into `source.text`.
Location get_source_location(const Source& source, const char* position);
/// Sets the location and excerpt of `error` from `position`.
void set_error_location(Error& error, const Source& source, const char* position);
Error make_located_error(const Source& source, const char* position, std::string message);

/// Whitespace is defined as in Python, and includes Unicode spaces.
std::size_t skip_space(std::string_view text, std::size_t offset);
std::string_view strip_trailing_space(std::string_view text);

/// Returns the end of the identifier that starts at `offset`, or `offset` if there is none.
std::size_t skip_name(std::string_view text, std::size_t offset);
/// Returns the end of the string literal that starts at `offset`, or npos if it is unterminated.
std::size_t skip_string(std::string_view text, std::size_t offset);
/// Returns the offset of the first `{{`, `{%` or `{#` from `start_offset`, or npos if there is
/// none.
std::size_t find_opening_delimiter(std::string_view text, std::size_t start_offset);

/// A tag that contains only a keyword, such as `{%- endraw %}`.
struct BareTag {
  std::size_t begin = 0;
  std::size_t end = 0;
  bool trims_before = false;
  bool trims_after = false;
};
std::optional<BareTag> match_bare_tag(std::string_view text, std::size_t offset,
                                      std::string_view word);
std::optional<BareTag> find_bare_tag(std::string_view text, std::size_t start_offset,
                                     std::string_view word);

/// Returns `text` with each CRLF or CR replaced by LF.
std::string normalize_newlines(std::string_view text);

}  // namespace drumlin::engine
