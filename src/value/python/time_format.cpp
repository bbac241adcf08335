#include <algorithm>
#include <ctime>

#include "common/iso8601.h"
#include "common/text.h"
#include "value/python/datetime.h"
#include "value/python/errors.h"
#include "value/python/limits.h"
#include "value/python/regex.h"
#include "value/python/strings.h"

// strftime and strptime.
namespace drumlin {
namespace {

namespace chrono = std::chrono;

/// As in Python, all but a few directives are delegated to the C library's strftime.
std::string format_directive(const WallTime& time, const std::string& directive) {
  const CivilFields civil(time.wall_clock);
  const TimeZone* zone = time.get_zone();
  if (directive == "%f") {
    return fmt::format("{:06}", civil.microsecond);
  }
  if (directive == "%z" || directive == "%:z") {
    return zone != nullptr ? format_offset(zone->offset, directive == "%z" ? "" : ":") : "";
  }
  if (directive == "%Z") {
    return zone != nullptr ? zone->abbreviation.value_or("") : "";
  }
  const std::tm fields{.tm_sec = civil.second,
                       .tm_min = civil.minute,
                       .tm_hour = civil.hour,
                       .tm_mday = civil.day,
                       .tm_mon = civil.month - 1,
                       .tm_year = civil.year - 1900,
                       .tm_wday = (civil.weekday + 1) % 7,
                       .tm_yday = civil.day_of_year - 1,
                       .tm_isdst = -1};
  std::array<char, 256> buffer{};
  return {buffer.data(), std::strftime(buffer.data(), buffer.size(), directive.c_str(), &fields)};
}

constexpr std::string_view month_names =
    "january|february|march|april|may|june|july|august|september|october|november|december";
constexpr std::string_view short_month_names = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec";
constexpr std::string_view day_names = "monday|tuesday|wednesday|thursday|friday|saturday|sunday";
constexpr std::string_view short_day_names = "mon|tue|wed|thu|fri|sat|sun";

/// The regular expression for each strptime directive, with longer alternatives first.
constexpr std::pair<std::string_view, std::string_view> directive_patterns[] = {
    {"YG", "[0-9]{4}"},
    {"y", "[0-9]{2}"},
    {"mI", "1[0-2]|0?[1-9]"},
    {"d", "3[01]|[12][0-9]|[0 ]?[1-9]"},
    {"H", "2[0-3]|[01]?[0-9]"},
    {"M", "[0-5]?[0-9]"},
    {"S", "6[01]|[0-5]?[0-9]"},
    {"f", "[0-9]{1,6}"},
    {"j", "36[0-6]|3[0-5][0-9]|[12][0-9]{2}|0?[1-9][0-9]|0{0,2}[1-9]"},
    {"UWV", "5[0-3]|[0-4]?[0-9]"},
    {"w", "[0-6]"},
    {"u", "[1-7]"},
    {"B", month_names},
    {"b", short_month_names},
    {"A", day_names},
    {"a", short_day_names},
    {"p", "am|pm"},
    {"Z", "utc|gmt"},
    {"z", "(?-i:Z)|[-+][0-9]{2}:?[0-5][0-9](?::?[0-5][0-9](?:[.][0-9]{1,6})?)?"},
};

std::string build_format_pattern(std::string_view format);

std::string build_directive_pattern(char directive) {
  switch (directive) {
    case '%':
      return "%";
    case 'c':
      return build_format_pattern("%a %b %d %H:%M:%S %Y");
    case 'x':
      return build_format_pattern("%m/%d/%y");
    case 'X':
      return build_format_pattern("%H:%M:%S");
    default:
      for (const auto& [directives, pattern] : directive_patterns) {
        if (directives.contains(directive)) {
          return fmt::format("(?P<{}>{})", directive, pattern);
        }
      }
      throw_error("'%{}' is a bad directive in a format for strptime", directive);
  }
}

std::string build_format_pattern(std::string_view format) {
  std::string pattern;
  for (TextCursor cursor(format); !cursor.is_at_end();) {
    if (cursor.consume_prefix("%")) {
      pattern +=
          build_directive_pattern(cursor.is_at_end() ? ' ' : cursor.consume_chars(1).front());
    } else if (!cursor.consume_while(" \t\n\r\f\v").empty()) {
      pattern += "\\s+";
    } else {
      pattern += std::ispunct(static_cast<unsigned char>(cursor.peek_char())) != 0 ? "\\" : "";
      pattern += cursor.consume_chars(1);
    }
  }
  return pattern;
}

/// The substring of `text` that each directive of `format` matched.
class ParsedFields {
 public:
  ParsedFields(std::string_view text, std::string_view format) {
    const auto regex =
        Regex::get_or_compile(build_format_pattern(format), regex_ignore_case | regex_ascii);
    const auto groups = regex->find_match(text, 0, Regex::Anchor::Start);
    if (!groups) {
      throw_error("time data {} does not match format {}", quote_text(text), quote_text(format));
    }
    if (groups->front().end != text.size()) {
      throw_error("unconverted data remains: {}", text.substr(groups->front().end));
    }
    for (const auto& [name, number] : regex->group_numbers) {
      const Regex::Span span = (*groups)[number.as_int()];
      texts_[name.as_string().front()] =
          trim_whitespace(text.substr(span.start, span.end - span.start));
    }
  }

