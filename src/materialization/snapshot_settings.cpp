#include "materialization/snapshot_settings.h"

#include <fmt/format.h>

#include <array>

#include "compiler/translated_settings.h"
#include "materialization/overrides.h"
#include "planner/schema_change.h"
#include "planner/snapshot_config.h"
#include "project/setting_parsers.h"
#include "sql/expression.h"
#include "testing/test_support.h"
#include "value/operations.h"

namespace drumlin {
namespace {

std::string read_current_time(NodeRun& run) {
  const Dialect& dialect = run.session.get_dialect();
  const MacroEntry* override_macro = run.find_macro_override("snapshot_get_time");
  if (override_macro == nullptr) {
    return dialect.render_timestamp(get_current_time());
  }
  const std::string expression = translate_setting(
      run.session, "snapshot_get_time", run.context.call_macro(*override_macro, {}).to_str());
  const DataType type = run.session.describe_query("select " + expression).at(0).type;
  const Value text =
      run.session.execute_sql("select " + dialect.render_as_text(expression, type)).get_scalar();
  return dialect.render_from_text(dialect.render_literal(text.to_str()), type);
}

/// Returns the user's macro for `strategy`, which may have the form `package.name`; null for a
/// built-in strategy.
const MacroEntry* find_strategy_macro(const Project& project, const Node& node,
                                      const std::string& strategy) {
  const std::vector<std::string> parts = split_string(strategy, ".");
  const std::string name = fmt::format("snapshot_{}_strategy", parts.back());
  const MacroTable& macros = project.macros;
  const MacroEntry* macro = parts.size() > 1 ? macros.find_in_package(parts.front(), name)
                                             : macros.find_macro(node.package, name);
  if (macro != nullptr && !macro->is_builtin()) {
    return macro;
  }
  parse_enum_setting("strategy", parts.front() == builtin_package ? parts.back() : strategy,
                     {"check", "timestamp"});
  return nullptr;
}

void read_custom_strategy(const ModelConfig& config, NodeContext& context, const MacroEntry& macro,
                          bool table_exists, SnapshotSettings& settings) {
  const Value model = context.lookup_name("model");
  const Value strategy_result =
      context.call_macro(macro, {.positional = {model, history_alias, source_alias,
                                                resolve_item(model, "config"), table_exists}});
  for (const std::string_view key : {"unique_key", "updated_at", "row_changed", "scd_id"}) {
    if (!strategy_result[key].has_value()) {
      throw Error(fmt::format("macro {} must return a dict with '{}'", macro.name, key));
    }
  }
  settings.keys = make_key_rules(config.meta, parse_key_value(strategy_result["unique_key"]),
                                 DuplicateKeyPolicy::Reject);
  settings.hard_deletes = parse_hard_deletes(strategy_result["hard_deletes"],
                                             strategy_result["invalidate_hard_deletes"]);
  settings.updated_at = strategy_result["updated_at"].to_str();
  settings.scd_id = strategy_result["scd_id"].to_str();
  settings.custom_row_changed = strategy_result["row_changed"].to_str();
}

void read_builtin_strategy(NodeRun& run, SnapshotSettings& settings) {
  const ModelConfig& config = run.get_config();
  const SnapshotConfig& snapshot = config.snapshot;
  if (snapshot.sets_both_hard_delete_settings) {
    throw Error("the snapshot sets both hard_deletes and invalidate_hard_deletes")
        .with_hint("keep hard_deletes");
  }
  settings.keys =
      make_key_rules(config.meta, parse_key(config.unique_key), DuplicateKeyPolicy::Reject);
  settings.hard_deletes = snapshot.hard_deletes.get_value();
  if (snapshot.uses_check_strategy()) {
    reject_macro_overrides(run.scope.project, run.node,
                           {"snapshot_check_all_get_existing_columns"});
    if (!snapshot.check_columns) {
      throw Error("the check strategy needs check_cols")
          .with_hint("list the columns, or write 'all'");
    }
    settings.check_cols = parse_key(*snapshot.check_columns);
  } else if (!snapshot.updated_at) {
    throw Error("the timestamp strategy needs updated_at");
  }
  settings.updated_at = snapshot.updated_at.value_or(settings.current_time);
  std::vector<std::string> hashed;
  for (const KeyPart& part : settings.keys.key) {
    hashed.push_back(part.source_text);
  }
  hashed.push_back(settings.updated_at);
  settings.scd_id = render_snapshot_hash(run.context, hashed);
}

void translate_snapshot_settings(NodeRun& run, const std::string& query,
                                 SnapshotSettings& settings) {
  Session& session = run.session;
  const Columns columns = session.describe_query(query);
  const std::array<ExpressionInput, 1> source = {{{.columns = columns}}};
  settings.keys.key = translate_key(session, "unique_key", settings.keys.key, columns);
  if (settings.check_cols) {
    settings.check_cols =
        translate_select_list(session, "check_cols", *settings.check_cols, columns);
  }
  if (settings.updated_at != settings.current_time) {
    settings.updated_at = translate_time_setting(session, "updated_at", settings.updated_at,
                                                 parenthesize_query(query), columns);
  }
  settings.scd_id = translate_setting(session, "the snapshot's id", settings.scd_id, source);
  settings.valid_to_current =
      translate_setting(session, "dbt_valid_to_current", settings.valid_to_current);
  const Columns stored = session.get_columns(run.node.relation);
  if (settings.custom_row_changed && !stored.empty()) {
    Columns history_columns = stored;
    history_columns.append_range(diff_columns(stored, columns).added);
    const std::array<ExpressionInput, 2> versions = {
        {{history_alias, history_columns}, {source_alias, columns}}};
    settings.custom_row_changed =
        translate_setting(session, "row_changed", *settings.custom_row_changed, versions);
  }
}

}  // namespace

SnapshotSettings read_snapshot_settings(NodeRun& run, const std::string& query, bool table_exists) {
  reject_snapshot_overrides(run.scope.project, run.node, table_exists);
  const SnapshotConfig& config = run.get_config().snapshot;
  SnapshotSettings settings{
      .meta = make_meta_columns(config.meta_column_names, run.session.get_dialect()),
      .valid_to_current = config.valid_to_current,
      .current_time = read_current_time(run)};
  if (const MacroEntry* macro = find_strategy_macro(run.scope.project, run.node, config.strategy)) {
    read_custom_strategy(run.get_config(), run.context, *macro, table_exists, settings);
  } else {
    read_builtin_strategy(run, settings);
  }
  if (settings.keys.key.empty()) {
    throw Error("a snapshot needs a unique_key");
  }
  if (is_translating(run.session)) {
    translate_snapshot_settings(run, query, settings);
  }
  return settings;
}

std::string render_snapshot_hash(NodeContext& context,
                                 const std::vector<std::string>& expressions) {
  return context
      .call_macro("snapshot_hash_arguments", {.positional = {Value::from_strings(expressions)}})
      .to_str();
}

std::string render_current_time_as(const SnapshotSettings& settings, const Dialect& dialect,
                                   const DataType& type) {
  if (type.has_time_zone &&
      settings.current_time.ends_with(fmt::format(" as {})", dialect.get_timestamp_type()))) {
    // The current time is in UTC, but a plain cast would interpret it in the session's time zone.
    return dialect.render_utc_as_zoned(settings.current_time, type);
  }
  if (type.category == TypeCategory::Timestamp || type.category == TypeCategory::Text) {
    return fmt::format("cast({} as {})", settings.current_time, type);
  }
  return type.is_number() ? fmt::format("cast(null as {})", type) : settings.current_time;
}

}  // namespace drumlin
