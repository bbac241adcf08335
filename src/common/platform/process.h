#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

namespace drumlin {

/// Returns the path of the running program, or an empty path if it cannot be determined.
std::filesystem::path get_executable_path();

/// Returns the number of cores on which this process may run.
std::size_t get_available_core_count();

/// Returns text that is equal for two processes only if their process ids are comparable: they
/// share a host, a boot and a PID namespace. Returns nullopt if that cannot be determined.
std::optional<std::string> identify_pid_namespace();

/// Returns a path that opens the same file as `descriptor`, even if that file has no name.
std::filesystem::path get_descriptor_path(int descriptor);

}  // namespace drumlin
