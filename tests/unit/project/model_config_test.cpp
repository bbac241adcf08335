#include "project/model_config.h"

#include <gtest/gtest.h>

#include <array>
#include <thread>

#include "yaml_config.h"

namespace drumlin {
namespace {

using Strings = std::vector<std::string>;

ModelConfig parse_yaml_config(std::string_view yaml, ResourceType type = ResourceType::Model) {
  return parse_model_config(make_config(yaml, type));
}

/// Returns an empty string for a valid `setting`.
template <class T>
std::string get_error_message(const ParsedSetting<T>& setting) {
  try {
    setting.get_value();
  } catch (const Error& error) {
    return error.message;
  }
  return "";
}

TEST(ModelConfig, HasDbtDefaults) {
  const ModelConfig model = parse_yaml_config("{}");
  EXPECT_EQ(model.incremental.strategy, "");
  EXPECT_EQ(model.incremental.on_schema_change.get_value(), OnSchemaChange::Ignore);
  EXPECT_TRUE(model.unique_key.empty());
  EXPECT_TRUE(model.aliases_contract_types);
  EXPECT_FALSE(model.enforces_contract);
  EXPECT_FALSE(model.has_hooks());
  EXPECT_FALSE(model.meta.allows_empty.get_value());

  const TestConfig test = parse_yaml_config("{}", ResourceType::Test).test;
  EXPECT_TRUE(test.has_error_severity);
  EXPECT_EQ(test.fail_calc, "count(*)");
  EXPECT_EQ(test.error_if, "!= 0");
  EXPECT_EQ(test.limit, std::nullopt);
}

TEST(ModelConfig, FullRefreshSettingOverridesTheFlag) {
  EXPECT_TRUE(parse_yaml_config("{}").should_full_refresh(true));
  EXPECT_FALSE(parse_yaml_config("{}").should_full_refresh(false));
  EXPECT_FALSE(parse_yaml_config("{full_refresh: false}").should_full_refresh(true));
  EXPECT_TRUE(parse_yaml_config("{full_refresh: true}").should_full_refresh(false));
}

TEST(ModelConfig, ListSettingsAcceptOneItem) {
  EXPECT_EQ(parse_yaml_config("{unique_key: id}").unique_key, Strings{"id"});
  EXPECT_EQ(parse_yaml_config("{unique_key: [a, b]}").unique_key, (Strings{"a", "b"}));
  EXPECT_EQ(parse_yaml_config("{unique_key: ''}").unique_key, Strings());
}

TEST(ModelConfig, ResolvesIncrementalAliases) {
  EXPECT_EQ(parse_yaml_config("{incremental_strategy: default}").incremental.strategy, "");
  EXPECT_EQ(parse_yaml_config("{incremental_predicates: [a]}").incremental.predicates,
            Strings{"a"});
  EXPECT_EQ(
      parse_yaml_config("{incremental_predicates: [a], predicates: [b]}").incremental.predicates,
      Strings{"b"});
}

TEST(ModelConfig, DefersEachErrorToItsOwnSetting) {
  const ModelConfig config = parse_yaml_config(R"({unique_key: id, on_schema_change: sync,
      hard_deletes: purge, column_types: [a], partition_by: {field: day, range: 3},
      meta: {allow_empty: 1, drop_dependents: true, null_keys: skip, overwrite: some}})");
  EXPECT_EQ(get_error_message(config.incremental.on_schema_change),
            "on_schema_change cannot be 'sync'");
  EXPECT_EQ(get_error_message(config.snapshot.hard_deletes), "hard_deletes cannot be 'purge'");
  EXPECT_EQ(get_error_message(config.seed.column_types), "expected dict, got list");
  EXPECT_EQ(get_error_message(config.incremental.partition_by.field.value()),
            "partition_by has 'range', which drumlin does not support");
  EXPECT_EQ(get_error_message(config.meta.allows_empty),
            "meta.allow_empty must be true or false, not 1");
  EXPECT_EQ(get_error_message(config.meta.null_keys_match), "meta.null_keys cannot be 'skip'");
  EXPECT_EQ(get_error_message(config.meta.overwrite), "meta.overwrite cannot be 'some'");
  EXPECT_TRUE(config.meta.drops_dependents.get_value());
  EXPECT_EQ(config.unique_key, Strings{"id"});
}

TEST(ModelConfig, ParsesBatchSettings) {
  const BatchSettings settings =
      parse_yaml_config("{begin: '2026-03-01', batch_size: month, lookback: -2}")
          .incremental.batches.get_value();
  EXPECT_EQ(settings.size, BatchSize::Month);
  EXPECT_EQ(settings.begin, parse_instant("2026-03-01"));
  EXPECT_EQ(settings.lookback, 0);

  for (const auto& [yaml, expected] :
       StringPairs{{"{batch_size: day}", "a microbatch model must set 'begin'"},
                   {"{begin: '2026-03-01'}", "a microbatch model must set 'batch_size'"},
                   {"{begin: soon, batch_size: day}", "begin cannot be 'soon'"},
                   {"{begin: '2026-03-01', batch_size: week}", "batch_size cannot be 'week'"}}) {
    EXPECT_EQ(get_error_message(parse_yaml_config(yaml).incremental.batches), expected);
  }
}

TEST(ModelConfig, ParsesMergeClauses) {
  const MergeConfig merge = parse_yaml_config(R"({merge_clauses: {
      when_matched: [{action: update, mode: explicit, condition: a > 1, update: {exclude: b}},
                     {action: update, set_expressions: {c: c + 1}}],
      when_not_matched: [{action: delete, by: source}]}})")
                                .incremental.merge;
  EXPECT_FALSE(merge.clause_error.has_value());
  ASSERT_EQ(merge.when_matched.size(), 2);
  EXPECT_EQ(merge.when_matched[0].mode, CustomMergeClause::Mode::Explicit);
  EXPECT_EQ(merge.when_matched[0].conditions, Strings{"a > 1"});
  EXPECT_EQ(merge.when_matched[0].update.excluded_columns, Strings{"b"});
  EXPECT_TRUE(merge.when_matched[0].update.copies_batch_columns);
  EXPECT_EQ(merge.when_matched[1].update.expressions.get_value(), (StringPairs{{"c", "c + 1"}}));
  EXPECT_FALSE(merge.when_matched[1].update.copies_batch_columns);
  ASSERT_EQ(merge.when_not_matched.size(), 1);
  EXPECT_EQ(merge.when_not_matched[0].action, CustomMergeClause::Action::Delete);
  EXPECT_EQ(merge.when_not_matched[0].side, "source");
}

