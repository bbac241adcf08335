#pragma once

#include <filesystem>
#include <string>

namespace drumlin {

/// Checks out `revision` (a tag, branch or commit) into the new `directory` and returns the commit
/// hash. The git directory, which contains `url`, is a sibling of `directory`. A relative `url` is
/// resolved against `base_directory`.
std::string checkout_git_revision(const std::string& url, const std::string& revision,
                                  const std::filesystem::path& directory,
                                  const std::filesystem::path& base_directory);

}  // namespace drumlin
