#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "project/project.h"

namespace drumlin {

struct ProjectFile {
  const Package* package = nullptr;
  std::string path;                ///< Relative to the searched directory.
  std::string original_file_path;  ///< Relative to the package.

  std::filesystem::path get_absolute_path() const { return package->root / original_file_path; }
  /// Returns the path relative to the root project, for use in messages.
  std::string get_display_path() const { return package->prefix + original_file_path; }
  /// Returns the file name without its extension.
  std::string get_stem() const;
  SourcePtr read_source() const;
};

/// Finds a package's files, excluding hidden files and those that `.dbtignore` matches. Directory
/// listings are cached.
class FileFinder {
 public:
  FileFinder(const Package& package, bool jinja_extensions);

  /// Returns the files that have one of `extensions`, ignoring case, in the order of `directories`
  /// and then by path.
  std::vector<ProjectFile> find_files(const std::vector<std::string>& directories,
                                      const std::vector<std::string_view>& extensions);

 private:
  const std::vector<ProjectFile>& list_directory(const std::string& directory);

  const Package& package_;
  bool jinja_extensions_;
  std::vector<std::string> ignore_patterns_;
  StringMap<std::vector<ProjectFile>> listings_;
};

/// Returns whether `patterns`, which use `.gitignore` syntax, exclude `path`.
bool is_ignored(const std::vector<std::string>& patterns, std::string_view path);

}  // namespace drumlin
