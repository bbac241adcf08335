#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "common/error_code.h"

namespace drumlin {

/// A position in a user's file. `file` is relative to the project; a `line` or `column` of 0 is
/// unknown.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;

  /// Returns `file:line:column`, omitting the unknown parts.
  std::string to_string() const;
};

/// dbt's error categories. External tools parse them from the first words of a message.
enum class ErrorKind : std::uint8_t { Runtime, Parsing, Compilation, Database };

/// The exception type for all user-facing errors. It carries a location, a message and a hint.
class Error : public std::exception {
 public:
  explicit Error(std::string message);
  Error(Location location, std::string message);

  Error&& with_hint(std::string hint_text) &&;
  Error&& with_kind(ErrorKind new_kind) &&;
  Error&& with_code(ErrorCode new_code) &&;

  const char* what() const noexcept override { return message.c_str(); }

  /// Returns a multi-line diagnostic: the message, location, source excerpt, call trace and hint.
  std::string format_diagnostic() const;

  std::string message;
  Location location;
  std::optional<ErrorKind> kind;   ///< Set by the first layer that knows it. Unset means Runtime.
  std::string excerpt;             ///< The source line at `location`.
  std::vector<std::string> trace;  ///< The template call stack, innermost first.
  std::string hint;
  ErrorCode code = ErrorCode::None;
  std::vector<Error> additional_errors;  ///< Other errors found in the same pass.
};

/// Throws the first of `errors`, with the rest as its `additional_errors`. Does nothing if `errors`
/// is empty.
void throw_collected_errors(std::vector<Error> errors);

}  // namespace drumlin
