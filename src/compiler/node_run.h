#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adapter/session.h"
#include "common/note.h"
#include "common/time.h"
#include "context/node_context.h"
#include "project/model_config.h"
#include "sql/row_counts.h"

namespace drumlin {

enum class Status : std::uint8_t {
  Success,
  Error,
  Skipped,
  PartialSuccess,
  NoOp,
  Pass,
  Warn,
  Fail,
  RuntimeError,
};

/// Returns dbt's name for `status`: `success`, `partial success`, `no-op`.
std::string_view get_status_name(Status status);

/// How much of a node's work was done.
enum class RefreshKind : std::uint8_t { None, Reused, Incremental, Full };

/// Returns the value of `adapter_response.refresh`. Empty for None.
std::string_view get_refresh_kind_name(RefreshKind kind);

/// The batches of a microbatch model that committed, and those that did not.
struct BatchResults {
  std::vector<TimeWindow> successful;
  std::vector<TimeWindow> failed;
};

/// The result of running one node.
struct Outcome {
  Status status = Status::Success;
  std::string message =
      "OK";  ///< Shown in square brackets on the node's result line: `12 inserted, 3 updated`.
  /// Actions that dbt would not take, such as widening a column. Shown with the node's result line.
  Notes notes;
  ErrorCode error_code = ErrorCode::None;
  std::optional<std::int64_t> rows_affected;
  std::optional<RowCounts> row_counts;  ///< Set for an incremental model.
  std::string query_id;                 ///< See `Session::get_main_query_id`.
  std::optional<std::int64_t> failures;
  std::optional<std::string> compiled_code;
  std::optional<Instant> compiled_at;
  std::optional<BatchResults> batches;
  RefreshKind refresh = RefreshKind::None;
  std::string refresh_reason;  ///< Why `refresh` is Full: `its SQL or config changed`.
};

struct Audit;

/// The execution state of one node. The code that runs the node fills `outcome` or throws an Error.
struct NodeRun {
  NodeRun(const RunScope& run_scope, const Node& run_node, Session& run_session)
      : scope(run_scope),
        node(run_node),
        session(run_session),
        context(run_scope, run_node, run_session) {}

  const ModelConfig& get_config() const {
    return translated_config ? *translated_config : node.config.get_parsed();
  }
  const Invocation& get_invocation() const { return scope.project.invocation; }
  /// Returns the user's macro that overrides the built-in macro `name`, or null.
  const MacroEntry* find_macro_override(std::string_view name) const {
    return scope.project.macros.find_override(node.package, name);
  }

  const RunScope& scope;
  const Node& node;
  Session& session;
  NodeContext context;
  Outcome outcome;
  std::string compiled_variant;  ///< The `variant` of the last `compile_node` call.
  /// The translation of `outcome.compiled_code`, if the target translates the project's SQL.
  std::optional<std::string> translated_sql;
  /// The node's config with its SQL expressions translated, if it has any that need translation.
  std::optional<ModelConfig> translated_config;
  /// Under `retry`: the batch results of this microbatch model in the previous run.
  std::optional<BatchResults> previous_batches;
  Audit* audit = nullptr;  ///< The tests that must pass before the node publishes, if any.
};

}  // namespace drumlin
