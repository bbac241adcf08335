#include "adapter/transaction_state.h"

#include "adapter/warehouse.h"
#include "sql/statement.h"

namespace drumlin {

void TransactionState::track_statement(std::string_view statement, LexicalRules rules,
                                       const StatementOutcome& outcome) {
  const bool writes = outcome.is_step || may_write_rows(statement, rules);
  has_uncommitted_write_ |= writes;
  has_uncommitted_untracked_write_ |= writes && !outcome.is_step;
  const StatementSummary summary = classify_statement(statement, rules);
  if (outcome.is_in_transaction) {
    is_open_ = *outcome.is_in_transaction;
  } else if (summary.controls_transaction()) {
    // After a failure it is unknown which statements ran, so a rollback is still required.
    is_open_ =
        !summary.ends_transaction() || summary.is_chained || (!outcome.succeeded && is_open_);
  }
  if (recorded_writes_ && (!is_open_ || summary.ends_transaction())) {
    recorded_writes_->clear();
  } else if (recorded_writes_ && writes && outcome.succeeded) {
    recorded_writes_->emplace_back(statement);
  }
  if (writes || summary.ends_transaction()) {
    count_writes();
  }
}

/// A write is counted when it is executed, and again when the commit makes it visible to other
/// sessions.
void TransactionState::count_writes() {
  counters_.all += has_uncommitted_write_ ? 1 : 0;
  counters_.untracked += has_uncommitted_untracked_write_ ? 1 : 0;
  if (!is_open_) {
    has_uncommitted_write_ = has_uncommitted_untracked_write_ = false;
  }
}

std::vector<std::string> TransactionState::take_recorded_writes() {
  return std::exchange(recorded_writes_, std::nullopt).value_or(std::vector<std::string>());
}

void TransactionState::call_commit_guard() const {
  if (const std::function<void()> guard = commit_guard_) {  // A copy, as it may replace itself.
    guard();
  }
}

}  // namespace drumlin
