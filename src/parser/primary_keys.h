#pragma once

#include "project/manifest.h"

namespace drumlin {

/// Sets each model's `infer_primary_key` from its constraints or, if they declare none, from its
/// tests.
void infer_primary_keys(Manifest& manifest);

}  // namespace drumlin
