#pragma once

#include <cstddef>
#include <functional>

namespace drumlin {

/// Calls `task(i)` for each i in [0, count), using all available cores. After all calls finish,
/// rethrows the exception of the lowest index that threw, so the reported error is deterministic.
void run_in_parallel(std::size_t count, const std::function<void(std::size_t)>& task);

/// Calls `work(i)` for each i below `count`, each on a separate thread with a stack large enough
/// for nested macros, and joins them. If only some threads can be created, the remaining calls are
/// skipped. `work` must not throw.
void run_workers(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace drumlin
