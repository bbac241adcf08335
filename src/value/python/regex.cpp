#include "value/python/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <map>

#include "common/text.h"
#include "common/text_cursor.h"
#include "value/python/errors.h"
#include "value/python/strings.h"

namespace drumlin {
namespace {

constexpr std::size_t max_cached_patterns = 1024;
constexpr std::uint32_t max_backtracking_steps = 50'000'000;
constexpr std::uint32_t max_backtracking_kibibytes = 512 * 1024;

struct FlagMapping {
  std::int64_t flag;
  char letter;
  std::uint32_t option;
};

constexpr std::array<FlagMapping, 6> flag_mappings = {{{regex_ignore_case, 'i', PCRE2_CASELESS},
                                                       {regex_multiline, 'm', PCRE2_MULTILINE},
                                                       {regex_dot_all, 's', PCRE2_DOTALL},
                                                       {regex_verbose, 'x', PCRE2_EXTENDED},
                                                       {regex_unicode, 'u', 0},
                                                       {regex_ascii, 'a', 0}}};

PCRE2_SPTR to_pcre2_string(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

std::string get_pcre2_error_message(int code) {
  std::array<PCRE2_UCHAR, 256> buffer{};
  pcre2_get_error_message(code, buffer.data(), buffer.size());
  return reinterpret_cast<const char*>(buffer.data());
}

/// Consumes inline flag groups such as `(?im)` at the start of a pattern.
std::int64_t consume_leading_flags(TextCursor& cursor) {
  std::int64_t flags = 0;
  for (TextCursor lookahead = cursor; lookahead.consume_prefix("(?"); cursor = lookahead) {
    const std::string_view letters = lookahead.consume_while("imsxua");
    if (letters.empty() || !lookahead.consume_prefix(")")) {
      break;
    }
    for (const FlagMapping& mapping : flag_mappings) {
      flags |= letters.contains(mapping.letter) ? mapping.flag : 0;
    }
  }
  return flags;
}

std::string translate_escape(TextCursor& cursor, bool in_set) {
  const std::string_view escaped = cursor.consume_chars(1);
  if (escaped == "u" || escaped == "U") {
    return fmt::format("\\x{{{}}}", cursor.consume_chars(escaped == "u" ? 4 : 8));
  }
  if (escaped == "v") {
    return "\\x0B";
  }
  if (escaped == "Z" && !in_set) {
    return "\\z";
  }
  const bool is_letter = to_lower(escaped) != to_upper(escaped);
  if (is_letter && !std::string_view("abfnrtxABdDsSwW").contains(escaped)) {
    throw_error("bad escape \\{} in a regular expression", escaped);
  }
  return fmt::format("\\{}", escaped);
}

/// Translates a character set; `cursor` starts after the `[`. Python has no `[:alpha:]`, so a `[`
/// inside a set is a literal.
std::string translate_set(TextCursor& cursor) {
  std::string set = cursor.consume_prefix("^") ? "[^" : "[";
  if (const char first = cursor.consume_one_of("]:.=")) {
    set += {'\\', first};
  }
  while (!cursor.is_at_end() && cursor.peek_char() != ']') {
    const std::string_view next = cursor.consume_chars(1);
    set += next == "\\" ? translate_escape(cursor, true) : next == "[" ? "\\[" : std::string(next);
  }
  return set;
}

/// Translates a `{`, which starts a quantifier only if the braces contain only digits and a comma.
/// `cursor` starts after it.
std::string translate_brace(TextCursor cursor) {
  const std::string_view count = cursor.consume_while("0123456789,");
  return !cursor.consume_prefix("}") ? "\\{" : count.starts_with(',') ? "{0" : "{";
}

/// Translates the syntax that differs between Python and PCRE2.
std::string translate_pattern(TextCursor cursor, bool verbose) {
  std::string pattern;
  while (!cursor.is_at_end()) {
    if (cursor.consume_prefix("\\")) {
      pattern += translate_escape(cursor, false);
    } else if (cursor.consume_prefix("[")) {
      pattern += translate_set(cursor);
    } else if (cursor.consume_prefix("{")) {
      pattern += translate_brace(cursor);
    } else if (cursor.consume_prefix("(?#")) {
      pattern.append("(?#").append(cursor.consume_until(")"));
    } else if (verbose && cursor.consume_prefix("#")) {
      cursor.consume_until("\n");
    } else {
      pattern += cursor.consume_chars(1);
    }
  }
  return pattern;
}

std::uint32_t get_compile_options(std::int64_t flags) {
  std::uint32_t options = PCRE2_UTF | PCRE2_ALT_CIRCUMFLEX;
  options |= (flags & regex_ascii) != 0 ? 0 : PCRE2_UCP;
  for (const FlagMapping& mapping : flag_mappings) {
    options |= (flags & mapping.flag) != 0 ? mapping.option : 0;
    flags &= ~mapping.flag;
  }
  if (flags != 0) {
    throw_error("the regular expression flag {} is not supported", flags);
  }
  return options;
}

pcre2_match_context* get_match_context() {
  static const std::unique_ptr<pcre2_match_context, void (*)(pcre2_match_context*)> limits = [] {
    pcre2_match_context* context = pcre2_match_context_create(nullptr);
    pcre2_set_match_limit(context, max_backtracking_steps);
    pcre2_set_heap_limit(context, max_backtracking_kibibytes);
    return decltype(limits)(context, pcre2_match_context_free);
  }();
  return limits.get();
}

}  // namespace

std::shared_ptr<const Regex> Regex::get_or_compile(std::string_view pattern, std::int64_t flags) {
  thread_local StringMap<std::shared_ptr<const Regex>> cache;
  std::string key = fmt::format("{} {}", flags, pattern);
  if (const auto found = cache.find(key); found != cache.end()) {
    return found->second;
  }
  if (cache.size() == max_cached_patterns) {
    cache.clear();
  }
  return cache.emplace(std::move(key), std::make_shared<Regex>(pattern, flags)).first->second;
}

Regex::Regex(std::string_view pattern, std::int64_t flags) : pattern(pattern), flags(flags) {
  TextCursor cursor(pattern);
  this->flags |= consume_leading_flags(cursor);
  const std::string translated =
      "(*LF)" + translate_pattern(cursor, (this->flags & regex_verbose) != 0);
  int error_code = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code = pcre2_compile(to_pcre2_string(translated), translated.size(),
                                   get_compile_options(this->flags), &error_code, &offset, nullptr);
  if (code == nullptr) {
    throw_error("invalid regular expression {}: {}", quote_text(pattern),
                get_pcre2_error_message(error_code));
  }
  code_.reset(code, pcre2_code_free);
  read_groups();
}

void Regex::read_groups() {
  const auto* code = static_cast<const pcre2_code*>(code_.get());
  const auto get_pattern_info = [&](std::uint32_t info_key) {
    std::uint32_t number = 0;
    pcre2_pattern_info(code, info_key, &number);
    return number;
  };
  group_count = get_pattern_info(PCRE2_INFO_CAPTURECOUNT);
  PCRE2_SPTR entry = nullptr;
  pcre2_pattern_info(code, PCRE2_INFO_NAMETABLE, static_cast<void*>(&entry));
  std::map<int, std::string_view> names;
  for (std::uint32_t remaining = get_pattern_info(PCRE2_INFO_NAMECOUNT); remaining > 0;
       --remaining) {
    names[entry[0] << 8 | entry[1]] = reinterpret_cast<const char*>(entry + 2);
    entry += get_pattern_info(PCRE2_INFO_NAMEENTRYSIZE);
  }
  for (const auto& [number, name] : names) {
    group_numbers.set_value(name, number);
  }
}

std::optional<Regex::Groups> Regex::execute_match(std::string_view text, std::size_t start,
                                                  std::uint32_t options) const {
  const auto* code = static_cast<const pcre2_code*>(code_.get());
  const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> data(
      pcre2_match_data_create_from_pattern(code, nullptr), pcre2_match_data_free);
  const int count = pcre2_match(code, to_pcre2_string(text), text.size(), start, options,
                                data.get(), get_match_context());
  if (count == PCRE2_ERROR_NOMATCH) {
    return std::nullopt;
  }
  if (count < 0) {
    throw_error("cannot match the regular expression {}: {}", quote_text(pattern),
                get_pcre2_error_message(count));
  }
  const PCRE2_SIZE* offsets = pcre2_get_ovector_pointer(data.get());
  Groups groups(group_count + 1);
  for (std::size_t group = 0; std::cmp_less(group, count); ++group) {
    groups[group] = {offsets[2 * group], offsets[2 * group + 1]};
  }
  return groups;
}

std::optional<Regex::Groups> Regex::find_match(std::string_view text, std::size_t start,
                                               Anchor anchor) const {
  return execute_match(text, start,
                       (anchor != Anchor::None ? PCRE2_ANCHORED : 0) |
                           (anchor == Anchor::Both ? PCRE2_ENDANCHORED : 0));
}

std::optional<Regex::Groups> Regex::find_next_match(std::string_view text, Span previous) const {
  return execute_match(
      text, previous.end,
      PCRE2_NO_UTF_CHECK | (previous.start == previous.end ? PCRE2_NOTEMPTY_ATSTART : 0));
}

}  // namespace drumlin
