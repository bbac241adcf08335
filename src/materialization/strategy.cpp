#include "materialization/strategy.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "adapter/translation.h"
#include "context/template_values.h"
#include "materialization/overrides.h"
#include "materialization/step_counts.h"
#include "planner/meta_settings.h"
#include "project/setting_parsers.h"

namespace drumlin {
namespace {

/// The macro that dbt's built-in form of each strategy calls for its statement.
constexpr std::array<std::string_view, 6> statement_macros = {
    "", "get_merge_sql", "get_delete_insert_merge_sql", "", "", ""};

std::string get_strategy_macro_name(std::string_view strategy) {
  return fmt::format("get_incremental_{}_sql", replace_substrings(strategy, "+", "_"));
}

void choose_strategy(const Project& project, const Node& node, const std::string& name,
                     IncrementalSettings& settings) {
  const std::initializer_list<std::string_view> built_in = {"append", "merge", "delete+insert",
                                                            "insert_overwrite", "microbatch"};
  const std::string macro_name = get_strategy_macro_name(name);
  const MacroEntry* macro = project.macros.find_macro(node.package, macro_name);
  if (!std::ranges::contains(built_in, name) && macro != nullptr) {
    settings.strategy = Strategy::Custom;
    settings.strategy_override = macro;
    return;
  }
  std::size_t strategy_index = 0;
  try {
    strategy_index = parse_enum_setting("incremental_strategy", name, built_in);
  } catch (Error& error) {
    error.message += fmt::format(
        ": dbt could not find an incremental strategy macro with the name \"{}\"", macro_name);
    throw;
  }
  settings.strategy = static_cast<Strategy>(strategy_index);
  settings.strategy_override = project.macros.find_override(node.package, macro_name);
  if (!statement_macros.at(strategy_index).empty()) {
    settings.statement_override =
        project.macros.find_override(node.package, statement_macros.at(strategy_index));
  }
}

/// Executes the SQL of a user's macro. The counts are estimated from the change in row count, for
/// display only.
RowCounts apply_strategy_macro(NodeRun& run, const IncrementalSettings& settings,
                               const StagedTable& batch, const BatchWrite& write) {
  const Dialect& dialect = run.session.get_dialect();
  const Value& key = run.node.config.get_value("unique_key");
  const Dict arguments{
      {"target_relation", make_relation_value(write.table)},
      {"temp_relation", make_relation_value(batch.relation)},
      {"unique_key", key.has_value() ? key.make_deep_copy() : Value::make_none()},
      {"dest_columns",
       make_column_values(get_source_dialect(dialect), get_source_columns(dialect, write.columns))},
      {"incremental_predicates",
       write.predicates.empty() ? Value::make_none() : Value::from_strings(write.predicates)}};
  List positional_arguments;
  for (const auto& [name, value] : arguments) {
    positional_arguments.push_back(value);
  }
  const std::int64_t previous_row_count = run.session.count_rows(write.table);
  const Value sql =
      settings.strategy_override != nullptr
          ? run.context.call_macro(*settings.strategy_override, {.positional = {arguments}})
          : run.context.call_macro(*settings.statement_override,
                                   {.positional = positional_arguments});
  run.session.get_protocol().prepare_custom_write(sql.to_str());
  const std::int64_t changed =
      execute_source_sql(run.session, sql.to_str(), 0).rows_affected.value_or(0);
  const std::int64_t row_count_change = run.session.count_rows(write.table) - previous_row_count;
  const std::int64_t inserted = std::max<std::int64_t>(row_count_change, 0);
  return {.inserted = inserted,
          .updated = std::max<std::int64_t>(changed - inserted, 0),
          .deleted = inserted - row_count_change};
}

/// Returns `write` restricted to the columns in `overwrite_columns`, if that is set.
BatchWrite with_overwrite_columns(const ModelConfig& config, BatchWrite write) {
  Columns chosen;
  for (const std::string& name : config.incremental.overwrite_columns) {
    chosen.push_back(require_column("overwrite_columns", name, write.columns));
  }
  write.columns = chosen.empty() ? write.columns : chosen;
  return write;
}

void reject_ambiguous_overwrite(Session& session, const ModelConfig& config) {
  if (!config.meta.overwrite.get_value() && !config.incremental.partition_by.empty() &&
      session.get_dialect().get_capabilities().overwrites_whole_table) {
    throw Error(
        "on this warehouse dbt's insert_overwrite replaces every row, whatever partition_by says")
        .with_hint(
            "choose explicitly with meta: {overwrite: partitions} or meta: {overwrite: all}");
  }
}

std::vector<Step> plan_strategy(Session& session, const ModelConfig& config, Strategy strategy,
                                const BatchWrite& write) {
  const Dialect& dialect = session.get_dialect();
  switch (strategy) {
    case Strategy::Merge:
      return plan_merge(dialect, write, config.incremental.merge);
    case Strategy::DeleteInsert:
      return plan_delete_insert(dialect, write);
    case Strategy::InsertOverwrite:
      return plan_overwrite(dialect, with_overwrite_columns(config, write),
                            resolve_partition_key(config, write.columns));
    case Strategy::Microbatch:
      return plan_window_replacement(dialect, write);
    default:
      return plan_append(write);
  }
}

/// Whether a batch with no rows can still change the table.
bool can_empty_batch_change_table(const ModelConfig& config, Strategy strategy) {
  return strategy == Strategy::Microbatch ||
         (strategy == Strategy::Merge && config.incremental.merge.has_custom_clauses) ||
         (strategy == Strategy::InsertOverwrite && get_overwritten_partitions(config).empty());
}

/// Throws if `steps`, planned for an empty batch, would delete every row of a non-empty `table`.
void reject_deleting_all_rows(Session& session, const Relation& table,
                              std::span<const Step> steps) {
  const std::int64_t deleted_count = count_step_changes(session, steps).deleted;
  if (deleted_count > 0 && deleted_count == session.count_rows(table)) {
    throw Error(fmt::format("the batch is empty, and would delete every stored row of {} ({})",
                            table.get_label(), format_count(deleted_count, "row")))
        .with_hint(
            "check the model's inputs and its is_incremental() filter; if an empty table is "
            "correct, set meta: {allow_empty: true}")
        .with_code(ErrorCode::EmptyBatch);
  }
}

void reject_unsupported_deletions(const IncrementalSettings& settings) {
  if (settings.has_macro_override()) {
    throw Error("meta.delete_when cannot be applied by a project's own strategy macro")
        .with_hint("use the built-in merge or delete+insert, or delete the rows in the macro");
  }
  if (settings.strategy == Strategy::Microbatch || settings.keys.key.empty()) {
    throw Error(
        "meta.delete_when requires a unique_key, and incremental_strategy merge or delete+insert")
        .with_hint("set unique_key to the columns by which a row deletes its stored row");
  }
}

}  // namespace

IncrementalSettings read_incremental_settings(const Project& project, Session& session,
                                              const Node& node) {
  const ModelConfig& config = node.config.get_parsed();
  IncrementalSettings settings{.on_schema_change = config.incremental.on_schema_change.get_value(),
                               .predicates = config.incremental.predicates,
                               .allows_empty = config.meta.allows_empty.get_value()};

  const Key key = parse_key(config.unique_key);
  const bool is_default = config.incremental.strategy.empty();
  choose_strategy(project, node,
                  is_default ? std::string(session.get_dialect().get_default_strategy(!key.empty()))
                             : config.incremental.strategy,
                  settings);
  if (const MacroEntry* override_macro =
          is_default
              ? project.macros.find_override(node.package, get_strategy_macro_name("default"))
              : nullptr) {
    settings.strategy_override = override_macro;
  }

  if (constexpr std::string_view flag = "require_batched_execution_for_custom_microbatch_strategy";
      settings.strategy == Strategy::Microbatch && settings.strategy_override != nullptr &&
      !project.get_flag(flag)) {
    throw Error(fmt::format("{}: false is not supported: macro '{}' would run once for each batch",
                            flag, settings.strategy_override->name))
        .with_hint("make the macro write one batch, and remove the flag");
  }

  if (settings.strategy == Strategy::Merge) {
    const std::vector<std::string>& join_columns = config.incremental.merge.join_columns;
    settings.keys =
        make_key_rules(config.meta, join_columns.empty() ? key : parse_key(join_columns),
                       DuplicateKeyPolicy::Reject);
  } else if (settings.strategy == Strategy::DeleteInsert) {
    settings.keys = make_key_rules(
        config.meta, key, is_default ? DuplicateKeyPolicy::Warn : DuplicateKeyPolicy::Allow);
  } else if (settings.strategy == Strategy::InsertOverwrite) {
    reject_ambiguous_overwrite(session, node.config.get_parsed());
  } else if (settings.strategy == Strategy::Microbatch &&
             session.get_dialect().get_capabilities().keyed_microbatches &&
             config.meta.keep_latest_by) {
    settings.keys = make_key_rules(config.meta, key, DuplicateKeyPolicy::Reject);
  }
  settings.keys.delete_when = config.meta.delete_when.get_value();
  if (settings.keys.delete_when) {
    reject_unsupported_deletions(settings);
  }
  return settings;
}

void check_named_columns(const ModelConfig& config, const IncrementalSettings& settings,
                         const Columns& columns) {
  render_key_expressions(settings.keys.key, columns);
  if (settings.strategy == Strategy::Merge) {
    check_merge_columns(config.incremental.merge, columns);
    if (const std::optional<std::string>& order = settings.keys.keep_latest_by) {
      constexpr std::string_view setting = "meta.keep_latest_by";
      require_updated_column(config.incremental.merge, columns, setting,
                             require_column(setting, *order, columns));
    }
  } else if (settings.strategy == Strategy::InsertOverwrite) {
    resolve_partition_key(config, columns);
  }
}

void report_merge_column_names(const ModelConfig& config, Notes& notes,
                               const IncrementalSettings& settings, const Columns& batch,
                               const Columns& stored) {
  if (settings.strategy != Strategy::Merge) {
    return;
  }
  for (Note& warning : check_merge_column_names(config.incremental.merge, batch, stored)) {
    if (!std::ranges::contains(notes, warning)) {
      notes.push_back(std::move(warning));
    }
  }
}

Columns find_optional_columns(const ModelConfig& config, const IncrementalSettings& settings,
                              const Columns& stored) {
  const bool is_builtin_merge = settings.strategy == Strategy::Merge &&
                                !settings.keys.key.empty() && !settings.has_macro_override();
  return is_builtin_merge && settings.on_schema_change == OnSchemaChange::Ignore
             ? find_columns_not_updated(config.incremental.merge, stored)
             : Columns();
}

EvolvedSchema evolve_schema_for_batch(NodeRun& run, const TableWriter& writer,
                                      const IncrementalSettings& settings, const StagedTable& batch,
                                      const Columns& batch_columns) {
  OnSchemaChange policy = settings.on_schema_change;
  if (run.get_invocation().empty && policy == OnSchemaChange::SyncAllColumns) {
    policy = OnSchemaChange::AppendNewColumns;  // A dry run drops no stored values.
  }
  const Relation table = run.node.relation.with_kind(RelationKind::Table);
  const Columns stored = run.session.get_columns(table);
  const ColumnDiff diff = diff_columns(stored, batch_columns);
  reject_old_column_names(run.node, diff);
  reject_batch_overrides(run.scope.project, run.session, run.node, settings, diff);
  report_merge_column_names(run.get_config(), run.outcome.notes, settings, batch_columns, stored);
  const Columns optional_columns =
      diff.removed.empty() ? Columns() : find_optional_columns(run.get_config(), settings, stored);
  EvolvedSchema evolved = writer.evolve_table(run.session, {.table = table,
                                                            .stored_columns = stored,
                                                            .batch = batch.relation,
                                                            .batch_columns = batch_columns,
                                                            .policy = policy,
                                                            .optional_columns = optional_columns});
  run.outcome.notes.append_range(evolved.notes);
  return evolved;
}

std::int64_t count_replaced_rows(Session& session, const std::optional<Relation>& existing) {
  return existing && existing->kind == RelationKind::Table ? session.count_rows(*existing) : 0;
}

void report_lost_rows(Notes& notes, const RowCounts& counts) {
  if (counts.deleted > counts.inserted) {
    notes.emplace_back(fmt::format("the full refresh removed {} more than it inserted",
                                   format_count(counts.deleted - counts.inserted, "row")));
  }
}

RowCounts apply_strategy(NodeRun& run, const TableWriter& writer,
                         const IncrementalSettings& settings, const StagedTable& batch,
                         const BatchWrite& write) {
  if (settings.has_macro_override()) {
    return apply_strategy_macro(run, settings, batch, write);
  }
  const std::vector<Step> steps =
      plan_strategy(run.session, run.get_config(), settings.strategy, write);
  if (batch.row_count == 0 && !can_empty_batch_change_table(run.get_config(), settings.strategy)) {
    return {};
  }
  if (batch.row_count == 0 && settings.strategy != Strategy::Microbatch && !settings.allows_empty) {
    reject_deleting_all_rows(run.session, write.table, steps);
  }
  RowCounts counts = writer.write_rows(run.session, steps);
  if (settings.strategy == Strategy::DeleteInsert && !write.may_have_duplicate_keys) {
    // With one row for each key, a row deleted and inserted again is an update.
    const std::int64_t replaced = std::min(counts.inserted, counts.deleted);
    counts += {.inserted = -replaced, .updated = replaced, .deleted = -replaced};
  }
  return counts;
}

}  // namespace drumlin
