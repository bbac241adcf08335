#include "cli/command.h"
#include "cli/compile_support.h"
#include "cli/translation_writer.h"
#include "compiler/python_model.h"
#include "execution/node_actions.h"

namespace drumlin {
namespace {

constexpr ResultFormat result_format{"CompiledNode", "compiled", "compiled", "Compiled", " is:"};

Flags get_compile_flags() {
  return get_selection_flags() + get_inline_flags() + get_full_refresh_flag() + get_empty_flag() +
         Flags{{.key = "inject_ephemeral_ctes",
                .kind = FlagKind::Toggle,
                .default_value = "true",
                .unsupported_reason = "ephemeral models are always compiled into their children"}};
}

int handle_compile_command(CommandContext& context) {
  const Options& options = context.get_options();
  Job job(context, ArtifactLevel::Results, WarehouseAccess::OnDemand);
  std::optional<Node> inline_query_node;
  if (const auto sql = options.get_string("inline")) {
    inline_query_node = parse_inline_node(job, *sql);
  }
  TranslationWriter translations(
      options.get_value("introspect") == Value(false) ? nullptr : &job.get_warehouse());
  Task task = make_read_only_task([&](NodeRun& run) {
    // A hook is a script, and a function's body has parameters, so neither is a query.
    const bool is_query = run.node.type != ResourceType::Operation &&
                          run.node.type != ResourceType::Function && !is_python_model(run.node);
    if (const std::optional<CompiledQuery> compiled = compile_node_only(run);
        compiled && is_query && is_translating(run.session)) {
      translations.write_translation(run, *compiled);
    }
  });
  task.reports_ephemeral = options.get_bool("select");
  const RunReport& report = job.run_nodes(
      make_unordered_schedule(inline_query_node ? std::vector<const Node*>{&*inline_query_node}
                                                : select_compilable_nodes(job)),
      task);
  return job.finish_or_fail([&] {
    for (const NodeResult& result : report.results) {
      const std::optional<std::string>& sql = result.outcome.compiled_code;
      if (sql && is_selected_by_name(*result.node, options)) {
        print_node_result(*result.node, options, result_format, *sql, *sql);
      }
    }
  });
}

}  // namespace

extern const Command compile_command{
    .name = "compile",
    .summary = "Write each node's SQL under target/compiled, and build nothing",
    .examples =
        "drumlin compile\n"
        "drumlin compile --select orders\n"
        "drumlin compile --inline \"select * from {{ ref('orders') }}\"",
    .get_flags = get_compile_flags,
    .handler = handle_compile_command,
};

}  // namespace drumlin
