#include "adapter/connection_prefetch.h"

#include "common/log.h"

namespace drumlin {

std::jthread prefetch_connection(Warehouse& warehouse, const Target& target) {
  const auto should_prefetch = target.adapter->should_prefetch_connection;
  if (should_prefetch == nullptr || !should_prefetch(target)) {
    return {};
  }
  return std::jthread([&warehouse] {
    try {
      warehouse.open_connection();
    } catch (const std::exception& error) {
      emit_event({.level = Level::Debug, .message = error.what()});
    }
  });
}

}  // namespace drumlin
