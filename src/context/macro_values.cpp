#include <fmt/format.h>

#include <algorithm>

#include "context/as_of.h"
#include "context/name_resolution.h"
#include "context/values/mapping_methods.h"
#include "value/operations.h"

namespace drumlin {
namespace {

class MacroValue final : public ContextObject {
 public:
  MacroValue(ContextState& state, const MacroEntry& macro) : ContextObject(state), macro_(macro) {}

  std::string_view get_type_name() const override { return "MacroGenerator"; }
  std::string to_repr() override { return fmt::format("<macro {}>", macro_.unique_id); }
  bool is_callable() const override { return true; }
  Value call_object(const Arguments& arguments) override {
    return invoke_macro(get_state(), macro_, arguments);
  }

  bool is_equal_to(const Value& other) override {
    const auto* macro = other.get_if<MacroValue>();
    return macro != nullptr && &macro->macro_ == &macro_;
  }
  std::size_t compute_hash() override { return std::hash<std::string>()(macro_.unique_id); }

  Value get_attribute(std::string_view name) override {
    if (name == "get_name") {
      return make_bound_method([this](const Arguments&) { return Value(macro_.name); });
    }
    if (name == "macro") {
      return Dict{{"name", macro_.name},
                  {"package_name", macro_.package},
                  {"unique_id", macro_.unique_id},
                  {"macro_sql", macro_.block.full_text}};
    }
    return {};
  }

 private:
  const MacroEntry& macro_;
};

/// Returns the callable for `macro`, or the value that replaces `PACKAGE.NAME` in this context.
Value resolve_macro(ContextState& state, const MacroEntry& macro) {
  if (!state.defined_globals.empty() && !macro.is_builtin()) {
    if (const Value& replacement =
            state.defined_globals.get_value(macro.package + '.' + macro.name);
        !replacement.is_undefined()) {
      return replacement;
    }
  }
  return make_object<MacroValue>(state, macro);
}

/// The macros of one package: the `dbt_utils` of `dbt_utils.star(...)`.
class PackageValue final : public ContextObject {
 public:
  PackageValue(ContextState& state, std::string_view package)
      : ContextObject(state), package_(package) {}

  std::string_view get_type_name() const override { return "dict"; }
  bool is_mapping() const override { return true; }
  bool contains(const Value& name) override { return !find_macro(name.to_str()).is_undefined(); }
  Cursor make_cursor() override {
    return drumlin::make_cursor(Value::from_strings(list_macro_names()));
  }
  std::optional<std::size_t> get_length() override { return list_macro_names().size(); }
  bool is_truthy() override { return true; }

  Value get_attribute(std::string_view name) override {
    Value macro = find_macro(name);
    return macro.is_undefined() ? bind_mapping_method(*this, name) : macro;
  }

  Value get_item(const Value& key) override {
    const std::string name = key.to_str();
    Value macro = find_macro(name);
    if (!macro.is_undefined()) {
      return macro;
    }
    const auto match = find_closest_match(name, list_macro_names());
    return Value::make_undefined(
        fmt::format("The package '{}' has no macro '{}'{}", package_, name,
                    match ? fmt::format("; did you mean '{}'?", *match) : ""));
  }

 private:
  Value find_macro(std::string_view name) const {
    ContextState& context = get_state();
    const bool is_builtin = package_ == builtin_package;
    const MacroEntry* macro = context.project.macros.find_in_package(package_, name);
    if (macro == nullptr &&
        package_ == drumlin_package) {  // A user's package may also have this name.
      return resolve_attribute(make_drumlin_macros(context), name);
    }
    if (macro == nullptr) {
      return is_builtin && name.starts_with("materialization_")
                 ? resolve_builtin_name(context, name)
                 : Value();
    }
    if (is_builtin && context.defined_globals.contains(macro->name)) {
      return context.defined_globals.get_value(macro->name);
    }
    return resolve_macro(context, *macro);
  }

  std::vector<std::string> list_macro_names() const {
    std::vector<std::string> found;
    for (const MacroEntry& macro : get_state().project.macros.get_entries()) {
      if (macro.package == package_) {
        found.push_back(macro.name);
      }
    }
    return found;
  }

  std::string package_;
};

/// Returns whether `name` is the adapter's package name, such as `dbt_duckdb`.
bool is_adapter_package(const Project& project, std::string_view name) {
  constexpr std::string_view prefix = "dbt_";
  return name.starts_with(prefix) && name.substr(prefix.size()) == project.target.type;
}

}  // namespace

Value invoke_macro(ContextState& state, const MacroEntry& macro, const Arguments& arguments) {
  if (state.record != nullptr && state.macro_depth == 0 &&
      !std::ranges::contains(state.record->macros, macro.unique_id)) {
    state.record->macros.push_back(macro.unique_id);
  }
  if (state.is_executing() && state.is_rendering_node && state.macro_depth == 0) {
    state.scope->run_context->runtime_macro_calls.record_call(state.node, macro);
  }
  struct ScopedMacroDepth {
    int& depth;
    ~ScopedMacroDepth() { --depth; }
  };
  const ScopedMacroDepth depth_guard{++state.macro_depth};
  return macro.macro.call_macro(state.context, arguments);
}

Value resolve_macro_or_package(ContextState& state, std::string_view name) {
  const MacroTable& macros = state.project.macros;
  const MacroEntry* macro = macros.find_macro(state.node.package, name);
  if (macro == nullptr || macro->is_builtin()) {
    if (macros.has_package(name)) {
      return make_object<PackageValue>(state, name);
    }
    if (is_adapter_package(state.project, name)) {
      return make_object<PackageValue>(state, builtin_package);
    }
  }
  return macro == nullptr ? Value() : resolve_macro(state, *macro);
}

Value dispatch_macro(ContextState& state, const Arguments& arguments) {
  const auto [macro_name, macro_namespace, packages] = arguments.bind_parameters(
      "adapter.dispatch", {"macro_name", "macro_namespace", "packages"}, 1);
  const std::string& name = macro_name.as_string();
  if (const std::size_t dot = name.find('.'); dot != std::string::npos) {
    throw Error(fmt::format("adapter.dispatch takes a macro's name without a package: '{}'", name))
        .with_hint(fmt::format("write adapter.dispatch('{}', macro_namespace='{}')",
                               name.substr(dot + 1), name.substr(0, dot)));
  }
  if (packages.has_value()) {
    throw Error(fmt::format("adapter.dispatch('{}') no longer takes 'packages'", name))
        .with_hint("pass macro_namespace, and set the order under 'dispatch' in dbt_project.yml");
  }
  const std::string_view scope =
      macro_namespace.has_value() ? std::string_view(macro_namespace.as_string()) : "";
  const MacroEntry* macro = state.project.macros.dispatch_macro(state.node.package, name, scope);
  if (macro == nullptr) {
    throw Error(fmt::format("In dispatch: No macro named '{}' found within namespace: '{}'", name,
                            scope.empty() ? "None" : scope))
        .with_hint(fmt::format("define {0}__{1} or default__{1}", state.project.target.type, name));
  }
  return resolve_macro(state, *macro);
}

}  // namespace drumlin
