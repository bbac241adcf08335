#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/command.h"
#include "commands/backup/manifest.h"
#include "commands/verify/saved_rows.h"
#include "project/project.h"
#include "reporting/event_log.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

Flags get_clean_flags() {
  return {{.key = "clean_project_files_only",
           .kind = FlagKind::Toggle,
           .default_value = "true",
           .source = FlagSource::EnvironmentVariable,
           .unsupported_reason = "drumlin never deletes outside the project"}};
}

/// Returns `path` with symbolic links resolved and no trailing slash.
fs::path resolve_path(const fs::path& path) {
  const fs::path canonical_path = fs::weakly_canonical(path);
  return canonical_path.has_filename() ? canonical_path : canonical_path.parent_path();
}

bool is_within_directory(const fs::path& path, const fs::path& directory) {
  return std::ranges::mismatch(directory, path).in1 == directory.end();
}

/// Returns the path to delete for `target`, an entry of `clean-targets`. Throws an Error if it is
/// not inside the project or contains source files.
fs::path resolve_clean_target(const Package& root, const std::string& target) {
  const fs::path project = resolve_path(root.root);
  fs::path path = resolve_path(root.root / target);
  if (path == project || !is_within_directory(path, project)) {
    throw Error(fmt::format("will not clean '{}', which is not inside the project", target));
  }
  for (const std::string_view setting :
       {"model-paths", "seed-paths", "snapshot-paths", "test-paths", "analysis-paths",
        "macro-paths", "function-paths"}) {
    for (const std::string& directory : root.get_paths(setting)) {
      if (is_within_directory(resolve_path(root.root / directory), path)) {
        throw Error(
            fmt::format("will not clean '{}', which contains the project's {}", target, setting));
      }
    }
  }
  return path;
}

/// Deletes `path` recursively, except for backups and the rows that repairs saved, which cannot be
/// generated again. Adds the directories that hold those to `kept_directories`.
void remove_generated_files(const fs::path& path, std::set<fs::path>& kept_directories) {
  if (!fs::is_directory(fs::symlink_status(path))) {
    if (is_saved_rows_file(path) && fs::exists(path)) {
      kept_directories.insert(path.parent_path());
    } else {
      fs::remove(path);
    }
  } else if (is_backup_directory(path)) {
    kept_directories.insert(path);
  } else {
    for (const fs::path& child : std::vector<fs::path>(fs::directory_iterator(path), {})) {
      remove_generated_files(child, kept_directories);
    }
    if (fs::is_empty(path)) {
      fs::remove(path);
    }
  }
}

int handle_clean_command(CommandContext& context) {
  const Options& options = context.get_options();
  const Package root = load_root_package(options.get_invocation());
  const std::vector<std::string> targets =
      root.settings.get_value("clean-targets").has_value()
          ? root.get_paths("clean-targets")
          : std::vector{options.get_target_directory().string()};
  std::vector<fs::path> paths;
  paths.reserve(targets.size());
  for (const std::string& target : targets) {
    paths.push_back(resolve_clean_target(root, target));
  }
  std::set<fs::path> kept_directories;
  for (const fs::path& path : paths) {
    try {
      remove_generated_files(path, kept_directories);
    } catch (const fs::filesystem_error& error) {
      throw Error(
          fmt::format("cannot delete {}: {}", error.path1().string(), error.code().message()));
    }
    report_event(Level::Info, "ConfirmCleanPath", "Cleaned " + path.string(),
                 {{"path", path.string()}});
  }
  for (const fs::path& directory : kept_directories) {
    report_event(Level::Info, "Note",
                 fmt::format("Kept {}: it may hold the only copy of backed-up or repaired rows",
                             directory.string()));
  }
  report_event(Level::Info, "FinishedCleanPaths", "Finished cleaning all paths.");
  return exit_success;
}

}  // namespace

extern const Command clean_command{
    .name = "clean",
    .summary = "Delete the project's clean-targets",
    .examples = "drumlin clean",
    .get_flags = get_clean_flags,
    .handler = handle_clean_command,
};

}  // namespace drumlin
