#include "context/node_context.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "context/name_resolution.h"
#include "jinja/source_map.h"
#include "project/model_config.h"
#include "value/operations.h"
#include "value/python/errors.h"

namespace drumlin {
namespace {

/// Bounds the mutual recursion of `var` and `render`. No valid project nests this deeply.
constexpr int max_render_depth = 100;

/// Tracks the render depth for one entry into the node's templates. The outermost scope releases
/// the graph lock.
class ScopedRender {
 public:
  explicit ScopedRender(ContextState& state) : state_(state) {
    if (state_.render_depth >= max_render_depth) {
      throw Error(
          fmt::format("Nested rendering exceeded the maximum depth of {}", max_render_depth))
          .with_hint("look for a variable or a call of render() that refers to itself");
    }
    ++state_.render_depth;
    if (state_.needs_graph_lock) {
      state_.lock_run_context();
    }
  }
  ScopedRender(const ScopedRender&) = delete;
  ScopedRender& operator=(const ScopedRender&) = delete;
  ~ScopedRender() {
    if (--state_.render_depth == 0 && state_.graph_lock.owns_lock()) {
      state_.graph_lock.unlock();
    }
  }

 private:
  ContextState& state_;
};

/// dbt's helper macros for materializations that drumlin implements in C++, each with its
/// materialization.
constexpr auto native_steps = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"build_snapshot_table", "snapshot"},
    {"build_snapshot_staging_table", "snapshot"},
    {"snapshot_staging_table", "snapshot"},
    {"snapshot_merge_sql", "snapshot"},
    {"check_time_data_types", "snapshot"},
    {"create_csv_table", "seed"},
    {"reset_csv_table", "seed"},
    {"load_csv_rows", "seed"},
    {"get_csv_sql", "seed"},
});

std::string format_undefined_name_hint(const ContextState& state, std::string_view name) {
  for (const auto& [step, materialization] : native_steps) {
    if (step == name) {
      return fmt::format("this macro cannot be called directly; call materialization_{}_default()",
                         materialization);
    }
  }
  if (const auto match = find_closest_match(name, list_visible_names(state))) {
    return fmt::format("did you mean '{}'?", *match);
  }
  for (const MacroEntry& macro : state.project.macros.get_entries()) {
    if (macro.name == name) {
      return fmt::format("did you mean '{}.{}'?", macro.package, name);
    }
  }
  return "check its spelling, and run `drumlin deps` if it comes from a package";
}

template <class Action>
auto run_in_render_scope(ContextState& state, const Action& action) {
  const ScopedRender render_scope(state);
  try {
    return action();
  } catch (Error& error) {
    error.kind = error.kind.value_or(ErrorKind::Compilation);
    if (error.hint.empty() && error.code == ErrorCode::UndefinedValue &&
        error.message.contains(describe_undefined_name(state.last_missing_name))) {
      error.hint = format_undefined_name_hint(state, state.last_missing_name);
    }
    throw;
  }
}

Template parse_setting_template(const Node& node, std::string text) {
  return Template(std::make_shared<const Source>(
      Source{.path = node.location.file.empty() ? node.original_file_path : node.location.file,
             .text = std::move(text),
             .first_line = std::max(node.location.line, 1)}));
}

/// Returns whether a test argument is a call such as `ref('orders')`, which is evaluated without
/// `{{ }}`.
bool is_bare_call(std::string_view text) {
  constexpr std::array<std::string_view, 5> functions = {"env_var", "ref", "var", "source", "doc"};
  text = trim_whitespace(text);
  const std::size_t open = text.find('(');
  return open != std::string_view::npos && text.ends_with(')') && open + 2 < text.size() &&
         std::ranges::contains(functions, trim_whitespace(text.substr(0, open)));
}

Value render_test_argument(ContextState& state, const Value& argument) {
  if (argument.is_list()) {
    List items;
    for (const Value& item : argument.as_list()) {
      items.push_back(render_test_argument(state, item));
    }
    return items;
  }
  if (argument.is_dict()) {
    Dict entries;
    for (const auto& [key, item] : argument.as_dict()) {
      entries.set_value(key, render_test_argument(state, item));
    }
    return entries;
  }
  if (!argument.is_string()) {
    return argument;
  }
  const std::string& text = argument.as_string();
  if (is_bare_call(text)) {
    return parse_setting_template(state.node, "{{ " + text + " }}")
        .render_native_value(state.context);
  }
  return has_template_syntax(text)
             ? parse_setting_template(state.node, text).render_native_value(state.context)
             : argument;
}

Value render_test_arguments(ContextState& state, const GenericTest& test) {
  Dict rendered;
  for (const auto& [name, argument] : test.arguments) {
    const bool is_literal = name.is_string() && name.as_string() == "column_name";
    rendered.set_value(
        name, is_literal ? argument.make_deep_copy() : render_test_argument(state, argument));
  }
  return rendered;
}

