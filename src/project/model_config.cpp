#include "project/model_config.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "project/setting_parsers.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

/// Accepts one item or a list. A falsy `value` gives no items.
std::vector<std::string> parse_string_list(const Value& value) {
  return value.is_truthy() ? value.as_strings() : std::vector<std::string>();
}

std::optional<std::string> parse_nonempty_string(const Value& value) {
  return value.is_truthy() ? std::optional(value.to_str()) : std::nullopt;
}

std::optional<std::string> parse_optional_string(const Value& value) {
  return value.has_value() ? std::optional(value.to_str()) : std::nullopt;
}

std::optional<bool> parse_optional_flag(const Value& value) {
  return value.has_value() ? std::optional(value.is_truthy()) : std::nullopt;
}

ParsedSetting<StringPairs> parse_string_pairs(const Value& mapping) {
  return defer_parse_error([&] {
    StringPairs pairs;
    if (mapping.has_value()) {
      for (const auto& [key, value] : mapping.as_dict()) {
        pairs.emplace_back(key.to_str(), value.to_str());
      }
    }
    return pairs;
  });
}

std::vector<Hook> parse_hooks(const Value& setting) {
  std::vector<Hook> hooks;
  if (setting.is_list()) {
    for (const Value& hook : setting.as_list()) {
      hooks.push_back(
          {.sql = hook["sql"].to_str(), .in_transaction = hook["transaction"].is_truthy()});
    }
  }
  return hooks;
}

MergeUpdate parse_merge_update(const Value& include, const Value& exclude,
                               const Value& expressions) {
  return {.included_columns = parse_string_list(include),
          .excluded_columns = parse_string_list(exclude),
          .expressions = parse_string_pairs(expressions)};
}

/// Stores an error in `first_error` unless that already has one.
CustomMergeClause parse_merge_clause(const Value& entry, std::optional<Error>& first_error) {
  const Value& update = entry["update"];
  const bool has_expressions = entry["set_expressions"].is_truthy();
  CustomMergeClause clause{
      .side = parse_nonempty_string(entry["by"]).value_or(""),
      .conditions = parse_string_list(entry["condition"]),
      .update = parse_merge_update(update["include"], update["exclude"],
                                   (has_expressions ? entry : update)["set_expressions"]),
      .insert_columns = entry["insert"]["columns"].as_strings(),
      .insert_values = entry["insert"]["values"].as_strings(),
      .error_message = parse_nonempty_string(entry["error_message"]).value_or("")};
  clause.update.copies_batch_columns = !has_expressions;
  try {
    clause.action = static_cast<CustomMergeClause::Action>(
        parse_enum_setting("a merge clause's action", entry["action"].to_str(),
                           {"update", "insert", "delete", "do_nothing", "error"}));
    clause.mode = static_cast<CustomMergeClause::Mode>(parse_enum_setting(
        "a merge clause's mode", parse_optional_string(entry["mode"]).value_or("by_name"),
        {"by_name", "by_position", "star", "explicit"}));
  } catch (Error& error) {
    first_error = std::move(first_error).value_or(std::move(error));
  }
  return clause;
}

/// Stores an error in `first_error` unless that already has one.
std::vector<CustomMergeClause> parse_merge_clauses(const Value& entries,
                                                   std::optional<Error>& first_error) {
  std::vector<CustomMergeClause> clauses;
  try {
    if (entries.is_truthy()) {
      for (const Value& entry : entries.as_list()) {
        clauses.push_back(parse_merge_clause(entry, first_error));
      }
    }
  } catch (Error& error) {
    first_error = std::move(first_error).value_or(std::move(error));
  }
  return clauses;
}

