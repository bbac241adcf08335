#include "adapters/duckdb/integer_collector.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "common/error.h"

namespace drumlin {
namespace {

/// Functions are registered per database, so each connection needs a unique function name.
std::string generate_function_name() {
  static std::atomic<std::size_t> function_count = 0;
  return fmt::format("_drumlin_tap_{}", ++function_count);
}

DuckDbHandle<duckdb_logical_type> make_logical_type(duckdb_type type) {
  return DuckDbHandle(get_duckdb_api().destroy_logical_type,
                      get_duckdb_api().create_logical_type(type));
}

}  // namespace

IntegerCollector::IntegerCollector(duckdb_connection connection)
    : function_name_(generate_function_name()) {
  const DuckDbHandle function(get_duckdb_api().destroy_scalar_function,
                              get_duckdb_api().create_scalar_function());
  get_duckdb_api().scalar_function_set_name(function.get(), function_name_.c_str());
  get_duckdb_api().scalar_function_add_parameter(function.get(),
                                                 make_logical_type(DUCKDB_TYPE_UBIGINT).get());
  get_duckdb_api().scalar_function_set_return_type(function.get(),
                                                   make_logical_type(DUCKDB_TYPE_BOOLEAN).get());
  get_duckdb_api().scalar_function_set_volatile(function.get());
  get_duckdb_api().scalar_function_set_function(function.get(), consume_chunk);
  get_duckdb_api().scalar_function_set_extra_info(
      function.get(), new std::shared_ptr(state_),
      [](void* extra_info) { delete static_cast<std::shared_ptr<State>*>(extra_info); });
  if (get_duckdb_api().register_scalar_function(connection, function.get()) != DuckDBSuccess) {
    throw Error("cannot register the DuckDB function " + function_name_)
        .with_kind(ErrorKind::Database);
  }
}

std::size_t IntegerCollector::collect_values(const Consumer& consume,
                                             const std::function<void()>& query) {
  const auto set_consumer = [&](const Consumer* consumer) {
    const std::scoped_lock lock(state_->mutex);
    state_->consumer = consumer;
    return std::exchange(state_->count, 0);
  };
  set_consumer(&consume);
  try {
    query();
  } catch (...) {
    set_consumer(nullptr);
    throw;
  }
  return set_consumer(nullptr);
}

void IntegerCollector::consume_chunk(duckdb_function_info call, duckdb_data_chunk input,
                                     duckdb_vector output) {
  const std::span values(static_cast<const std::uint64_t*>(get_duckdb_api().vector_get_data(
                             get_duckdb_api().data_chunk_get_vector(input, 0))),
                         get_duckdb_api().data_chunk_get_size(input));
  std::fill_n(static_cast<bool*>(get_duckdb_api().vector_get_data(output)), values.size(), true);
  State& state =
      **static_cast<std::shared_ptr<State>*>(get_duckdb_api().scalar_function_get_extra_info(call));
  try {
    const std::scoped_lock lock(state.mutex);
    if (state.consumer != nullptr) {
      (*state.consumer)(values);
      state.count += values.size();
    }
  } catch (const std::exception& error) {
    get_duckdb_api().scalar_function_set_error(call, error.what());
  }
}

}  // namespace drumlin
