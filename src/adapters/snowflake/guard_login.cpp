#include "adapters/snowflake/guard_login.h"

#include "adapters/snowflake/profile.h"

namespace drumlin {

GuardLogin::GuardLogin(Dict profile) : profile_(std::move(profile)) {
  // Without a heartbeat, a session expires after four idle hours.
  profile_.set_value("client_session_keep_alive", true);
}

std::shared_ptr<Login> GuardLogin::get_login() {
  const std::scoped_lock lock(pointer_mutex_);
  return login_;
}

void GuardLogin::open_before_token_expires() {
  std::call_once(early_login_, [&] {
    if (has_short_lived_token(profile_)) {
      run_with_login([](Login&) {});
    }
  });
}

void GuardLogin::run_with_login(const std::function<void(Login&)>& action) {
  const std::scoped_lock use_lock(use_mutex_);
  std::shared_ptr<Login> login = get_login();
  if (!login || login->is_disconnected()) {
    login = std::make_shared<Login>(profile_);
    const std::scoped_lock lock(pointer_mutex_);
    login_ = login;
  }
  action(*login);
}

void GuardLogin::cancel_statement() {
  if (const std::shared_ptr<Login> login = get_login()) {
    login->cancel_statement();
  }
}

}  // namespace drumlin
