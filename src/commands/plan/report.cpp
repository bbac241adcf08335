#include "commands/plan/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "state/logic/fingerprint.h"

namespace drumlin {
namespace {

constexpr int document_version = 1;
constexpr std::size_t max_listed_batches = 14;

/// In the order of the totals.
constexpr auto action_names =
    std::to_array<std::string_view>({"first build", "rebuild", "incremental", "reused", "snapshot",
                                     "refresh", "custom", "inline", "test", "nothing"});
constexpr auto change_names = std::to_array<std::string_view>(
    {"add", "drop", "leave_out", "keep", "retype", "widen", "misfit"});

/// Several actions share a name in the output.
std::string_view get_action_name(const NodePrediction& plan) {
  if (plan.refresh == RefreshKind::Reused || plan.refresh == RefreshKind::Incremental) {
    return get_refresh_kind_name(plan.refresh);
  }
  switch (plan.action) {
    case Action::Create:
      return "first build";
    case Action::Rebuild:
    case Action::FullLoad:
    case Action::ReloadSeed:
      return "rebuild";
    case Action::Incremental:
      return "incremental";
    case Action::UpdateSnapshot:
      return "snapshot";
    case Action::Refresh:
      return "refresh";
    case Action::Custom:
      return "custom";
    case Action::Inline:
      return "inline";
    case Action::Test:
      return "test";
    case Action::Nothing:
      break;
  }
  return "nothing";
}

std::vector<StaleTable> collect_stale_tables(std::span<const NodePrediction> plans) {
  std::vector<StaleTable> tables;
  for (const NodePrediction& plan : plans) {
    if (plan.stale) {
      tables.push_back(*plan.stale);
    }
  }
  return tables;
}

std::string format_column_change(const ColumnChange& change) {
  using enum ColumnChange::Kind;
  const auto& [kind, name, from, to] = change;
  switch (kind) {
    case Add:
      return fmt::format("add column {} ({})", name, to);
    case Drop:
      return fmt::format("drop column {}", name);
    case Exclude:
      return fmt::format("exclude new column {}, as on_schema_change is 'ignore'", name);
    case Keep:
      return fmt::format("keep column {}, which the query no longer returns", name);
    case Retype:
      return fmt::format("change column {} from {} to {}", name, from, to);
    case Widen:
      return fmt::format("widen column {} from {} to {}, if a value needs that", name, from, to);
    default:
      return fmt::format(
          "column {} is {} and the batch has {}: a value that does not fit is rejected", name, from,
          to);
  }
}

/// Lists each label or, for more than `max_listed_batches`, the first and last label of each
/// contiguous range.
std::string format_batches(std::span<const PlannedBatch> batches) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < batches.size(); first = ++last) {
    while (batches.size() > max_listed_batches && last + 1 < batches.size() &&
           batches[last].window.end == batches[last + 1].window.start) {
      ++last;
    }
    ranges.push_back(batches[first].label + (last > first ? " to " + batches[last].label : ""));
  }
  return fmt::format("{} batch{}: {}", batches.size(), batches.size() == 1 ? "" : "es",
                     join_strings(ranges, ", "));
}

std::string format_planned_rows(const NodePrediction& plan, const RowCounts& rows) {
  const std::string text = fmt::format("rows: {} inserted, {} updated, {} deleted", rows.inserted,
                                       rows.updated, rows.deleted);
  return plan.node->type == ResourceType::Snapshot
             ? fmt::format("{} ({} opened, {} closed)", text, rows.inserted, rows.updated)
             : text;
}

std::vector<std::string> format_plan_details(const NodePrediction& plan) {
  std::vector<std::string> lines;
  if (plan.stale) {
    lines.push_back("stale: " + plan.stale->format_reason());
  }
  for (const std::string& obstacle : plan.obstacles) {
    lines.push_back("not maintained: " + obstacle);
  }
  if (!plan.batches.empty()) {
    lines.push_back(format_batches(plan.batches));
  }
  for (const ColumnChange& change : plan.columns) {
    lines.push_back(format_column_change(change));
  }
  if (plan.rows) {
    lines.push_back(format_planned_rows(plan, *plan.rows));
  }
  for (const std::string& note : plan.notes) {
    lines.push_back("the run would say: " + note);
  }
  for (const std::string& unknown : plan.unknowns) {
    lines.push_back("not known: " + unknown);
  }
  if (!plan.failure_reason.empty()) {
    lines.push_back("would fail: " + plan.failure_reason);
  }
  return lines;
}

