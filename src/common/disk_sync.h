#pragma once

#include <filesystem>

namespace drumlin {

/// Calls fsync on the file or directory at `path`. Throws an Error that names `path` on failure.
void sync_to_disk(const std::filesystem::path& path);

/// Syncs `path` and every ancestor directory that can be opened, so that `path` survives a power
/// failure even if those directories were just created.
void sync_with_ancestors(const std::filesystem::path& path);

}  // namespace drumlin
