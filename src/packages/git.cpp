#include "packages/git.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "common/error.h"
#include "common/file_descriptor.h"
#include "common/files.h"
#include "common/subprocess.h"
#include "common/text.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

/// Runs git without a shell and returns its standard output, which is captured in the file
/// `output`.
std::string run_git(std::vector<std::string> arguments, const fs::path& output) {
  arguments.insert(arguments.begin(), "git");
  const std::string stderr_path = output.string() + ".errors";
  constexpr int open_flags = O_WRONLY | O_CREAT | O_TRUNC;
  const FileDescriptor output_file(output, open_flags);
  const FileDescriptor error_file(stderr_path, open_flags);
  const auto child = spawn_process(
      std::move(arguments),
      {.descriptors = {{STDOUT_FILENO, output_file.get_number()},
                       {STDERR_FILENO, error_file.get_number()}},
       // Inside a git hook these refer to the user's repository, which a checkout would modify.
       .excluded_variables = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
                              "GIT_COMMON_DIR"}});
  if (!child) {
    throw Error("cannot run git: " + child.error().message())
        .with_hint("install git, and make sure that it is on the PATH");
  }
  if (wait_for_process(*child) != 0) {
    throw Error(fmt::format("git failed: {}", trim_whitespace(read_file(stderr_path))));
  }
  return std::string(trim_whitespace(read_file(output)));
}

}  // namespace

std::string checkout_git_revision(const std::string& url, const std::string& revision,
                                  const fs::path& directory, const fs::path& base_directory) {
  fs::create_directories(directory);
  const fs::path output = directory.string() + ".output";
  const std::string git_directory = directory.string() + ".git";
  const auto run_in_repository = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(),
                     {"-C", base_directory.string(), "--git-dir=" + git_directory});
    return run_git(std::move(arguments), output);
  };
  run_in_repository({"init", "--quiet", "--bare"});
  // After `--`, a URL or a revision that starts with a dash is not parsed as an option.
  run_in_repository({"fetch", "--quiet", "--depth=1", "--no-tags", "--", url, revision});
  std::string commit = run_in_repository({"rev-parse", "--verify", "FETCH_HEAD^{commit}"});
  run_in_repository(
      {"--work-tree=" + directory.string(), "checkout", "--quiet", "--force", commit});
  return commit;
}

}  // namespace drumlin
