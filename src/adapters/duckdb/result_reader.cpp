#include "adapters/duckdb/result_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <limits>
#include <optional>

#include "adapter/decimal.h"
#include "adapter/row_limit.h"
#include "adapters/duckdb/duckdb.h"
#include "common/error.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

using std::chrono::microseconds;
using LogicalType = DuckDbHandle<duckdb_logical_type>;

/// Indexed by `duckdb_type`.
constexpr auto type_names = std::to_array<std::string_view>({"INVALID",
                                                             "BOOLEAN",
                                                             "TINYINT",
                                                             "SMALLINT",
                                                             "INTEGER",
                                                             "BIGINT",
                                                             "UTINYINT",
                                                             "USMALLINT",
                                                             "UINTEGER",
                                                             "UBIGINT",
                                                             "FLOAT",
                                                             "DOUBLE",
                                                             "TIMESTAMP",
                                                             "DATE",
                                                             "TIME",
                                                             "INTERVAL",
                                                             "HUGEINT",
                                                             "VARCHAR",
                                                             "BLOB",
                                                             "DECIMAL",
                                                             "TIMESTAMP_S",
                                                             "TIMESTAMP_MS",
                                                             "TIMESTAMP_NS",
                                                             "ENUM",
                                                             "LIST",
                                                             "STRUCT",
                                                             "MAP",
                                                             "UUID",
                                                             "UNION",
                                                             "BIT",
                                                             "TIME WITH TIME ZONE",
                                                             "TIMESTAMP WITH TIME ZONE",
                                                             "UHUGEINT",
                                                             "ARRAY",
                                                             "ANY",
                                                             "BIGNUM",
                                                             "\"NULL\"",
                                                             "VARCHAR",
                                                             "INTEGER",
                                                             "TIME_NS",
                                                             "GEOMETRY",
                                                             "VARIANT",
                                                             "TIMESTAMPTZ_NS"});

std::string get_type_name(duckdb_logical_type type) {
  const auto id = static_cast<std::size_t>(get_duckdb_api().get_type_id(type));
  if (id == DUCKDB_TYPE_DECIMAL) {
    return fmt::format("DECIMAL({},{})", get_duckdb_api().decimal_width(type),
                       get_duckdb_api().decimal_scale(type));
  }
  return std::string(id < type_names.size() ? type_names[id] : type_names[0]);
}

/// The range of Python's datetime. DuckDB's Python client maps the infinities to its ends, and
/// returns other values outside it as text.
constexpr Instant min_instant = std::chrono::sys_days(std::chrono::year(1) / 1 / 1);
constexpr Instant max_instant =
    std::chrono::sys_days(std::chrono::year(10000) / 1 / 1) - microseconds(1);
constexpr std::int64_t microseconds_per_day = 86'400'000'000;

/// Converts a stored count of units since the epoch, each `multiplier / divisor` microseconds long.
/// Returns nothing for a finite value outside Python's range.
template <class Count>
std::optional<Instant> convert_to_instant(Count count, std::int64_t multiplier, int divisor) {
  constexpr Count infinity = std::numeric_limits<Count>::max();
  if (count == infinity || count == -infinity) {
    return count > 0 ? max_instant : min_instant;
  }
  const __int128 micros =
      (static_cast<__int128>(count) * multiplier / divisor) - (count % divisor < 0 ? 1 : 0);
  if (micros < min_instant.time_since_epoch().count() ||
      micros > max_instant.time_since_epoch().count()) {
    return std::nullopt;
  }
  return Instant(microseconds(static_cast<std::int64_t>(micros)));
}

/// Returns DuckDB's text for `value`, and destroys it.
Value convert_to_text(duckdb_value value) {
  const DuckDbHandle<duckdb_value> owned(get_duckdb_api().destroy_value, value);
  return take_duckdb_string(get_duckdb_api().get_varchar(owned.get()));
}

