#include <algorithm>
#include <map>

#include "adapter/translation.h"
#include "cli/command.h"
#include "cli/compile_support.h"
#include "common/row_values.h"
#include "compiler/compiled_query.h"
#include "compiler/python_model.h"
#include "execution/node_actions.h"
#include "execution/query_comment.h"
#include "reporting/event_log.h"
#include "reporting/preview.h"

namespace drumlin {
namespace {

constexpr ResultFormat result_format{"ShowNode", "preview", "show", "Previewing", ":"};

Flags get_show_flags() {
  return get_selection_flags() + get_inline_flags() + get_full_refresh_flag() +
         Flags{{.key = "limit",
                .kind = FlagKind::Integer,
                .help = "The maximum number of rows to show (5); -1 shows all",
                .default_value = "5"},
               {.key = "inline_direct", .kind = FlagKind::Text, .help = "A query with no Jinja"}};
}

std::optional<Node> make_inline_node(const Job& job, const Options& options) {
  if (options.get_bool("inline_direct")) {
    Node node = make_operation_node(job.get_project(), "direct-query", "direct-query");
    node.type = ResourceType::SqlOperation;
    return node;
  }
  return options.get_string("inline").transform(
      [&](std::string sql) { return parse_inline_node(job, std::move(sql)); });
}

/// Returns the nodes selected by name, so that a model is shown without its tests. If there are
/// none, returns all selected nodes.
std::vector<const Node*> select_preview_nodes(const Job& job, const Options& options) {
  std::vector<const Node*> nodes = select_compilable_nodes(job);
  const auto is_named_node = [&](const Node* node) { return is_selected_by_name(*node, options); };
  if (std::ranges::any_of(nodes, is_named_node)) {
    std::erase_if(nodes, std::not_fn(is_named_node));
  }
  return nodes;
}

/// Sets `compiled` if the query is the node's own.
std::string get_preview_query(NodeRun& run, const Options& options,
                              std::optional<CompiledQuery>& compiled) {
  if (const auto sql = options.get_string("inline_direct")) {
    return *sql;
  }
  if (run.node.type == ResourceType::Seed) {
    build_node(run);
    return "select * from " + run.node.relation.render_name();
  }
  reject_python_model(run.node, "show");
  const std::string sql = compiled.emplace(run).get_source();
  const std::optional<std::string>& header = run.get_config().sql_header;
  return header ? *header + "\n" + sql : sql;
}

int handle_show_command(CommandContext& context) {
  const Options& options = context.get_options();
  if (!options.get_bool("select") && !options.get_bool("selector") && !options.get_bool("inline") &&
      !options.get_bool("inline_direct")) {
    throw Error("Either --select or --inline must be passed to show");
  }
  Job job(context, ArtifactLevel::Results);
  const std::optional<Node> inline_query_node = make_inline_node(job, options);
  const std::vector<const Node*> nodes = inline_query_node
                                             ? std::vector<const Node*>{&*inline_query_node}
                                             : select_preview_nodes(job, options);
  const std::int64_t limit = options.get_value("limit").as_int();

  std::map<const Node*, QueryResult> previews;
  for (const Node* node : nodes) {
    previews[node];
  }
  Task task = make_read_only_task([&](NodeRun& run) {
    const std::size_t rows = limit < 0 ? all_rows : static_cast<std::size_t>(limit);
    std::optional<CompiledQuery> compiled;
    const std::string query = render_preview_query(get_preview_query(run, options, compiled), rows,
                                                   get_source_dialect(run.session.get_dialect()));
    if (run.outcome.compiled_code) {
      run.outcome.compiled_code = query;
    }
    run_with_redacted_errors([&] {
      previews.at(&run.node) = compiled ? compiled->execute_sql(query, rows)
                                        : execute_source_sql(run.session, query, rows);
    });
  });
  task.connects_eagerly = true;
  task.reports_ephemeral = true;
  job.run_nodes(make_unordered_schedule(nodes), task);
  return job.finish_or_fail([&] {
    get_event_log().omit_results_from_file();
    for (const Node* node : nodes) {
      const QueryResult& rows = previews.at(node);
      print_node_result(*node, options, result_format, format_preview_table(rows),
                        build_preview_rows(rows));
    }
  });
}

}  // namespace

extern const Command show_command{
    .name = "show",
    .summary = "Run a model's query or an inline query, and show its first rows",
    .examples =
        "drumlin show --select orders --limit 20\n"
        "drumlin show --inline \"select count(*) from {{ ref('orders') }}\" --output json",
    .get_flags = get_show_flags,
    .handler = handle_show_command,
};

}  // namespace drumlin
