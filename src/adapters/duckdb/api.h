#pragma once

#include <duckdb.h>

#include <string>
#include <utility>

namespace drumlin {

// clang-format off
#define DRUMLIN_DUCKDB_FUNCTIONS(X) \
  X(open_ext) X(close) X(connect) X(disconnect) X(interrupt) X(free) \
  X(create_config) X(set_config) X(destroy_config) \
  X(query) X(destroy_result) X(result_error) X(result_return_type) X(result_statement_type) \
  X(rows_changed) X(column_count) X(column_name) X(column_logical_type) X(fetch_chunk) \
  X(create_scalar_function) X(destroy_scalar_function) X(register_scalar_function) \
  X(scalar_function_set_name) X(scalar_function_add_parameter) X(scalar_function_set_return_type) \
  X(scalar_function_set_volatile) X(scalar_function_set_function) X(scalar_function_set_error) \
  X(scalar_function_set_extra_info) X(scalar_function_get_extra_info) X(create_logical_type) \
  X(scalar_function_set_varargs) X(scalar_function_set_special_handling) \
  X(data_chunk_get_column_count) \
  X(destroy_data_chunk) X(data_chunk_get_size) X(data_chunk_get_vector) \
  X(vector_get_column_type) X(vector_get_data) X(vector_get_validity) \
  X(list_vector_get_child) X(array_vector_get_child) X(struct_vector_get_child) \
  X(get_type_id) X(destroy_logical_type) X(decimal_width) X(decimal_scale) \
  X(decimal_internal_type) X(enum_internal_type) X(enum_dictionary_value) \
  X(array_type_array_size) X(struct_type_child_count) X(struct_type_child_name) \
  X(string_t_data) X(string_t_length) X(row_count) \
  X(create_date) X(create_time) X(create_time_tz_value) X(create_timestamp) X(create_timestamp_tz) \
  X(create_interval) X(create_bit) X(get_varchar) X(destroy_value) \
  X(connection_get_client_context) X(destroy_client_context) X(client_context_get_catalog) \
  X(destroy_catalog) X(catalog_get_entry) X(catalog_entry_get_type) X(catalog_entry_get_name) \
  X(destroy_catalog_entry)
// clang-format on

/// DuckDB's C functions, without their `duckdb_` prefix.
struct DuckDbApi {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name.
#define DRUMLIN_DECLARE(name) decltype(&duckdb_##name) name = nullptr;
  DRUMLIN_DUCKDB_FUNCTIONS(DRUMLIN_DECLARE)
#undef DRUMLIN_DECLARE
};

/// Loads the library on first use, from `DRUMLIN_DUCKDB_LIBRARY` if that is set.
const DuckDbApi& get_duckdb_api();

/// Owns one of DuckDB's handles.
template <class Handle>
class DuckDbHandle {
 public:
  explicit DuckDbHandle(void (*destroy)(Handle*), Handle handle = {})
      : handle_(handle), destroy_(destroy) {}
  DuckDbHandle(DuckDbHandle&& other) noexcept
      : handle_(std::exchange(other.handle_, {})), destroy_(other.destroy_) {}
  DuckDbHandle& operator=(DuckDbHandle&&) = delete;
  ~DuckDbHandle() { destroy_(&handle_); }

  Handle get() const { return handle_; }
  Handle* get_address() { return &handle_; }

 private:
  Handle handle_;
  void (*destroy_)(Handle*);
};

/// Copies text that DuckDB allocated, and frees it.
std::string take_duckdb_string(char* text);

}  // namespace drumlin
