#pragma once

#include <fmt/format.h>

#include "common/error.h"
#include "value/value.h"

namespace drumlin {

/// Throws an Error without a location; the running template adds the location.
template <class... Args>
[[noreturn]] void throw_error(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

/// The reason of the undefined value that an unknown `name` evaluates to.
inline std::string describe_undefined_name(std::string_view name) {
  return fmt::format("'{}' is undefined", name);
}

/// If `value` is undefined, throws an Error with its reason.
inline void require_defined(const Value& value) {
  if (value.is_undefined()) {
    const std::string_view reason = value.get_undefined_reason();
    throw Error(std::string(reason.empty() ? "the value is undefined" : reason))
        .with_code(ErrorCode::UndefinedValue);
  }
}

}  // namespace drumlin
