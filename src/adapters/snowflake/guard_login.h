#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "adapters/snowflake/login.h"

namespace drumlin {

/// The run's one additional login. DDL commits its own session's transaction, so this login keeps
/// the transaction of a version token open while another runs the DDL. Thread-safe.
class GuardLogin {
 public:
  explicit GuardLogin(Dict profile);

  /// Logs in now if the profile's access token cannot be renewed, because it may expire before
  /// `run_with_login` is called.
  void open_before_token_expires();

  /// Calls `action` with exclusive use of the login, which is opened if necessary.
  void run_with_login(const std::function<void(Login&)>& action);

  /// Stops the running statement, if any.
  void cancel_statement();

 private:
  std::shared_ptr<Login> get_login();

  Dict profile_;
  std::once_flag early_login_;
  std::mutex use_mutex_;
  std::mutex pointer_mutex_;
  std::shared_ptr<Login> login_;
};

}  // namespace drumlin
