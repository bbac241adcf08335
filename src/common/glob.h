#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <span>
#include <string>

namespace drumlin {

enum class GlobSyntax : std::uint8_t {
  Python,  ///< As in `pathlib`: a wildcard matches a leading dot, and a backslash is literal.
  /// A wildcard does not match a leading dot, a backslash escapes, and a segment also matches a
  /// name that is equal to it.
  Shell,
};

struct GlobOptions {
  GlobSyntax syntax = GlobSyntax::Shell;
  /// If false, a directory that exists but cannot be listed is an Error.
  bool skips_unreadable_directories = false;
};

/// Returns the paths, relative to `root`, that match the pattern whose components are `segments`.
/// `**` matches any number of directories, and follows no symbolic link. A segment without a
/// wildcard is not looked up, so the caller must check that each result exists.
std::set<std::filesystem::path> expand_glob(const std::filesystem::path& root,
                                            std::span<const std::string> segments,
                                            GlobOptions options);

}  // namespace drumlin
