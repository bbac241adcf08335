#pragma once

#include "project/node.h"

namespace drumlin {

/// Returns the default config of `type`, with the keys in the manifest's order.
const Dict& get_default_config(ResourceType type);

}  // namespace drumlin
