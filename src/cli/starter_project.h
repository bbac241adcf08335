#pragma once

#include <span>
#include <string_view>

namespace drumlin {

/// A file that `init` writes. `@NAME@` and `@PROFILE@` are placeholders for the project and profile
/// names.
struct StarterFile {
  std::string_view path;
  std::string_view text;
};

std::span<const StarterFile> get_starter_files();

}  // namespace drumlin
