#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sql/lexer.h"
#include "sql/step.h"

namespace drumlin {

/// Orders the writes of this process, so that a fact about a relation can be cached until the
/// relation may have changed. A write is pending from before its statement is sent until its
/// transaction has ended. Thread-safe.
class WriteTracker {
 public:
  /// A logical time, which advances whenever a pending write ends. It starts at 0.
  using Time = std::uint64_t;

  /// Stands for every relation: the target of a statement that may write any.
  static constexpr std::string_view unknown_target = "*";
  /// Is written together with any relation that is dropped or renamed.
  static constexpr std::string_view dropped_target = "dropped";

  /// Is written by any DDL that is not a Step.
  static constexpr std::string_view definitions_target = "definitions";

  /// Returns the target name of `relation`. Different relations may share one.
  static std::string get_target(const Relation& relation);

  /// Returns a target that stands for the relations named `identifier` in every schema. It is the
  /// target of each statement that is not a Step.
  static std::string get_wildcard_target(std::string_view identifier);

  void begin_write(const std::string& target);
  void end_write(const std::string& target);

  Time get_time() const;
  /// Returns when the latest write that may have changed `target` ended, or 0 if there was none.
  /// Returns nullopt while such a write is pending.
  std::optional<Time> find_last_write(std::string_view target) const;
  /// Whether no write that may change `target` has been pending since `time`.
  bool is_unchanged_since(std::string_view target, Time time) const;

 private:
  struct Writes {
    int pending_count = 0;
    Time ended_at = 0;
  };

  mutable std::mutex mutex_;
  Time time_ = 0;
  std::map<std::string, Writes, std::less<>> writes_;
};

/// Reports the writes of one session to a WriteTracker.
class SessionWrites {
 public:
  /// Returns the SQL to execute instead of `sql`, which is the rendered `step`.
  using StepInterceptor = std::function<std::string(const Step& step, std::string sql)>;

  explicit SessionWrites(WriteTracker& tracker) : tracker_(tracker) {}
  SessionWrites(const SessionWrites&) = delete;
  SessionWrites& operator=(const SessionWrites&) = delete;
  ~SessionWrites() { end_writes(); }

  void start_node();
  /// Call before each statement that is sent outside a transaction.
  void begin_snapshot() { snapshot_time_ = tracker_.get_time(); }
  /// Call before `step`, which does not write a temporary table, is executed. Returns its SQL.
  std::string begin_step(const Step& step, std::string sql);
  /// Call before `sql`, which is not a Step, is executed. If `queries_can_write`, a statement that
  /// writes may change more than its target.
  void begin_statements(std::string_view sql, LexicalRules rules, bool queries_can_write);
  /// Call before a statement that may write any relation or change any setting.
  void begin_unknown_write();
  /// Call when no transaction is open.
  void end_writes() noexcept;

  /// A time before the open transaction began.
  WriteTracker::Time get_snapshot_time() const { return snapshot_time_; }
  /// Whether the node has sent a statement that may have written any relation, changed a setting or
  /// created a temporary object.
  bool has_side_effects() const { return has_side_effects_; }

  /// Whether the node has called `begin_unknown_write`.
  bool may_have_changed_settings() const { return has_unknown_write_; }

  /// `interceptor` receives the steps that write `table`, until the node ends. It may be null.
  void set_interceptor(const Relation& table, StepInterceptor interceptor);
  /// Returns a number that is unique within the node.
  int allocate_table_number() { return ++table_count_; }

 private:
  void begin_write(std::string target);

  WriteTracker& tracker_;
  std::set<std::string> pending_targets_;
  WriteTracker::Time snapshot_time_ = 0;
  bool has_side_effects_ = false;
  bool has_unknown_write_ = false;
  int table_count_ = 0;
  std::string intercepted_target_;
  StepInterceptor interceptor_;
};

/// Returns the relations whose rows or definitions `step` changes.
std::vector<Relation> get_changed_relations(const Step& step);

}  // namespace drumlin
