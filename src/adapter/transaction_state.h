#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sql/lexer.h"

namespace drumlin {

struct WriteCounters;

/// What is known about a statement that was sent to the warehouse.
struct StatementOutcome {
  bool succeeded = true;
  bool is_step = false;  ///< The statement is part of a Step, whose target is known.
  /// Whether the server reports an open transaction. It takes precedence over the statement's text.
  std::optional<bool> is_in_transaction;
};

/// Tracks whether a session has an open transaction and uncommitted writes. It sends no SQL.
class TransactionState {
 public:
  explicit TransactionState(WriteCounters& counters) : counters_(counters) {}

  bool is_open() const { return is_open_; }
  void mark_closed() { is_open_ = false; }

  /// Updates the state and the WriteCounters after `statement` was sent.
  void track_statement(std::string_view statement, LexicalRules rules,
                       const StatementOutcome& outcome);

  /// Sets a callback that runs before any statement that may end the open transaction, and may
  /// prevent that by throwing. `guard` remains set until it is replaced or the node ends.
  void set_commit_guard(std::function<void()> guard) { commit_guard_ = std::move(guard); }
  bool has_commit_guard() const { return commit_guard_ != nullptr; }
  void call_commit_guard() const;

  /// Starts to record the statements that a rollback would undo.
  void record_writes() { recorded_writes_.emplace(); }
  /// Stops recording, and returns the recorded statements of the open transaction.
  std::vector<std::string> take_recorded_writes();

 private:
  void count_writes();

  WriteCounters& counters_;
  bool is_open_ = false;
  bool has_uncommitted_write_ = false;
  bool has_uncommitted_untracked_write_ = false;
  std::function<void()> commit_guard_;
  std::optional<std::vector<std::string>> recorded_writes_;
};

}  // namespace drumlin
