#include "commands/docs/results.h"

#include <fmt/format.h>

#include "artifacts/recent_runs.h"
#include "commands/docs/table_history.h"
#include "common/error.h"
#include "common/files.h"
#include "common/log.h"
#include "value/json.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

Value parse_page_time(const Value& text) {
  const std::optional<Instant> instant = parse_instant(text.to_str());
  return instant ? to_page_time(*instant) : Value::make_none();
}

void read_artifact(const fs::path& path, const std::function<void(const Value&)>& on_document) {
  try {
    on_document(parse_json(read_file(path)));
  } catch (const Error& error) {
    emit_warning("Note", fmt::format("The site omits {}: {}", path.string(), error.message));
  }
}

/// Whether the message of a result with `status` describes an error, or the cause of a skip.
bool has_failure_message(const Value& status) {
  return status == "error" || status == "partial success" || status == "skipped";
}

Value build_page_result(const Value& result, FailureDocumentBuilder& failures) {
  Dict document{{"id", result["unique_id"]}, {"status", result["status"]}};
  if (const List& phases = result["timing"].as_list(); !phases.empty()) {
    document.update_entries({{"thread", result["thread_id"]},
                             {"start", parse_page_time(phases.front()["started_at"])},
                             {"end", parse_page_time(phases.back()["completed_at"])}});
  }
  if (result["failures"].is_truthy()) {
    document.set_value("failures", result["failures"]);
  }
  if (result["status"] == "success") {
    document.set_value("message", result["message"]);
    if (const Value& counts = result["adapter_response"]["row_counts"]; counts.is_dict()) {
      document.set_value("counts", counts);
    }
  }
  if (has_failure_message(result["status"]) && result["message"].is_truthy()) {
    const Value& code = result["compiled_code"];
    document.set_value("errors", failures.build_error_documents(
                                     result["unique_id"].to_str(), result["message"].to_str(),
                                     code.is_truthy() ? code.to_str() : ""));
  }
  for (const char* key : {"refresh", "error_code"}) {
    if (const Value& value = result["adapter_response"][key]; value.is_truthy()) {
      document.set_value(key, value);
    }
  }
  return document;
}

Value build_page_run(const Value& artifact, FailureDocumentBuilder& failures) {
  List results;
  for (const Value& result : artifact["results"].as_list()) {
    results.push_back(build_page_result(result, failures));
  }
  return Dict{{"id", artifact["metadata"]["invocation_id"]},
              {"command", artifact["args"]["which"]},
              {"full_refresh", artifact["args"]["full_refresh"].is_truthy()},
              {"at", parse_page_time(artifact["metadata"]["generated_at"])},
              {"seconds", artifact["elapsed_time"]},
              {"results", std::move(results)}};
}

}  // namespace

List read_recent_runs(const fs::path& target_dir, FailureDocumentBuilder& failures) {
  List runs;
  for (const fs::path& path : list_recent_run_files(target_dir)) {
    read_artifact(path, [&](const Value& artifact) {
      // dbt overwrites run_results.json in place, which also changes its hard-linked archive.
      if (is_archived_command(artifact["args"]["which"].to_str()) &&
          artifact["results"].is_truthy()) {
        runs.push_back(build_page_run(artifact, failures));
      }
    });
  }
  return runs;
}

Dict read_source_freshness(const fs::path& target_dir, FailureDocumentBuilder& failures) {
  Dict sources;
  if (const fs::path path = target_dir / "sources.json"; fs::exists(path)) {
    read_artifact(path, [&](const Value& artifact) {
      for (const Value& result : artifact["results"].as_list()) {
        Dict document{{"status", result["status"]},
                      {"loaded_at", parse_page_time(result["max_loaded_at"])},
                      {"at", parse_page_time(result["snapshotted_at"])}};
        if (result["error"].is_truthy()) {
          document.set_value("errors",
                             failures.build_error_documents(result["unique_id"].to_str(),
                                                            result["error"].to_str(), ""));
        }
        sources.set_value(result["unique_id"], std::move(document));
      }
    });
  }
  return sources;
}

}  // namespace drumlin
