#pragma once

#include "cli/options.h"

namespace drumlin {

/// Fills the invocation's `event_time_start`, `event_time_end` and `sample` from their flags.
void read_time_flags(const Options& options, Invocation& invocation);

}  // namespace drumlin
