#pragma once

#include <cstdint>
#include <exception>
#include <functional>

namespace drumlin {

/// Another run has written the node's table since the node read its version token. The node must be
/// retried.
class WriteConflictError : public std::exception {
 public:
  const char* what() const noexcept override { return "another run wrote the table first"; }
};

/// Required: throw WriteConflictError if the table's version token has changed since
/// `lock_relation`. Skipped: overwrite the token.
enum class ConflictCheck : std::uint8_t { Required, Skipped };

/// Optimistic concurrency control, for a connection whose `lock_relation` only reads the table's
/// version token. The methods throw WriteConflictError if that token has changed.
class ConflictDetector {
 public:
  virtual ~ConflictDetector() = default;

  /// Replaces the token in the open transaction. Called just before its rows are committed.
  virtual void compare_and_swap_token() = 0;

  /// Calls `compare_and_swap_token` immediately before the next statement that commits the open
  /// transaction's writes. Used for SQL that may contain its own `commit`.
  virtual void swap_token_before_commit() = 0;

  /// Replaces the token, and blocks other runs from replacing it while `change` executes DDL.
  virtual void run_with_conflict_check(ConflictCheck conflict_check,
                                       const std::function<void()>& change) = 0;
};

}  // namespace drumlin
