#include "adapters/snowflake/arrow.h"

#include <arrow-adbc/adbc.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <charconv>
#include <cstring>

#include "adapter/decimal.h"
#include "adapters/snowflake/snowflake.h"
#include "adapters/snowflake/types.h"
#include "common/error.h"
#include "value/operations.h"
#include "value/python/datetime.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

/// Owns an Arrow C structure, and releases it on destruction.
template <class T>
struct ArrowOwner : T {
  ArrowOwner() : T{} {}
  ArrowOwner(const ArrowOwner&) = delete;
  ArrowOwner& operator=(const ArrowOwner&) = delete;
  ~ArrowOwner() {
    if (this->release != nullptr) {
      this->release(this);
    }
  }
};

template <class T>
T read_buffer_element(const void* buffer, std::int64_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(buffer) + (index * std::int64_t{sizeof(T)}),
              sizeof(T));
  return value;
}

/// Parses the key-value metadata of Arrow's C interface.
StringMap<std::string> parse_metadata(const char* next) {
  const auto read_size = [&] {
    return read_buffer_element<std::int32_t>(std::exchange(next, next + 4), 0);
  };
  const auto read_string = [&] {
    const std::int32_t size = read_size();
    return std::string(std::exchange(next, next + size), static_cast<std::size_t>(size));
  };
  StringMap<std::string> metadata;
  for (std::int32_t remaining_count = next != nullptr ? read_size() : 0; remaining_count > 0;
       --remaining_count) {
    std::string key = read_string();
    metadata[key] = read_string();
  }
  return metadata;
}

/// Snowflake's name for the type. The successor driver replaces it with an extension name for
/// ARRAY.
std::string get_logical_type(const StringMap<std::string>& metadata) {
  for (const char* key : {"logicalType", "SNOWFLAKE_TYPE"}) {
    if (const auto entry = metadata.find(key); entry != metadata.end()) {
      return to_upper(entry->second);
    }
  }
  const auto extension = metadata.find("ARROW:extension:name");
  return extension != metadata.end() && extension->second == "arrow.json" ? "ARRAY" : "TEXT";
}

int parse_int(std::string_view text, int fallback) {
  std::from_chars(text.data(), text.data() + text.size(), fallback);
  return fallback;
}

std::int64_t compute_power_of_ten(int exponent) {
  std::int64_t power = 1;
  for (; exponent > 0; --exponent) {
    power *= 10;
  }
  return power;
}

/// Returns the `pytz` zone for `name`, or none for UTC or an unknown name.
Value find_time_zone(std::string_view name) {
  if (name.empty() || name.ends_with("UTC")) {
    return Value::make_none();
  }
  try {
    return call_method(get_python_module("pytz"), "timezone", {.positional = {Value(name)}});
  } catch (const Error&) {
    return Value::make_none();
  }
}

/// Reads one column of a stream. `format_` is a format string of Arrow's C interface.
class ColumnReader {
 public:
  ColumnReader(const ArrowSchema& schema, bool rescales_timestamps)
      : name_(schema.name), format_(schema.format) {
    StringMap<std::string> metadata = parse_metadata(schema.metadata);
    logical_type_ = get_logical_type(metadata);
    if (format_.starts_with("d:")) {
      precision_ = parse_int(format_.substr(2), precision_);
      scale_ = parse_int(format_.substr(format_.find(',') + 1), 0);
    } else if (format_.starts_with("tt") || format_.starts_with("ts")) {
      set_time_encoding(parse_int(metadata["scale"], -1), rescales_timestamps);
    } else if (format_.starts_with("+w:")) {
      list_size_ = parse_int(format_.substr(3), 0);
      element_.emplace_back(*schema.children[0], rescales_timestamps);
    }
  }

  Column get_column() const {
    return get_snowflake_dialect().make_column(
        name_, format_snowflake_type(logical_type_, {.precision = precision_, .scale = scale_}));
  }