/// Returns an error if `merge_clauses` has no clause, or another `merge_*` setting conflicts with
/// it.
std::optional<Error> find_merge_clauses_error(const Config& config) {
  const Value& clauses = config.get_value("merge_clauses");
  if (!clauses.has_value()) {
    return std::nullopt;
  }
  if (!clauses["when_matched"].is_truthy() && !clauses["when_not_matched"].is_truthy()) {
    return Error(
        "merge_clauses must be a mapping with a list under when_matched or when_not_matched");
  }
  for (const std::string_view setting :
       {"merge_update_condition", "merge_insert_condition", "merge_update_columns",
        "merge_exclude_columns", "merge_update_set_expressions"}) {
    if (config.get_flag(setting)) {
      return Error(fmt::format("the model sets both merge_clauses and {}", setting))
          .with_hint(fmt::format("express {} in merge_clauses instead", setting));
    }
  }
  return std::nullopt;
}

MergeConfig parse_merge_config(const Config& config) {
  const Value& clauses = config.get_value("merge_clauses");
  const Value& include = config.get_value("merge_update_columns");
  const Value& exclude = config.get_value("merge_exclude_columns");
  const Value& expressions = config.get_value("merge_update_set_expressions");
  MergeConfig merge{
      .update = parse_merge_update(include, exclude, expressions),
      .update_conditions = parse_string_list(config.get_value("merge_update_condition")),
      .insert_conditions = parse_string_list(config.get_value("merge_insert_condition")),
      .join_columns = parse_string_list(config.get_value("merge_on_using_columns")),
      .has_custom_clauses = clauses.is_truthy(),
      .restricts_updated_columns = clauses.is_truthy() || include.is_truthy() ||
                                   exclude.is_truthy() || expressions.is_truthy(),
      .clause_error = find_merge_clauses_error(config)};
  merge.when_matched = parse_merge_clauses(clauses["when_matched"], merge.clause_error);
  merge.when_not_matched = parse_merge_clauses(clauses["when_not_matched"], merge.clause_error);
  return merge;
}

PartitionConfig::Field parse_partition_field(const Dict& mapping) {
  for (const auto& [name, value] : mapping) {
    if (value.is_truthy() && name != "field" && name != "data_type" && name != "granularity" &&
        name != "copy_partitions") {
      throw Error(
          fmt::format("partition_by has '{}', which drumlin does not support", name.to_str()))
          .with_hint("give a column, a list of columns, or a field with a granularity");
    }
  }
  return {.name = mapping.get_value("field").to_str(),
          .granularity = parse_optional_string(mapping.get_value("granularity"))};
}

PartitionConfig parse_partition_config(const Value& setting) {
  if (setting.is_dict()) {
    return {.field = defer_parse_error([&] { return parse_partition_field(setting.as_dict()); })};
  }
  return {.columns = parse_string_list(setting)};
}

ParsedSetting<BatchSettings> parse_batch_settings(const Config& config) {
  const Value& begin = config.get_value("begin");
  const Value& size = config.get_value("batch_size");
  // Most nodes set neither, so this error is constructed without the cost of throwing it.
  if (!begin.has_value() || !size.has_value()) {
    return ParsedSetting<BatchSettings>(Error(fmt::format(
        "a microbatch model must set '{}'", begin.has_value() ? "batch_size" : "begin")));
  }
  return defer_parse_error([&] {
    const std::optional<Instant> instant = parse_instant_value(begin);
    if (!instant) {
      throw Error(fmt::format("begin cannot be '{}'", begin.to_str()))
          .with_hint("write a date such as 2026-03-01");
    }
    const Value& lookback = config.get_value("lookback");
    return BatchSettings{.size = static_cast<BatchSize>(parse_enum_setting(
                             "batch_size", size.to_str(), {"hour", "day", "month", "year"})),
                         .begin = *instant,
                         .lookback = lookback.has_value() ? static_cast<int>(std::max<std::int64_t>(
                                                                lookback.as_int(), 0))
                                                          : 1};
  });
}

