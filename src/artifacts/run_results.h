#pragma once

#include <filesystem>
#include <span>

#include "artifacts/node_result.h"
#include "artifacts/source_results.h"

namespace drumlin {

inline constexpr const char* run_results_file_name = "run_results.json";

void write_run_results(const Project& project, const RunReport& report);

/// Serialize a result's `timing` and `adapter_response` in the artifact format.
Value serialize_timing(const NodeResult& result);
Value serialize_adapter_response(const NodeResult& result);

/// Serialize and parse a result's `batch_results`.
Value serialize_batch_results(const std::optional<BatchResults>& batches);
std::optional<BatchResults> parse_batch_results(const Value& document);

/// Converts `result` to an element of the `results` variable of `on-run-end` hooks.
Value build_hook_result(const Invocation& invocation, const NodeResult& result,
                        const FreshnessMeasurements& measurements);

}  // namespace drumlin
