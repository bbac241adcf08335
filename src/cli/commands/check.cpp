#include <cstdlib>

#include "cli/analysis_support.h"
#include "cli/command.h"
#include "commands/check/report.h"
#include "reporting/event_log.h"
#include "value/json.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

Flags get_check_flags() {
  return get_selection_flags() + get_resource_type_flags() + get_full_refresh_flag() +
         get_offline_flag() +
         Flags{{.key = "output",
                .kind = FlagKind::Text,
                .help = "The output format; github adds annotations to the text",
                .default_value = "text",
                .choices = "github,json,text"}};
}

std::string_view get_environment_text(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Returns the project's directory relative to the checkout, against which GitHub resolves paths.
fs::path get_project_prefix(const Options& options) {
  const std::string_view checkout = get_environment_text("GITHUB_WORKSPACE");
  std::error_code path_error;
  const fs::path prefix = fs::relative(options.get_project_directory(),
                                       checkout.empty() ? fs::path(".") : checkout, path_error);
  return prefix.empty() || *prefix.begin() == ".." ? fs::path() : prefix;
}

void print_check_report(const CheckReport& report, const Options& options) {
  if (options.get_string("output") == "json") {
    print_result(to_json(build_check_document(report), {.indent = 2}));
    return;
  }
  if (options.get_string("output") == "github" ||
      get_environment_text("GITHUB_ACTIONS") == "true") {
    for (std::string& annotation : format_github_annotations(report, get_project_prefix(options))) {
      print_result(std::move(annotation));
    }
  }
  print_result(format_check_report(report));
}

int handle_check_command(CommandContext& context) {
  const Options& options = context.get_options();
  using enum ResourceType;
  Job job(context, ArtifactLevel::None, get_analysis_access(options));
  const std::vector types{Model, Seed, Snapshot, Test, Source};
  std::vector<const Node*> nodes =
      job.get_nodes(job.select_node_indexes(select_resource_types(options, types, types)));
  // A source has nothing else to check, and reading its columns would cost a query.
  std::erase_if(nodes, [](const Node* node) {
    return node->type == Source && !node->config.get_string("event_time");
  });
  job.prepare_scope(nodes);
  ProjectAnalysis analysis(job.get_scope(), connect_for_analysis(job), {});
  const CheckReport report = check_nodes(analysis, nodes);
  analysis.save_catalog();
  print_check_report(report, options);
  return report.errors.empty() ? exit_success : exit_node_failed;
}

}  // namespace

extern const Command check_command{
    .name = "check",
    .summary = "Find unknown columns and broken contracts, without building",
    .examples =
        "drumlin check\n"
        "drumlin check --select stg_orders+\n"
        "drumlin check --offline --output json",
    .get_flags = get_check_flags,
    .handler = handle_check_command,
    .prints_data = true,
    .prints_json_only = true,
};

}  // namespace drumlin
