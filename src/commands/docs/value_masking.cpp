#include "commands/docs/value_masking.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <vector>

#include "common/text.h"

namespace drumlin {
namespace {

constexpr std::string_view mask = "*****";

// NOLINTBEGIN(modernize-avoid-c-arrays): only the compiler knows its length
// clang-format off
constexpr unsigned char error_words[] = {
#embed "error_words.txt"
};
// clang-format on
// NOLINTEND(modernize-avoid-c-arrays)

constexpr std::string_view type_names =
    "array bigint binary bit blob bool boolean bytea char character date datetime decimal "
    "double float float4 float8 hugeint int int128 int16 int2 int32 int4 int64 int8 integer "
    "integer_literal interval json jsonb list map null number numeric object precision real "
    "smallint string string_literal struct text time timestamp timestamp_ltz timestamp_ntz "
    "timestamp_tz timestamptz timetz tinyint ubigint uhugeint uint16 uint32 uint64 uint8 "
    "uinteger unknown usmallint utinyint uuid varbinary varchar variant varying with without "
    "zone ";

/// Text that introduces a row value, which is masked even if it equals a name.
constexpr auto value_prefixes = std::to_array<std::string_view>(
    {"=", "format:", "hold", "holds", "input", "input:", "string", "value", "value:"});
/// Text that introduces a parenthesized list of row values.
constexpr auto row_prefixes = std::to_array<std::string_view>({")=", "row contains "});
constexpr auto position_nouns = std::to_array<std::string_view>({"byte", "line", "position"});
constexpr auto count_nouns = std::to_array<std::string_view>(
    {"arguments", "batch", "batches", "column", "columns", "deleted", "failed", "inserted", "row",
     "rows", "tests", "updated"});

bool is_digit(char character) { return character >= '0' && character <= '9'; }

bool is_word_character(char character) {
  const auto byte = static_cast<unsigned char>(character);
  return byte >= 0x80 || byte == '_' || std::isalnum(byte) != 0;
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (auto start = std::ranges::find_if(text, is_word_character); start != text.end();) {
    const auto end = std::find_if_not(start, text.end(), is_word_character);
    words.emplace_back(start, end);
    start = std::find_if(end, text.end(), is_word_character);
  }
  return words;
}

WordSet make_word_set(std::string_view text) {
  WordSet words;
  words.add_words(text);
  return words;
}

bool is_type_name(std::string_view word) {
  static const WordSet words = make_word_set(type_names);
  return words.contains(word);
}

bool is_error_word(std::string_view word) {
  static const WordSet words =
      make_word_set(std::string(std::begin(error_words), std::end(error_words)));
  return words.contains(word);
}

class ValueMasker {
 public:
  ValueMasker(std::string_view message, const KnownWords& known_words)
      : remaining_(message), known_words_(known_words) {}

  std::string mask_message() && {
    while (!remaining_.empty()) {
      const char first = remaining_.front();
      if (first == '\'' || first == '"') {
        read_quoted_text();
      } else if (first == '(') {
        read_parenthesis();
      } else if (is_word_character(first)) {
        read_term();
      } else {
        output_ += take_prefix(1);
      }
    }
    return std::move(output_);
  }

 private:
  std::string_view take_prefix(std::size_t length) {
    const std::string_view prefix = remaining_.substr(0, length);
    remaining_.remove_prefix(prefix.size());
    return prefix;
  }

  /// Returns the last whitespace-delimited part of the output, in lower case.
  std::string get_previous_term() const {
    const std::string_view text = trim_whitespace(output_);
    return to_lower(text.substr(text.find_last_of(" \n") + 1));
  }

  bool is_name(std::string_view word) const {
    return known_words_.project_names.contains(word) || known_words_.identifiers.contains(word) ||
           is_type_name(word);
  }