std::string format_uuid(duckdb_hugeint stored) {
  // DuckDB flips the top bit, so that the signed order equals the order of the text.
  const std::uint64_t upper = static_cast<std::uint64_t>(stored.upper) ^ (1ULL << 63U);
  std::string text = fmt::format("{:016x}{:016x}", upper, stored.lower);
  for (const std::size_t dash : {8U, 13U, 18U, 23U}) {
    text.insert(dash, 1, '-');
  }
  return text;
}

/// Reads the values of one vector of a data chunk.
class VectorReader {
 public:
  explicit VectorReader(duckdb_vector vector)
      : vector_(vector),
        type_(get_duckdb_api().destroy_logical_type,
              get_duckdb_api().vector_get_column_type(vector)),
        id_(get_duckdb_api().get_type_id(type_.get())),
        validity_(get_duckdb_api().vector_get_validity(vector)) {}

  Value read_value(idx_t row) const {
    if (id_ == DUCKDB_TYPE_SQLNULL ||
        (validity_ != nullptr && ((validity_[row / 64] >> (row % 64)) & 1U) == 0)) {
      return Value::make_none();
    }
    switch (id_) {
      case DUCKDB_TYPE_BOOLEAN:
        return read_raw_value<bool>(row);
      case DUCKDB_TYPE_FLOAT:
        return static_cast<double>(read_raw_value<float>(row));
      case DUCKDB_TYPE_DOUBLE:
        return read_raw_value<double>(row);
      case DUCKDB_TYPE_DECIMAL:
        return make_decimal(format_scaled_decimal(
            read_integer(get_duckdb_api().decimal_internal_type(type_.get()), row),
            get_duckdb_api().decimal_scale(type_.get())));
      case DUCKDB_TYPE_UHUGEINT:
        return make_integer(fmt::to_string(read_raw_value<unsigned __int128>(row)));
      case DUCKDB_TYPE_VARCHAR:
      case DUCKDB_TYPE_BLOB:
        return read_string(row);
      case DUCKDB_TYPE_UUID:
        return format_uuid(read_raw_value<duckdb_hugeint>(row));
      case DUCKDB_TYPE_ENUM:
        return take_duckdb_string(get_duckdb_api().enum_dictionary_value(
            type_.get(), static_cast<idx_t>(
                             read_integer(get_duckdb_api().enum_internal_type(type_.get()), row))));
      default:
        return read_temporal_or_nested(row);
    }
  }

 private:
  template <class T>
  T read_raw_value(idx_t row) const {
    T value;
    std::memcpy(
        &value,
        static_cast<const char*>(get_duckdb_api().vector_get_data(vector_)) + (row * sizeof(T)),
        sizeof(T));
    return value;
  }

  std::string read_string(idx_t row) const {
    auto stored = read_raw_value<duckdb_string_t>(row);
    return {get_duckdb_api().string_t_data(&stored), get_duckdb_api().string_t_length(stored)};
  }

  __int128 read_integer(duckdb_type id, idx_t row) const {
    switch (id) {
      case DUCKDB_TYPE_TINYINT:
        return read_raw_value<std::int8_t>(row);
      case DUCKDB_TYPE_SMALLINT:
        return read_raw_value<std::int16_t>(row);
      case DUCKDB_TYPE_INTEGER:
        return read_raw_value<std::int32_t>(row);
      case DUCKDB_TYPE_BIGINT:
        return read_raw_value<std::int64_t>(row);
      case DUCKDB_TYPE_HUGEINT:
        return read_raw_value<__int128>(row);
      case DUCKDB_TYPE_UTINYINT:
        return read_raw_value<std::uint8_t>(row);
      case DUCKDB_TYPE_USMALLINT:
        return read_raw_value<std::uint16_t>(row);
      case DUCKDB_TYPE_UINTEGER:
        return read_raw_value<std::uint32_t>(row);
      case DUCKDB_TYPE_UBIGINT:
        return read_raw_value<std::uint64_t>(row);
      default:
        throw Error(fmt::format("cannot fetch a value of type {}", get_type_name(type_.get())))
            .with_hint("cast it to varchar in the query");
    }
  }

