#include "adapters/postgres/result_reader.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "common/iso8601.h"
#include "value/json.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

using Reader = Value (*)(std::string_view);

template <class Number>
Number parse_cell_number(std::string_view text) {
  Number number{};
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

Value read_text(std::string_view text) { return std::string(text); }
Value read_boolean(std::string_view text) { return text == "t"; }
Value read_integer(std::string_view text) { return parse_cell_number<std::int64_t>(text); }
Value read_float(std::string_view text) { return parse_cell_number<double>(text); }
Value read_json(std::string_view text) { return parse_json(text); }

// A value that Python's types cannot represent, such as `infinity` or a year BC, is returned as
// text.

Value read_date(std::string_view text) {
  TextCursor cursor(text);
  const auto day = read_iso_date(cursor);
  return day && cursor.is_at_end() ? make_date(*day) : read_text(text);
}

Value read_time(std::string_view text) {
  TextCursor cursor(text);
  const auto time_of_day = read_iso_time(cursor);
  return time_of_day && cursor.is_at_end() ? make_time(*time_of_day) : read_text(text);
}

template <bool zoned>
Value read_timestamp(std::string_view text) {
  const std::optional<Instant> instant = parse_instant(text);
  return instant ? make_datetime(*instant, zoned) : read_text(text);
}

/// `1 year 2 mons -3 days +04:05:06.7`, with psycopg2's 365 days to a year and 30 to a month.
Value read_interval(std::string_view text) {
  using std::chrono::days;
  std::chrono::microseconds span{};
  TextCursor cursor(text);
  while (!cursor.is_at_end()) {
    const int sign = cursor.consume_one_of("+-") == '-' ? -1 : 1;
    const std::optional<int> count = cursor.read_integer(1, 7);
    if (count && cursor.consume_prefix(":")) {
      const std::chrono::minutes minutes(cursor.read_integer(2, 2).value_or(0));
      cursor.consume_prefix(":");
      const std::chrono::seconds seconds(cursor.read_integer(2, 2).value_or(0));
      const std::chrono::microseconds fraction(
          cursor.consume_prefix(".") ? cursor.read_fraction_microseconds() : 0);
      span += sign * (std::chrono::hours(*count) + minutes + seconds + fraction);
      continue;
    }
    const int unit = cursor.consume_prefix(" year")  ? 365
                     : cursor.consume_prefix(" mon") ? 30
                     : cursor.consume_prefix(" day") ? 1
                                                     : 0;
    constexpr std::int64_t max_days = 10'000'000;
    if (!count || unit == 0 || std::int64_t{*count} * unit > max_days) {
      return read_text(text);
    }
    span += days(sign * *count * unit);
    cursor.consume_while("s ");
  }
  return make_timedelta(span);
}

/// Reads the array or array element at `cursor`. `read` converts each scalar.
Value read_element(TextCursor& cursor, Reader read) {
  if (cursor.consume_prefix("{")) {
    List items;
    while (!cursor.is_at_end() && !cursor.consume_prefix("}")) {
      items.push_back(read_element(cursor, read));
      cursor.consume_prefix(",");
    }
    return items;
  }
  if (!cursor.consume_prefix("\"")) {
    const std::string_view unquoted = cursor.consume_until(",}");
    return unquoted == "NULL" ? Value::make_none() : read(unquoted);
  }
  std::string text;
  while (!cursor.is_at_end() && !cursor.consume_prefix("\"")) {
    cursor.consume_prefix("\\");
    text += cursor.consume_chars(1);
  }
  return read(text);
}

struct BuiltInType {
  Oid scalar;
  Oid array;
  Reader read;
};

/// The OIDs are fixed in pg_type.
constexpr auto built_in_types = std::to_array<BuiltInType>({
    {16, 1000, read_boolean},
    {19, 1003, read_text},
    {20, 1016, read_integer},
    {21, 1005, read_integer},
    {23, 1007, read_integer},
    {25, 1009, read_text},
    {26, 1028, read_integer},
    {114, 199, read_json},
    {700, 1021, read_float},
    {701, 1022, read_float},
    {1042, 1014, read_text},
    {1043, 1015, read_text},
    {1082, 1182, read_date},
    {1083, 1183, read_time},
    {1114, 1115, read_timestamp<false>},
    {1184, 1185, read_timestamp<true>},
    {1186, 1187, read_interval},
    {1700, 1231, make_decimal},
    {3802, 3807, read_json},
});

Value read_cell(Oid type, std::string_view text) {
  for (const BuiltInType& built_in : built_in_types) {
    if (built_in.scalar == type) {
      return built_in.read(text);
    }
    if (built_in.array == type) {
      TextCursor cursor(text.substr(text.find('{')));  // Skips any bounds, as in `[0:1]={a,b}`.
      return read_element(cursor, built_in.read);
    }
  }
  return read_text(text);
}

}  // namespace

QueryResult read_result(std::span<const PqHandle<PGresult>> chunks, std::size_t row_count) {
  QueryResult result;
  result.rows.reserve(row_count);
  for (const PqHandle<PGresult>& owned : chunks) {
    PGresult* chunk = owned.get();
    if (const std::string_view tag = get_libpq().PQcmdStatus(chunk); !tag.empty()) {
      result.status = tag;
    }
    if (const std::string_view count = get_libpq().PQcmdTuples(chunk); !count.empty()) {
      result.rows_affected = parse_cell_number<std::int64_t>(count);
    }
    const int column_count = get_libpq().PQnfields(chunk);
    for (auto column = static_cast<int>(result.columns.size()); column < column_count; ++column) {
      result.columns.push_back({.name = get_libpq().PQfname(chunk, column)});
    }
    for (int row = 0; row < get_libpq().PQntuples(chunk) && result.rows.size() < row_count; ++row) {
      List& cells = result.rows.emplace_back();
      cells.reserve(result.columns.size());
      for (int column = 0; column < column_count; ++column) {
        cells.push_back(get_libpq().PQgetisnull(chunk, row, column) != 0
                            ? Value::make_none()
                            : read_cell(get_libpq().PQftype(chunk, column),
                                        get_libpq().PQgetvalue(chunk, row, column)));
      }
    }
  }
  return result;
}

}  // namespace drumlin
