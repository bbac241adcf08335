#pragma once

#include <filesystem>
#include <vector>

#include "project/project.h"

// The files under a project's `asset-paths`, which descriptions link to.
namespace drumlin {

/// Copies the assets of `root` to the same relative paths under `target_dir`.
void copy_assets(const Package& root, const std::filesystem::path& target_dir);

/// Returns the project-relative paths of the assets. Symlinks and hidden files are excluded, so
/// that no file is published unintentionally.
std::vector<std::filesystem::path> list_published_assets(const Package& root,
                                                         const std::filesystem::path& target_dir);

/// Maps each published asset's path to a `data:` URL if it is an image that `descriptions`
/// references, else to none.
Dict embed_assets(const Project& project, std::string_view descriptions);

}  // namespace drumlin
