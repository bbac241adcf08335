#pragma once

#include <span>
#include <string>
#include <string_view>

namespace drumlin {

/// The first argument with which the shell scripts request completions.
inline constexpr std::string_view completion_request = "__complete";

/// Returns the completions of the last of `words`, one per line, with a tab before any description.
/// If the result is empty, the shell completes file names.
std::string format_completions(std::span<const std::string> words);

}  // namespace drumlin
