#include "testing/test_support.h"

#include <fmt/format.h>

#include "adapter/translation.h"
#include "compiler/compile_node.h"
#include "value/operations.h"

namespace drumlin {

std::string get_test_sql_header(const Project& project, const ModelConfig& config) {
  constexpr std::string_view flag = "require_sql_header_in_test_configs";
  const std::optional<std::string>& header = config.sql_header;
  const bool applies = project.invocation.arguments.get_value(flag).is_truthy() ||
                       project.get_root_package().settings.get_value("flags")[flag].is_truthy();
  return header && applies ? *header + "\n" : "";
}

QueryResult execute_with_error_location(NodeRun& run, std::string_view statement) {
  try {
    return execute_source_sql(run.session, statement);
  } catch (Error& error) {
    locate_in_compiled_sql(run, statement, error);
    throw;
  }
}

bool can_use_test_fast_path(const Session& session) {
  return session.get_transaction().has_commit_guard()
             ? !session.get_dialect().get_capabilities().shares_test_queries
             : !session.is_in_transaction();
}

bool recover_from_query_error(Session& session) {
  try {
    if (session.is_in_transaction()) {
      session.execute_sql(session.get_dialect().get_capabilities().error_recovery_sql, 0);
    }
    return true;
  } catch (const Error&) {
    return false;
  }
}

QueryResult convert_stored_result(const Value& stored) {
  QueryResult result;
  const Value table = stored.has_value() ? resolve_attribute(stored, "table") : Value();
  if (!table.has_value()) {
    return result;
  }
  for (const Value& name : to_list(resolve_attribute(table, "column_names"))) {
    result.columns.push_back({.name = name.to_str()});
  }
  for (const Value& row : to_list(resolve_attribute(table, "rows"))) {
    result.rows.push_back(to_list(row));
  }
  return result;
}

void reject_macro_overrides(const Project& project, const Node& node,
                            std::initializer_list<std::string_view> macros) {
  for (const std::string_view name : macros) {
    if (const MacroEntry* macro = project.macros.find_override(node.package, name)) {
      throw Error({.file = macro->source->path, .line = macro->block.line},
                  fmt::format("macro '{}' replaces dbt's {}, which drumlin does not call for a {}",
                              macro->name, name, get_resource_type_name(node.type)))
          .with_hint("remove or rename the macro");
    }
  }
}

}  // namespace drumlin
