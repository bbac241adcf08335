// Implements `exceptions.*`, which templates use to raise errors and warnings.
#include <fmt/format.h>

#include <array>

#include "common/log.h"
#include "context/name_resolution.h"
#include "value/operations.h"

namespace drumlin {
namespace {

template <ErrorKind kind>
Value raise_error(ContextState& /*state*/, const Arguments& arguments) {
  const auto [message, node] = arguments.bind_parameters("exceptions.raise", {"msg", "node"}, 1);
  throw Error(message.to_str()).with_kind(kind);
}

Value raise_warning(ContextState& /*state*/, const Arguments& arguments) {
  const auto [message, node] = arguments.bind_parameters("exceptions.warn", {"msg", "node"}, 1);
  emit_warning("JinjaLogWarning", message.to_str());
  return "";
}

Value raise_missing_config(ContextState& state, const Arguments& arguments) {
  const auto [model, name] = arguments.bind_parameters("missing_config", {"model", "name"});
  throw Error(fmt::format("Model '{}' does not define a required config parameter '{}'",
                          state.node.unique_id, name.to_str()));
}

Value raise_missing_materialization(ContextState& state, const Arguments& arguments) {
  const auto [model, type] =
      arguments.bind_parameters("missing_materialization", {"model", "adapter_type"});
  throw Error(fmt::format("No materialization '{}' was found for adapter {}",
                          state.node.get_materialization(), type.to_str()));
}

Value raise_missing_relation(ContextState& /*state*/, const Arguments& arguments) {
  const auto [relation, model] =
      arguments.bind_parameters("missing_relation", {"relation", "model"}, 1);
  throw Error(fmt::format("Relation {} not found", relation.to_str()));
}

Value raise_wrong_relation_type(ContextState& /*state*/, const Arguments& arguments) {
  const auto [relation, expected, model] =
      arguments.bind_parameters("relation_wrong_type", {"relation", "expected_type", "model"}, 2);
  throw Error(fmt::format("Trying to create {} {}, but it currently exists as a {}",
                          expected.to_str(), relation.to_str(),
                          resolve_attribute(relation, "type").to_str()))
      .with_hint("drop it manually, or run with --full-refresh");
}

Value raise_missing_column_type(ContextState& /*state*/, const Arguments& arguments) {
  const auto [names] = arguments.bind_parameters("column_type_missing", {"column_names"});
  throw Error(fmt::format("A contract needs a data_type for every column; these have none: {}",
                          join_strings(names.as_strings(), ", ")));
}

std::string format_column_list(const Value& columns) {
  std::vector<std::string> parts;
  for (const Value& column : to_list(columns)) {
    parts.push_back(resolve_attribute(column, "name").to_str() + ' ' +
                    resolve_attribute(column, "data_type").to_str());
  }
  return join_strings(parts, ", ");
}

Value raise_contract_error(ContextState& /*state*/, const Arguments& arguments) {
  const auto [declared, actual] =
      arguments.bind_parameters("raise_contract_error", {"yaml_columns", "sql_columns"});
  throw Error(
      fmt::format("This model has an enforced contract that failed: it declares ({}), but "
                  "the query returns ({})",
                  format_column_list(declared), format_column_list(actual)));
}

Value warn_snapshot_types(ContextState& /*state*/, const Arguments& arguments) {
  const auto [snapshot_type, updated_at_type] = arguments.bind_parameters(
      "warn_snapshot_timestamp_data_types", {"snapshot_time_data_type", "updated_at_data_type"});
  emit_warning("SnapshotTimestampWarning",
               fmt::format("The snapshot's times are of type {}, but updated_at is of type {}",
                           snapshot_type.to_str(), updated_at_type.to_str()));
  return "";
}

constexpr auto members = std::to_array<Member>({
    {"raise_compiler_error", raise_error<ErrorKind::Compilation>},
    {"warn", raise_warning},
    {"raise_database_error", raise_error<ErrorKind::Database>},
    {"raise_fail_fast_error", raise_error<ErrorKind::Runtime>},
    {"raise_not_implemented", raise_error<ErrorKind::Runtime>},
    {"raise_dependency_error", raise_error<ErrorKind::Runtime>},
    {"raise_cache_inconsistent", raise_error<ErrorKind::Runtime>},
    {"raise_contract_error", raise_contract_error},
    {"missing_config", raise_missing_config},
    {"missing_materialization", raise_missing_materialization},
    {"missing_relation", raise_missing_relation},
    {"relation_wrong_type", raise_wrong_relation_type},
    {"column_type_missing", raise_missing_column_type},
    {"warn_snapshot_timestamp_data_types", warn_snapshot_types},
});

}  // namespace

Value make_exceptions_object(ContextState& state) {
  return bind_members(state, "exceptions", members);
}

Value call_or_raise_compiler_error(ContextState& /*state*/, const Arguments& arguments) {
  const List& positional = arguments.positional;
  if (positional.size() < 2) {
    throw Error("try_or_compiler_error() takes a message, a function and its arguments");
  }
  try {
    return call_value(positional[1], {.positional = List(positional.begin() + 2, positional.end()),
                                      .named = arguments.named});
  } catch (const Error&) {
    throw Error(positional[0].to_str()).with_kind(ErrorKind::Compilation);
  }
}

}  // namespace drumlin
