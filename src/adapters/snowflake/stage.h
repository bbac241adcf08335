#pragma once

#include <span>
#include <string>
#include <vector>

#include "adapter/stage_reader.h"
#include "adapters/snowflake/login.h"

namespace drumlin {

/// A path in a named stage.
struct StagePath {
  std::string source_text;  ///< `@stage`, as the user wrote it.
  Relation stage;
  std::string url;  ///< Of an external stage.
  std::string path;
};

/// Resolves `source_text` (`@name`) to a stage in the first of `schemas` that contains it.
StagePath find_snowflake_stage(Login& login, std::string_view source_text,
                               std::span<const Relation> schemas);

/// Lists the files under `prefix`. For each file's name, `file_paths` receives the exact text that
/// follows the stage's URL, which is the `path` that `copy_from_stage` needs.
std::vector<StageFile> list_snowflake_stage(Login& login, const StagePath& prefix,
                                            StringMap<std::string>& file_paths);

/// Copies `file` into a temporary table. Snowflake infers the types, but a column remains text
/// unless all its values convert losslessly.
StageRows copy_from_stage(Login& login, const StagePath& file, const StageReadRequest& request);

}  // namespace drumlin
