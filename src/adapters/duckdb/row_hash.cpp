#include "adapters/duckdb/row_hash.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "common/error.h"
#include "common/text.h"

namespace drumlin {
namespace {

constexpr const char* function_name = "_drumlin_hash";

/// Folds the halves of a 128-bit product, so that every bit of `word` affects most bits of the
/// result. Stored checksums depend on the constants.
std::uint64_t absorb_word(std::uint64_t state, std::uint64_t word) {
  const __uint128_t product =
      static_cast<__uint128_t>((state + 0x6a09e667f3bcc909U) ^ word) * 0x9e3779b97f4a7c15U;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

template <std::size_t Size = sizeof(std::uint64_t)>
std::uint64_t load_word(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, Size);
  return word;
}

template <std::size_t Size>
std::uint64_t absorb_fixed_value(std::uint64_t state, const char* bytes) {
  if constexpr (Size == 2 * sizeof(std::uint64_t)) {
    return absorb_word(absorb_word(state, load_word(bytes)), load_word(bytes + Size / 2));
  } else {
    return absorb_word(state, load_word<Size>(bytes));
  }
}

std::uint64_t absorb_string(std::uint64_t state, const char* bytes) {
  duckdb_string_t text;
  std::memcpy(&text, bytes, sizeof(text));
  const std::size_t length = text.value.inlined.length;
  if (length <= sizeof(text.value.inlined.inlined)) {
    return absorb_fixed_value<sizeof(text)>(state, bytes);  // DuckDB pads it with zeros.
  }
  constexpr std::size_t word_size = sizeof(std::uint64_t);
  state = absorb_word(state, length);
  for (std::size_t offset = 0; offset + word_size < length; offset += word_size) {
    state = absorb_word(state, load_word(text.value.pointer.ptr + offset));
  }
  return absorb_word(state, load_word(text.value.pointer.ptr + length - word_size));
}

template <std::size_t Size, auto AbsorbValue = absorb_fixed_value<Size>>
void absorb_vector(std::span<std::uint64_t> states, duckdb_vector vector) {
  const auto* values = static_cast<const char*>(get_duckdb_api().vector_get_data(vector));
  const std::uint64_t* validity = get_duckdb_api().vector_get_validity(vector);
  std::uint64_t* state = states.data();
  for (std::size_t row = 0, row_count = states.size(); row < row_count; ++row) {
    const bool is_null = validity != nullptr && (validity[row / 64] >> (row % 64) & 1U) == 0;
    // No value is equivalent to a null for more than a few states.
    state[row] = is_null ? absorb_word(absorb_word(~state[row], 1), 2)
                         : AbsorbValue(state[row], values + row * Size);
  }
}

/// Returns false if the type of `vector` is not supported.
bool absorb_column(std::span<std::uint64_t> states, duckdb_vector vector) {
  const DuckDbHandle type(get_duckdb_api().destroy_logical_type,
                          get_duckdb_api().vector_get_column_type(vector));
  const duckdb_type type_id = get_duckdb_api().get_type_id(type.get());
  switch (type_id == DUCKDB_TYPE_DECIMAL ? get_duckdb_api().decimal_internal_type(type.get())
                                         : type_id) {
    case DUCKDB_TYPE_BOOLEAN:
    case DUCKDB_TYPE_TINYINT:
      absorb_vector<1>(states, vector);
      return true;
    case DUCKDB_TYPE_SMALLINT:
      absorb_vector<2>(states, vector);
      return true;
    case DUCKDB_TYPE_INTEGER:
    case DUCKDB_TYPE_DATE:
    case DUCKDB_TYPE_FLOAT:
      absorb_vector<4>(states, vector);
      return true;
    case DUCKDB_TYPE_BIGINT:
    case DUCKDB_TYPE_UBIGINT:
    case DUCKDB_TYPE_DOUBLE:
    case DUCKDB_TYPE_TIME:
    case DUCKDB_TYPE_TIMESTAMP:
    case DUCKDB_TYPE_TIMESTAMP_NS:
    case DUCKDB_TYPE_TIMESTAMP_TZ:
      absorb_vector<8>(states, vector);
      return true;
    case DUCKDB_TYPE_HUGEINT:
    case DUCKDB_TYPE_INTERVAL:
    case DUCKDB_TYPE_UUID:
      absorb_vector<16>(states, vector);
      return true;
    case DUCKDB_TYPE_VARCHAR:
    case DUCKDB_TYPE_BLOB:
      absorb_vector<sizeof(duckdb_string_t), absorb_string>(states, vector);
      return true;
    default:
      return false;
  }
}

void hash_chunk(duckdb_function_info call, duckdb_data_chunk input, duckdb_vector output) {
  const DuckDbApi& api = get_duckdb_api();
  const std::span states(static_cast<std::uint64_t*>(api.vector_get_data(output)),
                         api.data_chunk_get_size(input));
  std::ranges::fill(states, 0);
  for (idx_t column = 0; column < api.data_chunk_get_column_count(input); ++column) {
    if (!absorb_column(states, api.data_chunk_get_vector(input, column))) {
      api.scalar_function_set_error(call, "_drumlin_hash: an argument has an unsupported type");
      return;
    }
  }
  // The hashes are summed, so those of similar rows must have no linear relation.
  for (std::uint64_t& state : states) {
    state = absorb_word(absorb_word(state, 3), 4);
  }
}

/// Whether `absorb_column` supports `type`.
bool is_hashed_natively(const DataType& type) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"VARCHAR", "INTEGER", "BIGINT", "DATE", "TIMESTAMP", "DOUBLE", "BOOLEAN", "TINYINT",
       "SMALLINT", "FLOAT", "UBIGINT", "TIME", "TIMESTAMP_NS", "TIMESTAMP WITH TIME ZONE",
       "HUGEINT", "INTERVAL", "UUID", "BLOB"});
  return std::ranges::contains(names, type.name) ||
         (type.name.starts_with("DECIMAL(") && type.name.ends_with(')'));
}

}  // namespace

void register_row_hash(duckdb_database database) {
  const DuckDbApi& api = get_duckdb_api();
  const DuckDbHandle any_type(api.destroy_logical_type, api.create_logical_type(DUCKDB_TYPE_ANY));
  const DuckDbHandle result_type(api.destroy_logical_type,
                                 api.create_logical_type(DUCKDB_TYPE_BIGINT));
  const DuckDbHandle function(api.destroy_scalar_function, api.create_scalar_function());
  api.scalar_function_set_name(function.get(), function_name);
  api.scalar_function_set_varargs(function.get(), any_type.get());
  api.scalar_function_set_return_type(function.get(), result_type.get());
  api.scalar_function_set_special_handling(function.get());
  api.scalar_function_set_function(function.get(), hash_chunk);
  DuckDbHandle<duckdb_connection> connection(api.disconnect);
  if (api.connect(database, connection.get_address()) != DuckDBSuccess ||
      api.register_scalar_function(connection.get(), function.get()) != DuckDBSuccess) {
    throw Error(fmt::format("cannot register the DuckDB function {}", function_name))
        .with_kind(ErrorKind::Database);
  }
}

std::string render_duckdb_row_hash(std::span<const Column> columns) {
  std::vector<std::string> values;
  for (const Column& column : columns) {
    values.push_back(is_hashed_natively(column.type)
                         ? column.get_quoted_name()
                         : fmt::format("cast({} as varchar)", column.get_quoted_name()));
  }
  return fmt::format("{}({})", function_name, join_strings(values, ", "));
}

}  // namespace drumlin
