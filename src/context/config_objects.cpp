// Implements `config`, `var`, `env_var` and `validation`.
#include <fmt/format.h>

#include <array>

#include "common/log.h"
#include "context/name_resolution.h"
#include "project/base_globals.h"
#include "value/operations.h"

namespace drumlin {
namespace {

/// Returns true during parsing, when the node's config is incomplete and reading it returns an
/// empty string.
bool is_collecting_config(const ContextState& state) { return state.record != nullptr; }

Value find_meta_setting(const ContextState& state, const std::string& name) {
  return state.node.config.get_value("meta")[name];
}

Value find_config_setting(const ContextState& state, const std::string& name) {
  if (name.starts_with("__dbt_internal_microbatch_") && state.filter.batch) {
    return state.get_batch_config().get_value(name);
  }
  const bool is_hook = name == "pre_hook" || name == "post_hook";
  const Value& value =
      state.node.config.get_value(is_hook ? replace_substrings(name, "_", "-") : name);
  if (value.is_undefined() && !find_meta_setting(state, name).is_undefined()) {
    emit_event(
        {.level = Level::Warn,
         .name = "GetMetaKeyWarning",
         .message = fmt::format("'{0}' is not in the config of {1}, but it is under 'meta': read "
                                "it with config.meta_get('{0}')",
                                name, state.node.unique_id)});
  }
  return value;
}

template <Value (*find)(const ContextState&, const std::string&)>
Value get_setting(ContextState& state, const Arguments& arguments) {
  const auto [name, fallback, validator] =
      arguments.bind_parameters("config.get", {"name", "default", "validator"}, 1);
  if (is_collecting_config(state)) {
    return "";
  }
  Value value =
      replace_undefined(find(state, name.to_str()).make_deep_copy(), replace_undefined(fallback));
  if (validator.has_value() && fallback.has_value()) {
    call_value(validator, {.positional = {value}});
  }
  return value;
}

template <Value (*find)(const ContextState&, const std::string&)>
Value require_setting(ContextState& state, const Arguments& arguments) {
  const auto [name, validator] =
      arguments.bind_parameters("config.require", {"name", "validator"}, 1);
  if (is_collecting_config(state)) {
    return "";
  }
  Value value = find(state, name.to_str()).make_deep_copy();
  if (value.is_undefined()) {
    throw Error(fmt::format("Model '{}' does not define a required config parameter '{}'",
                            state.node.unique_id, name.to_str()));
  }
  if (validator.has_value()) {
    call_value(validator, {.positional = {value}});
  }
  return value;
}

Value record_settings(const ContextState& state, const Dict& settings) {
  if (is_collecting_config(state)) {
    Dict& recorded = state.record->config_calls.emplace_back();
    for (const auto& [name, value] : settings) {
      recorded.set_value(name, value.make_deep_copy());
    }
  }
  return "";
}

Value set_setting(ContextState& state, const Arguments& arguments) {
  const auto [name, value] = arguments.bind_parameters("config.set", {"name", "value"});
  return record_settings(state, {{name, value}});
}

Value should_persist_docs(const ContextState& state, std::string_view part) {
  return !is_collecting_config(state) &&
         state.node.config.get_value("persist_docs")[part].is_truthy();
}

constexpr auto config_members = std::to_array<Member>({
    {"get", get_setting<find_config_setting>},
    {"require", require_setting<find_config_setting>},
    {"meta_get", get_setting<find_meta_setting>},
    {"meta_require", require_setting<find_meta_setting>},
    {"set", set_setting},
    {"persist_relation_docs",
     [](ContextState& state, const Arguments&) { return should_persist_docs(state, "relation"); }},
    {"persist_column_docs",
     [](ContextState& state, const Arguments&) { return should_persist_docs(state, "columns"); }},
});

class ConfigValue final : public ContextObject {
 public:
  using ContextObject::ContextObject;

  std::string_view get_type_name() const override { return "Config"; }
  bool is_callable() const override { return true; }

