#include "artifacts/source_results.h"

#include "artifacts/artifact.h"
#include "artifacts/run_results.h"
#include "project/settings.h"

namespace drumlin {
namespace {

Value serialize_freshness_criteria(const Node& source) {
  const Value& freshness = source.extra.get_value("freshness");
  const Dict no_limit{{"count", Value::make_none()}, {"period", Value::make_none()}};
  return Dict{{"warn_after", get_value_or(freshness["warn_after"], no_limit)},
              {"error_after", get_value_or(freshness["error_after"], no_limit)},
              {"filter", get_value_or(freshness["filter"], Value::make_none())}};
}

Value serialize_freshness_result(const NodeResult& result, const FreshnessResult& freshness) {
  return Dict{{"unique_id", result.node->unique_id},
              {"max_loaded_at", format_iso_timestamp(freshness.max_loaded_at)},
              {"snapshotted_at", format_iso_timestamp(freshness.snapshotted_at)},
              {"max_loaded_at_time_ago_in_s",
               NodeResult::get_seconds_between(freshness.max_loaded_at, freshness.snapshotted_at)},
              {"status", get_status_name(result.get_status())},
              {"criteria", serialize_freshness_criteria(*result.node)},
              {"adapter_response", serialize_adapter_response(result)},
              {"timing", serialize_timing(result)},
              {"thread_id", result.thread},
              {"execution_time", result.get_elapsed_seconds()}};
}

}  // namespace

void write_source_results(const std::filesystem::path& path, const Invocation& invocation,
                          const RunReport& report, const FreshnessMeasurements& measurements) {
  List results;
  for (const NodeResult& result : report.results) {
    if (const auto found = measurements.find(result.node); found != measurements.end()) {
      results.push_back(serialize_freshness_result(result, found->second));
    } else if (result.node->type == ResourceType::Source) {
      results.emplace_back(Dict{{"unique_id", result.node->unique_id},
                                {"error", result.outcome.message},
                                {"status", get_status_name(Status::RuntimeError)}});
    }
  }
  write_artifact(path, Dict{{"metadata", build_artifact_metadata(invocation, "sources/v3")},
                            {"results", std::move(results)},
                            {"elapsed_time", report.elapsed_seconds}});
}

}  // namespace drumlin