  Value read_cell(const ArrowArray& array, std::int64_t row) const {
    row += array.offset;
    if (format_ == "n" || (array.buffers[0] != nullptr && !is_bit_set(array.buffers[0], row))) {
      return Value::make_none();
    }
    switch (format_.front()) {
      case 'b':
        return is_bit_set(array.buffers[1], row);
      case 'g':
        return read_buffer_element<double>(array.buffers[1], row);
      case 'f':
        return static_cast<double>(read_buffer_element<float>(array.buffers[1], row));
      case 'i':
        return std::int64_t{read_buffer_element<std::int32_t>(array.buffers[1], row)};
      case 'l':
        return read_buffer_element<std::int64_t>(array.buffers[1], row);
      case 'd':
        return convert_number(read_buffer_element<__int128>(array.buffers[1], row));
      case 'u':
      case 'z':
        return read_string(array, row);
      case 't':
        return read_time(array.buffers[1], row);
      default:
        break;
    }
    if (!element_.empty()) {
      return read_vector(*array.children[0], row);
    }
    if (format_ == "w:16") {
      return read_uuid(array.buffers[1], row);
    }
    throw Error(fmt::format("cannot read column {}, of type {}", name_, logical_type_))
        .with_hint("cast it to variant or to text in the query");
  }

 private:
  static bool is_bit_set(const void* bits, std::int64_t index) {
    return ((read_buffer_element<std::uint8_t>(bits, index / 8) >> (index % 8)) & 1) != 0;
  }

  static std::string_view read_string(const ArrowArray& array, std::int64_t row) {
    const char* const bytes = static_cast<const char*>(array.buffers[2]);
    return {bytes + read_buffer_element<std::int32_t>(array.buffers[1], row),
            bytes + read_buffer_element<std::int32_t>(array.buffers[1], row + 1)};
  }

  Value convert_number(__int128 unscaled) const {
    const std::string digits = format_scaled_decimal(unscaled, static_cast<std::size_t>(scale_));
    return scale_ == 0 ? make_integer(digits) : make_decimal(digits);
  }

  Value read_vector(const ArrowArray& elements, std::int64_t row) const {
    List values;
    for (int i = 0; i < list_size_; ++i) {
      values.push_back(element_.front().read_cell(elements, (row * list_size_) + i));
    }
    return values;
  }

  /// The successor driver converts the text of a UUID column to 16 bytes.
  static Value read_uuid(const void* values, std::int64_t row) {
    std::string text = fmt::format(
        "{:02x}", fmt::join(read_buffer_element<std::array<std::uint8_t, 16>>(values, row), ""));
    for (const std::size_t offset : {8U, 13U, 18U, 23U}) {
      text.insert(offset, "-");
    }
    return text;
  }

  /// A time's format is `ttU` and a timestamp's `tsU:ZONE`, where U is the declared unit.
  ///
  /// Snowflake sends a TIME, an NTZ or LTZ up to precision 7, and a TZ up to precision 3 as a count
  /// of 10^-`scale` seconds. The driver passes the first three on under the unit for `scale` / 3,
  /// and reads the last as whole seconds. `scale` is -1 in a JSON result, which is always right.
  void set_time_encoding(int scale, bool rescales_timestamps) {
    const int unit_digits = 3 * static_cast<int>(std::string_view("smun").find(format_.at(2)));
    tick_digits_ = unit_digits;
    if (logical_type_ == "TIMESTAMP_LTZ") {
      time_zone_ = find_time_zone(format_.substr(4));
    }
    if (scale < 0 || unit_digits > scale || (rescales_timestamps && logical_type_ != "TIME")) {
      return;
    }
    if (logical_type_ == "TIME" || (logical_type_ != "TIMESTAMP_TZ" && scale <= 7)) {
      tick_digits_ = scale;
    } else if (logical_type_ == "TIMESTAMP_TZ" && scale <= 3) {
      tick_digits_ = scale;
      tick_divisor_ = compute_power_of_ten(unit_digits);
    } else {
      is_truncated_ = unit_digits < std::min(scale, microsecond_digits);
    }
  }

