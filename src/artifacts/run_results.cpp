#include "artifacts/run_results.h"

#include "artifacts/artifact.h"
#include "context/values/dataclass_value.h"
#include "project/node_document.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

List serialize_windows(const std::vector<TimeWindow>& windows) {
  List pairs;
  for (const TimeWindow& window : windows) {
    pairs.emplace_back(List{format_iso_timestamp(window.start), format_iso_timestamp(window.end)});
  }
  return pairs;
}

std::vector<TimeWindow> parse_windows(const Value& pairs) {
  std::vector<TimeWindow> windows;
  for (const Value& pair : pairs.as_list()) {
    const std::vector<std::string> bounds = pair.as_strings();
    const auto start = bounds.size() == 2 ? parse_instant(bounds[0]) : std::nullopt;
    const auto end = start ? parse_instant(bounds[1]) : std::nullopt;
    if (!end) {
      throw Error("a batch is not a pair of times: " + pair.to_repr());
    }
    windows.push_back({.start = *start, .end = *end});
  }
  return windows;
}

List build_timing_list(const NodeResult& result, Value (*convert_time)(Instant)) {
  if (result.get_status() == Status::Skipped) {
    return {};
  }
  const auto make_phase = [&](const char* name, Instant start, Instant end) -> Value {
    return Dict{
        {"name", name}, {"started_at", convert_time(start)}, {"completed_at", convert_time(end)}};
  };
  const Instant compiled_at = result.outcome.compiled_at.value_or(result.started_at);
  return {make_phase("compile", result.started_at, compiled_at),
          make_phase("execute", compiled_at, result.finished_at)};
}

List build_timing_objects(const NodeResult& result) {
  const Value serialized_timing = serialize_timing(result);
  List phases =
      build_timing_list(result, [](Instant instant) { return make_datetime(instant, false); });
  for (std::size_t index = 0; index < phases.size(); ++index) {
    phases[index] = make_dataclass_value("TimingInfo", serialized_timing.as_list()[index].as_dict(),
                                         phases[index].as_dict());
  }
  return phases;
}

/// Unlike an entry of `graph`, a result's node is an object.
Value build_result_node_object(const Node& node, const Dict& fields) {
  Dict attributes{{"is_relational", node.has_relation() || node.is_ephemeral()},
                  {"is_ephemeral", node.is_ephemeral()},
                  {"is_ephemeral_model", node.is_ephemeral()},
                  {"depends_on_nodes", fields.get_value("depends_on")["nodes"]},
                  {"depends_on_macros", fields.get_value("depends_on")["macros"]}};
  if (!fields.contains("identifier")) {
    attributes.set_value("identifier", fields.get_value("alias"));
  }
  for (const char* part : {"config", "depends_on", "checksum", "test_metadata"}) {
    if (fields.get_value(part).is_dict()) {
      attributes.set_value(part, make_dataclass_value(part, fields.get_value(part).as_dict()));
    }
  }
  return make_dataclass_value("Node", fields, std::move(attributes));
}

Value get_result_message(const NodeResult& result) {
  const std::string& message = result.outcome.message;
  return message.empty() || result.get_status() == Status::Pass ? Value::make_none()
                                                                : Value(message);
}

bool has_code(const Node& node) {
  using enum ResourceType;
  const ResourceType type = node.type;
  return type == Model || type == Snapshot || type == Test || type == Analysis ||
         type == Operation || type == SqlOperation || type == Function;
}

Value get_result_relation_name(const Invocation& invocation, const Node& node) {
  return has_code(node) && has_output_relation(node, invocation)
             ? Value(node.relation.render_name())
             : Value::make_none();
}

/// dbt omits these flags when they are false, and its `retry` fails if some of them are present.
Dict serialize_arguments(Dict arguments) {
  for (const char* key :
       {"debug", "fail_fast", "full_refresh", "log_cache_events", "single_threaded",
        "store_failures", "use_experimental_parser", "warn_error"}) {
    if (!arguments.get_value(key).is_truthy()) {
      arguments.erase(key);
    }
  }
  return arguments;
}

