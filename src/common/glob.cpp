#include "common/glob.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <utility>
#include <vector>

#include "common/error.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

/// Treats a missing `directory` as empty.
std::vector<fs::directory_entry> list_directory_entries(const fs::path& directory,
                                                        GlobOptions options) {
  std::vector<fs::directory_entry> entries;
  std::error_code error_code;
  for (fs::directory_iterator entry(directory, error_code);
       !error_code && entry != fs::directory_iterator(); entry.increment(error_code)) {
    entries.push_back(*entry);
  }
  if (error_code && !options.skips_unreadable_directories &&
      error_code != std::errc::no_such_file_or_directory &&
      error_code != std::errc::not_a_directory) {
    throw Error(fmt::format("cannot list {}: {}", directory.string(), error_code.message()));
  }
  return entries;
}

bool matches_glob_segment(const std::string& segment, const fs::path& name, GlobSyntax syntax) {
  return syntax == GlobSyntax::Python
             ? fnmatch(segment.c_str(), name.c_str(), FNM_NOESCAPE) == 0
             : fnmatch(segment.c_str(), name.c_str(), FNM_PERIOD) == 0 || name == segment;
}

/// Adds to `matches` the paths under `parent` that match `segment`. Both are relative to `root`.
void expand_glob_segment(const fs::path& root, const fs::path& parent, const std::string& segment,
                         GlobOptions options, std::set<fs::path>& matches) {
  if (segment.find_first_of("*?[") == std::string::npos) {
    matches.insert(parent / segment);
    return;
  }
  const fs::path directory = parent.empty() ? root : root / parent;
  const bool is_recursive = segment == "**";
  std::error_code ignored_error;
  if (is_recursive) {
    // If the status is unknown, listing the directory reports the cause.
    const fs::file_status status = fs::status(directory, ignored_error);
    if ((fs::status_known(status) && !fs::is_directory(status)) || !matches.insert(parent).second) {
      return;
    }
  }
  for (const fs::directory_entry& entry : list_directory_entries(directory, options)) {
    const fs::path name = entry.path().filename();
    if (!matches_glob_segment(segment, name, options.syntax)) {
      continue;
    }
    if (!is_recursive) {
      matches.insert(parent / name);
    } else if (!entry.is_symlink(ignored_error) && entry.is_directory(ignored_error)) {
      expand_glob_segment(root, parent / name, segment, options, matches);
    }
  }
}

}  // namespace

std::set<fs::path> expand_glob(const fs::path& root, std::span<const std::string> segments,
                               GlobOptions options) {
  std::set<fs::path> matches = {fs::path()};
  for (const std::string& segment : segments) {
    for (const fs::path& parent : std::exchange(matches, {})) {
      expand_glob_segment(root, parent, segment, options, matches);
    }
  }
  return matches;
}

}  // namespace drumlin