  /// Merges consecutive masks, so that the output does not reveal the word count of a value.
  void append_mask() {
    const std::size_t end = output_.find_last_not_of(" ,") + 1;
    if (std::string_view(output_).substr(0, end).ends_with(mask)) {
      output_.resize(end);
    } else {
      output_ += mask;
    }
  }

  /// Warehouses do not escape quotes in values, so a quote before a word does not close the text.
  void read_quoted_text() {
    const char quote = remaining_.front();
    std::size_t end = remaining_.find(quote, 1);
    while (end < remaining_.size() - 1 && is_word_character(remaining_[end + 1])) {
      end = remaining_.find(quote, end + 1);
    }
    const std::string previous_term = get_previous_term();
    const bool is_value = std::ranges::contains(value_prefixes, previous_term) ||
                          (previous_term.ends_with(':') &&
                           is_type_name(previous_term.substr(0, previous_term.size() - 1)));
    const std::string_view content = take_prefix(std::min(end, remaining_.size())).substr(1);
    take_prefix(1);
    const std::vector<std::string_view> words = split_words(content);
    const bool is_kept =
        !is_value &&
        (words.empty()
             ? content.size() <= 2
             : std::ranges::all_of(words, [&](std::string_view word) { return is_name(word); }));
    output_.append(1, quote).append(is_kept ? content : mask).append(1, quote);
  }

  void read_parenthesis() {
    const auto is_suffix = [&](std::string_view text) { return output_.ends_with(text); };
    const std::size_t parameters_end = remaining_.find_first_not_of("0123456789, ", 1);
    const std::string previous_term = get_previous_term();
    if (std::ranges::any_of(row_prefixes, is_suffix)) {
      // A value may contain parentheses and line breaks, so the list ends at the last parenthesis.
      take_prefix(std::min(remaining_.rfind(')'), remaining_.size() - 1) + 1);
      output_.append("(").append(mask).append(")");
    } else if (parameters_end != std::string_view::npos && remaining_[parameters_end] == ')' &&
               !output_.ends_with(' ') && is_type_name(previous_term)) {
      output_ += take_prefix(parameters_end + 1);
    } else {
      output_ += take_prefix(1);
    }
  }

  bool is_position_or_count(std::string_view term) const {
    if (!std::ranges::all_of(term, [](char digit) { return is_digit(digit) || digit == ','; })) {
      return false;
    }
    const auto next_words = split_words(remaining_.substr(0, 16));
    return std::ranges::contains(position_nouns, get_previous_term()) ||
           (remaining_.starts_with(' ') && !next_words.empty() &&
            std::ranges::contains(count_nouns, next_words.front()));
  }

  /// Reads words that are joined by punctuation, such as an email address, and keeps all or none.
  void read_term() {
    const std::vector<std::string_view> words =
        split_words(remaining_.substr(0, remaining_.find_first_of(" \t\r\n()=\"")));
    const std::string_view term = take_prefix(
        static_cast<std::size_t>(words.back().data() - remaining_.data()) + words.back().size());
    const auto is_known = [&](std::string_view word) {
      return is_error_word(word) || is_name(word) || known_words_.source_words.contains(word);
    };
    if (std::ranges::all_of(words, is_known) || is_position_or_count(term)) {
      output_ += term;
    } else {
      append_mask();
    }
    if (remaining_.starts_with('\'') || remaining_.starts_with('"')) {
      output_ += take_prefix(1);  // A quote that follows a word does not open a string.
    }
  }

  std::string_view remaining_;
  const KnownWords& known_words_;
  std::string output_;
};

}  // namespace

void WordSet::add_words(std::string_view text) {
  for (const std::string_view word : split_words(text)) {
    if (!is_digit(word.front())) {
      words_.insert(to_lower(word));
    }
  }
}

bool WordSet::contains(std::string_view word) const { return words_.contains(to_lower(word)); }

std::string mask_data_values(std::string_view message, const KnownWords& known_words) {
  return ValueMasker(message, known_words).mask_message();
}

}  // namespace drumlin
