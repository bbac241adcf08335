#include "common/open_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "common/error.h"

namespace drumlin {

OpenFile::OpenFile(const std::filesystem::path& path, FileDescriptor descriptor,
                   std::string_view operation)
    : path_(path.native()), descriptor_(std::move(descriptor)) {
  if (!descriptor_.is_open()) {
    throw_io_error(operation);
  }
}

OpenFile OpenFile::open_for_reading(const std::filesystem::path& path) {
  return {path, FileDescriptor(path, O_RDONLY), "read"};
}

OpenFile OpenFile::open_for_writing(const std::filesystem::path& path) {
  const auto create_file = [&] { return FileDescriptor(path, O_WRONLY | O_CREAT | O_TRUNC); };
  FileDescriptor descriptor = create_file();
  if (!descriptor.is_open() && errno == ENOENT && path.has_parent_path()) {
    std::error_code directory_error;
    std::filesystem::create_directories(path.parent_path(), directory_error);
    descriptor = create_file();
    if (!descriptor.is_open() && directory_error) {
      errno = directory_error.value();
    }
  }
  return {path, std::move(descriptor), "write"};
}

void OpenFile::close_file() {
  if (!descriptor_.close_descriptor()) {
    throw_io_error("write");
  }
}

std::size_t OpenFile::get_size() const {
  struct stat status{};
  return ::fstat(descriptor_.get_number(), &status) == 0 ? static_cast<std::size_t>(status.st_size)
                                                         : 0;
}

std::size_t OpenFile::read_bytes(std::span<char> buffer) {
  const ssize_t count =
      TEMP_FAILURE_RETRY(::read(descriptor_.get_number(), buffer.data(), buffer.size()));
  if (count < 0) {
    throw_io_error("read");
  }
  return count;
}

void OpenFile::write_bytes(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::write(descriptor_.get_number(), bytes.data(), bytes.size()));
    if (count < 0) {
      throw_io_error("write");
    }
    bytes.remove_prefix(count);
  }
}

void OpenFile::throw_io_error(std::string_view operation) const {
  const std::string cause = std::generic_category().message(errno);
  throw Error(fmt::format("Cannot {} {}: {}", operation, path_, cause));
}

}  // namespace drumlin
