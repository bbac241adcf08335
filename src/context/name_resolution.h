#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "context/context_state.h"

// The implementations of a node context's global names, grouped by source file.
namespace drumlin {

// name_resolution.cpp
/// Resolves `name` as `builtins` does, ignoring macros. Returns undefined if it is unknown.
Value resolve_builtin_name(ContextState& state, std::string_view name);
/// Resolves `name` as a defined global, a macro, a package or a built-in name, in that order.
Value resolve_name(ContextState& state, std::string_view name);
/// Lists every name that `resolve_name` resolves, except those of `resolve_base_global`.
std::vector<std::string> list_visible_names(const ContextState& state);

// macro_values.cpp
Value invoke_macro(ContextState& state, const MacroEntry& macro, const Arguments& arguments);
/// Resolves an unqualified `name` to a macro or a package. Returns undefined if it is neither.
Value resolve_macro_or_package(ContextState& state, std::string_view name);
Value dispatch_macro(ContextState& state, const Arguments& arguments);

// references.cpp
Value call_ref_function(ContextState& state, const Arguments& arguments);
Value call_source_function(ContextState& state, const Arguments& arguments);
Value resolve_function_ref(ContextState& state, const Arguments& arguments);
Value resolve_metric_ref(ContextState& state, const Arguments& arguments);
Value make_this_relation(ContextState& state);

// config_objects.cpp
Value make_config_object(ContextState& state);
Value make_var_object(ContextState& state);
Value call_env_var_function(ContextState& state, const Arguments& arguments);
Value make_validation_object(ContextState& state);

// manifest_documents.cpp
Value build_model_document(ContextState& state);
Value get_graph_document(ContextState& state);
Value get_selected_resources(ContextState& state);

// statement_results.cpp
/// Returns the response object that `adapter.execute` returns with the result table.
Value make_response_value(const Value& message, const Value& code, const Value& rows_affected,
                          std::string_view query_id = {});
Value store_result(ContextState& state, const Arguments& arguments);
Value store_raw_result(ContextState& state, const Arguments& arguments);
Value load_result(ContextState& state, const Arguments& arguments);

// exceptions.cpp
Value make_exceptions_object(ContextState& state);
Value call_or_raise_compiler_error(ContextState& state, const Arguments& arguments);

// adapter_object.cpp
Value make_adapter_object(ContextState& state);

// native_object.cpp
/// Returns `_native`, the C++ functions that the built-in macros call.
Value make_native_object(ContextState& state);

}  // namespace drumlin
