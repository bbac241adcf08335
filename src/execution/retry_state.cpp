#include "execution/retry_state.h"

#include <fmt/format.h>

#include "artifacts/run_results.h"
#include "common/files.h"
#include "execution/journal.h"
#include "value/json.h"

namespace drumlin {
namespace {

std::optional<Instant> get_invocation_start(const Value& metadata) {
  const Value& start = metadata["invocation_started_at"];
  return parse_instant((start.has_value() ? start : metadata["generated_at"]).to_str());
}

/// The results of a read-only `command` must not hide the pending work of an earlier command.
bool is_read_only_command(const Value& command) {
  return command == Value("compile") || command == Value("show") || command == Value("generate");
}

RetryState parse_retry_state(const Value& document, bool warnings_are_errors) {
  RetryState retry_state{.arguments = document["args"].as_dict(), .nodes = PendingNodes{}};
  for (const Value& result : document["results"].as_list()) {
    const std::string& id = result["unique_id"].as_string();
    if (!needs_retry(result["status"].to_str(), warnings_are_errors)) {
      continue;
    }
    if (id.starts_with("operation.")) {
      retry_state.has_pending_hooks = true;
    } else {
      (*retry_state.nodes)[id].batches = parse_batch_results(result["batch_results"]);
    }
  }
  return retry_state;
}

}  // namespace

bool needs_retry(std::string_view status, bool warnings_are_errors) {
  return status == "error" || status == "fail" || status == "skipped" ||
         status == "runtime error" || status == "partial success" ||
         (warnings_are_errors && status == "warn");
}

RetryState read_retry_state(const std::filesystem::path& directory, bool warnings_are_errors) {
  const std::filesystem::path path = directory / run_results_file_name;
  const std::optional<ReplayedJournal> journal = replay_journal(directory, warnings_are_errors);
  if (!std::filesystem::exists(path)) {
    if (journal) {
      return journal->retry_state;
    }
    throw Error(fmt::format("Could not find previous run in '{}'", directory.string()))
        .with_hint("run a command such as `build` first, or pass its target directory as --state");
  }
  const Value document = parse_json(read_text_file(path), path.string());
  if (journal && (get_invocation_start(document["metadata"]) <= journal->started_at ||
                  is_read_only_command(document["args"]["which"]))) {
    return journal->retry_state;
  }
  try {
    return parse_retry_state(document, warnings_are_errors);
  } catch (const Error& error) {
    throw Error({.file = path.string()}, "this is not a file of run results: " + error.message);
  }
}

}  // namespace drumlin