TEST(ModelConfig, KeepsTheFirstMergeClauseError) {
  for (const auto& [yaml, expected] : StringPairs{
           {"{merge_clauses: [a]}",
            "merge_clauses must be a mapping with a list under when_matched or when_not_matched"},
           {"{merge_clauses: {when_matched: update}}", "expected list, got str"},
           {"{merge_clauses: {when_matched: [{action: upsert}, {action: drop}]}}",
            "a merge clause's action cannot be 'upsert'"},
           {"{merge_clauses: {when_matched: [{action: upsert}]}, merge_update_columns: a}",
            "the model sets both merge_clauses and merge_update_columns"}}) {
    EXPECT_EQ(parse_yaml_config(yaml).incremental.merge.clause_error.value_or(Error("")).message,
              expected);
  }
}

TEST(ModelConfig, ParsesSnapshotSettings) {
  const auto parse_snapshot = [](std::string_view yaml) {
    return parse_yaml_config(yaml, ResourceType::Snapshot).snapshot;
  };
  EXPECT_EQ(parse_snapshot("{}").check_columns, std::nullopt);
  EXPECT_EQ(parse_snapshot("{check_cols: all}").check_columns, Strings());
  EXPECT_EQ(parse_snapshot("{check_cols: [all]}").check_columns, Strings{"all"});
  EXPECT_EQ(parse_snapshot("{invalidate_hard_deletes: true}").hard_deletes.get_value(),
            HardDeletes::Invalidate);
  EXPECT_TRUE(parse_snapshot("{hard_deletes: ignore, invalidate_hard_deletes: false}")
                  .sets_both_hard_delete_settings);
  const MetaColumnNames names =
      parse_snapshot("{snapshot_meta_column_names: {dbt_valid_to: ended_at}}").meta_column_names;
  EXPECT_EQ(names.valid_to, "ended_at");
  EXPECT_EQ(names.valid_from, "dbt_valid_from");
}

TEST(ModelConfig, TopLevelAuditOverridesMetaIfValid) {
  EXPECT_EQ(parse_yaml_config("{audit: 'False', meta: {audit: true}}").audit.is_enabled, false);
  const AuditConfig audit = parse_yaml_config("{audit: daily, meta: {audit: true}}").audit;
  EXPECT_EQ(audit.is_enabled, true);
  EXPECT_EQ(audit.invalid_value, "'daily'");
}

TEST(ParsedConfig, IsInvalidatedBySetValueAndNotSharedWithCopies) {
  const Config original = make_config("{unique_key: a}");
  EXPECT_EQ(original.get_parsed().unique_key, Strings{"a"});
  Config copy = original;
  EXPECT_EQ(copy.get_parsed().unique_key, Strings{"a"});
  copy.set_value("unique_key", "b");
  EXPECT_EQ(copy.get_parsed().unique_key, Strings{"b"});
  EXPECT_EQ(original.get_parsed().unique_key, Strings{"a"});
  copy = original;
  EXPECT_EQ(copy.get_parsed().unique_key, Strings{"a"});
}

TEST(ParsedConfig, IsTheSameObjectOnEveryThread) {
  const Config config = make_config("{}");
  std::array<const ModelConfig*, 8> results{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (const ModelConfig*& result : results) {
      threads.emplace_back([&config, &result] { result = &config.get_parsed(); });
    }
  }
  for (const ModelConfig* result : results) {
    EXPECT_EQ(result, &config.get_parsed());
  }
}

}  // namespace
}  // namespace drumlin
