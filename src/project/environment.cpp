#include "project/environment.h"

#include <unistd.h>

namespace drumlin {

Dict read_env_vars_with_prefix(std::string_view prefix) {
  Dict variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (text.starts_with(prefix) && equals != std::string_view::npos) {
      variables.set_value(text.substr(prefix.size(), equals - prefix.size()),
                          text.substr(equals + 1));
    }
  }
  return variables;
}

}  // namespace drumlin
