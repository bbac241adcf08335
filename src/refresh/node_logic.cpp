#include "refresh/node_logic.h"

#include <fmt/format.h>

#include <array>

#include "compiler/python_model.h"
#include "refresh/node_state.h"

namespace drumlin {
namespace {

/// The macros through which a project can change what a native materialization executes.
constexpr auto relation_macros = std::to_array<std::string_view>(
    {"apply_grants", "create_indexes", "create_table_as", "create_view_as", "get_create_index_sql",
     "get_create_table_as_sql", "get_create_view_as_sql", "persist_docs", "run_hooks"});
constexpr auto snapshot_macros =
    std::to_array<std::string_view>({"snapshot_get_time", "snapshot_hash_arguments"});

void check_overrides(const NodeRun& run, std::span<const std::string_view> macros) {
  for (const std::string_view name : macros) {
    if (run.find_macro_override(name) != nullptr) {
      throw Untrackable{fmt::format("the project overrides the macro {}", name)};
    }
  }
}

/// Returns the SQL in the settings of an incremental model or a snapshot that decides whether it
/// writes any row.
std::vector<std::string> list_setting_expressions(const NodeRun& run) {
  const ModelConfig& config = run.get_config();
  std::vector<std::string> expressions = config.unique_key;
  if (run.node.type == ResourceType::Snapshot) {
    expressions.append_range(config.snapshot.check_columns.value_or(std::vector<std::string>()));
    expressions.push_back(config.snapshot.updated_at.value_or(""));
    expressions.push_back(config.snapshot.valid_to_current);
  } else {
    expressions.append_range(config.incremental.predicates);
    expressions.append_range(config.incremental.merge.update_conditions);
    expressions.append_range(config.incremental.merge.insert_conditions);
    expressions.push_back(config.meta.delete_when.get_value().value_or(""));
  }
  std::erase(expressions, "");
  return expressions;
}

void check_history_settings(const NodeRun& run, const QueryResolver& resolver) {
  const ModelConfig& config = run.get_config();
  if (run.node.type == ResourceType::Snapshot) {
    check_overrides(run, snapshot_macros);
    const std::string& strategy = config.snapshot.strategy;
    const MacroEntry* macro = run.scope.project.macros.find_macro(
        run.node.package, fmt::format("snapshot_{}_strategy", strategy));
    if (strategy.contains('.') || (macro != nullptr && !macro->is_builtin())) {
      throw Untrackable{"it has a custom strategy"};
    }
  } else if (config.incremental.merge.has_custom_clauses) {
    throw Untrackable{"it has merge_clauses"};
  }
  if (const std::vector<std::string> expressions = list_setting_expressions(run);
      !expressions.empty()) {
    resolver.check_expressions(join_strings(expressions, "\n, "));
  }
}

}  // namespace

void check_node_is_trackable(const NodeRun& run, const QueryResolver& resolver) {
  const ModelConfig& config = run.get_config();
  const std::string_view materialization = run.node.get_materialization();
  if (run.scope.project.macros.find_materialization(run.node.package, materialization) != nullptr ||
      (run.node.type == ResourceType::Model && materialization != "table" &&
       materialization != "view" && materialization != "incremental")) {
    throw Untrackable{"it has a custom materialization"};
  }
  if (is_python_model(run.node)) {
    throw Untrackable{"it is a Python model"};
  }
  if (config.has_hooks()) {
    throw Untrackable{"it has hooks"};
  }
  if (config.sql_header) {
    throw Untrackable{"it has a sql_header"};
  }
  if (run.node.type != ResourceType::Test) {
    check_overrides(run, relation_macros);
  }
  if (materialization == "incremental" || run.node.type == ResourceType::Snapshot) {
    check_history_settings(run, resolver);
  }
}

bool sets_relation_properties(const NodeRun& run) {
  const ModelConfig& config = run.get_config();
  return config.has_grants || config.has_indexes || config.persists_docs ||
         config.enforces_contract;
}

std::string hash_node_logic(const NodeRun& run, const std::string& query) {
  const Node& node = run.node;
  const Invocation& invocation = run.get_invocation();
  const ModelConfig& config = run.get_config();
  Dict settings = node.config.get_settings();
  for (const char* key : {"docs", "tags"}) {
    settings.set_value(key, Value::make_none());
  }
  List parts{query,
             node.relation.render_name(),
             Value(std::move(settings)),
             invocation.empty,
             invocation.sample.has_value(),
             run.scope.project.get_root_package().settings.get_value("flags").to_str()};
  if (config.persists_docs || config.enforces_contract) {
    parts.emplace_back(config.persists_docs ? node.description : "");
    parts.emplace_back(node.extra.get_value("constraints").to_str());
    for (const ColumnInfo& column : node.columns) {
      parts.emplace_back(List{column.name, config.persists_docs ? column.description : "",
                              column.data_type.value_or(""), column.quote.value_or(false),
                              Value(column.constraints)});
    }
  }
  for (const ColumnInfo& column : node.columns) {
    if (const Value old_name = column.meta["renamed_from"]; old_name.has_value()) {
      parts.emplace_back(List{column.name, column.quote.value_or(false), old_name});
    }
  }
  return compute_state_hash(Value(std::move(parts)).to_repr());
}

}  // namespace drumlin
