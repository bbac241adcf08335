#include "context/name_resolution.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>
#include <unordered_map>

#include "common/files.h"
#include "common/log.h"
#include "context/as_of.h"
#include "context/node_files.h"
#include "context/runtime_config.h"
#include "context/values/column_value.h"
#include "context/values/mapping_methods.h"
#include "context/values/relation_value.h"
#include "project/base_globals.h"
#include "project/environment.h"
#include "value/operations.h"

namespace drumlin {
namespace {

/// Implements `context`, or `builtins` if `with_macros` is false.
class ContextMapping final : public ContextObject {
 public:
  ContextMapping(ContextState& state, bool with_macros)
      : ContextObject(state), with_macros_(with_macros) {}

  std::string_view get_type_name() const override { return "dict"; }
  bool is_mapping() const override { return true; }
  bool contains(const Value& name) override { return !get_item(name).is_undefined(); }
  Cursor make_cursor() override {
    return drumlin::make_cursor(Value::from_strings(list_visible_names(get_state())));
  }

  Value get_item(const Value& name) override {
    if (!name.is_string()) {
      return {};
    }
    return (with_macros_ ? resolve_name : resolve_builtin_name)(get_state(), name.as_string());
  }

  Value get_attribute(std::string_view name) override {
    if (name == "update") {
      return make_bound_method([this](const Arguments& arguments) {
        for (const Value& entries : arguments.positional) {
          get_state().defined_globals.update_entries(to_dict(entries));
        }
        for (const auto& [key, value] : arguments.named) {
          get_state().defined_globals.set_value(key, value);
        }
        return Value::make_none();
      });
    }
    if (name == "setdefault") {
      return make_bound_method([this](const Arguments& arguments) {
        const auto [key, fallback] = arguments.bind_parameters("setdefault", {"key", "default"}, 1);
        if (!contains(key)) {
          get_state().defined_globals.set_value(key, replace_undefined(fallback));
        }
        return get_item(key);
      });
    }
    return bind_mapping_method(*this, name);
  }

 private:
  bool with_macros_;
};

Value call_render_function(ContextState& state, const Arguments& arguments) {
  const auto [text] = arguments.bind_parameters("render", {"string"});
  return state.context.render_text(text.to_str());
}

Value write_payload(ContextState& state, const Arguments& arguments) {
  const auto [payload] = arguments.bind_parameters("write", {"payload"});
  if (state.node.type == ResourceType::Source || state.node.path.empty()) {
    throw Error("write() requires a node that has a source file; macros and sources have none");
  }
  if (state.is_executing()) {
    write_file(get_node_output_path(state.project, state.node, "run"),
               mask_secrets(payload.to_str()));
  }
  return "";
}

Value reject_python_job(ContextState& /*state*/, const Arguments& /*arguments*/) {
  throw Error("Python models are not supported");
}

Value reject_load_agate_table(ContextState& /*state*/, const Arguments& /*arguments*/) {
  throw Error("load_agate_table() is not supported")
      .with_hint("load the seed with materialization_seed_default(), then query its table");
}

Value copy_hooks(const ContextState& state, std::string_view key) {
  return replace_undefined(state.node.config.get_value(key), List()).make_deep_copy();
}

/// Returns the node's database or schema, or the target's if a macro runs without a node.
Value select_name_part(const ContextState& state, const std::string& node_part,
                       const std::string& target_part) {
  const bool uses_node_part =
      !node_part.empty() && (state.record != nullptr || state.is_executing());
  return to_text_or_none(uses_node_part ? node_part : target_part);
}

Value make_defer_relation(ContextState& state) {
  const Value deferred_relation = state.find_defer_relation(state.node);
  if (!deferred_relation.has_value()) {
    return Value::make_none();
  }
  return make_relation_value({.database = deferred_relation["database"].has_value()
                                              ? deferred_relation["database"].to_str()
                                              : "",
                              .schema = deferred_relation["schema"].to_str(),
                              .identifier = deferred_relation["alias"].to_str(),
                              .quoted = state.project.quoting});
}

Value get_metadata_environment(ContextState& /*state*/) { return read_custom_env_vars(); }

Value copy_target_fields(ContextState& state) {
  return Value(state.project.target.visible).make_deep_copy();
}
Value return_none(ContextState& /*state*/) { return Value::make_none(); }

Value make_api_object(ContextState& state) {
  return Dict{{"Relation", make_relation_class(state.project.quoting)},
              {"Column", make_column_class(state.get_dialect())}};
}

template <ContextFunction function>
Value make_bound_function(ContextState& state) {
  return bind_function(state, function);
}

/// A function such as `ref`, whose `config` attribute also exposes the project's settings to
/// packages.
template <ContextFunction function>
class ResolverFunction final : public ContextObject {
 public:
  using ContextObject::ContextObject;

  static Value make_resolver(ContextState& state) { return make_object<ResolverFunction>(state); }

  std::string_view get_type_name() const override { return "function"; }
  bool is_callable() const override { return true; }
  Value call_object(const Arguments& arguments) override {
    return function(get_state(), arguments);
  }

