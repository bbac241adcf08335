#include "planner/node_plan.h"

#include <fmt/format.h>

#include "common/text.h"
#include "planner/meta_settings.h"

namespace drumlin {
namespace {

std::string format_kind_name(std::string_view kind) { return replace_substrings(kind, "_", " "); }

std::string describe_strategy(const IncrementalSettings& settings) {
  if (settings.has_macro_override()) {
    return "written by the project's own macro";
  }
  switch (settings.strategy) {
    case Strategy::Microbatch:
      return "written window by window";
    case Strategy::InsertOverwrite:
      return "written by insert_overwrite";
    default:
      return settings.keys.key.empty()
                 ? "appended"
                 : fmt::format("written by {} on {}",
                               settings.strategy == Strategy::Merge ? "merge" : "delete+insert",
                               format_key_label(settings.keys.key));
  }
}

/// Returns a first build or a rebuild, or nullopt if a relation of `kind` is stored.
std::optional<NodePlan> plan_missing_relation(const ObservedState& state, std::string_view kind) {
  if (!state.stored) {
    return NodePlan{.action = Action::Create,
                    .reason = fmt::format("the {} does not exist yet", format_kind_name(kind))};
  }
  if (const std::string_view stored_kind = get_relation_kind_name(state.stored->kind);
      stored_kind != kind) {
    return NodePlan{.action = Action::Rebuild,
                    .reason = fmt::format("it is stored as a {}, and becomes a {}",
                                          format_kind_name(stored_kind), format_kind_name(kind))};
  }
  return std::nullopt;
}

/// Returns nullopt unless the config or the flag requests a full refresh.
std::optional<NodePlan> plan_full_refresh(const ModelConfig& config, const ObservedState& state) {
  if (!config.should_full_refresh(state.has_full_refresh_flag)) {
    return std::nullopt;
  }
  return NodePlan{.action = Action::Rebuild,
                  .reason = config.full_refresh.has_value() ? "its config sets full_refresh"
                                                            : "--full-refresh was given"};
}

NodePlan plan_replacement(const ObservedState& state, std::string_view relation_kind) {
  return plan_missing_relation(state, relation_kind)
      .value_or(
          NodePlan{.action = Action::Rebuild,
                   .reason = fmt::format("a {} is replaced on every run", state.materialization)});
}

NodePlan plan_refresh(const ModelConfig& config, const ObservedState& state) {
  return plan_missing_relation(state, state.materialization)
      .or_else([&] { return plan_full_refresh(config, state); })
      .value_or(NodePlan{.action = Action::Refresh,
                         .reason = "it keeps the query that it was made with"});
}

NodePlan plan_seed(const Node& node, const ModelConfig& config, const ObservedState& state) {
  NodePlan plan = plan_replacement(state, "table");
  if (state.stored && state.stored->kind == RelationKind::View) {
    plan.rejection = Error(node.location, fmt::format("cannot seed to {}: it is a view",
                                                      state.stored->get_label()))
                         .with_hint("drop the view, or give the seed another alias");
  } else if (state.is_seed_table_reusable &&
             !config.should_full_refresh(state.has_full_refresh_flag)) {
    plan.action = Action::ReloadSeed;  // This preserves the table's grants and indexes.
  }
  return plan;
}

NodePlan plan_incremental(const ModelConfig& config, const ObservedState& state) {
  // A retry continues with the table that the successful batches created.
  std::optional<NodePlan> replacement = plan_missing_relation(state, "table").or_else([&] {
    return state.resumes_batches ? std::nullopt : plan_full_refresh(config, state);
  });
  if (replacement) {
    if (state.is_incremental) {
      replacement->rejection =
          Error("the table was dropped after the model was compiled to add to it")
              .with_hint("to rebuild it, use --full-refresh in place of a hook that drops it");
    }
    return std::move(*replacement);
  }
  if (state.resumes_batches) {
    return {.action = Action::Incremental, .reason = "the failed batches are retried"};
  }
  if (!state.is_incremental) {
    return {.action = Action::FullLoad, .reason = "the table is empty, so it is loaded in full"};
  }
  std::string reason = "the table exists";
  if (state.has_full_refresh_flag) {
    reason += " and its config sets full_refresh: false";
  }
  if (state.incremental_settings != nullptr) {
    reason += ", and the batch is " + describe_strategy(*state.incremental_settings);
  }
  return {.action = Action::Incremental, .reason = std::move(reason)};
}

/// No flag or setting makes this replace the table.
NodePlan plan_snapshot(const Node& node, const ObservedState& state) {
  if (!state.stored) {
    return {.action = Action::Create,
            .reason = state.has_snapshot_record
                          ? "its table is missing, so the history starts from scratch; `drumlin "
                            "restore` restores a backup"
                          : "the table does not exist yet"};
  }
  NodePlan plan{.action = Action::UpdateSnapshot,
                .reason = "the table exists, and changed rows get new versions"};
  if (state.stored->kind != RelationKind::Table) {
    plan.rejection =
        Error(fmt::format("{} is a {}, and a snapshot needs a table", node.relation.get_label(),
                          get_relation_kind_name(state.stored->kind)))
            .with_hint("drop it, or give the snapshot another name");
  }
  return plan;
}

NodePlan plan_relation(const Node& node, const ModelConfig& config, const ObservedState& state) {
  const std::string_view kind = state.materialization;
  if (state.is_overridden) {
    return {.action = Action::Custom,
            .reason = fmt::format("the project's own materialization, {}, decides", kind)};
  }
  if (kind == "view" || kind == "table") {
    return plan_replacement(state, kind);
  }
  if (kind == "incremental") {
    return plan_incremental(config, state);
  }
  if (kind == "snapshot") {
    return plan_snapshot(node, state);
  }
  if (kind == "seed") {
    return plan_seed(node, config, state);
  }
  if (is_refreshable_materialization(kind)) {
    return plan_refresh(config, state);
  }
  return {.action = Action::Custom, .reason = fmt::format("the {} materialization decides", kind)};
}

NodePlan plan_non_relation_node(const Node& node) {
  if (node.is_ephemeral()) {
    return {.action = Action::Inline, .reason = "it is compiled into the models that read it"};
  }
  switch (node.type) {
    case ResourceType::Test:
      return {.action = Action::Test, .reason = "it runs once its models are built"};
    case ResourceType::UnitTest:
      return {.action = Action::Test, .reason = "it runs before its model is built"};
    case ResourceType::Function:
      return {.action = Action::Rebuild, .reason = "a function is defined on every run"};
    default:
      return {.action = Action::Nothing, .reason = "it has nothing to run"};
  }
}

}  // namespace

NodePlan plan_node(const Node& node, const ModelConfig& config, const ObservedState& state) {
  if (!node.has_relation()) {
    return plan_non_relation_node(node);
  }
  NodePlan plan = plan_relation(node, config, state);
  plan.stored = state.stored;
  const bool maintains_history = plan.action == Action::Custom
                                     ? node.type == ResourceType::Snapshot
                                     : state.materialization == "snapshot";
  if (!maintains_history && state.stored && state.has_snapshot_history) {
    plan.rejection = make_protected_history_error(node, *state.stored);
  }
  if (!plan.rejection && plan.action != Action::Custom) {
    plan.rejection = find_meta_settings_error(node, config, state);
  }
  plan.clears_snapshot_record = !maintains_history && state.has_snapshot_record && !plan.rejection;
  return plan;
}

bool is_refreshable_materialization(std::string_view materialization) {
  return materialization == "materialized_view" || materialization == "dynamic_table";
}

Error make_protected_history_error(const Node& node, const Relation& table) {
  return Error(fmt::format("{} holds the history of a snapshot, which {} {} would destroy",
                           table.get_label(), get_resource_type_name(node.type), node.name))
      .with_hint(
          "give it another name or alias; if the history is no longer needed, drop the table "
          "yourself")
      .with_code(ErrorCode::HistoryProtected);
}

}  // namespace drumlin