std::string format_plan_totals(std::span<const NodePrediction> plans) {
  const auto failure_count = std::ranges::count_if(
      plans, [](const NodePrediction& plan) { return !plan.failure_reason.empty(); });
  std::vector<std::string> totals;
  for (const std::string_view name : action_names) {
    const auto count = std::ranges::count(
        plans, name, [](const NodePrediction& plan) { return get_action_name(plan); });
    if (count > 0) {
      totals.push_back(fmt::format("{} {}", count, name));
    }
  }
  return fmt::format("Plan: {}{}. Nothing was written.",
                     totals.empty() ? "no nodes" : join_strings(totals, ", "),
                     failure_count > 0 ? fmt::format("; {} would fail", failure_count) : "");
}

Value to_nullable_text(const std::string& text) {
  return text.empty() ? Value::make_none() : Value(text);
}

Dict build_stale_document(const RunScope& scope, const StaleTable& table) {
  List changes;
  changes.reserve(table.changes.size());
  for (const LogicChange& change : table.changes) {
    changes.emplace_back(
        Dict{{"model", change.model}, {"parts", Value::from_strings(change.parts)}});
  }
  List rebuild;
  rebuild.reserve(table.nodes_to_rebuild.size());
  for (const Node* node : table.nodes_to_rebuild) {
    rebuild.emplace_back(format_logic_label(scope.manifest, *node));
  }
  return {{"changes", std::move(changes)}, {"rebuild", std::move(rebuild)}};
}

Dict build_plan_entry(const RunScope& scope, const NodePrediction& plan) {
  const Node& node = *plan.node;
  List columns;
  columns.reserve(plan.columns.size());
  for (const ColumnChange& change : plan.columns) {
    columns.emplace_back(Dict{{"name", change.name},
                              {"change", change_names.at(std::to_underlying(change.kind))},
                              {"from", to_nullable_text(change.old_type)},
                              {"to", to_nullable_text(change.new_type)}});
  }
  List batches;
  batches.reserve(plan.batches.size());
  for (const PlannedBatch& batch : plan.batches) {
    batches.emplace_back(Dict{{"start", format_iso_timestamp(batch.window.start)},
                              {"end", format_iso_timestamp(batch.window.end)}});
  }
  Dict entry{
      {"unique_id", node.unique_id},
      {"name", node.name},
      {"resource_type", get_resource_type_name(node.type)},
      {"relation", node.has_relation() ? Value(node.relation.get_label()) : Value::make_none()},
      {"action", replace_substrings(get_action_name(plan), " ", "_")},
      {"reason", plan.reason},
      {"not_maintained", Value::from_strings(plan.obstacles)},
      {"columns", std::move(columns)},
      {"batches", std::move(batches)},
      {"rows", plan.rows ? Value(Dict{{"inserted", plan.rows->inserted},
                                      {"updated", plan.rows->updated},
                                      {"deleted", plan.rows->deleted}})
                         : Value::make_none()},
      {"notes", Value::from_strings(plan.notes)},
      {"not_known", Value::from_strings(plan.unknowns)},
      {"refusal", to_nullable_text(plan.failure_reason)}};
  if (plan.stale) {
    entry.set_value("stale", build_stale_document(scope, *plan.stale));
  }
  return entry;
}

}  // namespace

std::string format_plan(const RunScope& scope, std::span<const NodePrediction> plans) {
  std::string text;
  for (const NodePrediction& plan : plans) {
    text += fmt::format("{} {}: {}{}\n", get_resource_type_name(plan.node->type),
                        plan.node->has_relation() ? format_logic_label(scope.manifest, *plan.node)
                                                  : plan.node->name,
                        get_action_name(plan), plan.reason.empty() ? "" : " (" + plan.reason + ")");
    for (const std::string& line : format_plan_details(plan)) {
      text += "  " + line + '\n';
    }
  }
  text += '\n' + format_plan_totals(plans);
  const std::vector<StaleTable> stale = collect_stale_tables(plans);
  return stale.empty() ? text : text + "\n\n" + format_rebuild_advice(scope, stale);
}

Value build_plan_document(const RunScope& scope, std::span<const NodePrediction> plans) {
  List nodes;
  nodes.reserve(plans.size());
  for (const NodePrediction& plan : plans) {
    nodes.emplace_back(build_plan_entry(scope, plan));
  }
  Dict document{{"version", document_version}, {"nodes", std::move(nodes)}};
  if (const std::vector<StaleTable> stale = collect_stale_tables(plans); !stale.empty()) {
    document.set_value("stale", Dict{{"command", format_rebuild_command(scope, stale)},
                                     {"warning", rebuild_warning}});
  }
  return document;
}

}  // namespace drumlin
