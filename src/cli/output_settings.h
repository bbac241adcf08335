#pragma once

#include "cli/command.h"

namespace drumlin {

/// Configures console output and dbt.log from `options`.
void open_logs(const Command& command, const Options& options);

/// Applies `--warn-error` and `warn_error_options`.
void apply_warning_flags(const Options& options);

}  // namespace drumlin
