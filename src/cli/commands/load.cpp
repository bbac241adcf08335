#include "commands/load/load.h"

#include <fmt/format.h>

#include <mutex>

#include "cli/command.h"
#include "cli/job.h"

namespace drumlin {
namespace {

Flags get_load_flags() {
  return get_selection_flags() +
         Flags{{.key = "reload",
                .kind = FlagKind::StringList,
                .help = "Files whose loaded rows are to be replaced"},
               {.key = "unload",
                .kind = FlagKind::StringList,
                .help = "Files whose loaded rows are to be deleted; nothing is loaded"}};
}

int run_unload(Job& job, const std::vector<const Node*>& sources,
               const std::vector<std::string>& paths) {
  std::mutex mutex;
  std::vector<std::string> unknown_paths = paths;
  const auto action = [&](NodeRun& run) {
    for (const std::string& path : unload_files(run, paths)) {
      const std::scoped_lock lock(mutex);
      std::erase(unknown_paths, path);
    }
  };
  job.run_nodes(make_unordered_schedule(sources),
                {.action = action, .tracks_changes = true, .runs_hooks = false});
  const int exit_code = job.finish_with_summary();
  if (exit_code == 0 && !unknown_paths.empty()) {
    throw Error(fmt::format("--unload {}: no selected source has loaded that file",
                            join_strings(unknown_paths, ", ")))
        .with_hint("give the path as `_loaded_file` shows it");
  }
  return exit_code;
}

int handle_load_command(CommandContext& context) {
  const Options& options = context.get_options();
  Job job(context);
  std::vector<const Node*> sources = job.get_nodes(job.select_node_indexes({ResourceType::Source}));
  std::erase_if(sources, [](const Node* source) { return !is_loadable(*source); });
  const std::vector<std::string> reload = options.get_strings("reload");
  if (const std::vector<std::string> unload = options.get_strings("unload"); !unload.empty()) {
    if (!reload.empty()) {
      throw Error("--unload and --reload cannot be combined");
    }
    return run_unload(job, sources, unload);
  }
  if (!options.retry_state ||
      !options.retry_state
           ->nodes) {  // a retried command has already passed this check for all sources
    validate_load_request(job.get_project(), sources, reload);
  }
  job.run_nodes(make_unordered_schedule(sources),
                {.action = [&](NodeRun& run) { load_source(run, reload); },
                 .tracks_changes = true,
                 .runs_hooks = false});
  return job.finish_with_summary();
}

}  // namespace

extern const Command load_command{
    .name = "load",
    .summary = "Load new files into source tables, each file once",
    .examples =
        "drumlin load\n"
        "drumlin load --select source:shop.orders\n"
        "drumlin load --reload landing/orders/2026-03-01.csv\n"
        "drumlin load --unload landing/orders/2026-03-01.csv",
    .get_flags = get_load_flags,
    .handler = handle_load_command,
};

}  // namespace drumlin
