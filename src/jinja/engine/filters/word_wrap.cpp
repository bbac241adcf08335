#include <algorithm>

#include "jinja/engine/filters/text_formatting.h"
#include "value/python/errors.h"
#include "value/python/strings.h"

namespace drumlin::engine {
namespace {

using Text = std::u32string_view;

bool is_blank(char32_t character) { return Text(U"\t\n\v\f\r ").contains(character); }
bool is_letter(char32_t character) {
  return is_word_character(character) && !is_decimal_character(character);
}

/// Finds line break opportunities: around whitespace, after hyphens in words, and around `--`.
class BreakFinder {
 public:
  BreakFinder(Text text, bool on_hyphens) : text_(text), on_hyphens_(on_hyphens) {}

  std::size_t find_chunk_end(std::size_t start) const {
    if (on_hyphens_ && is_dash_start(start)) {
      return text_.find_first_not_of(U'-', start);
    }
    const bool blank = is_blank(text_[start]);
    std::size_t end = start + 1;
    for (; end < text_.size() && is_blank(text_[end]) == blank; ++end) {
      if (on_hyphens_ && is_word_hyphen(end)) {
        return end + 1;
      }
      if (on_hyphens_ && is_dash_start(end)) {
        break;
      }
    }
    return end;
  }

 private:
  /// Returns a space if `index` is out of range, which includes unsigned underflow before the
  /// start.
  char32_t get_character(std::size_t index) const {
    return index < text_.size() ? text_[index] : U' ';
  }

  bool is_word_hyphen(std::size_t index) const {
    const auto has_two_letters = [&](std::size_t near, std::size_t next, std::size_t far) {
      return is_letter(get_character(near)) &&
             is_letter(get_character(get_character(next) == U'-' ? far : next));
    };
    return get_character(index) == U'-' && has_two_letters(index - 1, index - 2, index - 3) &&
           has_two_letters(index + 1, index + 2, index + 3);
  }

  bool is_dash_start(std::size_t index) const {
    const char32_t before = get_character(index - 1);
    return get_character(index) == U'-' && get_character(index + 1) == U'-' &&
           (is_word_character(before) || Text(U"!\"'&.,?").contains(before)) &&
           is_word_character(get_character(text_.find_first_not_of(U'-', index)));
  }

  Text text_;
  bool on_hyphens_;
};

bool is_all_space(Text text) { return std::ranges::all_of(text, is_space_character); }

/// Returns how many characters of an overlong `chunk` to put on a line with `remaining_width`
/// columns.
std::size_t get_fitting_length(Text chunk, std::size_t remaining_width, bool on_hyphens) {
  const std::size_t hyphen = on_hyphens ? chunk.substr(0, remaining_width).rfind(U'-') : Text::npos;
  return hyphen != Text::npos && chunk.find_first_not_of(U'-') < hyphen ? hyphen + 1
                                                                        : remaining_width;
}

/// Removes and returns the chunks of one line from the back of `pending`.
std::vector<Text> take_line_chunks(std::vector<Text>& pending, const WrapOptions& options) {
  const auto width = static_cast<std::size_t>(options.width);
  std::vector<Text> line;
  std::size_t remaining_width = width;
  while (!pending.empty() && pending.back().size() <= remaining_width) {
    remaining_width -= line.emplace_back(pending.back()).size();
    pending.pop_back();
  }
  if (!pending.empty() && pending.back().size() > width) {
    Text& chunk = pending.back();
    if (options.breaks_long_words && remaining_width > 0) {
      line.push_back(
          chunk.substr(0, get_fitting_length(chunk, remaining_width, options.breaks_on_hyphens)));
      chunk.remove_prefix(line.back().size());
    } else if (line.empty()) {
      line.push_back(chunk);
      pending.pop_back();
    }
  }
  if (!line.empty() && is_all_space(line.back())) {
    line.pop_back();
  }
  return line;
}

}  // namespace

std::size_t skip_word(std::string_view text, std::size_t offset) {
  for (std::size_t next = offset;
       offset < text.size() && !is_space_character(read_code_point(text, next));) {
    offset = next;
  }
  return offset;
}

bool is_word_character(char32_t character) {
  return character == U'_' || is_alphanumeric_character(character);
}

std::vector<std::string> wrap_line(std::string_view line, const WrapOptions& options) {
  if (options.width <= 0) {
    throw_error("invalid width {} (must be > 0)", options.width);
  }
  std::u32string text;
  for (std::size_t offset = 0; offset < line.size();) {
    text += read_code_point(line, offset);
  }
  const BreakFinder break_finder(text, options.breaks_on_hyphens);
  std::vector<Text> pending;
  for (std::size_t offset = 0; offset < text.size(); offset += pending.back().size()) {
    pending.push_back(Text(text).substr(offset, break_finder.find_chunk_end(offset) - offset));
  }
  std::ranges::reverse(pending);

  std::vector<std::string> lines;
  while (!pending.empty()) {
    if (!lines.empty() && is_all_space(pending.back())) {
      pending.pop_back();
    }
    std::string wrapped;
    for (const Text chunk : take_line_chunks(pending, options)) {
      for (const char32_t character : chunk) {
        append_code_point(wrapped, character);
      }
    }
    if (!wrapped.empty()) {
      lines.push_back(std::move(wrapped));
    }
  }
  return lines;
}

}  // namespace drumlin::engine
