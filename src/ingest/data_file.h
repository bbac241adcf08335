#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "common/error.h"
#include "sql/syntax.h"

namespace drumlin {

struct DataFile {
  std::filesystem::path path;
  std::string name;  ///< For messages: relative to the project.
};

/// The metadata of a file that shows whether it has been written.
struct FileStamp {
  std::int64_t size = 0;
  /// Differs after any write, even one that restores the file's size and modification time.
  std::string text;
  /// False while a further write could still fall in the same tick of the file system's clock.
  bool is_stamp_reliable = false;
};

FileStamp read_file_stamp(const DataFile& file);

/// Throws if `file` has been written since `stamp` was read.
void require_unchanged(const DataFile& file, const FileStamp& stamp);

/// An error located at `line` of `file`; 0 if the line is unknown.
Error make_file_error(const DataFile& file, int line, std::string message);

/// A literal that a DuckDB function takes for exactly `path`, even if that has wildcards.
std::string render_path_literal(const Syntax& syntax, const std::filesystem::path& path);

/// The arguments with which a DuckDB function reads exactly `path` and derives no column from it,
/// whatever characters it has.
std::string render_file_arguments(const Syntax& syntax, const std::filesystem::path& path);

/// DuckDB's error about `file`, without its advice on options that a project cannot set.
Error make_unreadable_error(const DataFile& file, const Error& cause);

}  // namespace drumlin
