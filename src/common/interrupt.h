#pragma once

namespace drumlin {

/// Records that SIGINT or SIGTERM was received. Async-signal-safe.
void set_interrupt_flag();
bool is_interrupted();

}  // namespace drumlin
