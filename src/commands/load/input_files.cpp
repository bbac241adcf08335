#include "commands/load/input_files.h"

#include <map>

#include "common/glob.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

/// An unreadable directory is an Error, because it may contain input files.
std::vector<fs::path> find_matching_files(const fs::path& root,
                                          std::span<const std::string> segments) {
  std::vector<fs::path> files;
  for (const fs::path& match : expand_glob(root, segments, {.syntax = GlobSyntax::Shell})) {
    // A file whose status cannot be read is included, so that loading it reports the error.
    std::error_code ignored_error;
    const fs::file_type type = fs::status(root / match, ignored_error).type();
    if (type == fs::file_type::regular || type == fs::file_type::none) {
      files.push_back(root / match);
    }
  }
  return files;
}

}  // namespace

// Relative names stay valid when the project directory moves. They are used for files inside the
// project and for files matched by a relative pattern.
std::string get_recorded_name(const fs::path& project_dir, const fs::path& path, bool is_absolute) {
  const fs::path normalized_path = path.lexically_normal();
  const fs::path relative = normalized_path.lexically_relative(project_dir.lexically_normal());
  return is_absolute && *relative.begin() == ".." ? normalized_path : relative;
}

std::vector<DataFile> find_input_files(
    const fs::path& project_dir, std::span<const std::string> patterns,
    const std::function<void(const std::string& pattern)>& on_no_match) {
  std::map<std::string, fs::path> paths_by_name;
  for (const fs::path pattern : patterns) {
    const fs::path relative_pattern = pattern.relative_path();
    std::vector<std::string> parts(relative_pattern.begin(), relative_pattern.end());
    if (!parts.empty() && parts.back() == "**") {
      parts.emplace_back("*");
    }
    const std::vector<fs::path> found =
        find_matching_files(pattern.is_absolute() ? pattern.root_path() : project_dir, parts);
    if (found.empty() && on_no_match) {
      on_no_match(pattern);
    }
    for (const fs::path& path : found) {
      paths_by_name.emplace(get_recorded_name(project_dir, path, pattern.is_absolute()), path);
    }
  }
  std::vector<DataFile> files;
  files.reserve(paths_by_name.size());
  for (const auto& [name, path] : paths_by_name) {
    files.push_back({.path = path, .name = name});
  }
  return files;
}

}  // namespace drumlin
