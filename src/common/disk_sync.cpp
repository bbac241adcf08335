#include "common/disk_sync.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>

#include "common/error.h"
#include "common/file_descriptor.h"

namespace drumlin {

void sync_to_disk(const std::filesystem::path& path) {
  const FileDescriptor file(path, O_RDONLY);
  const int error_number = !file.is_open() || ::fsync(file.get_number()) != 0 ? errno : 0;
  // Some file systems do not implement fsync.
  if (error_number != 0 && error_number != EINVAL && error_number != ENOTSUP) {
    throw Error(fmt::format("Cannot sync {} to disk: {}", path.string(),
                            std::generic_category().message(error_number)));
  }
}

void sync_with_ancestors(const std::filesystem::path& path) {
  sync_to_disk(path);
  // A directory that this process cannot write has no entry that this process created.
  for (std::filesystem::path directory = std::filesystem::canonical(path).parent_path();
       directory.has_relative_path() && ::access(directory.c_str(), R_OK | W_OK) == 0;
       directory = directory.parent_path()) {
    sync_to_disk(directory);
  }
}

}  // namespace drumlin
