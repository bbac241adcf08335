#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "compiler/node_run.h"

namespace drumlin {

/// Returns the test's `sql_header` and a newline, if it has one and the project's flags enable it.
std::string get_test_sql_header(const Project& project, const ModelConfig& config);

/// Executes `statement`, source SQL that contains the node's compiled SQL, and adds the source
/// location to any error.
QueryResult execute_with_error_location(NodeRun& run, std::string_view statement);

/// Whether a test may be proved by queries other than its own. A test in an audit must not share a
/// query with other tests, because that result is cached for the run and the audit may be repeated.
bool can_use_test_fast_path(const Session& session);

/// Call after a query has failed. Returns whether the open transaction, if any, can continue. See
/// `Capabilities::error_recovery_setup_sql`.
bool recover_from_query_error(Session& session);

/// Returns the rows and column names of `stored`, a statement result that a macro stored.
QueryResult convert_stored_result(const Value& stored);

/// Throws if the project overrides one of the built-in `macros`, which dbt would call for the node
/// and drumlin does not.
void reject_macro_overrides(const Project& project, const Node& node,
                            std::initializer_list<std::string_view> macros);

}  // namespace drumlin
