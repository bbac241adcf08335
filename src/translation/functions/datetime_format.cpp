#include "translation/functions/datetime_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <vector>

#include "common/text.h"
#include "translation/functions/timestamps.h"

namespace drumlin::translation {
namespace {

struct FormatElement {
  std::string_view name;
  std::string_view field;     ///< Names the parsed value.
  std::string_view strftime;  ///< Empty if `print_element` computes the text.
  std::string_view pattern;   ///< Matches the element's text.
  int digit_count = 0;        ///< Of a number, which is exact if another number follows at once.
};

constexpr std::string_view month_names =
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?|"
    "oct(?:ober)?|nov(?:ember)?|dec(?:ember)?";
constexpr std::string_view two_digits = R"(\d\d?)";

/// An element precedes those whose names are prefixes of its name.
constexpr auto elements = std::to_array<FormatElement>({
    {"YYYY", "year", "%Y", R"(\d{1,4})", 4},
    {"UUUU", "year", "%Y", R"(\d{1,4})", 4},
    {"YY", "short_year", "%y", two_digits, 2},
    {"Y", "short_year", "%-y", two_digits},
    {"MMMM", "month_name", "%B", month_names},
    {"MON", "month_name", "%b", month_names},
    {"MM", "month", "%m", two_digits, 2},
    {"MO", "month", "%-m", two_digits},
    {"DD", "day", "%d", two_digits, 2},
    {"DY", "weekday", "%a", "mon|tue|wed|thu|fri|sat|sun"},
    {"D", "day", "%-d", two_digits},
    {"HH24", "hour", "%H", two_digits, 2},
    {"HH12", "hour", "%I", "1[0-2]|0?[1-9]", 2},
    {"HH", "hour", "%H", two_digits, 2},
    {"H24", "hour", "%-H", two_digits},
    {"H12", "hour", "%-I", "1[0-2]|0?[1-9]"},
    {"H", "hour", "%-H", two_digits},
    {"MI", "minute", "%M", two_digits, 2},
    {"ME", "minute", "%-M", two_digits},
    {"SS", "second", "%S", two_digits, 2},
    {"S", "second", "%-S", two_digits},
    {"FF", "fraction", "", ""},
    {"AM", "meridiem", "%p", "[ap]m"},
    {"PM", "meridiem", "%p", "[ap]m"},
    {"P", "meridiem", "", "[ap]"},
    {"TZH:TZM", "offset", "", R"(z|[+-]?\d\d?:\d\d?)"},
    {"TZHTZM", "offset", "", R"(z|[+-]?\d{4})"},
    {"TZH", "offset", "", R"(z|[+-]?\d\d?)"},
});

struct FormatToken {
  const FormatElement* element = nullptr;  ///< Null for a literal.
  std::string literal;
  int fraction_digits = 9;
};

/// Whether the element at `offset` is one letter of a word such as `hours`. Its meaning depends on
/// the account's behavior change bundles.
bool is_part_of_word(std::string_view format, std::size_t offset, std::string_view name) {
  const auto is_plain_letter = [&](std::size_t index) {
    return index < format.size() && std::isalpha(static_cast<unsigned char>(format[index])) != 0 &&
           !std::string_view("DFHMSTYZ").contains(to_upper(format.substr(index, 1)));
  };
  const bool is_short_element = name.size() == 1 || name == "MO" || name == "ME";
  return is_short_element && (is_plain_letter(offset - 1) || is_plain_letter(offset + name.size()));
}

std::vector<FormatToken> split_format(const FunctionCall& call, std::string_view format) {
  const std::string_view whole_format = format;
  std::vector<FormatToken> tokens;
  while (!format.empty()) {
    const auto* element = std::ranges::find_if(elements, [&](const FormatElement& candidate) {
      return equals_ignoring_case(format.substr(0, candidate.name.size()), candidate.name);
    });
    if (element != elements.end()) {
      if (is_part_of_word(whole_format, whole_format.size() - format.size(), element->name)) {
        call.reject(fmt::format(
            "the format '{}' has the element {} within a word; enclose the word in double quotes",
            whole_format, element->name));
        break;
      }
      tokens.push_back({.element = element});
      format.remove_prefix(element->name.size());
      if (element->name == "FF" && !format.empty() && format[0] >= '0' && format[0] <= '9') {
        tokens.back().fraction_digits = format[0] - '0';
        format.remove_prefix(1);
      }
    } else if (format.front() != '"') {
      tokens.push_back({.literal = std::string(1, format.front())});
      format.remove_prefix(1);
    } else if (const std::size_t end = format.find('"', 1); end != std::string_view::npos) {
      tokens.push_back({.literal = std::string(format.substr(1, end - 1))});
      format.remove_prefix(end + 1);
    } else {
      call.reject("a double quote in the format is not closed");
      break;
    }
  }
  return tokens;
}

/// Returns a template for an element that `strftime` lacks. `$1` is the local time, and `$2` the
/// offset in minutes.
std::string print_element(const FormatToken& token) {
  const std::string_view name = token.element->name;
  if (name == "FF") {
    return fmt::format("left(strftime($1, '%f000'), {})", token.fraction_digits);
  }
  if (name == "P") {
    return "left(strftime($1, '%p'), 1)";
  }
  const std::string minutes = name == "TZH" ? ""
                                            : fmt::format(" || printf('{}%02d', abs($2) % 60)",
                                                          name.contains(':') ? ":" : "");
  return fmt::format(
      "case when $2 = 0 then 'Z' else case when $2 < 0 then '-' else '+' end || "
      "printf('%02d', abs($2) // 60){} end",
      minutes);
}

std::string make_literal_pattern(std::string_view literal) {
  std::string pattern;
  for (const char character : literal) {
    if (character == ' ') {
      pattern += " +";
      continue;
    }
    if (std::ispunct(static_cast<unsigned char>(character)) != 0) {
      pattern += '\\';
    }
    pattern += character;
  }
  return pattern;
}

/// Returns a regular expression with one group for each element.
std::string make_format_pattern(std::span<const FormatToken> tokens) {
  std::string pattern = R"((?i)^\s*)";
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const FormatElement* element = tokens[index].element;
    const FormatElement* next = index + 1 < tokens.size() ? tokens[index + 1].element : nullptr;
    if (element == nullptr) {
      const bool starts_fraction = next != nullptr && next->name == "FF";
      pattern += make_literal_pattern(tokens[index].literal);
      pattern += starts_fraction && tokens[index].literal == "." ? "?" : "";
    } else if (element->name == "FF") {
      pattern += fmt::format(R"((\d{{0,{}}}))", tokens[index].fraction_digits);
    } else if (element->digit_count > 0 && next != nullptr && next->digit_count > 0) {
      pattern += fmt::format(R"((\d{{{}}}) *)", element->digit_count);
    } else {
      pattern += fmt::format("({}){}", element->pattern, next != nullptr ? " *" : "");
    }
  }
  return pattern + R"(\s*$)";
}

/// The groups of a format's pattern. The struct of their values is the placeholder `$1`.
class ParsedFields {
 public:
  explicit ParsedFields(std::span<const FormatToken> tokens) {
    for (const FormatToken& token : tokens) {
      if (token.element != nullptr) {
        names_.emplace_back(token.element->field);
      }
    }
  }

