#pragma once

#include <filesystem>
#include <string>

#include "compiler/node_run.h"

// Preserves a data test's failing rows when the tested table is about to be rolled back.
namespace drumlin {

/// Returns a copy of `test` that stores its failures as a table if `should_store`, else not at all.
Node with_stored_failures(Node test, bool should_store);

/// Writes the rows of `query` to `path` as CSV, up to a row limit. Returns false if it truncated.
bool write_failing_rows(Session& session, const std::string& query,
                        const std::filesystem::path& path);

/// Returns the result of `query` with its original column types and every cell as text.
QueryResult copy_failing_rows(Session& session, const std::string& query);
/// Replaces the test's relation with the rows of `copy`, a result of `copy_failing_rows`.
void store_copied_rows(NodeRun& run, const QueryResult& copy);

}  // namespace drumlin
