#pragma once

#include <functional>
#include <optional>
#include <string>

#include "compiler/node_run.h"

// The phases and operations that all materializations share.
namespace drumlin {

class CompiledQuery;

/// Runs the pre-hooks, `build`, grants, `persist_docs` and the post-hooks in one transaction. Hooks
/// with `transaction: false` run outside it.
void run_with_hooks(NodeRun& run, RelationKind kind, const std::function<void()>& build);

/// Selects the phases that one transaction runs around `build`, for a node that uses several
/// transactions.
struct Phases {
  bool runs_pre_hooks = true;
  bool runs_post_hooks = true;
};
void run_phases(NodeRun& run, RelationKind kind, Phases phases, const std::function<void()>& build);

/// Applies `grants` and `persist_docs` to the node's relation. `previous_relation` is its state
/// before the build.
void apply_grants_and_docs(NodeRun& run, RelationKind kind,
                           const std::optional<Relation>& previous_relation);

/// Returns the node's stored relation, if it exists. Throws if drumlin wrote it as a snapshot, so
/// call this before replacing anything.
std::optional<Relation> find_replaceable_relation(const RunScope& scope, Session& session,
                                                  const Node& node);

/// Validates the new table `built`. If it throws, the old table is preserved.
using TableVerifier = std::function<void(const Relation& built, std::int64_t rows)>;
/// Replaces `existing` with a table of the rows of `query`, enforcing the node's contract if it has
/// one. Returns the row count, which for a `table` model is valid only with `counts_created_rows`.
/// `definition` supplies the constraints of a table without a contract.
std::int64_t replace_table(NodeRun& run, const std::optional<Relation>& existing,
                           const std::string& query, const TableVerifier& verify = {},
                           TableDefinition definition = {});

void replace_view(NodeRun& run, const std::optional<Relation>& existing, const std::string& query);

/// Throws if a type in the node's contract would round or truncate a value of `staged`.
void reject_lossy_contract_values(Session& session, const Node& node, const Relation& staged);

/// Copies the rows of `query` into the node's temporary table. If counting them requires a query,
/// that query also fills `reported_columns`, but without the lengths of text types.
StagedTable stage_batch(NodeRun& run, const std::string& query,
                        Columns* reported_columns = nullptr);

/// Returns `query` ordered by `cluster_by`, if the warehouse does not cluster rows itself.
std::string render_clustered_query(Session& session, const ModelConfig& config, Notes& notes,
                                   const std::string& query);

/// Returns a query with the columns of `query` and no rows.
std::string render_empty_query(const std::string& query);

/// Returns the executable form of `compiled`, which selects no rows under `--empty`.
std::string render_batch_query(const NodeRun& run, const CompiledQuery& compiled);

}  // namespace drumlin
