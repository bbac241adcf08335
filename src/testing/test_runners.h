#pragma once

#include <optional>

#include "compiler/node_run.h"

namespace drumlin {

/// Each compiles and runs the test, and sets the outcome's status, failures and message.
void run_data_test(NodeRun& run);
void run_unit_test(NodeRun& run);

/// Whether `test` will write its failing rows to `test.relation`, whose schema must then exist.
bool should_store_failures(const Node& test, const Invocation& invocation);

/// Compiles a data test under the name `variant`, and returns the query for its failing rows.
std::string compile_failing_rows_query(NodeRun& run, std::string_view variant = "");
/// Replaces the test's relation with the rows of `query`, and commits.
void store_failing_rows(NodeRun& run, const std::string& query);

struct FreshnessResult {
  Instant max_loaded_at;
  Instant snapshotted_at;
};

/// Whether `source` sets `warn_after` or `error_after`.
bool has_freshness_threshold(const Node& source);
/// Measures the source's age and sets the outcome's status: Pass, Warn or Error.
FreshnessResult check_freshness(NodeRun& run);

}  // namespace drumlin
