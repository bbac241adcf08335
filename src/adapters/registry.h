#pragma once

#include "project/adapter_descriptor.h"

namespace drumlin {

/// Returns the registry of every adapter that src/CMakeLists.txt declares.
const AdapterRegistry& get_adapter_registry();

}  // namespace drumlin
