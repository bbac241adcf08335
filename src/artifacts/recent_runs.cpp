#include "artifacts/recent_runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "artifacts/run_results.h"
#include "common/files.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

constexpr const char* archive_directory_name = "recent_runs";
constexpr std::size_t max_archived_runs = 10;

}  // namespace

bool is_archived_command(std::string_view command) {
  return std::ranges::contains(std::array{"build", "run", "seed", "snapshot", "test"}, command);
}

void archive_run_results(const Project& project) {
  if (!is_archived_command(project.invocation.command)) {
    return;
  }
  const fs::path results = project.target_dir / run_results_file_name;
  const fs::path archive_path =
      project.target_dir / archive_directory_name /
      fmt::format("{:020}.json", get_current_time().time_since_epoch().count());
  std::error_code error_code;
  fs::create_directory(archive_path.parent_path(), error_code);
  // A hard link avoids a copy. Its content is stable, because run_results.json is only replaced by
  // a rename.
  if (fs::create_hard_link(results, archive_path, error_code); error_code) {
    replace_file(archive_path, read_file(results));
  }
  const std::vector<fs::path> files = list_recent_run_files(project.target_dir);
  for (std::size_t oldest = 0; oldest + max_archived_runs < files.size(); ++oldest) {
    fs::remove(files[oldest], error_code);
  }
}

std::vector<fs::path> list_recent_run_files(const fs::path& target_dir) {
  std::vector<fs::path> files;
  std::error_code ignored_error;
  for (const fs::path& path :
       fs::directory_iterator(target_dir / archive_directory_name, ignored_error)) {
    if (path.extension() == ".json") {
      files.push_back(path);
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace drumlin
