#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "ingest/data_file.h"

namespace drumlin {

/// Returns the files that match any of `patterns`, deduplicated and sorted by name. A pattern is
/// relative to `project_dir`; `**` matches any number of directories. As in a shell, a wildcard
/// does not match a leading dot, and `**` does not follow symlinks.
std::vector<DataFile> find_input_files(
    const std::filesystem::path& project_dir, std::span<const std::string> patterns,
    const std::function<void(const std::string& pattern)>& on_no_match = {});

/// Returns the name under which the file at the absolute `path` is recorded. `is_absolute` is
/// whether the user's pattern was an absolute path.
std::string get_recorded_name(const std::filesystem::path& project_dir,
                              const std::filesystem::path& path, bool is_absolute);

/// Whether `name`, a pattern or a file name, has the form `@stage/path` of a file in a warehouse
/// stage.
inline bool is_in_stage(const std::string& name) { return name.starts_with('@'); }

}  // namespace drumlin
