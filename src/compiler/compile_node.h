#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/node_run.h"

namespace drumlin {

/// Renders the node, inlines its ephemeral parents (without batch filters, as in dbt), and writes
/// the result under `target/compiled`. Also stores the SQL in `run.outcome`, and in the context as
/// `sql`, `compiled_code` and the corresponding keys of `model`. Each `variant`, such as a batch
/// ID, is written to a separate file. See `render_query` for `source_map`.
std::string compile_source(NodeRun& run, std::string_view variant = "",
                           SourceMap* source_map = nullptr);

/// Calls `compile_source`, and returns the query for the session to execute. See CompiledQuery for
/// a node whose pre-hooks have yet to run.
std::string compile_node(NodeRun& run, std::string_view variant = "");

/// Returns the SQL that `compile_source` would produce, without writing or storing it. If
/// `source_map` is not null, it must be empty, and receives the origin of each offset of the SQL.
std::string render_query(NodeRun& run, SourceMap* source_map = nullptr);

/// Returns `query` preceded by the common table expressions of the ephemeral `models`.
std::string inline_ephemeral_models(const RunScope& scope, Session& session, std::string_view query,
                                    std::span<const Node* const> models);

/// Returns the path that `compile_node` writes when `variant` is empty.
std::filesystem::path get_compiled_path(const Project& project, const Node& node);

/// Writes the statements that build or test the node under `target/run`.
void write_run_file(const Project& project, const Node& node, std::string_view sql,
                    std::string_view variant = "");

/// Maps the location of a database `error` in `statement` to the node's compiled file. Does nothing
/// unless `statement` contains the compiled SQL and the warehouse reported a line.
void locate_in_compiled_sql(const NodeRun& run, std::string_view statement, Error& error);

/// A common table expression.
struct Cte {
  std::string name;
  std::string query;
  const SourceMap* source_map = nullptr;  ///< Of `query`, if known.
};

/// Returns `query` with `ctes` inserted before its existing common table expressions. If
/// `source_map` is not null, it maps `query`, and is updated to map the result.
std::string prepend_ctes(std::string_view query, const std::vector<Cte>& ctes, LexicalRules rules,
                         SourceMap* source_map = nullptr);

}  // namespace drumlin
