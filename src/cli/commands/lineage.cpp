#include "cli/analysis_support.h"
#include "cli/command.h"
#include "commands/lineage/lineage_tree.h"
#include "reporting/event_log.h"
#include "value/json.h"

namespace drumlin {
namespace {

Flags get_lineage_flags() {
  return Flags{{.key = "column", .kind = FlagKind::Argument, .help = "The column, as NAME.COLUMN"},
               {.key = "downstream", .help = "Show the columns that are computed from it"},
               {.key = "output",
                .kind = FlagKind::Text,
                .help = "The output format",
                .default_value = "text",
                .choices = "json,text"}} +
         get_offline_flag();
}

int handle_lineage_command(CommandContext& context) {
  const Options& options = context.get_options();
  const std::optional<std::string> label = options.get_string("column");
  if (!label) {
    throw Error("lineage needs a column").with_hint("for example: drumlin lineage orders.amount");
  }
  const Job job(context, ArtifactLevel::None, get_analysis_access(options));
  ProjectAnalysis analysis(job.get_scope(), connect_for_analysis(job),
                           {.traces_lineage = true, .is_silent = true});
  const LineageTree tree = trace_lineage(
      analysis, *label,
      options.get_bool("downstream") ? LineageDirection::Downstream : LineageDirection::Upstream);
  analysis.save_catalog();
  print_result(options.get_string("output") == "json"
                   ? to_json(build_lineage_document(tree), {.indent = 2})
                   : format_lineage_tree(tree));
  return exit_success;
}

}  // namespace

extern const Command lineage_command{
    .name = "lineage",
    .summary = "Show the columns that a column is computed from, or that use it",
    .examples =
        "drumlin lineage orders.amount\n"
        "drumlin lineage raw_orders.amount --downstream\n"
        "drumlin lineage orders.amount --offline --output json",
    .get_flags = get_lineage_flags,
    .handler = handle_lineage_command,
    .prints_data = true,
    .prints_json_only = true,
};

}  // namespace drumlin
