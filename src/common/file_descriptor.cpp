#include "common/file_descriptor.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

namespace drumlin {

FileDescriptor::FileDescriptor(const std::filesystem::path& path, int flags)
    : number_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {}

FileDescriptor& FileDescriptor::operator=(FileDescriptor&& other) noexcept {
  if (this != &other) {
    close_descriptor();
    number_ = std::exchange(other.number_, -1);
  }
  return *this;
}

bool FileDescriptor::try_lock() const {
  return ::flock(number_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

bool FileDescriptor::close_descriptor() {
  return !is_open() || ::close(std::exchange(number_, -1)) == 0 || errno == EINTR;
}

}  // namespace drumlin