/// Maps the code of a `node` that is not a template in a file. Generated code, such as that of a
/// generic test, maps to the line that defines the node.
void map_whole_code(const Node& node, SourceMap& source_map) {
  if (const SourcePtr& source = node.plain_source) {
    source_map.add_copied_text(0, source,
                               std::string_view(source->text).substr(node.plain_code_offset));
    return;
  }
  const auto definition =
      std::make_shared<const Source>(node.location.file, "", std::max(node.location.line, 1));
  source_map.add_generated_text(0, definition, definition->text.data());
}

bool has_incremental_target(ContextState& state) {
  const std::optional<Relation> stored = state.get_session()->find_relation(state.node.relation);
  if (!stored || stored->kind != RelationKind::Table) {
    return false;
  }
  const bool has_full_refresh_config = state.node.config.get_parsed().full_refresh.has_value();
  return has_full_refresh_config || state.get_session()->has_rows(*stored);
}

}  // namespace

NodeContext::NodeContext(const Project& project, const Node& node, ParseRecord* record)
    : state_(new State{.context = *this, .project = project, .node = node, .record = record}) {}

NodeContext::NodeContext(const RunScope& scope, const Node& node, Session& session)
    : NodeContext(scope.project, node, nullptr) {
  state_->scope = &scope;
  state_->session = &session;
}

NodeContext::~NodeContext() {
  if (state_->shared_handle) {
    *state_->shared_handle = nullptr;
  }
}

Value NodeContext::lookup_name(std::string_view name) {
  const ScopedRender render_scope(*state_);
  Value value = resolve_name(*state_, name);
  if (value.is_undefined()) {
    state_->last_missing_name = name;
  }
  return value;
}

bool NodeContext::allows_undefined() const { return state_->record != nullptr; }

void NodeContext::define_global(std::string_view name, Value value) {
  if (constexpr std::string_view prefix = "dbt."; name.starts_with(prefix)) {
    name.remove_prefix(prefix.size());
  }
  state_->defined_globals.set_value(name, std::move(value));
}

void NodeContext::set_model_field(std::string_view key, Value value) {
  if (const Value& model = state_->cached_builtins.get_value("model"); model.is_dict()) {
    model.as_dict().set_value(key, value);
  }
  state_->model_additions.set_value(key, std::move(value));
}

void NodeContext::override_variables(Dict vars, Dict env_vars) {
  state_->variables = Value(std::move(vars)).make_deep_copy().as_dict();
  state_->env_var_overrides = std::move(env_vars);
}

void NodeContext::set_input_filter(InputFilter filter) {
  state_->filter = std::move(filter);
  if (const Value& config = state_->cached_builtins.get_value("model")["config"];
      config.is_dict()) {
    config.as_dict().update_entries(state_->get_batch_config());
  }
}

std::string NodeContext::render_node(SourceMap* source_map) {
  const Node& node = state_->node;
  state_->is_rendering_node = true;
  std::string sql = run_in_render_scope(*state_, [&] {
    if (node.generic_test) {
      define_global("_dbt_generic_test_kwargs", render_test_arguments(*state_, *node.generic_test));
    }
    return node.code ? node.code->render_text(*this, node.generic_test ? nullptr : source_map)
                     : render_text(node.raw_code);
  });
  if (source_map != nullptr && (!node.code || node.generic_test)) {
    map_whole_code(node, *source_map);
  }
  state_->is_rendering_node = false;
  return sql;
}

std::string NodeContext::render_text(std::string_view text) {
  if (!has_template_syntax(text)) {
    return std::string(text);
  }
  return run_in_render_scope(*state_, [&] {
    return parse_setting_template(state_->node, std::string(text)).render_text(*this);
  });
}

Value NodeContext::call_macro(const MacroEntry& macro, const Arguments& arguments) {
  return run_in_render_scope(*state_, [&] { return invoke_macro(*state_, macro, arguments); });
}

Value NodeContext::call_macro(std::string_view name, const Arguments& arguments) {
  return run_in_render_scope(*state_, [&] {
    const Value macro = lookup_name(name);
    if (macro.is_undefined()) {
      throw Error(fmt::format("The macro '{}' is undefined", name));
    }
    return drumlin::call_value(macro, arguments);
  });
}

const std::vector<const Node*>& NodeContext::get_ephemeral_parents() const {
  return state_->ephemeral_parents;
}

bool NodeContext::should_full_refresh() const {
  return state_->node.config.get_parsed().should_full_refresh(
      state_->project.invocation.full_refresh);
}

bool NodeContext::is_incremental() {
  if (!state_->incremental) {
    state_->incremental = state_->is_executing() &&
                          state_->node.get_materialization() == "incremental" &&
                          !should_full_refresh() && has_incremental_target(*state_);
  }
  return *state_->incremental;
}

void NodeContext::set_incremental(std::optional<bool> incremental) {
  state_->incremental = incremental;
}

Value NodeContext::get_stored_result(std::string_view name) const {
  return replace_undefined(state_->results.get_value(name));
}

void NodeContext::set_builtin_materialization_handler(
    std::function<void(std::string_view name)> handler) {
  state_->builtin_materialization = std::move(handler);
}

std::string get_ephemeral_cte_name(const Node& node) {
  return "__dbt__cte__" + (node.relation.identifier.empty() ? node.name : node.relation.identifier);
}

}  // namespace drumlin
