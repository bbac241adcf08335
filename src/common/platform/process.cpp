#include "common/platform/process.h"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <array>

#include "common/files.h"

namespace drumlin {

std::filesystem::path get_executable_path() {
  std::error_code ignored_error;
  return std::filesystem::read_symlink("/proc/self/exe", ignored_error);
}

std::size_t get_available_core_count() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::optional<std::string> identify_pid_namespace() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  try {
    return host.data() + read_file("/proc/sys/kernel/random/boot_id") +
           std::filesystem::read_symlink("/proc/self/ns/pid").string();
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

std::filesystem::path get_descriptor_path(int descriptor) {
  return fmt::format("/dev/fd/{}", descriptor);
}

}  // namespace drumlin
