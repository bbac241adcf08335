#include "adapters/registry.h"

#include "adapter_headers.inc"

namespace drumlin {

const AdapterRegistry& get_adapter_registry() {
  static const AdapterRegistry registry({
#include "adapter_descriptors.inc"
  });
  return registry;
}

}  // namespace drumlin
