#include "compiler/node_run.h"

#include <array>
#include <utility>

namespace drumlin {

std::string_view get_status_name(Status status) {
  constexpr std::array<std::string_view, 9> names = {
      "success", "error", "skipped", "partial success", "no-op",
      "pass",    "warn",  "fail",    "runtime error"};
  return names.at(std::to_underlying(status));
}

std::string_view get_refresh_kind_name(RefreshKind kind) {
  constexpr std::array<std::string_view, 4> names = {"", "reused", "incremental", "full"};
  return names.at(std::to_underlying(kind));
}

}  // namespace drumlin
