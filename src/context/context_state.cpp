#include "context/context_state.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "adapter/translation.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

using ContextCallback = std::function<Value(ContextState&, const Arguments&)>;

class BoundFunction final : public ContextObject {
 public:
  BoundFunction(ContextState& state, ContextCallback function)
      : ContextObject(state), function_(std::move(function)) {}

  std::string_view get_type_name() const override { return "function"; }
  bool is_callable() const override { return true; }
  Value call_object(const Arguments& arguments) override {
    return function_(get_state(), arguments);
  }

 private:
  ContextCallback function_;
};

class BoundMembers final : public ContextObject {
 public:
  BoundMembers(ContextState& state, std::string_view type_name, std::span<const Member> members)
      : ContextObject(state), type_name_(type_name), members_(members) {}

  std::string_view get_type_name() const override { return type_name_; }
  Value get_attribute(std::string_view name) override {
    return bind_member(get_state(), members_, name);
  }

 private:
  std::string_view type_name_;
  std::span<const Member> members_;
};

}  // namespace

ScopedGraphUnlock::ScopedGraphUnlock(ContextState& state)
    : state_(state),
      saved_render_depth_(std::exchange(state.render_depth, 0)),
      was_locked_(state.graph_lock.owns_lock()) {
  if (was_locked_) {
    state_.graph_lock.unlock();
  }
}

ScopedGraphUnlock::~ScopedGraphUnlock() {
  state_.render_depth = saved_render_depth_;
  if (was_locked_) {
    state_.lock_run_context();
  }
}

Session* ScopedGraphUnlock::operator->() const {
  if (state_.session == nullptr) {
    throw Error("The warehouse cannot be reached while the project is being parsed")
        .with_hint("put the call inside {% if execute %}");
  }
  return state_.session;
}

Columns NodeContext::State::get_columns(const Relation& relation) {
  return get_source_columns(session->get_dialect(), get_session()->get_columns(relation));
}

const Dialect& NodeContext::State::get_dialect() const {
  return get_source_dialect(is_executing() ? session->get_dialect()
                                           : project.target.adapter->dialect);
}

Value NodeContext::State::find_defer_relation(const Node& subject) const {
  return is_executing() && scope->find_defer_relation ? scope->find_defer_relation(subject)
                                                      : Value();
}

Dict NodeContext::State::get_batch_config() const {
  if (!filter.batch) {
    return {};
  }
  return {{"__dbt_internal_microbatch_event_time_start", make_datetime(filter.batch->start, true)},
          {"__dbt_internal_microbatch_event_time_end", make_datetime(filter.batch->end, true)}};
}

RunContext& NodeContext::State::lock_run_context() {
  needs_graph_lock = true;
  if (!graph_lock.owns_lock()) {
    graph_lock = std::unique_lock(scope->run_context->graph_mutex);
  }
  return *scope->run_context;
}

ContextObject::ContextObject(ContextState& state) {
  if (!state.shared_handle) {
    state.shared_handle = std::make_shared<ContextState*>(&state);
  }
  state_handle_ = state.shared_handle;
}

ContextState& ContextObject::get_state() const {
  if (*state_handle_ == nullptr) {
    throw Error(fmt::format("This {} belongs to a node that has finished", get_type_name()));
  }
  return **state_handle_;
}

Value bind_function(ContextState& state, ContextCallback function) {
  return make_object<BoundFunction>(state, std::move(function));
}

Value bind_member(ContextState& state, std::span<const Member> members, std::string_view name) {
  const auto found = std::ranges::find(members, name, &Member::name);
  return found == members.end() ? Value() : bind_function(state, found->function);
}

Value bind_members(ContextState& state, std::string_view type_name,
                   std::span<const Member> members) {
  return make_object<BoundMembers>(state, type_name, members);
}

}  // namespace drumlin
