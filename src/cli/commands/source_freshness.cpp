#include <mutex>

#include "artifacts/source_results.h"
#include "cli/command.h"
#include "cli/job.h"
#include "reporting/event_log.h"
#include "reporting/summary.h"

namespace drumlin {
namespace {

Flags get_source_freshness_flags() {
  return get_selection_flags() + Flags{{.key = "output",
                                        .kind = FlagKind::Text,
                                        .help = "The output file, instead of target/sources.json",
                                        .aliases = "-o"}};
}

int handle_source_freshness_command(CommandContext& context) {
  const Options& options = context.get_options();
  Job job(context, ArtifactLevel::Manifest);
  std::vector<const Node*> sources = job.get_nodes(job.select_node_indexes({ResourceType::Source}));
  std::erase_if(sources, [](const Node* source) { return !has_freshness_threshold(*source); });

  std::mutex mutex;
  FreshnessMeasurements measurements;
  const auto measure_freshness = [&](NodeRun& run) {
    const FreshnessResult freshness = check_freshness(run);
    const std::scoped_lock lock(mutex);
    measurements[&run.node] = freshness;
  };
  const RunReport& run =
      job.run_nodes(make_unordered_schedule(sources),
                    {.action = measure_freshness,
                     .creates_schemas = false,
                     .runs_hooks = job.get_project().get_flag("source_freshness_run_project_hooks"),
                     .error_status = Status::RuntimeError,
                     .measurements = &measurements});
  if (options.get_bool("write_json")) {
    const std::filesystem::path default_path = job.get_project().target_dir / "sources.json";
    write_source_results(
        std::filesystem::absolute(options.get_string("output").value_or(default_path)),
        options.get_invocation(), run, measurements);
  }
  const int exit_code = job.finish_run();
  if (!run.results.empty()) {
    report_duration(run);
  }
  report_failures_and_warnings(job.get_project(), run);
  report_event(Level::Info, "FreshnessCheckComplete", "Done.");
  return exit_code;
}

}  // namespace

extern const Command source_freshness_command{
    .name = "source freshness",
    .alias = "source snapshot-freshness",
    .summary = "Check the age of each source's newest row",
    .examples =
        "drumlin source freshness\n"
        "drumlin source freshness --select source:shop.orders",
    .get_flags = get_source_freshness_flags,
    .handler = handle_source_freshness_command,
};

}  // namespace drumlin
