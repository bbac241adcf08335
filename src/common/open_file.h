#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>

#include "common/file_descriptor.h"

namespace drumlin {

/// An open file. Failures throw an Error that names the path and the cause.
class OpenFile {
 public:
  static OpenFile open_for_reading(const std::filesystem::path& path);
  /// Creates the file and its parent directories, or truncates an existing file.
  static OpenFile open_for_writing(const std::filesystem::path& path);

  /// Returns the size in bytes, or 0 for a pipe or a device.
  std::size_t get_size() const;
  /// Returns the number of bytes read into `buffer`, which is 0 only at the end of the file.
  std::size_t read_bytes(std::span<char> buffer);
  void write_bytes(std::string_view bytes);
  /// Call it after writing: a network file system may report a failed write only here.
  void close_file();

 private:
  OpenFile(const std::filesystem::path& path, FileDescriptor descriptor,
           std::string_view operation);
  [[noreturn]] void throw_io_error(std::string_view operation) const;

  std::string path_;
  FileDescriptor descriptor_;
};

}  // namespace drumlin
