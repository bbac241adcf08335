#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "artifacts/node_result.h"
#include "common/file_descriptor.h"
#include "execution/retry_state.h"

namespace drumlin {

/// Records a command's planned nodes and progress in the target directory, so that `retry` has
/// accurate state however the process ends. The file is in JSON Lines format, and is removed once
/// run_results.json has the same information. Nodes may start and end on any thread.
class Journal {
 public:
  /// Records the command and, for a retry, the pending nodes of `resumed_state`. If another command
  /// is running in `directory`, its journal is not replaced until `record_plan`.
  Journal(std::filesystem::path directory, const Invocation& invocation,
          const RetryState* resumed_state);

  bool is_open() const { return file_.is_open(); }

  /// Records the `nodes` to run. Call it once the warehouse is open, and before any node starts.
  void record_plan(std::span<const Node* const> nodes);
  /// Throws if the write fails. `node` must then not run, because `retry` could not detect that it
  /// had.
  void record_node_start(const Node& node);
  /// Do not call it for a failed node that may have committed.
  void record_node_end(const NodeResult& result) noexcept;
  void record_hooks_end() noexcept;

  /// Removes the journal unless a node is in doubt or hooks are pending. Call it after writing
  /// run_results.json.
  void remove_if_complete();

 private:
  void create_file();
  bool append_line(const Value& line);

  std::filesystem::path directory_;
  Dict header_;
  std::optional<PendingNodes> pending_;
  FileDescriptor directory_lock_;
  FileDescriptor file_;
  std::mutex mutex_;
  std::set<std::string> started_node_ids_;   ///< Started by this command, with no recorded end.
  std::set<std::string> in_doubt_node_ids_;  ///< Started by earlier commands, with no recorded end.
  bool has_pending_hooks_ = true;
};

struct ReplayedJournal {
  Instant started_at;
  RetryState retry_state;
};

/// Returns nullopt if `directory` has no journal. Throws if the journal's command is still running.
std::optional<ReplayedJournal> replay_journal(const std::filesystem::path& directory,
                                              bool warnings_are_errors);

}  // namespace drumlin
