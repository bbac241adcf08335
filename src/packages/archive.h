#pragma once

#include <filesystem>
#include <string_view>

namespace drumlin {

/// Extracts the tar archive `bytes`, which may be compressed, into the new `directory`, and returns
/// the archive's single top-level directory. Throws if an entry would be written outside
/// `directory`. Thread-safe.
std::filesystem::path unpack_package(std::string_view bytes,
                                     const std::filesystem::path& directory);

}  // namespace drumlin
