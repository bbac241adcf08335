#include "planner/node_plan.h"

#include <gtest/gtest.h>

#include <vector>

#include "../project/yaml_config.h"

namespace drumlin {
namespace {

using enum Action;

Relation make_relation(RelationKind kind) {
  return Relation{.schema = "main", .identifier = "trips"}.with_kind(kind);
}

Node make_node(ResourceType type, std::string_view yaml) {
  return {.type = type,
          .name = "trips",
          .config = make_config(yaml, type),
          .relation = make_relation(RelationKind::Table)};
}

struct PlanCase {
  std::string_view config;  ///< YAML.
  ObservedState state;      ///< Its `materialization` defaults to the config's.
  Action action;
  std::string_view reason;
  std::string_view rejection;  ///< Part of the message; empty if the node is accepted.
};

NodePlan plan_with_state(const Node& node, ObservedState state) {
  if (state.materialization.empty()) {
    state.materialization = node.get_materialization();
  }
  return plan_node(node, node.config.get_parsed(), state);
}

void check_cases(ResourceType type, const std::vector<PlanCase>& cases) {
  for (const PlanCase& expected : cases) {
    SCOPED_TRACE(testing::Message()
                 << "case " << &expected - cases.data() << ": " << expected.config);
    const NodePlan plan = plan_with_state(make_node(type, expected.config), expected.state);
    EXPECT_EQ(plan.action, expected.action);
    EXPECT_EQ(plan.reason, expected.reason);
    EXPECT_EQ(plan.stored.has_value(), expected.state.stored.has_value());
    EXPECT_EQ(plan.rejection.has_value(), !expected.rejection.empty());
    const std::string message = plan.rejection ? plan.rejection->message : "";
    EXPECT_TRUE(message.contains(expected.rejection)) << message;
  }
}

class PlanNode : public testing::Test {
 protected:
  const Relation table = make_relation(RelationKind::Table);
  const Relation view = make_relation(RelationKind::View);
};

TEST_F(PlanNode, ReplacesTablesAndViews) {
  check_cases(
      ResourceType::Model,
      {{"{materialized: view}", {}, Create, "the view does not exist yet"},
       {"{materialized: table}", {}, Create, "the table does not exist yet"},
       {"{materialized: view}", {.stored = view}, Rebuild, "a view is replaced on every run"},
       {"{materialized: table, full_refresh: false}",
        {.stored = table},
        Rebuild,
        "a table is replaced on every run"},
       {"{materialized: table}",
        {.stored = view},
        Rebuild,
        "it is stored as a view, and becomes a table"}});
}

TEST_F(PlanNode, ExtendsAnIncrementalTableUnlessFullyRefreshed) {
  constexpr std::string_view plain = "{materialized: incremental}";
  check_cases(ResourceType::Model,
              {{plain, {}, Create, "the table does not exist yet"},
               {plain, {.has_full_refresh_flag = true}, Create, "the table does not exist yet"},
               {plain, {.stored = view}, Rebuild, "it is stored as a view, and becomes a table"},
               {plain, {.stored = table, .is_incremental = true}, Incremental, "the table exists"},
               {plain, {.stored = table}, FullLoad, "the table is empty, so it is loaded in full"},
               {plain,
                {.has_full_refresh_flag = true, .stored = table},
                Rebuild,
                "--full-refresh was given"},
               {"{materialized: incremental, full_refresh: true}",
                {.stored = table},
                Rebuild,
                "its config sets full_refresh"},
               {"{materialized: incremental, full_refresh: false}",
                {.has_full_refresh_flag = true, .stored = table, .is_incremental = true},
                Incremental,
                "the table exists and its config sets full_refresh: false"}});
}

TEST_F(PlanNode, RejectsAnIncrementalQueryWhoseTableAHookDropped) {
  check_cases(ResourceType::Model, {{"{materialized: incremental}",
                                     {.is_incremental = true},
                                     Create,
                                     "the table does not exist yet",
                                     "the table was dropped"},
                                    {"{materialized: incremental}",
                                     {.stored = view, .is_incremental = true},
                                     Rebuild,
                                     "it is stored as a view, and becomes a table",
                                     "the table was dropped"}});
}

TEST_F(PlanNode, ResumesBatchesOnlyIfTheTableExists) {
  constexpr std::string_view config =
      "{materialized: incremental, incremental_strategy: microbatch}";
  check_cases(ResourceType::Model,
              {{config,
                {.has_full_refresh_flag = true, .resumes_batches = true, .stored = table},
                Incremental,
                "the failed batches are retried"},
               {config, {.resumes_batches = true}, Create, "the table does not exist yet"}});
}

TEST_F(PlanNode, NamesTheStrategyInTheReason) {
  const MacroEntry macro{.macro = Macro(nullptr, Block(), "get_merge_sql")};
  const KeyRules keys{.key = {{.source_text = "a"}, {.source_text = "b"}}};
  const std::vector<std::pair<IncrementalSettings, std::string>> cases = {
      {{.strategy = Strategy::Append}, "appended"},
      {{.strategy = Strategy::Merge}, "appended"},
      {{.strategy = Strategy::Merge, .keys = keys}, "written by merge on a, b"},
      {{.strategy = Strategy::DeleteInsert, .keys = keys}, "written by delete+insert on a, b"},
      {{.strategy = Strategy::InsertOverwrite}, "written by insert_overwrite"},
      {{.strategy = Strategy::Microbatch}, "written window by window"},
      {{.strategy = Strategy::Merge, .statement_override = &macro},
       "written by the project's own macro"}};
  const Node node = make_node(ResourceType::Model, "{materialized: incremental}");
  for (const auto& [settings, expected] : cases) {
    EXPECT_EQ(
        plan_with_state(
            node, {.incremental_settings = &settings, .stored = table, .is_incremental = true})
            .reason,
        "the table exists, and the batch is " + expected);
  }
}

TEST_F(PlanNode, RefreshesAMaterializedView) {
  constexpr std::string_view config = "{materialized: materialized_view}";
  const Relation stored = make_relation(RelationKind::MaterializedView);
  check_cases(ResourceType::Model,
              {{config, {}, Create, "the materialized view does not exist yet"},
               {config, {.stored = stored}, Refresh, "it keeps the query that it was made with"},
               {config,
                {.has_full_refresh_flag = true, .stored = stored},
                Rebuild,
                "--full-refresh was given"},
               {"{materialized: dynamic_table}",
                {.stored = stored},
                Rebuild,
                "it is stored as a materialized view, and becomes a dynamic table"}});
}

TEST_F(PlanNode, ReloadsASeedIntoAReusableTable) {
  constexpr std::string_view replaced = "a seed is replaced on every run";
  check_cases(ResourceType::Seed,
              {{"{}", {}, Create, "the table does not exist yet"},
               {"{}", {.stored = table}, Rebuild, replaced},
               {"{}", {.stored = table, .is_seed_table_reusable = true}, ReloadSeed, replaced},
               {"{}",
                {.has_full_refresh_flag = true, .stored = table, .is_seed_table_reusable = true},
                Rebuild,
                replaced},
               {"{}",
                {.stored = view},
                Rebuild,
                "it is stored as a view, and becomes a table",
                "cannot seed to main.trips"}});
}

TEST_F(PlanNode, NeverReplacesASnapshot) {
  constexpr std::string_view updated = "the table exists, and changed rows get new versions";
  check_cases(ResourceType::Snapshot,
              {{"{}", {}, Create, "the table does not exist yet"},
               {"{}",
                {.has_snapshot_record = true},
                Create,
                "its table is missing, so the history starts from scratch; `drumlin restore` "
                "restores a backup"},
               {"{}",
                {.stored = table, .has_snapshot_record = true, .has_snapshot_history = true},
                UpdateSnapshot,
                updated},
               {"{full_refresh: true}",
                {.has_full_refresh_flag = true, .stored = table},
                UpdateSnapshot,
                updated},
               {"{}",
                {.stored = view},
                UpdateSnapshot,
                updated,
                "main.trips is a view, and a snapshot needs a table"}});
}

TEST_F(PlanNode, DefersToAMacroUntilItCallsABuiltInMaterialization) {
  check_cases(ResourceType::Model,
              {{"{materialized: table}",
                {.is_overridden = true},
                Custom,
                "the project's own materialization, table, decides"},
               {"{materialized: external}", {}, Custom, "the external materialization decides"},
               {"{materialized: logged}",
                {.materialization = "table"},
                Create,
                "the table does not exist yet"}});
}

TEST_F(PlanNode, ProtectsSnapshotHistoryFromEveryOtherMaterialization) {
  struct ProtectionCase {
    ResourceType type;
    std::string_view materialization;
    bool is_overridden;
    bool is_rejected;
  };
  for (const auto& [type, materialization, is_overridden, is_rejected] :
       std::vector<ProtectionCase>{{ResourceType::Model, "view", false, true},
                                   {ResourceType::Model, "table", false, true},
                                   {ResourceType::Model, "incremental", false, true},
                                   {ResourceType::Model, "materialized_view", false, true},
                                   {ResourceType::Model, "external", false, true},
                                   {ResourceType::Model, "snapshot", true, true},
                                   {ResourceType::Seed, "seed", false, true},
                                   {ResourceType::Snapshot, "table", false, true},
                                   {ResourceType::Snapshot, "snapshot", false, false},
                                   {ResourceType::Snapshot, "snapshot", true, false}}) {
    SCOPED_TRACE(materialization);
    const Node node = make_node(type, "{}");
    ObservedState state{.materialization = materialization,
                        .is_overridden = is_overridden,
                        .stored = table,
                        .has_snapshot_record = true,
                        .has_snapshot_history = true};
    const NodePlan plan = plan_with_state(node, state);
    EXPECT_EQ(plan.rejection && plan.rejection->code == ErrorCode::HistoryProtected, is_rejected);
    EXPECT_FALSE(plan.clears_snapshot_record);

    state.has_snapshot_history = false;
    const NodePlan unprotected_plan = plan_with_state(node, state);
    EXPECT_FALSE(unprotected_plan.rejection.has_value());
    EXPECT_EQ(unprotected_plan.clears_snapshot_record, is_rejected);
  }
}

TEST_F(PlanNode, NeedsNoStateForANodeWithoutARelation) {
  check_cases(
      ResourceType::Model,
      {{"{materialized: ephemeral}", {}, Inline, "it is compiled into the models that read it"}});
  check_cases(ResourceType::Test, {{"{}", {}, Action::Test, "it runs once its models are built"}});
  check_cases(ResourceType::UnitTest,
              {{"{}", {}, Action::Test, "it runs before its model is built"}});
  check_cases(ResourceType::Function, {{"{}", {}, Rebuild, "a function is defined on every run"}});
  check_cases(ResourceType::Exposure, {{"{}", {}, Nothing, "it has nothing to run"}});
}

}  // namespace
}  // namespace drumlin
