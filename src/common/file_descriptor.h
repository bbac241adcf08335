#pragma once

#include <filesystem>
#include <utility>

namespace drumlin {

/// Owns a file descriptor, and closes it on destruction. Failures are reported through `errno`;
/// OpenFile throws an Error instead.
class FileDescriptor {
 public:
  FileDescriptor() = default;
  /// Takes ownership of `number`.
  explicit FileDescriptor(int number) : number_(number) {}
  /// Opens `path` with the `flags` of open(2) and O_CLOEXEC. On failure `is_open` returns false.
  FileDescriptor(const std::filesystem::path& path, int flags);
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept;
  ~FileDescriptor() { close_descriptor(); }

  bool is_open() const { return number_ >= 0; }
  int get_number() const { return number_; }

  /// Locks the file exclusively until it is closed. Returns false only if another descriptor holds
  /// the lock, so a file system without locks blocks nothing.
  bool try_lock() const;
  /// Returns false if close(2) reports an error.
  bool close_descriptor();

 private:
  int number_ = -1;
};

}  // namespace drumlin
