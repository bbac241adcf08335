#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/time.h"
#include "context/run_context.h"
#include "jinja/template.h"
#include "project/manifest.h"
#include "project/project.h"

namespace drumlin {

class Session;

/// The calls that a node's templates made while they were rendered to build the manifest.
struct ParseRecord {
  std::vector<RefCall> refs;
  std::vector<RefCall> functions;
  std::vector<SourceCall> sources;
  std::vector<Dict> config_calls;   ///< The arguments of each `config(...)` call, in order.
  std::vector<std::string> macros;  ///< Unique ids of the macros that the node called directly.
};

/// Restricts the rows that `ref` and `source` read, in addition to `--empty` and `--sample`.
struct InputFilter {
  std::optional<TimeWindow> batch;  ///< Applies to each parent that has an `event_time`.
  /// Renders the condition that selects `window` from `rows`, the SQL for `parent`, by its
  /// `column`. If unset, the column is assumed to be a timestamp.
  std::function<std::string(const Node& parent, const std::string& rows, const std::string& column,
                            TimeWindow window)>
      render_window_condition;
  /// Renders the SQL that replaces `parent`, such as a unit test's fixture.
  std::function<std::string(const Node& parent)> render_substitute;
};

/// The globals of one node's templates. Not thread-safe. Construction is cheap, because each global
/// is created on first lookup.
class NodeContext final : public Globals {
 public:
  /// Creates a context for parsing: `execute` is false and the warehouse is not accessible.
  /// `record` may be null, as it is for the naming macros.
  NodeContext(const Project& project, const Node& node, ParseRecord* record);
  /// Creates a context for compiling and running. A node of type Operation or SqlOperation may ref
  /// any node.
  NodeContext(const RunScope& scope, const Node& node, Session& session);
  ~NodeContext() override;

  Value lookup_name(std::string_view name) override;
  bool allows_undefined() const override;

  /// Adds or replaces a name, such as `results` or `sql`. `package.macro` replaces that macro.
  void define_global(std::string_view name, Value value);
  /// Adds or replaces a key of `model`, such as `compiled_code` or `batch`.
  void set_model_field(std::string_view key, Value value);
  /// Sets values that take precedence in `var` and `env_var`, for a unit test's overrides.
  void override_variables(Dict vars, Dict env_vars);
  void set_input_filter(InputFilter filter);

  /// Renders the node's code. A generic test's arguments are rendered first, as in dbt. If
  /// `source_map` is not null, adds the origin of each part of the text to it.
  std::string render_node(SourceMap* source_map = nullptr);
  /// Renders `text`, which is a setting of the node such as a hook.
  std::string render_text(std::string_view text);

  Value call_macro(const MacroEntry& macro, const Arguments& arguments);
  /// Calls the macro that the unqualified `name` resolves to. Throws if it is undefined.
  Value call_macro(std::string_view name, const Arguments& arguments);

  /// Returns the ephemeral models that `ref` has resolved so far, in order of first use.
  const std::vector<const Node*>& get_ephemeral_parents() const;

  /// Returns the node's `full_refresh` config if it is set, and otherwise the `--full-refresh`
  /// flag.
  bool should_full_refresh() const;
  /// Implements `is_incremental()`. The result is cached, so that the model and its hooks agree.
  /// Returns false for an empty table, unless the config has `full_refresh: false`.
  bool is_incremental();
  /// Overrides the cached result of `is_incremental`. Passing nullopt clears it.
  void set_incremental(std::optional<bool> incremental);

  /// Returns the value of `load_result(name)`: a dict with `response`, `data` and `table`, or none.
  Value get_stored_result(std::string_view name) const;

  /// Sets the handler that runs when a custom materialization calls a built-in one through
  /// `materialization_NAME_default()` or `materialization_NAME_ADAPTER()`.
  void set_builtin_materialization_handler(std::function<void(std::string_view name)> handler);

  struct State;

 private:
  std::unique_ptr<State> state_;
};

/// Returns the name of the common table expression for the ephemeral model `node`.
std::string get_ephemeral_cte_name(const Node& node);

}  // namespace drumlin