  Value read_timestamp(idx_t row, int multiplier, int divisor, bool has_time_zone) const {
    const auto count = read_raw_value<std::int64_t>(row);
    if (const std::optional<Instant> instant = convert_to_instant(count, multiplier, divisor)) {
      return make_datetime(*instant, has_time_zone);
    }
    const duckdb_timestamp stored{
        static_cast<std::int64_t>(static_cast<__int128>(count) * multiplier)};
    return convert_to_text(has_time_zone ? get_duckdb_api().create_timestamp_tz(stored)
                                         : get_duckdb_api().create_timestamp(stored));
  }

  Value read_interval(idx_t row) const {
    const auto span = read_raw_value<duckdb_interval>(row);
    const __int128 micros =
        (((static_cast<__int128>(span.months) * 30) + span.days) * microseconds_per_day) +
        span.micros;
    const auto narrow = static_cast<std::int64_t>(micros);
    return narrow == micros ? make_timedelta(microseconds(narrow))
                            : convert_to_text(get_duckdb_api().create_interval(span));
  }

  Value read_bits(idx_t row) const {
    std::string bytes = read_string(row);
    return convert_to_text(get_duckdb_api().create_bit(
        {.data = reinterpret_cast<std::uint8_t*>(bytes.data()), .size = bytes.size()}));
  }

  /// A union is stored as a struct whose first child is the index of the active member.
  Value read_union(idx_t row) const {
    const auto tag = VectorReader(get_duckdb_api().struct_vector_get_child(vector_, 0))
                         .read_raw_value<std::uint8_t>(row);
    return VectorReader(get_duckdb_api().struct_vector_get_child(vector_, tag + 1U))
        .read_value(row);
  }

  Value read_temporal_or_nested(idx_t row) const {
    switch (id_) {
      case DUCKDB_TYPE_DATE: {
        const auto instant =
            convert_to_instant(read_raw_value<std::int32_t>(row), microseconds_per_day, 1);
        return instant ? make_date(std::chrono::floor<std::chrono::days>(*instant))
                       : convert_to_text(
                             get_duckdb_api().create_date(read_raw_value<duckdb_date>(row)));
      }
      case DUCKDB_TYPE_TIME:
        return read_raw_value<std::int64_t>(row) < microseconds_per_day
                   ? make_time(microseconds(read_raw_value<std::int64_t>(row)))
                   : convert_to_text(
                         get_duckdb_api().create_time(read_raw_value<duckdb_time>(row)));
      case DUCKDB_TYPE_TIME_TZ:
        return convert_to_text(
            get_duckdb_api().create_time_tz_value(read_raw_value<duckdb_time_tz>(row)));
      case DUCKDB_TYPE_TIME_NS:
        return make_time(microseconds(read_raw_value<std::int64_t>(row) / 1000));
      case DUCKDB_TYPE_TIMESTAMP:
      case DUCKDB_TYPE_TIMESTAMP_TZ:
        return read_timestamp(row, 1, 1, id_ == DUCKDB_TYPE_TIMESTAMP_TZ);
      case DUCKDB_TYPE_TIMESTAMP_S:
        return read_timestamp(row, 1'000'000, 1, false);
      case DUCKDB_TYPE_TIMESTAMP_MS:
        return read_timestamp(row, 1000, 1, false);
      case DUCKDB_TYPE_TIMESTAMP_NS:
      case DUCKDB_TYPE_TIMESTAMP_TZ_NS:
        return read_timestamp(row, 1, 1000, id_ == DUCKDB_TYPE_TIMESTAMP_TZ_NS);
      case DUCKDB_TYPE_INTERVAL:
        return read_interval(row);
      default:
        return read_nested_or_integer(row);
    }
  }

