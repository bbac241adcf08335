#include "commands/history/history.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/compile_support.h"
#include "common/row_values.h"
#include "project/settings.h"
#include "reporting/event_log.h"
#include "reporting/preview.h"
#include "reporting/summary.h"
#include "value/json.h"

namespace drumlin {
namespace {

Flags get_history_flags() {
  return {{.key = "snapshot", .kind = FlagKind::Argument, .help = "The snapshot's name"},
          {.key = "key",
           .kind = FlagKind::StringList,
           .help = "Show only this key: one value per key column"},
          {.key = "at",
           .kind = FlagKind::Text,
           .help = "Show only versions valid at this time, in UTC"},
          {.key = "limit",
           .kind = FlagKind::Integer,
           .help = "The maximum number of versions to show (100); -1 shows all",
           .default_value = "100"},
          {.key = "output",
           .kind = FlagKind::Text,
           .help = "The output format",
           .default_value = "text",
           .choices = "json,text"}};
}

const Node& find_snapshot(const Manifest& manifest, const std::string& name) {
  const Node* named_node = manifest.find_ref({.name = name}, manifest.get_root_package_name());
  if (named_node != nullptr && named_node->type == ResourceType::Snapshot) {
    return *named_node;
  }
  std::vector<std::string> names;
  for (const Node& node : manifest.get_nodes()) {
    if (node.type == ResourceType::Snapshot) {
      names.push_back(node.name);
    }
  }
  throw Error(named_node != nullptr ? fmt::format("{} is a {}, and only a snapshot has a history",
                                                  name, get_resource_type_name(named_node->type))
                                    : fmt::format("there is no snapshot named '{}'", name))
      .with_hint(names.empty() ? "the project has no snapshot"
                               : format_suggestion_or_choices(name, names));
}

std::string format_history_text(const DisplayedHistory& history, const HistoryRequest& request) {
  if (history.total_count == 0) {
    return request.as_of ? "No version was valid at " + *request.as_of : "The snapshot is empty";
  }
  QueryResult table{.columns = history.columns};
  bool any_changed = false;
  for (const DisplayedVersion& version : history.versions) {
    List& row = table.rows.emplace_back();
    for (const Value& cell : version.cells) {
      const bool changed = version.changed[row.size()];
      const char* null_text = row.size() == 1 ? "current" : "null";
      row.emplace_back((cell.has_value() ? cell.to_str() : null_text) + (changed ? " *" : ""));
      any_changed = any_changed || changed;
    }
  }
  std::string text = format_preview_table(table);
  if (any_changed) {
    text += "\n* changed since the version before";
  }
  if (std::ssize(history.versions) < history.total_count) {
    text += fmt::format("\nShowing {} of {}; --limit -1 shows all", history.versions.size(),
                        format_count(history.total_count, "version"));
  }
  return text;
}

std::string format_history_json(const DisplayedHistory& history) {
  List versions;
  for (const DisplayedVersion& version : history.versions) {
    Dict row;
    List changed;
    for (std::size_t i = 0; i < history.columns.size(); ++i) {
      row.set_value(history.columns[i].name, version.cells[i]);
      if (version.changed[i]) {
        changed.emplace_back(history.columns[i].name);
      }
    }
    versions.emplace_back(Dict{{"row", std::move(row)}, {"changed", std::move(changed)}});
  }
  return to_json(Dict{{"total", history.total_count}, {"versions", std::move(versions)}},
                 {.indent = 2});
}

int handle_history_command(CommandContext& context) {
  const Options& options = context.get_options();
  const std::optional<std::string> name = options.get_string("snapshot");
  if (!name) {
    throw Error("history needs the name of a snapshot")
        .with_hint("write it first: drumlin history NAME --key K");
  }
  Job job(context, ArtifactLevel::None);
  const std::vector<const Node*> nodes{&find_snapshot(job.get_workspace().manifest, *name)};
  const HistoryRequest request{.key = options.get_strings("key"),
                               .as_of = options.get_string("at"),
                               .limit = options.get_value("limit").as_int()};
  DisplayedHistory history;
  const RunReport& report =
      job.run_nodes(make_unordered_schedule(nodes), make_read_only_task([&](NodeRun& run) {
                      run_with_redacted_errors([&] {
                        history = read_history(run.scope.project, run.session, run.node, request);
                      });
                    }));
  const int exit_code = job.finish_run();
  if (exit_code == exit_success) {
    get_event_log().omit_results_from_file();
    print_result(options.get_string("output") == "json" ? format_history_json(history)
                                                        : format_history_text(history, request));
  } else {
    report_failures_and_warnings(job.get_project(), report);
  }
  return exit_code;
}

}  // namespace

extern const Command history_command{
    .name = "history",
    .summary = "Show a snapshot's versions of a key, or its rows as of a time",
    .examples =
        "drumlin history snap_customers --key 1\n"
        "drumlin history snap_stock --key site=east slot=2\n"
        "drumlin history snap_customers --at '2026-03-01 08:00'",
    .get_flags = get_history_flags,
    .handler = handle_history_command,
    .prints_data = true,
};

}  // namespace drumlin
