#include "project/project_files.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>

#include "common/files.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;
using Segments = std::span<const std::string>;

constexpr std::array<std::string_view, 3> jinja_extensions = {".j2", ".jinja", ".jinja2"};

bool has_extension(std::string_view name, std::string_view extension) {
  return name.size() > extension.size() &&
         equals_ignoring_case(name.substr(name.size() - extension.size()), extension);
}

std::string_view strip_jinja_extension(std::string_view name) {
  for (const std::string_view extension : jinja_extensions) {
    if (has_extension(name, extension)) {
      return name.substr(0, name.size() - extension.size());
    }
  }
  return name;
}

/// Returns whether `pattern` matches `path` or one of its ancestor directories.
bool matches_ignore_pattern(Segments pattern, Segments path, bool directories_only) {
  if (pattern.empty()) {
    return !directories_only || !path.empty();
  }
  if (path.empty()) {
    return false;
  }
  if (pattern.front() == "**") {
    return matches_ignore_pattern(pattern.subspan(1), path, directories_only) ||
           matches_ignore_pattern(pattern, path.subspan(1), directories_only);
  }
  return fnmatch(pattern.front().c_str(), path.front().c_str(), 0) == 0 &&
         matches_ignore_pattern(pattern.subspan(1), path.subspan(1), directories_only);
}

bool matches_ignore_pattern(std::string_view pattern, Segments path) {
  const bool directories_only = pattern.ends_with('/');
  pattern.remove_suffix(directories_only ? 1 : 0);
  std::vector<std::string> segments = split_string(pattern, "/");
  if (!pattern.contains('/')) {
    segments.insert(segments.begin(), "**");
  }
  std::erase(segments, "");
  const auto repeats = std::ranges::unique(
      segments, [](const auto& left, const auto& right) { return left == "**" && right == "**"; });
  segments.erase(repeats.begin(), repeats.end());
  return matches_ignore_pattern(segments, path, directories_only);
}

bool has_path_prefix(const fs::path& inner, const fs::path& outer) {
  return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

/// Lists the files under a directory recursively. Follows a symbolic link only if its target does
/// not overlap a visited tree.
class DirectoryWalker {
 public:
  explicit DirectoryWalker(const fs::path& root) : visited_roots_{fs::canonical(root)} {
    visit_directory(root, "");
  }

  std::vector<std::string> files;

 private:
  void visit_directory(const fs::path& directory, const std::string& prefix) {
    std::vector<std::string> links;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
      const std::string name = entry.path().filename().string();
      std::error_code broken_link;
      if (!entry.is_directory(broken_link)) {
        if (!std::string_view(".#~").contains(name.front())) {
          files.push_back(prefix + name);
        }
      } else if (entry.is_symlink()) {
        links.push_back(name);
      } else {
        visit_directory(entry.path(), prefix + name + '/');
      }
    }
    std::ranges::sort(links);
    for (const std::string& name : links) {
      if (try_add_root(fs::canonical(directory / name))) {
        visit_directory(directory / name, prefix + name + '/');
      }
    }
  }

  bool try_add_root(const fs::path& canonical_path) {
    const bool is_visited = std::ranges::any_of(visited_roots_, [&](const fs::path& other) {
      return has_path_prefix(canonical_path, other) || has_path_prefix(other, canonical_path);
    });
    if (!is_visited) {
      visited_roots_.push_back(canonical_path);
    }
    return !is_visited;
  }

  std::vector<fs::path> visited_roots_;
};

std::vector<std::string> list_files_recursively(const fs::path& directory) {
  try {
    std::vector<std::string> files;
    if (fs::is_directory(directory)) {
      files = DirectoryWalker(directory).files;
    }
    std::ranges::sort(files);
    return files;
  } catch (const fs::filesystem_error& error) {
    throw Error(fmt::format("cannot list {}: {}", error.path1().string(), error.code().message()));
  }
}

}  // namespace

std::string ProjectFile::get_stem() const {
  const std::string_view name =
      strip_jinja_extension(std::string_view(path).substr(path.rfind('/') + 1));
  return std::string(name.substr(0, name.rfind('.')));
}

SourcePtr ProjectFile::read_source() const {
  return std::make_shared<const Source>(get_display_path(), read_text_file(get_absolute_path()));
}

FileFinder::FileFinder(const Package& package, bool jinja_extensions)
    : package_(package), jinja_extensions_(jinja_extensions) {
  if (const fs::path file = package.root / ".dbtignore"; fs::exists(file)) {
    for (const std::string& line : split_string(read_text_file(file), "\n")) {
      if (!trim_whitespace(line).empty() && !line.starts_with('#')) {
        ignore_patterns_.emplace_back(trim_whitespace(line));
      }
    }
  }
}

std::vector<ProjectFile> FileFinder::find_files(const std::vector<std::string>& directories,
                                                const std::vector<std::string_view>& extensions) {
  std::vector<ProjectFile> found;
  StringMap<bool> seen;
  for (const std::string& directory : directories) {
    for (const ProjectFile& file : list_directory(directory)) {
      const std::string_view name =
          jinja_extensions_ ? strip_jinja_extension(file.path) : file.path;
      const auto matches_extension = [&](std::string_view extension) {
        return has_extension(name, extension);
      };
      // One directory may be nested in another.
      if (std::ranges::any_of(extensions, matches_extension) &&
          (directories.size() == 1 || seen.emplace(file.original_file_path, true).second)) {
        found.push_back(file);
      }
    }
  }
  return found;
}

const std::vector<ProjectFile>& FileFinder::list_directory(const std::string& directory) {
  const auto [entry, is_new] = listings_.try_emplace(directory);
  if (is_new) {
    const std::string prefix =
        directory.empty() || directory.ends_with('/') ? directory : directory + '/';
    for (std::string& path : list_files_recursively(package_.root / directory)) {
      std::string original = prefix + path;
      if (!is_ignored(ignore_patterns_, original)) {
        entry->second.push_back({&package_, std::move(path), std::move(original)});
      }
    }
  }
  return entry->second;
}

bool is_ignored(const std::vector<std::string>& patterns, std::string_view path) {
  if (patterns.empty()) {
    return false;
  }
  std::vector<std::string> segments = split_string(path, "/");
  std::erase(segments, ".");
  bool ignored = false;
  for (const std::string_view pattern : patterns) {
    const bool negated = pattern.starts_with('!');
    if (negated == ignored && matches_ignore_pattern(pattern.substr(negated ? 1 : 0), segments)) {
      ignored = !negated;
    }
  }
  return ignored;
}

}  // namespace drumlin
