#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <string>
#include <string_view>

#include "common/log.h"

namespace drumlin {

/// A set of strings to remove from text. Thread-safe.
class Redactor {
 public:
  explicit Redactor(std::string_view replacement) : replacement_(replacement) {}

  void add_text(std::string text);
  bool is_empty() const;
  /// Replaces each added string in `text`, the longest first, as one may contain another.
  std::string redact_text(std::string text) const;

 private:
  struct LongestFirst {
    bool operator()(const std::string& left, const std::string& right) const {
      return left.size() != right.size() ? left.size() > right.size() : left < right;
    }
  };

  std::string replacement_;
  mutable std::shared_mutex mutex_;
  std::set<std::string, LongestFirst> texts_;
};

/// The state behind the functions of log.h and row_values.h, which use the most recently
/// constructed Logger that still exists. Without one they discard events and register nothing.
/// Construct, configure and destroy it while no other thread logs.
class Logger {
 public:
  Logger();
  Logger(const Logger&) = delete;
  Logger& operator=(const Logger&) = delete;
  virtual ~Logger();

  /// Returns null if no Logger exists.
  static Logger* find_active_logger();

  /// Receives each event, with secrets masked, from any thread.
  virtual void write_event(const Event& event) = 0;

  using WarningPolicy = std::function<WarningAction(std::string_view event_name)>;
  void set_warning_policy(WarningPolicy policy) { policy_ = std::move(policy); }
  WarningAction get_warning_action(std::string_view event_name) const {
    return policy_ ? policy_(event_name) : WarningAction::Show;
  }
  /// Returns true the first time that it is called with `event_name`.
  bool register_warning(std::string_view event_name);

  Redactor& get_secrets() { return secrets_; }
  Redactor& get_row_values() { return row_values_; }

 private:
  Logger* previous_logger_;
  WarningPolicy policy_;
  std::mutex warnings_mutex_;
  std::set<std::string, std::less<>> warning_names_;
  Redactor secrets_{"*****"};
  Redactor row_values_{"[shown on the console only]"};
};

}  // namespace drumlin
