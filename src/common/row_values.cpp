#include "common/row_values.h"

#include "common/error.h"
#include "common/log.h"
#include "common/logger.h"
#include "common/text.h"

namespace drumlin {

void register_row_values(std::string_view text) {
  Logger* logger = Logger::find_active_logger();
  for (const std::string& line : split_string(mask_secrets(std::string(text)), "\n")) {
    if (logger != nullptr && !trim_whitespace(line).empty()) {
      logger->get_row_values().add_text(std::string(trim_whitespace(line)));
    }
  }
}

void run_with_redacted_errors(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.kind != ErrorKind::Compilation) {
      register_row_values(error.message);
    }
    throw;
  }
}

}  // namespace drumlin
