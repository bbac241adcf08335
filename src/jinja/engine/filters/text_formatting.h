#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "value/object.h"

namespace drumlin::engine {

struct WrapOptions {
  std::int64_t width = 0;
  bool breaks_long_words = true;
  bool breaks_on_hyphens = true;
};

/// Wraps `line` as Python's `textwrap` does.
std::vector<std::string> wrap_line(std::string_view line, const WrapOptions& options);

/// Returns the same text as Python's `pprint.pformat`.
std::string format_pretty_text(const Value& value);

std::string escape_html(std::string_view text);

/// Escapes `input` for HTML and converts its URLs and email addresses to links.
Value apply_urlize_filter(const Value& input, const Arguments& arguments);

/// Returns the end of the run of non-whitespace characters that starts at `offset`.
std::size_t skip_word(std::string_view text, std::size_t offset);

/// Whether the regular expression `\w` matches `character`.
bool is_word_character(char32_t character);

}  // namespace drumlin::engine
