// `backup` and `restore`.
#include <fmt/format.h>

#include <algorithm>
#include <expected>
#include <map>
#include <set>

#include "cli/command.h"
#include "cli/job.h"
#include "commands/backup/generations.h"
#include "commands/backup/restore.h"
#include "commands/backup/save.h"
#include "commands/history/history.h"
#include "common/row_values.h"
#include "execution/cancellation.h"
#include "reporting/event_log.h"
#include "reporting/summary.h"

namespace drumlin {
namespace {

Flags get_backup_flags() {
  return get_selection_flags() +
         Flags{{.key = "to", .kind = FlagKind::Text, .help = "The backup directory"},
               {.key = "keep",
                .kind = FlagKind::Integer,
                .help = "The number of generations to keep per table (7)",
                .default_value = "7"},
               {.key = "limit",
                .kind = FlagKind::Integer,
                .help = "Save a sample: at most this many rows of each table"},
               {.key = "where",
                .kind = FlagKind::Text,
                .help = "Save a sample: the rows that satisfy this SQL condition"},
               {.key = "replace", .help = "Discard saved versions that a snapshot no longer has"}};
}

Flags get_restore_flags() {
  return get_selection_flags() +
         Flags{{.key = "from", .kind = FlagKind::Text, .help = "The backup directory"},
               {.key = "at",
                .kind = FlagKind::Text,
                .help = "Restore the last generation saved by this time, in UTC"},
               {.key = "origin",
                .kind = FlagKind::Text,
                .help = "Restore the rows saved from this other target, schema or database"},
               {.key = "replace", .help = "Discard newer rows of tables that are not snapshots"}};
}

/// A relative path is relative to the working directory, not to the project.
std::filesystem::path get_backup_directory(const Options& options, std::string_view key) {
  if (!options.get_bool(key)) {
    throw Error(fmt::format("--{} must name the backup directory", key));
  }
  return options.get_value(key).to_str();
}

std::optional<SampleFilter> read_sample_filter(const Options& options) {
  SampleFilter sample{.condition = options.get_string("where")};
  if (sample.condition && trim_whitespace(*sample.condition).empty()) {
    throw Error("--where must be a SQL condition, not empty text");
  }
  if (const Value& limit = options.get_value("limit"); limit.has_value()) {
    sample.row_limit = limit.as_int();
    if (*sample.row_limit < 0) {
      throw Error(fmt::format("--limit must be at least 0, not {}", *sample.row_limit));
    }
  }
  return sample.condition || sample.row_limit ? std::optional(sample) : std::nullopt;
}

bool has_selection(const Options& options) {
  return options.get_bool("select") || options.get_bool("selector");
}

std::vector<const Node*> select_tables(const Job& job) {
  using enum ResourceType;
  std::vector<const Node*> nodes =
      job.get_nodes(job.select_node_indexes({Snapshot, Model, Seed, Source}));
  std::erase_if(nodes, std::mem_fn(&Node::is_ephemeral));
  return nodes;
}

int handle_backup_command(CommandContext& context) {
  const Options& options = context.get_options();
  const std::filesystem::path directory = get_backup_directory(options, "to");
  const std::int64_t keep_count = options.get_value("keep").as_int();
  if (keep_count < 1) {
    throw Error(fmt::format("--keep must be at least 1, not {}", keep_count));
  }
  const std::optional<SampleFilter> sample = read_sample_filter(options);
  Job job(context, ArtifactLevel::None);
  if (weakly_canonical(absolute(directory / "")) ==
      weakly_canonical(options.get_target_directory() / "")) {
    throw Error(fmt::format("other commands overwrite what is in {}", directory.string()))
        .with_hint("use a dedicated directory for the backup, not the target directory");
  }
  const std::vector<const Node*> nodes =
      has_selection(options) ? select_tables(job)
                             : job.get_nodes(job.select_node_indexes({ResourceType::Snapshot}));
  if (nodes.empty()) {
    throw Error(has_selection(options) ? "the selection contains no table to back up"
                                       : "there is no snapshot to back up")
        .with_hint("choose tables with --select");
  }
  BackupWriter writer(directory, options.get_bool("replace"), keep_count, sample);
  job.run_nodes(
      make_unordered_schedule(nodes),
      {.action = [&](NodeRun& run) { run_with_redacted_errors([&] { writer.save_table(run); }); },
       .creates_schemas = false,
       .runs_hooks = false});
  const std::size_t saved_count = is_interrupted() ? 0 : writer.commit_backup();
  report_event(
      Level::Info, "Note",
      fmt::format("Saved {} in {} at {}",
                  format_count(static_cast<long long>(saved_count), sample ? "sample" : "table"),
                  directory.string(), format_iso_timestamp(get_current_time())));
  return job.finish_with_summary();
}

/// A node with no matching generation maps to an Error, which fails only that node.
using RestoreSources = std::map<const Node*, std::expected<ChosenGeneration, Error>>;

/// Selects the generation to restore for each selected node in `backup`, and validates its file.
RestoreSources select_restore_sources(const Job& job, const Backup& backup,
                                      const GenerationQuery& query) {
  const bool has_explicit_selection = has_selection(job.get_options());
  RestoreSources sources;
  std::set<std::string> restored_ids;
  for (const Node* node : select_tables(job)) {
    const auto generations = find_generations(backup, job.get_workspace().manifest, *node);
    if (generations.empty() || !restored_ids.insert(generations.back()->unique_id).second) {
      if (has_explicit_selection && node->type == ResourceType::Snapshot) {
        emit_warning("Note", fmt::format("The backup does not contain {}", node->name));
      }
      continue;
    }
    try {
      sources.emplace(node, choose_generation(
                                generations, get_origin(job.get_project(), node->relation), query));
    } catch (const Error& error) {
      sources.emplace(node, std::unexpected(error));
      continue;
    }
    verify_backup_file(backup, *sources.at(node)->table);
  }
  std::vector<std::string> saved_ids;
  for (const SavedTable& table : backup.tables) {
    if (std::ranges::contains(saved_ids, table.unique_id)) {
      continue;
    }
    saved_ids.push_back(table.unique_id);
    if (!has_explicit_selection && !job.get_options().get_bool("exclude") &&
        !restored_ids.contains(table.unique_id)) {
      emit_warning("Note",
                   fmt::format("{} is not in the project, so it is not restored", table.unique_id));
    }
  }
  if (sources.empty()) {
    throw Error(fmt::format("the backup in {} contains none of the selected tables",
                            backup.directory.string()))
        .with_hint("it contains " + join_strings(saved_ids, ", "));
  }
  return sources;
}

int handle_restore_command(CommandContext& context) {
  const Options& options = context.get_options();
  const std::filesystem::path directory = get_backup_directory(options, "from");
  const GenerationQuery query{
      .as_of = options.get_string("at").transform(parse_time_argument),
      .origin_name = options.get_string("origin"),
      .has_explicit_target = options.get_command_line_values().contains("target")};
  Job job(context, ArtifactLevel::None);
  Backup backup;
  RestoreSources sources;
  try {
    backup = read_backup(directory);
    sources = select_restore_sources(job, backup, query);
  } catch (const Error& error) {
    report_fatal_error(describe_failure(error));
    return exit_node_failed;
  }
  std::vector<const Node*> nodes;
  for (const auto& [node, table] : sources) {
    nodes.push_back(node);
  }
  std::ranges::sort(nodes, {}, &Node::unique_id);
  const auto action = [&, should_replace = options.get_bool("replace")](NodeRun& run) {
    const auto& source = sources.at(&run.node);
    if (!source) {
      throw Error(source.error());
    }
    run_with_redacted_errors([&] { restore_table(run, backup, *source, should_replace); });
  };
  job.run_nodes(make_unordered_schedule(nodes), {.action = action, .runs_hooks = false});
  return job.finish_with_summary();
}

}  // namespace

extern const Command backup_command{
    .name = "backup",
    .summary = "Save snapshots, or any selection, as Parquet files",
    .examples =
        "drumlin backup --to vault\n"
        "drumlin backup --to vault --select snap_customers fct_orders\n"
        "drumlin backup --to samples --select 'source:*' --limit 10000",
    .get_flags = get_backup_flags,
    .handler = handle_backup_command,
};

extern const Command restore_command{
    .name = "restore",
    .summary = "Restore tables from a backup into any warehouse",
    .examples =
        "drumlin restore --from vault\n"
        "drumlin restore --from vault --select fct_orders --at '2026-03-01 08:00'\n"
        "drumlin restore --from vault --target dev --origin prod",
    .get_flags = get_restore_flags,
    .handler = handle_restore_command,
};

}  // namespace drumlin