IncrementalConfig parse_incremental_config(const Config& config) {
  const std::string strategy = config.get_string("incremental_strategy").value_or("");
  return {
      .strategy = strategy == "default" ? "" : strategy,
      .on_schema_change = defer_parse_error([&] {
        return static_cast<OnSchemaChange>(parse_enum_setting(
            "on_schema_change", config.get_string("on_schema_change").value_or("ignore"),
            {"ignore", "fail", "append_new_columns", "sync_all_columns"}));
      }),
      .predicates =
          config.get_value(config.get_flag("predicates") ? "predicates" : "incremental_predicates")
              .as_strings(),
      .merge = parse_merge_config(config),
      .partition_by = parse_partition_config(config.get_value("partition_by")),
      .overwrite_columns = config.get_value("overwrite_columns").as_strings(),
      .batches = parse_batch_settings(config)};
}

MetaColumnNames parse_meta_column_names(const Value& renamed) {
  MetaColumnNames names;
  for (std::string* name :
       {&names.scd_id, &names.updated_at, &names.valid_from, &names.valid_to, &names.is_deleted}) {
    *name = parse_nonempty_string(renamed[*name]).value_or(*name);
  }
  return names;
}

SnapshotConfig parse_snapshot_config(const Config& config) {
  const Value& hard_deletes = config.get_value("hard_deletes");
  const Value& invalidate = config.get_value("invalidate_hard_deletes");
  SnapshotConfig snapshot{
      .strategy = config.get_string("strategy").value_or(""),
      .updated_at = parse_nonempty_string(config.get_value("updated_at")),
      .hard_deletes =
          defer_parse_error([&] { return parse_hard_deletes(hard_deletes, invalidate); }),
      .sets_both_hard_delete_settings = hard_deletes.is_truthy() && invalidate.has_value(),
      .valid_to_current = config.get_string("dbt_valid_to_current").value_or(""),
      .meta_column_names = parse_meta_column_names(config.get_value("snapshot_meta_column_names"))};
  if (const Value& columns = config.get_value("check_cols"); columns.is_truthy()) {
    snapshot.check_columns = columns == "all" ? std::vector<std::string>() : columns.as_strings();
  }
  return snapshot;
}

SeedConfig parse_seed_config(const Config& config) {
  const Value& column_types = config.get_value("column_types");
  return {.column_types = parse_string_pairs(column_types.is_truthy() ? column_types : Value()),
          .quote_columns = parse_optional_flag(config.get_value("quote_columns"))};
}

TestConfig parse_test_config(const Config& config) {
  return {
      .has_error_severity = equals_ignoring_case(config.get_value("severity").to_str(), "error"),
      .fail_calc = config.get_value("fail_calc").to_str(),
      .warn_if = config.get_value("warn_if").to_str(),
      .error_if = config.get_value("error_if").to_str(),
      .limit = config.get_string("limit"),
      .has_where_filter = config.get_flag("where"),
      .store_failures = parse_optional_flag(config.get_value("store_failures")),
      .store_failures_as = config.get_string("store_failures_as")};
}

ParsedSetting<bool> parse_meta_flag(const Value& meta, std::string_view name) {
  const Value& setting = meta[name];
  if (setting.has_value() && !setting.is_bool()) {
    return ParsedSetting<bool>(
        Error(fmt::format("meta.{} must be true or false, not {}", name, setting.to_repr())));
  }
  return setting.is_truthy();
}

MetaConfig parse_meta_config(const Value& meta) {
  return {.allows_empty = parse_meta_flag(meta, "allow_empty"),
          .drops_dependents = parse_meta_flag(meta, "drop_dependents"),
          .is_policy_exempt = parse_meta_flag(meta, "policy_exempt"),
          .null_keys_match = defer_parse_error([&] {
            return parse_enum_setting("meta.null_keys",
                                      parse_optional_string(meta["null_keys"]).value_or("refuse"),
                                      {"refuse", "match"}) == 1;
          }),
          .overwrite = defer_parse_error([&] {
            return parse_optional_string(meta["overwrite"]).transform([](const std::string& scope) {
              return static_cast<OverwriteScope>(
                  parse_enum_setting("meta.overwrite", scope, {"partitions", "all"}));
            });
          }),
          .keep_latest_by = parse_optional_string(meta["keep_latest_by"]),
          .delete_when = parse_meta_text(meta, "delete_when"),
          .has_source_history = parse_meta_flag(meta, "source_history"),
          .renamed_from = parse_meta_text(meta, "renamed_from")};
}

