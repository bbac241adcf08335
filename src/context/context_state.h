#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "adapter/session.h"
#include "context/node_context.h"

// The internal state of a NodeContext, for the source files that implement its globals.
namespace drumlin {

using ContextState = NodeContext::State;

/// Releases the graph lock while in scope, so that other nodes' templates can run. See RunContext.
class ScopedGraphUnlock {
 public:
  explicit ScopedGraphUnlock(ContextState& state);
  ScopedGraphUnlock(const ScopedGraphUnlock&) = delete;
  ScopedGraphUnlock& operator=(const ScopedGraphUnlock&) = delete;
  ~ScopedGraphUnlock();

  /// Returns the session, so that `state.get_session()->...` releases the lock for one call.
  Session* operator->() const;
  Session& operator*() const { return *operator->(); }

 private:
  ContextState& state_;
  int saved_render_depth_;
  bool was_locked_;
};

struct NodeContext::State {
  NodeContext& context;
  const Project& project;
  const Node& node;
  ParseRecord* record = nullptr;
  const RunScope* scope = nullptr;  ///< Null while parsing, as is the session.
  Session* session = nullptr;

  Dict defined_globals;  ///< Globals set by the caller, which shadow all other names.
  Dict cached_builtins;  ///< Mutable built-in globals that have been looked up.
  Dict model_additions;
  Dict variables;  ///< Overrides, and this node's copies of lists and dicts.
  Dict env_var_overrides;
  Dict results;
  InputFilter filter;
  std::vector<const Node*> ephemeral_parents;
  std::optional<std::unordered_set<std::string_view>> parent_ids;
  std::optional<bool> incremental;
  std::function<void(std::string_view)> builtin_materialization;

  int render_depth = 0;
  int macro_depth = 0;
  bool is_rendering_node =
      false;  ///< True for the node's code, false for a hook or a materialization.
  std::string last_missing_name;
  bool needs_graph_lock = false;
  std::unique_lock<std::mutex> graph_lock;
  /// The handle through which values access this state, which they may outlive if stored in
  /// `graph`. The pointer is set to null when the context is destroyed.
  std::shared_ptr<State*> shared_handle;

  bool is_executing() const { return scope != nullptr; }
  /// Returns the dialect in which templates write SQL.
  const Dialect& get_dialect() const;
  /// Returns the columns of `relation`, with the types of `get_dialect`.
  Columns get_columns(const Relation& relation);
  /// Returns dbt's `make_defer_relation` dict for `subject`, or an undefined value.
  Value find_defer_relation(const Node& subject) const;
  /// Returns the config keys that hold the current microbatch's window; empty outside a batch.
  Dict get_batch_config() const;
  ScopedGraphUnlock get_session() { return ScopedGraphUnlock(*this); }
  /// Acquires the graph lock and returns the shared cache. Every later render of this node also
  /// acquires the lock.
  RunContext& lock_run_context();
};

/// A template value that needs access to its node's context.
class ContextObject : public Object {
 public:
  explicit ContextObject(ContextState& state);

 protected:
  /// Throws if the node's context has been destroyed.
  ContextState& get_state() const;

 private:
  std::shared_ptr<ContextState*> state_handle_;
};

using ContextFunction = Value (*)(ContextState&, const Arguments&);

struct Member {
  std::string_view name;
  ContextFunction function;
};

/// Returns a template function that calls `function` with `state`.
Value bind_function(ContextState& state,
                    std::function<Value(ContextState&, const Arguments&)> function);
/// Binds the function `name` of `members` to `state`. Returns undefined if there is no such member.
Value bind_member(ContextState& state, std::span<const Member> members, std::string_view name);
/// Returns an object whose attributes are `members`, which must have static storage duration.
Value bind_members(ContextState& state, std::string_view type_name,
                   std::span<const Member> members);

/// Returns `value`, or `fallback` if `value` is undefined.
inline Value replace_undefined(const Value& value, const Value& fallback = Value::make_none()) {
  return value.is_undefined() ? fallback : value;
}

}  // namespace drumlin
