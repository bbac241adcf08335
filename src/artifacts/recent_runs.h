#pragma once

#include <filesystem>
#include <vector>

#include "project/project.h"

// The results of the last few commands that built or tested nodes. Every `compile` and
// `docs generate` replaces run_results.json, so the documentation site reads these.
namespace drumlin {

bool is_archived_command(std::string_view command);

/// Archives the run_results.json that was just written, if `is_archived_command` accepts the
/// command, and deletes the oldest archives. A failure loses only that entry, so it is not an
/// error.
void archive_run_results(const Project& project);

/// Returns the archived files, oldest first.
std::vector<std::filesystem::path> list_recent_run_files(const std::filesystem::path& target_dir);

}  // namespace drumlin