  chrono::sys_days get_date() const {
    const int short_year = get_number('y').value_or(0);
    const int year = get_number('Y').value_or(
        !get_number('y') ? 1900 : short_year + (short_year < 69 ? 2000 : 1900));
    const chrono::sys_days new_year = make_checked_day(year, 1, 1);
    if (const auto day_of_year = get_number('j')) {
      return new_year + chrono::days(*day_of_year - 1);
    }
    if (get_number('G') || get_number('V')) {
      if (!get_number('G') || !get_number('V') || !get_weekday()) {
        throw_error("the directives %G and %V must be used together, and with a weekday");
      }
      return make_iso_calendar_day(*get_number('G'), *get_number('V'), *get_weekday() + 1);
    }
    if (const auto week = get_number('W') ? get_number('W') : get_number('U');
        week && get_weekday()) {
      const int shift = get_number('W') ? 0 : 1;
      const int first = (CivilFields(new_year).weekday + shift) % 7;
      const int week_start = *week == 0 ? -first : (7 - first) % 7 + (*week - 1) * 7;
      return new_year + chrono::days(week_start + (*get_weekday() + shift) % 7);
    }
    const int named_month = find_choice_index('B', short_month_names)
                                .value_or(find_choice_index('b', short_month_names).value_or(0));
    return make_checked_day(year, get_number('m').value_or(named_month + 1),
                            get_number('d').value_or(1));
  }

  Duration get_time_of_day() const {
    const int converted_hour =
        get_number('I') ? *get_number('I') % 12 + 12 * find_choice_index('p', "am|pm").value_or(0)
                        : 0;
    return make_checked_time_of_day(get_number('H').value_or(converted_hour),
                                    get_number('M').value_or(0), get_number('S').value_or(0),
                                    TextCursor(texts_['f']).read_fraction_microseconds());
  }

  Value get_zone() const {
    if (texts_['z'].empty()) {
      return Value::make_none();
    }
    TextCursor cursor(texts_['z']);
    const auto offset = read_iso_offset(cursor);
    if (!offset || !cursor.is_at_end()) {
      throw_error("'{}' is not a valid offset", texts_['z']);
    }
    return make_timezone(
        *offset, texts_['Z'].empty() ? std::nullopt : std::optional<std::string>(texts_['Z']));
  }

 private:
  std::optional<int> get_number(char directive) const {
    return TextCursor(texts_[directive]).read_integer(1, 4);
  }

  /// Returns the index, in the `|`-separated `choices`, of the text that `directive` matched.
  std::optional<int> find_choice_index(char directive, std::string_view choices) const {
    if (texts_[directive].empty()) {
      return std::nullopt;
    }
    const std::size_t found = choices.find(to_lower(texts_[directive].substr(0, 3)));
    return std::ranges::count(choices.substr(0, found), '|');
  }

  /// Monday is 0.
  std::optional<int> get_weekday() const {
    if (const auto weekday_number = get_number('u') ? get_number('u') : get_number('w')) {
      return (*weekday_number + 6) % 7;
    }
    return find_choice_index(texts_['A'].empty() ? 'a' : 'A', short_day_names);
  }

  std::array<std::string_view, 128> texts_;
};

}  // namespace

std::string format_offset(Duration offset, std::string_view separator) {
  std::string time_text = format_sql_timestamp(Instant(chrono::abs(offset))).substr(11);
  if (time_text.ends_with(":00")) {
    time_text.resize(5);
  }
  return (offset.count() < 0 ? "-" : "+") + replace_substrings(time_text, ":", separator);
}

std::string format_wall_time(const WallTime& time, std::string_view format) {
  TextCursor cursor(format);
  std::string text(cursor.consume_until("%"));
  for (; cursor.consume_prefix("%"); text += cursor.consume_until("%")) {
    std::string directive = fmt::format("%{}", cursor.consume_while("-_^#:0123456789EO"));
    text += format_directive(time, directive.append(cursor.consume_chars(1)));
    check_text_size(text.size());
  }
  return text;
}

WallTime parse_wall_time(std::string_view text, std::string_view format) {
  const ParsedFields fields(text, format);
  const chrono::sys_days date = fields.get_date();
  return {date + fields.get_time_of_day(), fields.get_zone()};
}

}  // namespace drumlin