  Value read_time(const void* values, std::int64_t row) const {
    using namespace std::chrono;
    if (format_ == "tdD") {
      return make_date(sys_days(days(read_buffer_element<std::int32_t>(values, row))));
    }
    if (is_truncated_) {
      throw Error(fmt::format("the Snowflake driver truncates column {}, a TIMESTAMP_TZ of "
                              "precision 4 or 5, to milliseconds",
                              name_))
          .with_hint("cast it to timestamp_tz(9) in the query, or use driver 1.14 or later");
    }
    const bool is_32_bit = format_ == "tts" || format_ == "ttm";
    const std::int64_t ticks = (is_32_bit ? read_buffer_element<std::int32_t>(values, row)
                                          : read_buffer_element<std::int64_t>(values, row)) /
                               tick_divisor_;
    const std::int64_t ticks_per_microsecond =
        compute_power_of_ten(tick_digits_ - microsecond_digits);
    const microseconds span(
        ((ticks / ticks_per_microsecond) - (ticks % ticks_per_microsecond < 0 ? 1 : 0)) *
        compute_power_of_ten(microsecond_digits - tick_digits_));
    if (format_[1] == 't') {
      return make_time(span);
    }
    return time_zone_.has_value() ? make_datetime_in_zone(Instant(span), time_zone_)
                                  : make_datetime(Instant(span), logical_type_ != "TIMESTAMP_NTZ");
  }

  static constexpr int microsecond_digits = 6;

  std::string name_;
  std::string format_;
  std::string logical_type_;
  int precision_ = 38;
  int scale_ = 0;
  int tick_digits_ = 0;  ///< A time is its stored integer / `tick_divisor_`, in 10^-this seconds.
  std::int64_t tick_divisor_ = 1;
  bool is_truncated_ = false;
  Value time_zone_;
  int list_size_ = 0;
  std::vector<ColumnReader> element_;  ///< One entry for a VECTOR, else none.
};

void check_stream_status(ArrowArrayStream& stream, int code) {
  if (code != 0) {
    const char* report = stream.get_last_error(&stream);
    throw Error(fmt::format("cannot read Snowflake's result: {}", report != nullptr ? report : ""))
        .with_kind(ErrorKind::Database);
  }
}

}  // namespace

QueryResult read_stream(ArrowArrayStream& stream, const StreamOptions& options) {
  ArrowOwner<ArrowSchema> schema;
  check_stream_status(stream, stream.get_schema(&stream, &schema));
  QueryResult result;
  std::vector<ColumnReader> fields;
  for (std::int64_t i = 0; i < schema.n_children; ++i) {
    result.columns.push_back(
        fields.emplace_back(*schema.children[i], options.rescales_timestamps).get_column());
  }
  std::size_t row_count = 0;
  while (row_count < options.max_rows) {
    ArrowOwner<ArrowArray> batch;
    check_stream_status(stream, stream.get_next(&stream, &batch));
    if (batch.release == nullptr) {
      // Driver 1.11 ends the stream with no error when the download of a chunk is interrupted.
      if (std::cmp_less(row_count, options.total_row_count)) {
        throw Error(fmt::format("the download of Snowflake's result ended after {} of {} rows",
                                row_count, options.total_row_count))
            .with_kind(ErrorKind::Database);
      }
      break;
    }
    for (std::int64_t row = 0; row < batch.length && row_count < options.max_rows; ++row) {
      List& cells = result.rows.emplace_back();
      for (std::size_t i = 0; i < fields.size(); ++i) {
        cells.push_back(fields[i].read_cell(*batch.children[i], batch.offset + row));
      }
      ++row_count;
    }
    if (options.consume) {
      options.consume(std::exchange(result.rows, {}));
    }
  }
  return result;
}

}  // namespace drumlin