  bool contains(std::string_view name) const { return std::ranges::contains(names_, name); }

  bool has_duplicates() const {
    return std::ranges::any_of(
        names_, [&](const std::string& name) { return std::ranges::count(names_, name) > 1; });
  }

  /// Returns the text of a field, or `absent_value` if the format lacks it.
  std::string get_text(std::string_view name, std::string_view absent_value) const {
    return contains(name) ? fmt::format("struct_extract($1, '{}')", name)
                          : quote_text(absent_value);
  }

  std::string render_names() const { return fmt::format("['{}']", join_strings(names_, "', '")); }

  /// Returns the timestamp, or null if the pattern did not match or a field is out of range.
  std::string render_timestamp() const {
    return fmt::format(
        "case when {} <> '' and try_cast({} as integer) < 24 then try_cast({} || '-' || {} || '-' "
        "|| {} "
        "|| ' ' || {} || ':' || {} || ':' || {} || '.' || {} as timestamp) end",
        get_text(names_.front(), ""), get_text("hour", "0"), render_year(), render_month(),
        get_text("day", "1"), render_hour(), get_text("minute", "0"), get_text("second", "0"),
        get_text("fraction", "0"));
  }

 private:
  /// TWO_DIGIT_CENTURY_START is 1970 by default.
  std::string render_year() const {
    return contains("short_year") ? fmt::format("(1970 + (try_cast({} as integer) + 30) % 100)",
                                                get_text("short_year", ""))
                                  : fmt::format("lpad({}, 4, '0')", get_text("year", "1970"));
  }

  std::string render_month() const {
    return contains("month_name")
               ? fmt::format("month(try_strptime(left({}, 3), '%b'))", get_text("month_name", ""))
               : get_text("month", "1");
  }

  std::string render_hour() const {
    return contains("meridiem")
               ? fmt::format(
                     "(try_cast({} as integer) % 12 + case when {} ilike 'p%' then 12 else "
                     "0 end)",
                     get_text("hour", "0"), get_text("meridiem", ""))
               : get_text("hour", "0");
  }

  std::vector<std::string> names_;
};

}  // namespace

ParsedTimestamp parse_with_format(const FunctionCall& call, std::string_view format) {
  const std::vector<FormatToken> tokens = split_format(call, format);
  const ParsedFields fields(tokens);
  if (fields.has_duplicates() || std::ranges::none_of(tokens, [](const FormatToken& token) {
        return token.element != nullptr;
      })) {
    const TypedSql rejected = call.reject(fmt::format(
        "the format '{}' must have elements, and each at most once; enclose literal letters in "
        "double quotes",
        format));
    return {.local_time = rejected, .offset_text = rejected};
  }
  const TypedSql groups{
      .sql = fmt::format("regexp_extract($1, {}, {})", quote_text(make_format_pattern(tokens)),
                         fields.render_names()),
      .type = TypeKind::Text};
  return {.local_time = call.expand(fields.render_timestamp(), TypeKind::TimestampNtz, {groups}),
          .offset_text = call.expand(fields.get_text("offset", ""), TypeKind::Text, {groups})};
}

TypedSql format_temporal(const FunctionCall& call, const Type& type, std::string_view format) {
  std::vector<std::string> parts;
  std::string strftime_format;
  const auto flush_strftime = [&] {
    if (!strftime_format.empty()) {
      parts.push_back(fmt::format("strftime($1, {})", quote_text(strftime_format)));
      strftime_format.clear();
    }
  };
  for (const FormatToken& token : split_format(call, format)) {
    if (token.element == nullptr) {
      strftime_format += replace_substrings(token.literal, "%", "%%");
    } else if (!token.element->strftime.empty()) {
      strftime_format += token.element->strftime;
    } else if (token.element->name == "FF" && token.fraction_digits == 3) {
      strftime_format += "%g";
    } else {
      flush_strftime();
      parts.push_back(print_element(token));
    }
  }
  flush_strftime();
  const TypedSql value{.sql = "$1", .type = type};
  return call.expand(
      parts.empty() ? "case when $1 is not null then '' end" : join_strings(parts, " || "),
      TypeKind::Text, {get_local_time(call, value), get_offset_minutes(call, value)});
}

}  // namespace drumlin::translation