  Value get_attribute(std::string_view name) override {
    return name == "model" ? resolve_builtin_name(get_state(), name)
                           : bind_member(get_state(), config_members, name);
  }

  Value call_object(const Arguments& arguments) override {
    if (!is_collecting_config(get_state())) {
      return "";
    }
    if (arguments.positional.size() != (arguments.named.empty() ? 1 : 0)) {
      throw Error("Invalid inline model config")
          .with_hint("pass config() either keyword arguments or one dict");
    }
    Dict settings = arguments.named.empty() ? to_dict(arguments.positional.front()) : Dict();
    for (const auto& [name, value] : arguments.named) {
      settings.set_value(name, value);
    }
    for (const std::string_view phase : {"pre", "post"}) {
      if (settings.contains(fmt::format("{}_hook", phase)) &&
          settings.contains(fmt::format("{}-hook", phase))) {
        throw Error(fmt::format("config() is given both {0}_hook and {0}-hook", phase))
            .with_hint("keep one of them, with a list if there are several hooks");
      }
    }
    return record_settings(get_state(), settings);
  }
};

/// Returns the unrendered value of the variable `name`, or undefined if it is not set.
Value find_variable(ContextState& state, const std::string& name) {
  if (const Value& override_value = state.variables.get_value(name);
      !override_value.is_undefined()) {
    return override_value;
  }
  Value value = state.project.get_variable(state.node.package, name).make_deep_copy();
  if (value.is_list() || value.is_dict()) {
    state.variables.set_value(name, value);
  }
  return value;
}

Value has_variable(ContextState& state, const Arguments& arguments) {
  const auto [name] = arguments.bind_parameters("var.has_var", {"var_name"});
  return !find_variable(state, name.to_str()).is_undefined();
}

class VarValue final : public ContextObject {
 public:
  using ContextObject::ContextObject;

  std::string_view get_type_name() const override { return "Var"; }
  bool is_callable() const override { return true; }

  Value get_attribute(std::string_view name) override {
    return name == "has_var" ? bind_function(get_state(), has_variable) : Value();
  }

  Value call_object(const Arguments& arguments) override {
    const auto [name, fallback] = arguments.bind_parameters("var", {"var_name", "default"}, 1);
    Value value = find_variable(get_state(), name.to_str());
    if (value.is_string() && has_template_syntax(value.as_string())) {
      return get_state().context.render_text(value.as_string());
    }
    if (!value.is_undefined()) {
      return value;
    }
    if (arguments.positional.size() + arguments.named.size() > 1) {
      return fallback;
    }
    if (is_collecting_config(get_state())) {
      return Value::make_none();
    }
    throw Error(fmt::format("Required var '{}' not found in config", name.to_str()))
        .with_hint("set it under 'vars' in dbt_project.yml or with --vars, or give a default");
  }
};

/// Implements `validation.any(a, b)`: returns a validator that rejects any other value.
Value make_choice_validator(const Arguments& arguments) {
  return make_function(
      [choices = Value(arguments.positional)](const Arguments& validator_arguments) {
        const auto [value] = validator_arguments.bind_parameters("validator", {"value"});
        if (!contains_item(choices, value)) {
          throw Error(fmt::format("Expected value \"{}\" to be one of {}", value.to_str(),
                                  join_strings(choices.as_strings(), ",")));
        }
        return Value::make_none();
      });
}

}  // namespace

Value make_config_object(ContextState& state) { return make_object<ConfigValue>(state); }

Value make_var_object(ContextState& state) { return make_object<VarValue>(state); }

Value call_env_var_function(ContextState& state, const Arguments& arguments) {
  const auto [name, fallback] = arguments.bind_parameters("env_var", {"var", "default"}, 1);
  if (const Value* override_value = state.env_var_overrides.find_value(name)) {
    return *override_value;
  }
  return call_value(resolve_base_global(state.project.invocation, "env_var"), arguments);
}

Value make_validation_object(ContextState& /*state*/) {
  return Dict{{"any", make_function(make_choice_validator)}};
}

}  // namespace drumlin
