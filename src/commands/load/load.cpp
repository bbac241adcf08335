#include "commands/load/load.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "adapter/stage_reader.h"
#include "commands/load/input_files.h"
#include "commands/load/loader.h"
#include "materialization/materialize.h"
#include "state/snapshots.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

/// Returns `path` with its parent directory canonicalized.
fs::path get_canonical_location(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(path.parent_path(), ignored) / path.filename();
}

/// Resolves a `--reload` argument against the project directory or, if no file exists there, the
/// working directory.
fs::path resolve_reload_path(const Project& project, const std::string& path) {
  const fs::path in_project = project.invocation.project_dir / path;
  std::error_code ignored;
  return get_canonical_location(fs::exists(in_project, ignored) ? in_project : fs::absolute(path));
}

/// A file to load. `stamp` is set for a file in a stage.
struct InputFile {
  DataFile file;
  std::optional<FileStamp> stamp;
  bool should_reload = false;
};

std::vector<InputFile> list_source_files(NodeRun& run, std::vector<std::string> patterns,
                                         const std::vector<std::string>& reload_paths) {
  std::vector<InputFile> input_files;
  std::set<std::string> listed_names;
  const auto warn_unmatched_pattern = [&](const std::string& pattern) {
    run.outcome.notes.push_back(make_warning("LoadPatternUnmatched", "no file matches " + pattern));
  };
  for (const std::string& location : patterns | std::views::filter(is_in_stage)) {
    const std::vector<StageFile> files =
        require_stage_reader(run.session.get_connection(), location)
            .list_stage_files(location, run.node.relation);
    if (files.empty()) {
      warn_unmatched_pattern(location);
    }
    for (const StageFile& file : files) {
      if (listed_names.insert(file.name).second) {
        input_files.push_back(
            {.file = {.name = file.name},
             .stamp = FileStamp{.size = file.size, .text = file.digest, .is_stamp_reliable = true},
             .should_reload = std::ranges::contains(reload_paths, file.name)});
      }
    }
  }
  std::erase_if(patterns, is_in_stage);
  std::set<fs::path> reload_locations;
  for (const std::string& path : reload_paths) {
    reload_locations.insert(resolve_reload_path(run.scope.project, path));
  }
  for (const DataFile& file :
       find_input_files(run.get_invocation().project_dir, patterns, warn_unmatched_pattern)) {
    input_files.push_back(
        {.file = file,
         .should_reload = !reload_locations.empty() &&
                          reload_locations.contains(get_canonical_location(file.path))});
  }
  return input_files;
}

void load_input_files(NodeRun& run, const LoadSettings& settings,
                      const std::vector<std::string>& reload_paths) {
  const std::vector<InputFile> input_files =
      list_source_files(run, settings.patterns, reload_paths);
  SourceLoader loader(run.scope, run.session, run.node.relation, run.outcome, settings);
  loader.prefetch_files(input_files | std::views::transform(&InputFile::file) |
                        std::ranges::to<std::vector>());
  for (const auto& [file, stamp, should_reload] : input_files) {
    loader.add_file(file, stamp, should_reload);
  }
  loader.finish_load();
}

/// Returns the names under which the `--unload` argument `path` may be recorded.
std::vector<std::string> get_candidate_names(const fs::path& project_dir, const std::string& path) {
  return {path, get_recorded_name(project_dir, project_dir / path, false),
          get_recorded_name(project_dir, fs::absolute(path), false),
          get_recorded_name(project_dir, fs::absolute(path), true)};
}

}  // namespace

bool is_loadable(const Node& source) {
  return source.type == ResourceType::Source && !get_load_block(source).is_undefined();
}

void validate_load_request(const Project& project, std::span<const Node* const> sources,
                           const std::vector<std::string>& reload_paths) {
  StringMap<const Node*> sources_by_table;
  std::set<fs::path> file_locations;
  for (const Node* source : sources) {
    const auto [other, is_new] =
        sources_by_table.emplace(to_lower(source->relation.render_name()), source);
    if (!is_new) {
      throw Error(source->location,
                  fmt::format("{} and {} both load into {}", other->second->unique_id,
                              source->unique_id, source->relation.get_label()))
          .with_hint("keep `load` on one of them; its `files` can be a list");
    }
    if (!reload_paths.empty()) {
      for (const DataFile& file :
           find_input_files(project.invocation.project_dir, read_load_settings(*source).patterns)) {
        file_locations.insert(get_canonical_location(file.path));
      }
    }
  }
  for (const std::string& path : reload_paths) {
    if (!is_in_stage(path) && !file_locations.contains(resolve_reload_path(project, path))) {
      throw Error(fmt::format("--reload {} is not among the files of any selected source", path))
          .with_hint("give the path of a file that exists, as `_loaded_file` shows it");
    }
  }
}

void load_source(NodeRun& run, const std::vector<std::string>& reload_paths) {
  const LoadSettings settings = read_load_settings(run.node);
  run_with_conflict_retry(run, [&] {
    find_non_snapshot_relation(run.scope, run.session, run.node);
    load_input_files(run, settings, reload_paths);
  });
}

std::vector<std::string> unload_files(NodeRun& run, const std::vector<std::string>& paths) {
  const LoadSettings settings = read_load_settings(run.node);
  std::vector<std::string> found_paths;
  run_with_conflict_retry(run, [&] {
    found_paths.clear();
    SourceTable table(run.scope, run.session, run.node.relation, settings);
    LoadedFileStore& file_store = table.get_file_store();
    std::int64_t row_count = 0;
    for (const std::string& path : paths) {
      const std::vector<std::string> names =
          get_candidate_names(run.get_invocation().project_dir, path);
      const auto name = std::ranges::find_if(names, [&](const std::string& candidate) {
        return file_store.find_record(candidate) != nullptr || file_store.had_file_rows(candidate);
      });
      if (name != names.end()) {
        row_count += table.unload_file(*name);
        found_paths.push_back(path);
      }
    }
    run.outcome.rows_affected = row_count;
    run.outcome.message = fmt::format("{} of {} deleted", format_count(row_count, "row"),
                                      format_count(std::ssize(found_paths), "file"));
  });
  return found_paths;
}

}  // namespace drumlin
