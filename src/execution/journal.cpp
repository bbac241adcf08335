#include "execution/journal.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "artifacts/artifact.h"
#include "artifacts/run_results.h"
#include "common/files.h"
#include "value/json.h"

namespace drumlin {
namespace {

constexpr const char* journal_file_name = "run_journal.jsonl";
constexpr int journal_format_version = 1;

Error make_journal_write_error(const std::filesystem::path& directory) {
  const char* cause = std::strerror(errno);
  return Error(fmt::format("cannot write {}: {}", (directory / journal_file_name).string(), cause));
}

/// Used when the journal cannot be written. An empty journal prevents `retry` from resuming the
/// previous command.
void invalidate_previous_run(const std::filesystem::path& directory) {
  if (!FileDescriptor(directory / journal_file_name, O_WRONLY | O_CREAT | O_TRUNC).is_open()) {
    unlink((directory / run_results_file_name).c_str());
  }
}

Value serialize_plan(const PendingNodes& nodes) {
  Dict plan;
  plan.reserve(nodes.size());
  for (const auto& [id, node] : nodes) {
    const bool has_state = node.batches || !node.started_by.empty();
    plan.set_value(id, has_state ? Dict{{"started_by", node.started_by},
                                        {"started_at", format_iso_timestamp(node.started_at)},
                                        {"batches", serialize_batch_results(node.batches)}}
                                 : Value::make_none());
  }
  return Dict{{"plan", std::move(plan)}};
}

PendingNodes read_plan(const Value& plan) {
  PendingNodes nodes;
  for (const auto& [id, node] : plan.as_dict()) {
    nodes[id.to_str()] = {
        .started_by = node.has_value() ? node["started_by"].to_str() : "",
        .started_at = parse_instant(node["started_at"].to_str()).value_or(Instant()),
        .batches = parse_batch_results(node["batches"])};
  }
  return nodes;
}

/// Skips lines that were truncated by a kill or a full disk.
List read_lines(const std::filesystem::path& path) {
  List lines;
  for (const std::string& text : split_string(read_file(path), "\n")) {
    try {
      lines.push_back(parse_json(text));
    } catch (const Error&) {
      continue;
    }
  }
  return lines;
}

void replay_line(const Value& line, const std::string& invocation_id, Instant started_at,
                 bool warnings_are_errors, RetryState& retry_state) {
  if (line["plan"].has_value()) {
    retry_state.nodes = read_plan(line["plan"]);
  } else if (line["hooks_ended"].is_truthy()) {
    retry_state.has_pending_hooks = false;
  } else if (retry_state.nodes && line["started"].has_value()) {
    PendingNode& node = (*retry_state.nodes)[line["started"].to_str()];
    node.started_by = invocation_id;
    node.started_at = started_at;
  } else if (retry_state.nodes && line["ended"].has_value()) {
    const std::string id = line["ended"].to_str();
    PendingNode& node = (*retry_state.nodes)[id];
    if (node.started_by == invocation_id) {
      node.started_by.clear();
    }
    node.batches = parse_batch_results(line["batches"]);
    if (!needs_retry(line["status"].to_str(), warnings_are_errors)) {
      retry_state.nodes->erase(id);
    }
  }
}

}  // namespace

Journal::Journal(std::filesystem::path directory, const Invocation& invocation,
                 const RetryState* resumed_state)
    : directory_(std::move(directory)),
      header_{{"format", journal_format_version},
              {"invocation_id", invocation.id},
              {"started_at", format_iso_timestamp(invocation.started_at)},
              {"args", invocation.arguments}},
      pending_(resumed_state != nullptr ? resumed_state->nodes : std::nullopt) {
  std::error_code error_code;
  if (std::filesystem::create_directories(directory_, error_code); error_code) {
    throw Error(fmt::format("cannot create {}: {}", directory_.string(), error_code.message()))
        .with_hint("pass a writable directory as --target-path");
  }
  directory_lock_ = FileDescriptor(directory_, O_RDONLY);
  if (!directory_lock_.try_lock()) {
    return;
  }
  try {
    create_file();
  } catch (const Error&) {
    if (resumed_state == nullptr) {
      invalidate_previous_run(directory_);
    }
    throw;
  }
}

void Journal::create_file() {
  const std::filesystem::path temporary_path =
      directory_ / fmt::format("{}.{}", journal_file_name, getpid());
  file_ = FileDescriptor(temporary_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
  if (!file_.is_open() || !append_line(header_) ||
      (pending_ && !append_line(serialize_plan(*pending_))) ||
      rename(temporary_path.c_str(), (directory_ / journal_file_name).c_str()) != 0) {
    Error error = make_journal_write_error(directory_);
    unlink(temporary_path.c_str());
    throw std::move(error);
  }
}

// Each line starts with its newline, so that a truncated line cannot corrupt the next.
bool Journal::append_line(const Value& line) {
  const std::string text = "\n" + to_masked_json(line);
  errno = ENOSPC;  // A short write does not set errno.
  return write(file_.get_number(), text.data(), text.size()) == static_cast<ssize_t>(text.size());
}

void Journal::record_plan(std::span<const Node* const> nodes) {
  PendingNodes plan;
  for (const Node* node : nodes) {
    if (!node->is_ephemeral()) {
      const PendingNode& pending_node = plan[node->unique_id] =
          pending_ ? (*pending_)[node->unique_id] : PendingNode{};
      if (!pending_node.started_by.empty()) {
        in_doubt_node_ids_.insert(node->unique_id);
      }
    }
  }
  pending_ = std::move(plan);
  if (!is_open()) {
    create_file();
  } else if (!append_line(serialize_plan(*pending_))) {
    throw make_journal_write_error(directory_);
  }
}

void Journal::record_node_start(const Node& node) {
  const std::scoped_lock lock(mutex_);
  if (!append_line(Dict{{"started", node.unique_id}})) {
    throw make_journal_write_error(directory_);
  }
  in_doubt_node_ids_.erase(node.unique_id);
  started_node_ids_.insert(node.unique_id);
}

void Journal::record_node_end(const NodeResult& result) noexcept {
  const std::string& id = result.node->unique_id;
  const Value line = Dict{{"ended", id},
                          {"status", get_status_name(result.get_status())},
                          {"batches", serialize_batch_results(result.outcome.batches)}};
  const std::scoped_lock lock(mutex_);
  append_line(line);  // If the write fails, the node only remains in doubt.
  started_node_ids_.erase(id);
  if (result.get_status() == Status::Success) {
    in_doubt_node_ids_.erase(id);
  }
}

void Journal::record_hooks_end() noexcept {
  const std::scoped_lock lock(mutex_);
  append_line(Dict{{"hooks_ended", true}});
  has_pending_hooks_ = false;
}

void Journal::remove_if_complete() {
  struct stat status{};
  const bool is_replaced = fstat(file_.get_number(), &status) != 0 || status.st_nlink == 0;
  if (started_node_ids_.empty() && in_doubt_node_ids_.empty() && !has_pending_hooks_ &&
      !is_replaced) {
    unlink((directory_ / journal_file_name).c_str());
  }
}

std::optional<ReplayedJournal> replay_journal(const std::filesystem::path& directory,
                                              bool warnings_are_errors) {
  const std::filesystem::path path = directory / journal_file_name;
  if (!std::filesystem::exists(path)) {
    return std::nullopt;
  }
  if (!FileDescriptor(directory, O_RDONLY).try_lock()) {
    throw Error(fmt::format("another command is still running in {}", directory.string()));
  }

  const List lines = read_lines(path);
  const Value header = lines.empty() ? Value() : lines.front();
  const std::optional<Instant> started_at = parse_instant(header["started_at"].to_str());
  if (header["format"] != Value(journal_format_version) || !started_at) {
    throw Error({.file = path.string()},
                "the journal of the last command is empty, corrupt or in an unsupported format")
        .with_hint("run that command again instead of `retry`");
  }
  RetryState retry_state{.arguments = header["args"].as_dict(), .has_pending_hooks = true};
  const std::string invocation_id = header["invocation_id"].to_str();
  for (const Value& line : lines) {
    replay_line(line, invocation_id, *started_at, warnings_are_errors, retry_state);
  }
  return ReplayedJournal{.started_at = *started_at, .retry_state = std::move(retry_state)};
}

}  // namespace drumlin
