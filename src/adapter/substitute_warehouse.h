#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "adapter/warehouse.h"

namespace drumlin {

/// Replaces a target's warehouse where that must not be reached. It has the target's `dialect`, and
/// its connections come from `open_connection`, which may throw.
class SubstituteWarehouse final : public Warehouse {
 public:
  using ConnectionFactory = std::function<std::unique_ptr<Connection>()>;

  SubstituteWarehouse(const Dialect& dialect, ConnectionFactory open_connection)
      : dialect_(dialect), open_connection_(std::move(open_connection)) {}

  const Dialect& get_dialect() const override { return dialect_; }
  std::unique_ptr<Connection> open_connection() override { return open_connection_(); }

 private:
  const Dialect& dialect_;
  ConnectionFactory open_connection_;
};

}  // namespace drumlin
