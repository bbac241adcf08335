#include <fmt/format.h>

#include "context/template_values.h"
#include "testing/test_runners.h"
#include "testing/test_support.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

/// Returns the age that the threshold `key` (`warn_after` or `error_after`) allows, if it is set.
std::optional<std::chrono::duration<double>> get_max_age(const Node& source, std::string_view key) {
  const Value& limit = source.extra.get_value("freshness")[key];
  if (!limit["count"].has_value() || !limit["period"].has_value()) {
    return std::nullopt;
  }
  const double count = limit["count"].as_float();
  const std::string period = limit["period"].to_str();
  if (period == "minute") {
    return count * std::chrono::minutes(1);
  }
  if (period == "hour") {
    return count * std::chrono::hours(1);
  }
  if (period == "day") {
    return count * std::chrono::days(1);
  }
  throw Error(source.location, fmt::format("'{}' is not a period for {}", period, key))
      .with_hint("use minute, hour or day");
}

Value replace_undefined_with_none(const Value& value) {
  return value.has_value() ? value : Value::make_none();
}

/// Queries the latest load time and the warehouse's current time, through macros that a project may
/// override.
QueryResult query_freshness(NodeRun& run) {
  const Node& source = run.node;
  const Value relation = make_relation_value(source.relation);
  const Value& query = source.extra.get_value("loaded_at_query");
  const Value& field = source.extra.get_value("loaded_at_field");
  if (!query.is_truthy() && !field.is_truthy()) {
    if (const MacroEntry* catalog_macro = run.scope.project.macros.find_in_package(
            builtin_package, "_collect_freshness_from_catalog")) {
      return convert_stored_result(
          run.context.call_macro(*catalog_macro, {.positional = {relation}}));
    }
    throw Error(
        source.location,
        fmt::format("source {}.{} has a freshness limit but does not say when it was loaded",
                    source.source_name, source.name))
        .with_hint("set loaded_at_field or loaded_at_query");
  }
  const Value filter = replace_undefined_with_none(source.extra.get_value("freshness")["filter"]);
  const Value collected =
      query.is_truthy()
          ? run.context.call_macro(
                "collect_freshness_custom_sql",
                {.positional = {relation, run.context.render_text(query.to_str())}})
          : run.context.call_macro("collect_freshness", {.positional = {relation, field, filter}});
  // An older form of the macro returns the table itself.
  const bool is_table =
      collected.is_object() && !collected.as_object().get_attribute("rows").is_undefined();
  return convert_stored_result(is_table ? Value(Dict{{"table", collected}}) : collected);
}

Instant read_timestamp_cell(const Value& cell, std::string_view description) {
  if (const std::optional<Instant> instant = to_instant(cell)) {
    return *instant;
  }
  throw Error(fmt::format("{} must be a timestamp, but is {}", description, cell.to_repr()))
      .with_kind(ErrorKind::Database)
      .with_hint("cast it to timestamp");
}

}  // namespace

bool has_freshness_threshold(const Node& source) {
  return source.type == ResourceType::Source &&
         (get_max_age(source, "warn_after") || get_max_age(source, "error_after"));
}

FreshnessResult check_freshness(NodeRun& run) {
  const QueryResult result = query_freshness(run);
  if (result.rows.size() != 1 || result.columns.size() != 2) {
    throw Error(run.node.location,
                "collect_freshness must give one row of max_loaded_at and snapshotted_at");
  }
  const List& row = result.rows.front();
  // A source with no rows has the maximum age.
  constexpr Instant earliest_time{std::chrono::sys_days(std::chrono::year(1) / 1 / 1)};
  const FreshnessResult freshness{
      .max_loaded_at =
          row[0].has_value() ? read_timestamp_cell(row[0], "max_loaded_at") : earliest_time,
      .snapshotted_at = read_timestamp_cell(row[1], "snapshotted_at")};
  const auto exceeds_threshold = [&](std::string_view key) {
    const auto max_age = get_max_age(run.node, key);
    return max_age && freshness.snapshotted_at - freshness.max_loaded_at > *max_age;
  };
  run.outcome.status = Status::Pass;
  run.outcome.message.clear();
  if (exceeds_threshold("error_after")) {
    run.outcome.status = Status::Error;
  } else if (exceeds_threshold("warn_after")) {
    run.outcome.status = Status::Warn;
  }
  return freshness;
}

}  // namespace drumlin
