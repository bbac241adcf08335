#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/error.h"

namespace drumlin {

/// The error numbers of Snowflake on which the adapter acts.
// NOLINTNEXTLINE(performance-enum-size): it holds any number that the driver reports.
enum class SnowflakeCode : std::int32_t {
  None = 0,
  LockNotGranted = 625,
  ObjectNotFound = 2003,
  ObjectNotUsable = 2043,
  InsufficientPrivileges = 3001,
};

/// A statement's failure, with the error number that the driver reported as `vendor_code`.
class SnowflakeError : public Error {
 public:
  /// Sets the location from `line 3 at position 7` in `text`.
  explicit SnowflakeError(const std::string& text, std::int32_t vendor_code = 0);

  SnowflakeCode snowflake_code;
};

/// `SnowflakeCode::None` unless `error` is a SnowflakeError.
SnowflakeCode get_error_code(const Error& error);

/// Whether Snowflake reported that an object does not exist, or that the role may not see it.
bool is_not_found_error(const Error& error);

/// The driver's `message` without the driver's name and without the row values that it may quote.
std::string redact_driver_message(std::string_view message);

}  // namespace drumlin
