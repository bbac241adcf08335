#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "common/error.h"

namespace drumlin {

/// The value of a setting, or the error that parsing it raised. The error is deferred until the
/// value is read, so an invalid setting fails only the nodes and commands that use it.
template <class T>
class ParsedSetting {
 public:
  ParsedSetting() = default;
  ParsedSetting(T value) : value_(std::move(value)) {}  // NOLINT(google-explicit-constructor)
  explicit ParsedSetting(Error error) : error_(std::make_shared<const Error>(std::move(error))) {}

  bool is_valid() const { return error_ == nullptr; }

  /// Throws a copy of the deferred error if the setting is invalid.
  const T& get_value() const {
    if (error_ != nullptr) {
      throw Error(*error_);
    }
    return value_;
  }

 private:
  T value_{};
  std::shared_ptr<const Error> error_;
};

/// Returns the result of `parse`, or the Error that it throws.
template <class Parser>
auto defer_parse_error(const Parser& parse) {
  using Result = ParsedSetting<std::invoke_result_t<Parser>>;
  try {
    return Result(parse());
  } catch (Error& error) {
    return Result(std::move(error));
  }
}

}  // namespace drumlin