  Value get_attribute(std::string_view name) override {
    if (name == "config") {
      return make_runtime_config(get_state().project);
    }
    return name == "model" ? resolve_builtin_name(get_state(), name) : Value();
  }
};

using ValueFactory = Value (*)(ContextState&);

const std::unordered_map<std::string_view, ValueFactory>& get_builtin_factories() {
  using S = ContextState;
  static const std::unordered_map<std::string_view, ValueFactory> table = {
      {"ref", ResolverFunction<call_ref_function>::make_resolver},
      {"source", ResolverFunction<call_source_function>::make_resolver},
      {"function", ResolverFunction<resolve_function_ref>::make_resolver},
      {"metric", ResolverFunction<resolve_metric_ref>::make_resolver},
      {"this", make_this_relation},
      {"defer_relation", make_defer_relation},
      {"config", make_config_object},
      {"var", make_var_object},
      {"env_var", make_bound_function<call_env_var_function>},
      {"validation", make_validation_object},
      {"model", build_model_document},
      {"graph", get_graph_document},
      {"selected_resources", get_selected_resources},
      {"store_result", make_bound_function<store_result>},
      {"store_raw_result", make_bound_function<store_raw_result>},
      {"load_result", make_bound_function<load_result>},
      {"exceptions", make_exceptions_object},
      {"try_or_compiler_error", make_bound_function<call_or_raise_compiler_error>},
      {"adapter", make_adapter_object},
      {"_native", make_native_object},
      {drumlin_package, make_drumlin_macros},
      {"api", make_api_object},
      {"column", [](S& state) { return make_column_class(state.get_dialect()); }},
      {"render", make_bound_function<call_render_function>},
      {"write", make_bound_function<write_payload>},
      {"submit_python_job", make_bound_function<reject_python_job>},
      {"load_agate_table", make_bound_function<reject_load_agate_table>},
      {"target", copy_target_fields},
      {"env", copy_target_fields},
      {"sql", return_none},
      {"compiled_code", return_none},
      {"sql_now", [](S& /*state*/) { return Value("now()"); }},
      {"dbt_metadata_envs", get_metadata_environment},
      {"context", [](S& state) { return make_object<ContextMapping>(state, true); }},
      {"builtins", [](S& state) { return make_object<ContextMapping>(state, false); }},
      {"execute", [](S& state) { return Value(state.is_executing()); }},
      {"project_name", [](S& state) { return Value(state.project.get_root_package().name); }},
      {"pre_hooks", [](S& state) { return copy_hooks(state, "pre-hook"); }},
      {"post_hooks", [](S& state) { return copy_hooks(state, "post-hook"); }},
      {"invocation_args_dict",
       [](S& state) { return Value(state.project.invocation.arguments).make_deep_copy(); }},
      {"database",
       [](S& state) {
         return select_name_part(state, state.node.relation.database,
                                 state.project.target.database);
       }},
      {"schema",
       [](S& state) {
         return select_name_part(state, state.node.relation.schema, state.project.target.schema);
       }},
  };
  return table;
}

/// Resolves a name such as `materialization_table_default` to a function that runs the built-in
/// materialization.
Value resolve_builtin_materialization(ContextState& state, std::string_view name) {
  constexpr std::string_view prefix = "materialization_";
  constexpr std::array<std::string_view, 8> kinds = {"view", "table", "incremental", "snapshot",
                                                     "seed", "test",  "unit",        "clone"};
  const std::size_t last_underscore = name.rfind('_');
  if (!name.starts_with(prefix) || last_underscore < prefix.size()) {
    return {};
  }
  const auto* kind =
      std::ranges::find(kinds, name.substr(prefix.size(), last_underscore - prefix.size()));
  const std::string_view adapter = name.substr(last_underscore + 1);
  if (kind == kinds.end() || (adapter != "default" && adapter != state.project.target.type)) {
    return {};
  }
  return bind_function(state, [kind = *kind](ContextState& caller, const Arguments&) {
    if (!caller.builtin_materialization) {
      throw Error(fmt::format("The {} materialization can only be called by another one", kind));
    }
    {
      const ScopedGraphUnlock graph_unlock(caller);
      caller.builtin_materialization(kind);
    }
    const bool builds_relation = kind != "test" && kind != "unit";
    return Value(Dict{{"relations", builds_relation ? List{make_this_relation(caller)} : List()}});
  });
}

}  // namespace

Value resolve_builtin_name(ContextState& state, std::string_view name) {
  if (const Value& cached = state.cached_builtins.get_value(name); !cached.is_undefined()) {
    return cached;
  }
  const auto factory = get_builtin_factories().find(name);
  Value value = factory != get_builtin_factories().end()
                    ? factory->second(state)
                    : resolve_base_global(state.project.invocation, name);
  // Cache mutable values, so that a template sees its own modifications.
  if (value.is_dict() || value.is_list()) {
    state.cached_builtins.set_value(name, value);
  }
  return value.is_undefined() ? resolve_builtin_materialization(state, name) : value;
}

Value resolve_name(ContextState& state, std::string_view name) {
  if (const Value& defined = state.defined_globals.get_value(name); !defined.is_undefined()) {
    return defined;
  }
  Value macro = resolve_macro_or_package(state, name);
  return macro.is_undefined() ? resolve_builtin_name(state, name) : macro;
}

std::vector<std::string> list_visible_names(const ContextState& state) {
  std::set<std::string> names;
  for (const auto& [name, factory] : get_builtin_factories()) {
    names.emplace(name);
  }
  for (const auto& [name, value] : state.defined_globals) {
    names.insert(name.to_str());
  }
  for (const MacroEntry& macro : state.project.macros.get_entries()) {
    names.insert(macro.package);
    if (state.project.macros.find_macro(state.node.package, macro.name) != nullptr) {
      names.insert(macro.name);
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace drumlin
