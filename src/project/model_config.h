#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/time.h"
#include "project/config.h"
#include "project/parsed_setting.h"

// The typed form of a node's config. Keys and other SQL fragments are kept as the user wrote them.
namespace drumlin {

/// The entries of a mapping, in order.
using StringPairs = std::vector<std::pair<std::string, std::string>>;

enum class OnSchemaChange : std::uint8_t { Ignore, Fail, AppendNewColumns, SyncAllColumns };
enum class BatchSize : std::uint8_t { Hour, Day, Month, Year };
enum class HardDeletes : std::uint8_t { Ignore, Invalidate, NewRecord };
enum class OverwriteScope : std::uint8_t { Partitions, All };

struct Hook {
  std::string sql;  ///< Unrendered.
  bool in_transaction = true;
};

/// The columns that a merge assigns in a matched row.
struct MergeUpdate {
  std::vector<std::string> included_columns;  ///< Empty means all.
  std::vector<std::string> excluded_columns;
  ParsedSetting<StringPairs> expressions;  ///< Column names, each with the SQL of its new value.
  /// False if only the columns of `expressions` are assigned.
  bool copies_batch_columns = true;
};

/// One entry of dbt-duckdb's `merge_clauses`.
struct CustomMergeClause {
  enum class Action : std::uint8_t { Update, Insert, Delete, DoNothing, Error };
  enum class Mode : std::uint8_t { ByName, ByPosition, Star, Explicit };

  Action action = Action::Error;
  Mode mode = Mode::ByName;
  std::string side;  ///< `by`: `source`, `target`, or empty.
  std::vector<std::string> conditions;
  MergeUpdate update;
  std::vector<std::string> insert_columns;
  std::vector<std::string> insert_values;
  std::string error_message;
};

/// The `merge_*` settings.
struct MergeConfig {
  MergeUpdate update;
  std::vector<std::string> update_conditions;
  std::vector<std::string> insert_conditions;
  std::vector<std::string> join_columns;  ///< `merge_on_using_columns`.
  bool has_custom_clauses = false;
  /// Whether `merge_clauses` or a setting of `update` is set.
  bool restricts_updated_columns = false;
  std::vector<CustomMergeClause> when_matched;
  std::vector<CustomMergeClause> when_not_matched;
  /// The first error in `merge_clauses`. It is thrown when the merge statement is planned.
  std::optional<Error> clause_error;
};

/// `partition_by`: a list of columns, or BigQuery's mapping of a field and its granularity.
struct PartitionConfig {
  struct Field {
    std::string name;
    std::optional<std::string> granularity;
  };

  bool empty() const { return columns.empty() && !field; }

  std::vector<std::string> columns;
  std::optional<ParsedSetting<Field>> field;
};

struct BatchSettings {
  BatchSize size = BatchSize::Day;
  Instant begin;
  int lookback = 1;
};

struct IncrementalConfig {
  bool is_microbatch() const { return strategy == "microbatch"; }

  std::string strategy;  ///< Empty for the warehouse's default. May name a user's macro.
  ParsedSetting<OnSchemaChange> on_schema_change;
  std::vector<std::string> predicates;
  MergeConfig merge;
  PartitionConfig partition_by;
  std::vector<std::string> overwrite_columns;
  ParsedSetting<BatchSettings> batches;  ///< Invalid unless `begin` and `batch_size` are set.
};

/// `snapshot_meta_column_names`, as written.
struct MetaColumnNames {
  std::string scd_id = "dbt_scd_id";
  std::string updated_at = "dbt_updated_at";
  std::string valid_from = "dbt_valid_from";
  std::string valid_to = "dbt_valid_to";
  std::string is_deleted = "dbt_is_deleted";
};

struct SnapshotConfig {
  bool uses_check_strategy() const { return strategy.ends_with("check"); }

  std::string strategy;  ///< May have the form `package.name`.
  std::optional<std::string> updated_at;
  std::optional<std::vector<std::string>> check_columns;  ///< `check_cols`; empty for `all`.
  ParsedSetting<HardDeletes> hard_deletes;
  bool sets_both_hard_delete_settings = false;  ///< `hard_deletes` and `invalidate_hard_deletes`.
  std::string valid_to_current;                 ///< Empty for null.
  MetaColumnNames meta_column_names;
};

struct SeedConfig {
  ParsedSetting<StringPairs> column_types;
  std::optional<bool> quote_columns;
};

struct TestConfig {
  bool has_error_severity = true;
  std::string fail_calc;
  std::string warn_if;
  std::string error_if;
  std::optional<std::string> limit;
  bool has_where_filter = false;
  std::optional<bool> store_failures;
  std::optional<std::string> store_failures_as;
};

/// drumlin's settings under `meta`.
struct MetaConfig {
  ParsedSetting<bool> allows_empty;
  ParsedSetting<bool> drops_dependents;
  ParsedSetting<bool> is_policy_exempt;
  ParsedSetting<bool> null_keys_match;
  ParsedSetting<std::optional<OverwriteScope>> overwrite;
  std::optional<std::string> keep_latest_by;
  ParsedSetting<std::optional<std::string>> delete_when;
  ParsedSetting<bool> has_source_history;
  ParsedSetting<std::optional<std::string>> renamed_from;
};

struct AuditConfig {
  std::optional<bool> is_enabled;  ///< `audit`, or else `meta.audit`.
  /// The `repr` of a top-level `audit` that is neither true nor false.
  std::optional<std::string> invalid_value;
};

struct VersionPointerConfig {
  std::optional<bool> is_enabled;
  std::optional<std::string> alias;
};

/// The settings that drumlin itself acts on, for a model, seed, snapshot or test. An adapter parses
/// the settings that only its warehouse has.
struct ModelConfig {
  /// `flag` is the value of `--full-refresh`, which the `full_refresh` setting overrides.
  bool should_full_refresh(bool flag) const { return full_refresh.value_or(flag); }
  bool has_hooks() const { return !pre_hooks.empty() || !post_hooks.empty(); }

  std::optional<bool> full_refresh;
  std::vector<std::string> unique_key;
  std::optional<std::string> event_time;
  std::vector<std::string> cluster_by;
  std::optional<std::string> sql_header;
  std::vector<Hook> pre_hooks;
  std::vector<Hook> post_hooks;
  bool has_grants = false;
  bool has_indexes = false;
  bool persists_docs = false;
  bool persists_column_docs = false;
  bool enforces_contract = false;
  bool aliases_contract_types = true;
  bool continues_on_error = false;

  IncrementalConfig incremental;
  SnapshotConfig snapshot;
  SeedConfig seed;
  TestConfig test;
  MetaConfig meta;
  AuditConfig audit;
  VersionPointerConfig version_pointer;
};

/// Never throws for an invalid setting: see `ParsedSetting`. `Config::get_parsed` caches the
/// result.
ModelConfig parse_model_config(const Config& config);

/// Parses the entry `name` of a node's or a column's `meta`, which must be absent or non-blank
/// text.
ParsedSetting<std::optional<std::string>> parse_meta_text(const Value& meta, std::string_view name);

/// Parses `hard_deletes` (`mode`) and `invalidate_hard_deletes`. Throws for an unknown `mode`.
HardDeletes parse_hard_deletes(const Value& mode, const Value& invalidate);

/// Converts `value`, a datetime or a string, to an instant.
std::optional<Instant> parse_instant_value(const Value& value);

}  // namespace drumlin
