#pragma once

#include <memory>

#include "adapter/python_runner.h"
#include "adapter/warehouse.h"

namespace drumlin {

/// Returns a runner whose one child process, started by the first model, opens the files of
/// `warehouse` while each model runs. Both arguments must outlive it.
std::unique_ptr<PythonRunner> make_duckdb_python_runner(Warehouse& warehouse, const Dict& profile);

}  // namespace drumlin