/// Also accepts the strings `true` and `false`, which a template in YAML produces.
std::optional<bool> parse_audit_flag(const Value& value) {
  const std::string word = value.is_bool() || value.is_string() ? to_lower(value.to_str()) : "";
  return word == "true" || word == "false" ? std::optional(word == "true") : std::nullopt;
}

AuditConfig parse_audit_config(const Config& config) {
  const Value& setting = config.get_value("audit");
  if (const std::optional<bool> is_enabled = parse_audit_flag(setting)) {
    return {.is_enabled = is_enabled};
  }
  return {.is_enabled = parse_audit_flag(config.get_value("meta")["audit"]),
          .invalid_value = setting.has_value() ? std::optional(setting.to_repr()) : std::nullopt};
}

}  // namespace

ModelConfig parse_model_config(const Config& config) {
  const Value& contract = config.get_value("contract");
  const Value& persist_docs = config.get_value("persist_docs");
  const Value& pointer = config.get_value("latest_version_pointer");
  return {.full_refresh = parse_optional_flag(config.get_value("full_refresh")),
          .unique_key = parse_string_list(config.get_value("unique_key")),
          .event_time = config.get_string("event_time"),
          .cluster_by = parse_string_list(config.get_value("cluster_by")),
          .sql_header = config.get_string("sql_header"),
          .pre_hooks = parse_hooks(config.get_value("pre-hook")),
          .post_hooks = parse_hooks(config.get_value("post-hook")),
          .has_grants = config.get_flag("grants"),
          .has_indexes = config.get_flag("indexes"),
          .persists_docs = persist_docs.is_truthy(),
          .persists_column_docs = persist_docs["columns"].is_truthy(),
          .enforces_contract = contract["enforced"].is_truthy(),
          .aliases_contract_types = contract["alias_types"] != Value(false),
          .continues_on_error = config.get_value("on_error") == "continue",
          .incremental = parse_incremental_config(config),
          .snapshot = parse_snapshot_config(config),
          .seed = parse_seed_config(config),
          .test = parse_test_config(config),
          .meta = parse_meta_config(config.get_value("meta")),
          .audit = parse_audit_config(config),
          .version_pointer = {.is_enabled = parse_optional_flag(pointer["enabled"]),
                              .alias = parse_nonempty_string(pointer["alias"])}};
}

ParsedSetting<std::optional<std::string>> parse_meta_text(const Value& meta,
                                                          std::string_view name) {
  const Value& setting = meta[name];
  if (setting.has_value() &&
      (!setting.is_string() || trim_whitespace(setting.as_string()).empty())) {
    return ParsedSetting<std::optional<std::string>>(
        Error(fmt::format("meta.{} must be a non-empty string, not {}", name, setting.to_repr())));
  }
  return parse_optional_string(setting);
}

HardDeletes parse_hard_deletes(const Value& mode, const Value& invalidate) {
  if (!mode.is_truthy()) {
    return invalidate.is_truthy() ? HardDeletes::Invalidate : HardDeletes::Ignore;
  }
  return static_cast<HardDeletes>(
      parse_enum_setting("hard_deletes", mode.to_str(), {"ignore", "invalidate", "new_record"}));
}

std::optional<Instant> parse_instant_value(const Value& value) {
  return value.is_string() ? parse_instant(value.as_string()) : to_instant(value);
}

}  // namespace drumlin