Dict serialize_result(const Invocation& invocation, const NodeResult& result) {
  const Node& node = *result.node;
  const Outcome& outcome = result.outcome;
  return {
      {"status", get_status_name(outcome.status)},
      {"timing", serialize_timing(result)},
      {"thread_id", result.thread},
      {"execution_time", result.get_elapsed_seconds()},
      {"adapter_response", serialize_adapter_response(result)},
      {"message", get_result_message(result)},
      {"failures", to_nullable_value(outcome.failures)},
      {"unique_id", node.unique_id},
      {"compiled", has_code(node) ? Value(outcome.compiled_code.has_value()) : Value::make_none()},
      {"compiled_code",
       has_code(node) ? to_nullable_value(outcome.compiled_code) : Value::make_none()},
      {"relation_name", get_result_relation_name(invocation, node)},
      {"batch_results", serialize_batch_results(outcome.batches)}};
}

}  // namespace

Value serialize_timing(const NodeResult& result) {
  return build_timing_list(result,
                           [](Instant instant) { return Value(format_iso_timestamp(instant)); });
}

Value serialize_adapter_response(const NodeResult& result) {
  Dict response;
  const Outcome& outcome = result.outcome;
  if (outcome.status == Status::Success && !outcome.message.empty()) {
    response.set_value("_message", outcome.message);
  } else if (outcome.status == Status::Pass || outcome.status == Status::Warn ||
             outcome.status == Status::Fail) {
    response.set_value("_message", "OK");
  }
  if (outcome.rows_affected) {
    response.set_value("rows_affected", *outcome.rows_affected);
  }
  if (outcome.refresh != RefreshKind::None) {
    response.set_value("refresh", get_refresh_kind_name(outcome.refresh));
  }
  if (outcome.refresh == RefreshKind::Full && !outcome.refresh_reason.empty()) {
    response.set_value("refresh_reason", outcome.refresh_reason);
  }
  if (outcome.row_counts) {
    response.set_value("row_counts", outcome.row_counts->to_dict());
  }
  if (!outcome.query_id.empty()) {
    response.set_value("query_id", outcome.query_id);
  }
  if (outcome.error_code != ErrorCode::None) {
    response.set_value("error_code", get_error_code_name(outcome.error_code));
  }
  if (!outcome.notes.empty()) {
    response.set_value("notes", Value::from_strings(get_note_texts(outcome.notes)));
  }
  return response;
}

Value serialize_batch_results(const std::optional<BatchResults>& batches) {
  if (!batches) {
    return Value::make_none();
  }
  return Dict{{"successful", serialize_windows(batches->successful)},
              {"failed", serialize_windows(batches->failed)}};
}

std::optional<BatchResults> parse_batch_results(const Value& document) {
  if (!document.has_value()) {
    return std::nullopt;
  }
  return BatchResults{.successful = parse_windows(document["successful"]),
                      .failed = parse_windows(document["failed"])};
}

void write_run_results(const Project& project, const RunReport& report) {
  const Invocation& invocation = project.invocation;
  List results;
  for (const NodeResult& result : report.results) {
    if (result.is_listed) {
      results.emplace_back(serialize_result(invocation, result));
    }
  }
  write_artifact(project.target_dir / run_results_file_name,
                 Dict{{"metadata", build_artifact_metadata(invocation, "run-results/v6")},
                      {"results", std::move(results)},
                      {"elapsed_time", report.elapsed_seconds},
                      {"args", serialize_arguments(invocation.arguments)}});
}

Value build_hook_result(const Invocation& invocation, const NodeResult& result,
                        const FreshnessMeasurements& measurements) {
  Dict node = make_node_document(*result.node).as_dict();
  if (result.node->type == ResourceType::UnitTest) {
    // dbt runs a unit test as a node of this materialization, which its manifest does not show.
    node.get_value("config").as_dict().set_value("materialized", "unit");
  }
  if (result.outcome.compiled_code) {
    node.set_value("compiled", true);
    node.set_value("compiled_code", *result.outcome.compiled_code);
  }
  Dict fields = serialize_result(invocation, result);
  fields.set_value("node", node);
  Dict attributes{{"node", build_result_node_object(*result.node, node)},
                  {"skipped", result.get_status() == Status::Skipped},
                  {"timing", build_timing_objects(result)}};
  if (const auto found = measurements.find(result.node); found != measurements.end()) {
    const auto& [loaded, measured] = found->second;
    fields.update_entries({{"max_loaded_at", format_iso_timestamp(loaded)},
                           {"snapshotted_at", format_iso_timestamp(measured)},
                           {"age", NodeResult::get_seconds_between(loaded, measured)}});
    attributes.update_entries({{"max_loaded_at", make_datetime(loaded, true)},
                               {"snapshotted_at", make_datetime(measured, true)}});
  }
  return make_dataclass_value("RunResult", std::move(fields), std::move(attributes));
}

}  // namespace drumlin
