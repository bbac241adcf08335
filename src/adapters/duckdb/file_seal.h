#pragma once

#include <filesystem>
#include <string>

#include "common/file_descriptor.h"

namespace drumlin {

/// Proves that no other process has written a DuckDB file between two commands.
///
/// A commit goes either to the write-ahead log or into a checkpoint, and each checkpoint increments
/// the iteration in the file's header. So a file with no log and the same header has had no commit.
/// A copy that diverged can reach the same header, so the seal also has a unique token that was
/// committed before the checkpoint. The seal is written after it, and a crash leaves none.
class FileSeal {
 public:
  /// Call as soon as DuckDB has opened and locked `path`. This object must outlive the database,
  /// because closing any descriptor of a file releases the process's locks on it.
  explicit FileSeal(std::filesystem::path path);

  /// Whether `write_seal` was called with these arguments on the file as it was opened.
  bool was_sealed(const std::string& token, const std::filesystem::path& directory) const;
  bool is_modified() const;
  /// Call after a checkpoint.
  void write_seal(const std::string& token, const std::filesystem::path& directory) const;

 private:
  /// Returns a hash of the file's headers. Empty if there is a write-ahead log, or on failure.
  std::string read_version() const;
  std::filesystem::path get_seal_path(const std::filesystem::path& directory) const;

  std::filesystem::path path_;
  FileDescriptor file_;
  std::string opened_version_;
};

}  // namespace drumlin
