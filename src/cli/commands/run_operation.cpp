#include <fmt/format.h>

#include "cli/command.h"
#include "cli/compile_support.h"
#include "compiler/compiled_query.h"
#include "execution/query_comment.h"
#include "project/settings.h"
#include "reporting/event_log.h"

namespace drumlin {
namespace {

Flags get_run_operation_flags() {
  return {
      {.key = "macro", .kind = FlagKind::Argument, .help = "A macro's name, or package.name"},
      {.key = "args",
       .kind = FlagKind::Mapping,
       .help = "The macro's arguments",
       .default_value = "{}"},
      {.key = "sql", .kind = FlagKind::Text, .help = "SQL, with Jinja, to run instead of a macro"}};
}

/// An unqualified `name` that the root project does not resolve is searched in all packages.
const MacroEntry& find_macro(const Project& project, const std::string& name) {
  const MacroTable& macros = project.macros;
  const std::size_t dot = name.find('.');
  const MacroEntry* macro = dot == std::string::npos
                                ? macros.find_macro(project.get_root_package().name, name)
                                : macros.find_in_package(name.substr(0, dot), name.substr(dot + 1));
  if (macro != nullptr) {
    return *macro;
  }
  std::vector<std::string> names;
  for (const MacroEntry& entry : macros.get_entries()) {
    if (entry.name == name) {
      return entry;
    }
    names.push_back(entry.name);
  }
  throw Error(fmt::format("could not find a macro with the name '{}' in any package", name))
      .with_hint(format_suggestion(name.substr(dot + 1), names));
}

int run_operation_node(Job& job, const Node& node, const std::function<void(NodeRun&)>& action) {
  const std::vector<const Node*> nodes{&node};
  Task task = make_read_only_task([&](NodeRun& run) {
    action(run);
    run.outcome = {.message = "", .failures = 0};
  });
  task.connects_eagerly = true;
  const RunReport& run = job.run_nodes(make_unordered_schedule(nodes), task);
  for (const NodeResult& result : run.results) {
    if (is_failure(result.get_status())) {
      report_event(Level::Error, "RunningOperationCaughtError",
                   "Encountered an error while running operation: " + result.outcome.message,
                   {{"exc", result.outcome.message}});
    }
  }
  return job.finish_run();
}

int run_sql(Job& job, std::string sql) {
  return run_operation_node(job, parse_inline_node(job, std::move(sql)), [](NodeRun& run) {
    const CompiledQuery compiled(run);
    compiled.execute_sql(compiled.get_source(), 0);
  });
}

int run_macro(Job& job, const std::string& name, const Dict& argument_values) {
  const MacroEntry& macro = find_macro(job.get_project(), name);
  Node node = make_operation_node(job.get_project(), macro.name, macro.unique_id);
  if (!macro.is_builtin()) {
    node.package = macro.package;
  }
  Arguments arguments;
  for (const auto& [key, value] : argument_values) {
    arguments.named.emplace_back(key.to_str(), value.make_deep_copy());
  }
  return run_operation_node(job, node,
                            [&](NodeRun& run) { run.context.call_macro(macro, arguments); });
}

int handle_run_operation_command(CommandContext& context) {
  const Options& options = context.get_options();
  if (options.get_bool("macro") == options.get_bool("sql")) {
    throw Error("run-operation takes either a macro's name or --sql");
  }
  if (options.get_bool("sql") && options.get_bool("args")) {
    throw Error("--args cannot be used with --sql");
  }
  Job job(context);
  return options.get_bool("sql")
             ? run_sql(job, *options.get_string("sql"))
             : run_macro(job, *options.get_string("macro"), options.get_value("args").as_dict());
}

}  // namespace

extern const Command run_operation_command{
    .name = "run-operation",
    .summary = "Call a macro",
    .examples =
        "drumlin run-operation grant_select --args '{role: reporter}'\n"
        "drumlin run-operation --sql \"drop table if exists {{ target.schema }}.scratch\"",
    .get_flags = get_run_operation_flags,
    .handler = handle_run_operation_command,
};

}  // namespace drumlin
