#include "reporting/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compiler/compile_node.h"
#include "reporting/event_log.h"
#include "reporting/live_progress.h"
#include "reporting/progress.h"
#include "testing/test_runners.h"

namespace drumlin {
namespace {

std::string get_type_noun(ResourceType type) {
  return type == ResourceType::Test ? "data test"
                                    : replace_substrings(get_resource_type_name(type), "_", " ");
}

/// Unlike `format_count`, writes no thousands separators, because programs parse these lines.
std::string format_summary_count(std::size_t count, std::string noun) {
  if (count != 1) {
    if (noun.ends_with("sis")) {
      noun.replace(noun.size() - 2, 2, "es");
    } else if (noun.ends_with('y')) {
      noun.replace(noun.size() - 1, 1, "ies");
    } else {
      noun += noun.ends_with('s') ? "es" : "s";
    }
  }
  return fmt::format("{} {}", count, noun);
}

std::string get_result_noun(const Node& node) {
  if (node.type == ResourceType::Model) {
    return replace_substrings(node.get_materialization(), "_", " ") + " model";
  }
  return node.type == ResourceType::Operation ? "project hook" : get_type_noun(node.type);
}

void report_blank_line() { report_event(Level::Info, "Formatting", ""); }

void report_failure_or_warning(const Project& project, const NodeResult& result) {
  const Node& node = *result.node;
  const NodeInfoScope scope(build_node_info(result, true));
  const bool is_warning = result.get_status() == Status::Warn;
  const Level level = is_warning ? Level::Warn : Level::Error;
  const std::string_view type = get_resource_type_name(node.type);
  report_blank_line();
  report_event(
      level, is_warning ? "RunResultWarning" : "RunResultFailure",
      apply_colour(fmt::format("{} in {} {} ({})", is_warning ? "Warning" : "Failure", type,
                               node.name, node.original_file_path),
                   is_warning ? Colour::Yellow : Colour::Red),
      {{"resource_type", type}, {"node_name", node.name}, {"path", node.original_file_path}});
  report_event(level, is_warning ? "RunResultWarningMessage" : "RunResultError",
               (is_warning ? "" : "  ") + result.outcome.message,
               {{"msg", result.outcome.message}});
  if (result.outcome.compiled_code && node.type != ResourceType::UnitTest) {
    const std::string path = get_compiled_path(project, node)
                                 .lexically_proximate(project.invocation.project_dir)
                                 .string();
    report_event(Level::Info, "SQLCompiledPath", "  compiled code at " + path, {{"path", path}});
  }
  if (node.type == ResourceType::Test && result.get_status() != Status::Error &&
      should_store_failures(node, project.invocation)) {
    report_event(Level::Info, "CheckNodeTestFailure",
                 "  See test failures: select * from " + node.relation.render_name(),
                 {{"relation_name", node.relation.render_name()}});
  }
}

void report_warning_notes(const NodeResult& result) {
  const Node& node = *result.node;
  const NodeInfoScope scope(build_node_info(result, true));
  for (const Note& note : result.outcome.notes) {
    if (note.is_warning()) {
      report_data_warning(note.warning_event,
                          fmt::format("{} {} ({}): {}", get_resource_type_name(node.type),
                                      node.name, node.original_file_path, note.text));
    }
  }
}

std::size_t count_results(const RunReport& run, std::initializer_list<Status> statuses) {
  return static_cast<std::size_t>(std::ranges::count_if(run.results, [&](const NodeResult& result) {
    return std::ranges::contains(statuses, result.get_status());
  }));
}

std::string format_completion_line(std::size_t errors, std::size_t partial, std::size_t warnings) {
  const std::string partial_text = format_summary_count(partial, "partial success");
  const std::string warning_text = format_summary_count(warnings, "warning");
  if (errors > 0) {
    return apply_colour(
        fmt::format("Completed with {}, {}, and {}:", format_summary_count(errors, "error"),
                    partial_text, warning_text),
        Colour::Red);
  }
  if (partial > 0) {
    return apply_colour(fmt::format("Completed with {} and {}", partial_text, warning_text),
                        Colour::Yellow);
  }
  return warnings > 0
             ? apply_colour(fmt::format("Completed with {}:", warning_text), Colour::Yellow)
             : apply_colour("Completed successfully", Colour::Green);
}

}  // namespace

void report_project_size(const Project& project, const Manifest& manifest) {
  std::map<ResourceType, std::size_t> counts;
  for (const Node& node : manifest.get_nodes()) {
    ++counts[node.type];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [type, number] : counts) {
    parts.push_back(format_summary_count(number, get_type_noun(type)));
  }
  parts.push_back(format_summary_count(project.macros.get_entries().size(), "macro"));
  const std::string line = join_strings(parts, ", ");
  report_event(Level::Info, "FoundStats", "Found " + line, {{"stat_line", line}});
}

void report_concurrency(const Project& project, std::size_t threads, std::size_t node_count) {
  const std::string& target = project.target.name;
  report_blank_line();
  report_event(Level::Info, "ConcurrencyLine",
               fmt::format("Concurrency: {} threads (target='{}')", threads, target),
               {{"num_threads", threads}, {"target_name", target}, {"node_count", node_count}});
  report_blank_line();
}

void report_fatal_error(const std::string& descriptions, std::size_t count) {
  const std::string amount = count == 1 ? "an error" : format_summary_count(count, "error");
  report_event(Level::Error, "MainEncounteredError",
               apply_colour("Encountered " + amount + ":", Colour::Red) + "\n" + descriptions,
               {{"exc", descriptions}});
}

void report_duration(const RunReport& run) {
  std::map<std::string, std::size_t> counts;
  for (const NodeResult& result : run.results) {
    ++counts[get_result_noun(*result.node)];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [noun, number] : counts) {
    parts.push_back(format_summary_count(number, noun));
  }
  const auto minutes = static_cast<long>(run.elapsed_seconds / 60);
  const std::string line = join_strings(parts, ", ");
  report_blank_line();
  report_event(
      Level::Info, "FinishedRunningStats",
      fmt::format("Finished running {} in {} hours {} minutes and {:.2f} seconds ({:.2f}s).", line,
                  minutes / 60, minutes % 60,
                  run.elapsed_seconds - static_cast<double>(minutes * 60), run.elapsed_seconds),
      {{"stat_line", line}, {"execution_time", run.elapsed_seconds}});
}

void report_failures_and_warnings(const Project& project, const RunReport& run) {
  for (const bool warnings : {false, true}) {
    for (const NodeResult& result : run.results) {
      if (warnings ? result.get_status() == Status::Warn : is_failure(result.get_status())) {
        report_failure_or_warning(project, result);
      }
      if (warnings) {
        report_warning_notes(result);
      }
    }
  }
}

void report_summary(const Project& project, const RunReport& run, bool was_interrupted) {
  using enum Status;
  const std::size_t errors = count_results(run, {Error, Fail, RuntimeError});
  const std::size_t partial = count_results(run, {PartialSuccess});
  const auto successes_with_warnings =
      static_cast<std::size_t>(std::ranges::count_if(run.results, &NodeResult::has_warnings));
  const std::size_t warnings = count_results(run, {Warn}) + successes_with_warnings;
  report_blank_line();
  report_event(Level::Info, "EndOfRunSummary",
               was_interrupted
                   ? apply_colour("Exited because of keyboard interrupt", Colour::Yellow)
                   : format_completion_line(errors, partial, warnings),
               {{"num_errors", errors},
                {"num_warnings", warnings},
                {"num_partial_success", partial},
                {"keyboard_interrupt", was_interrupted}});
  report_failures_and_warnings(project, run);
  report_slowest_nodes(run);

  const Dict stats{{"pass", count_results(run, {Success, Pass}) - successes_with_warnings},
                   {"warn", warnings},
                   {"error", errors + partial},
                   {"skip", count_results(run, {Skipped})},
                   {"noop", count_results(run, {NoOp})},
                   {"reused", 0},
                   {"total", run.results.size()}};
  std::string line = "Done.";
  for (const auto& [key, number] : stats) {
    line += fmt::format(" {}={}", key.to_str() == "noop" ? "NO-OP" : to_upper(key.to_str()),
                        number.to_str());
  }
  report_blank_line();
  report_event(Level::Info, "StatsLine", std::move(line), {{"stats", stats}});
}

}  // namespace drumlin