  Value read_nested_or_integer(idx_t row) const {
    switch (id_) {
      case DUCKDB_TYPE_LIST:
      case DUCKDB_TYPE_MAP: {
        const auto entry = read_raw_value<duckdb_list_entry>(row);
        List items = VectorReader(get_duckdb_api().list_vector_get_child(vector_))
                         .read_range(entry.offset, entry.length);
        return id_ == DUCKDB_TYPE_MAP ? Value(convert_pairs_to_dict(items))
                                      : Value(std::move(items));
      }
      case DUCKDB_TYPE_ARRAY: {
        const idx_t size = get_duckdb_api().array_type_array_size(type_.get());
        return VectorReader(get_duckdb_api().array_vector_get_child(vector_))
            .read_range(row * size, size);
      }
      case DUCKDB_TYPE_STRUCT:
        return read_struct(row);
      case DUCKDB_TYPE_UNION:
        return read_union(row);
      case DUCKDB_TYPE_BIT:
        return read_bits(row);
      default: {
        const __int128 number = read_integer(id_, row);
        const auto narrow = static_cast<std::int64_t>(number);
        return narrow == number ? Value(narrow) : make_integer(fmt::to_string(number));
      }
    }
  }

  List read_range(idx_t first, idx_t count) const {
    List items;
    for (idx_t row = first; row < first + count; ++row) {
      items.push_back(read_value(row));
    }
    return items;
  }

  static Dict convert_pairs_to_dict(const List& pairs) {
    Dict entries;
    for (const Value& pair : pairs) {
      entries.set_value(pair["key"], pair["value"]);
    }
    return entries;
  }

  /// A dict, or a tuple if the fields have no names.
  Value read_struct(idx_t row) const {
    Dict named;
    List unnamed;
    for (idx_t i = 0; i < get_duckdb_api().struct_type_child_count(type_.get()); ++i) {
      unnamed.push_back(
          VectorReader(get_duckdb_api().struct_vector_get_child(vector_, i)).read_value(row));
      named.set_value(take_duckdb_string(get_duckdb_api().struct_type_child_name(type_.get(), i)),
                      unnamed.back());
    }
    return named.contains("") ? Value::make_tuple(std::move(unnamed)) : Value(std::move(named));
  }

  duckdb_vector vector_;
  LogicalType type_;
  duckdb_type id_;
  const std::uint64_t* validity_;
};

}  // namespace

QueryResult read_result(duckdb_result& result, std::size_t max_rows) {
  check_result_row_count(std::min<std::size_t>(get_duckdb_api().row_count(&result), max_rows));
  QueryResult query_result;
  const idx_t column_count = get_duckdb_api().column_count(&result);
  for (idx_t column = 0; column < column_count; ++column) {
    const LogicalType type(get_duckdb_api().destroy_logical_type,
                           get_duckdb_api().column_logical_type(&result, column));
    query_result.columns.push_back(get_duckdb_dialect().make_column(
        get_duckdb_api().column_name(&result, column), get_type_name(type.get())));
  }
  while (query_result.rows.size() < max_rows) {
    const DuckDbHandle<duckdb_data_chunk> chunk(get_duckdb_api().destroy_data_chunk,
                                                get_duckdb_api().fetch_chunk(result));
    if (chunk.get() == nullptr) {
      break;
    }
    const std::size_t first = query_result.rows.size();
    const std::size_t count =
        std::min<std::size_t>(get_duckdb_api().data_chunk_get_size(chunk.get()), max_rows - first);
    query_result.rows.resize(first + count, List(column_count));
    for (idx_t column = 0; column < column_count; ++column) {
      const VectorReader reader(get_duckdb_api().data_chunk_get_vector(chunk.get(), column));
      for (std::size_t row = 0; row < count; ++row) {
        query_result.rows[first + row][column] = reader.read_value(row);
      }
    }
  }
  return query_result;
}

}  // namespace drumlin
