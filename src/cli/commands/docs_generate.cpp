#include <fmt/format.h>

#include "cli/command.h"
#include "cli/compile_support.h"
#include "commands/docs/assets.h"
#include "commands/docs/column_lineage.h"
#include "commands/docs/page.h"
#include "commands/docs/site.h"
#include "commands/docs/table_history.h"
#include "common/log.h"
#include "execution/cancellation.h"
#include "execution/catalog.h"
#include "execution/node_actions.h"
#include "reporting/event_log.h"
#include "reporting/summary.h"

namespace drumlin {
namespace {

Flags get_docs_generate_flags() {
  return get_selection_flags() +
         Flags{{.key = "compile",
                .kind = FlagKind::Toggle,
                .help = "Compile the nodes first, so that the manifest has their SQL",
                .default_value = "true"},
               {.key = "empty_catalog",
                .help = "Write an empty catalog without querying the warehouse"},
               {.key = "static", .help = "Also write the site as static_index.html"}};
}

std::vector<const Node*> select_catalog_nodes(const Job& job) {
  using enum ResourceType;
  std::vector<const Node*> nodes = job.get_nodes(job.get_command_context().select_node_indexes(
      {Model, Seed, Snapshot, Source}, &job.get_warehouse()));
  std::erase_if(nodes, std::mem_fn(&Node::is_ephemeral));
  return nodes;
}

/// Queries the warehouse for the selected nodes' metadata. Returns the errors listed in
/// catalog.json.
std::vector<std::string> write_catalog_and_site(Job& job, const RunReport& compiled) {
  const Options& options = job.get_options();
  const Project& project = job.get_project();
  const std::vector<const Node*> nodes =
      options.get_bool("empty_catalog") ? std::vector<const Node*>() : select_catalog_nodes(job);
  const std::size_t threads = job.get_run_settings().threads;
  copy_assets(project.get_root_package(), project.target_dir);
  report_event(Level::Info, "BuildingCatalog", "Building catalog");
  std::vector<std::string> failures =
      write_catalog(job.get_scope(), job.get_warehouse(), nodes, threads);
  Dict histories = read_table_histories(job.get_scope(), job.get_warehouse(), nodes, threads);
  SiteLineage lineage = trace_site_lineage(
      job.get_scope(), options.get_bool("empty_catalog") ? nullptr : &job.get_warehouse());
  if (!is_interrupted()) {
    write_site({.project = project,
                .graph = job.get_workspace().graph,
                .compile_report = compiled,
                .histories = std::move(histories),
                .column_lineage = std::move(lineage)},
               options.get_bool("static"));
  }
  return failures;
}

int handle_docs_generate_command(CommandContext& context) {
  const bool should_compile = context.get_options().get_bool("compile");
  Job job(context, should_compile ? ArtifactLevel::Results : ArtifactLevel::None,
          WarehouseAccess::OnDemand);
  const RunReport empty_report;
  const RunReport& compiled =
      should_compile ? job.run_nodes(make_unordered_schedule(select_compilable_nodes(job)),
                                     make_read_only_task(compile_node_only))
                     : empty_report;
  std::vector<std::string> failures;
  if (compiled.is_successful()) {
    failures = write_catalog_and_site(job, compiled);
  }
  const int exit_code = job.finish_or_fail([&] {
    const std::filesystem::path& directory = job.get_project().target_dir;
    const std::string path = (directory / catalog_file_name).string();
    report_event(Level::Info, "CatalogWritten", "Catalog written to " + path, {{"path", path}});
    report_event(Level::Info, "Note",
                 fmt::format("Site written to {}; open it, or run `drumlin docs serve`",
                             (directory / index_file_name).string()));
  });
  if (exit_code == exit_success && !failures.empty()) {
    report_fatal_error(join_strings(failures, "\n"), failures.size());
    return exit_node_failed;
  }
  return exit_code;
}

}  // namespace

extern const Command docs_generate_command{
    .name = "docs generate",
    .summary = "Write the documentation site, with manifest.json and catalog.json",
    .examples =
        "drumlin docs generate\n"
        "drumlin docs generate --static\n"
        "drumlin docs generate --no-compile --select marts",
    .get_flags = get_docs_generate_flags,
    .handler = handle_docs_generate_command,
};

}  // namespace drumlin
