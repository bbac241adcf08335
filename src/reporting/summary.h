#pragma once

#include "artifacts/node_result.h"

// The log lines at the start and end of a run.
namespace drumlin {

/// `Found 5 models, 20 data tests`.
void report_project_size(const Project& project, const Manifest& manifest);

void report_concurrency(const Project& project, std::size_t threads, std::size_t node_count);

/// `Finished running 3 view models in ...`.
void report_duration(const RunReport& run);

/// Each failure and warning in full.
void report_failures_and_warnings(const Project& project, const RunReport& run);

/// Reports the overall status, each failure and warning, and `Done. PASS=...`.
void report_summary(const Project& project, const RunReport& run, bool was_interrupted);

/// Reports that the command cannot continue because of `count` errors with the given
/// `descriptions`.
void report_fatal_error(const std::string& descriptions, std::size_t count = 1);

}  // namespace drumlin
