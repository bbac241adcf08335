#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "adapters/duckdb/api.h"

namespace drumlin {

/// A SQL function that passes its argument's values to C++. A query that calls it runs on every
/// core, whereas DuckDB streams a result from one core to preserve the row order.
class IntegerCollector {
 public:
  using Consumer = std::function<void(std::span<const std::uint64_t>)>;

  /// Must be called outside a transaction, because a rollback would unregister the function.
  explicit IntegerCollector(duckdb_connection connection);

  /// The function takes a `UBIGINT`, and returns non-null for a non-null argument.
  const std::string& get_function_name() const { return function_name_; }

  /// Calls `query`, and passes the values that the function receives meanwhile to `consume`, from
  /// one thread at a time. Returns the number of values.
  std::size_t collect_values(const Consumer& consume, const std::function<void()>& query);

 private:
  /// Shared with the database, which may outlive the connection.
  struct State {
    std::mutex mutex;
    const Consumer* consumer = nullptr;
    std::size_t count = 0;
  };

  static void consume_chunk(duckdb_function_info call, duckdb_data_chunk input,
                            duckdb_vector output);

  std::string function_name_;
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace drumlin
