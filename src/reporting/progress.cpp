#include "reporting/progress.h"

#include <fmt/format.h>

#include "artifacts/run_results.h"
#include "reporting/event_log.h"

namespace drumlin {

struct ProgressReporter::NodeLabels {
  std::string_view event;
  std::string description;
  std::string_view success_label;
  std::string_view failure_label;
};

namespace {

Level get_status_level(Status status) {
  if (status == Status::Warn || status == Status::PartialSuccess) {
    return Level::Warn;
  }
  return is_failure(status) ? Level::Error : Level::Info;
}

Colour get_status_colour(Status status) {
  if (get_status_level(status) == Level::Error) {
    return Colour::Red;
  }
  return status == Status::Success || status == Status::Pass ? Colour::Green : Colour::Yellow;
}

bool is_test(const Node& node) {
  return node.type == ResourceType::Test || node.type == ResourceType::UnitTest;
}

std::string format_test_name(const Node& test) {
  if (test.type != ResourceType::UnitTest) {
    return test.name;
  }
  const std::string version = test.version.has_value() ? "_v" + test.version.to_str() : "";
  return fmt::format("{}::{}{}", test.extra.get_value("model").to_str(), test.name, version);
}

/// Returns `PASS`, `FAIL 3` or `ERROR STALE`: the status that appears both before a check's name
/// and in square brackets.
std::string format_check_status(const NodeResult& result, bool is_freshness) {
  const Status status = result.get_status();
  if (status == Status::Error && is_freshness) {
    return "ERROR STALE";
  }
  if (status == Status::RuntimeError) {
    return "ERROR";
  }
  const std::string word = to_upper(get_status_name(status));
  const bool shows_failure_count =
      (status == Status::Warn || status == Status::Fail) && !is_freshness;
  return shows_failure_count ? fmt::format("{} {}", word, result.outcome.failures.value_or(0))
                             : word;
}

/// Formats `instant` for `node_info`: in UTC, without a time zone suffix.
std::string format_naive_time(Instant instant) {
  std::string text = format_iso_timestamp(instant);
  text.pop_back();
  return text;
}

Dict build_result_data(const NodeResult& result, ProgressPosition position,
                       const std::string& description) {
  if (!has_json_log_output()) {
    return {};
  }
  const Node& node = *result.node;
  const bool is_built_model =
      node.type == ResourceType::Model && result.get_status() == Status::Success;
  Dict data{{"description", description},
            {"status", is_built_model ? Value(result.outcome.message)
                                      : Value(get_status_name(result.get_status()))},
            {"result_message", result.outcome.message},
            {"index", position.index},
            {"total", position.total},
            {"execution_time", result.get_elapsed_seconds()}};
  if (is_test(node)) {
    data.update_entries(
        {{"name", format_test_name(node)},
         {"num_models", position.total},
         {"num_failures", result.outcome.failures.value_or(0)},
         {"attached_node", node.generic_test ? node.generic_test->attached_node : ""}});
  } else if (node.type == ResourceType::Source) {
    data.update_entries({{"source_name", node.source_name}, {"table_name", node.name}});
  }
  return data;
}

void report_node_finished(const NodeResult& result) {
  Dict data;
  if (has_json_log_output()) {
    data.set_value("run_result", Dict{{"status", get_status_name(result.get_status())},
                                      {"message", result.outcome.message},
                                      {"thread", result.thread},
                                      {"execution_time", result.get_elapsed_seconds()},
                                      {"adapter_response", serialize_adapter_response(result)},
                                      {"num_failures", result.outcome.failures.value_or(0)}});
  }
  report_event(Level::Debug, "NodeFinished", "Finished running node " + result.node->unique_id,
               data);
}

}  // namespace

std::string get_hook_name(const Node& hook) {
  const std::size_t type_offset = hook.name.rfind("-on-run-");
  const std::size_t number_offset = hook.name.rfind('-');
  if (type_offset == std::string::npos) {
    return hook.name;
  }
  return fmt::format("{}.{}.{}", hook.package,
                     hook.name.substr(type_offset + 1, number_offset - type_offset - 1),
                     hook.name.substr(number_offset + 1));
}

Value build_node_info(const NodeResult& result, bool has_ended) {
  if (!has_json_log_output()) {
    return {};
  }
  const Node& node = *result.node;
  const Value& meta = node.config.get_value("meta");
  return Dict{{"materialized", node.get_materialization()},
              {"meta", meta.is_dict() ? meta : Dict{}},
              {"node_checksum", node.checksum},
              {"node_finished_at", has_ended ? format_naive_time(result.finished_at) : ""},
              {"node_name", node.name},
              {"node_path", node.path},
              {"node_relation",
               Dict{{"alias", node.relation.identifier},
                    {"database", node.relation.database},
                    {"relation_name", node.has_relation() ? node.relation.render_name() : ""},
                    {"schema", node.relation.schema}}},
              {"node_started_at", format_naive_time(result.started_at)},
              {"node_status", has_ended ? get_status_name(result.get_status()) : "started"},
              {"resource_type", get_resource_type_name(node.type)},
              {"unique_id", node.unique_id}};
}

std::string ProgressReporter::format_relation_label(const Node& node) const {
  const Relation& relation = node.relation;
  const bool is_other_database =
      !relation.database.empty() && relation.database != project_.target.database;
  return is_other_database ? relation.database + "." + relation.get_label() : relation.get_label();
}

ProgressReporter::NodeLabels ProgressReporter::get_labels(const Node& node) const {
  const std::string_view type = get_resource_type_name(node.type);
  const std::string source = node.source_name + "." + node.name;
  if (project_.invocation.command == "verify") {
    return {"LogNodeResult", fmt::format("{} {}", type, format_relation_label(node)), "OK verified",
            "FAIL verifying"};
  }
  if (const std::string& command = project_.invocation.command;
      command == "backup" || command == "restore") {
    return {"LogNodeResult", fmt::format("{} {}", type, format_relation_label(node)),
            command == "backup" ? "OK saved" : "OK restored",
            command == "backup" ? "ERROR saving" : "ERROR restoring"};
  }
  switch (node.type) {
    case ResourceType::Model:
      return {"LogModelResult",
              fmt::format("{} {} model {}", node.language, node.get_materialization(),
                          format_relation_label(node)),
              "OK created", "ERROR creating"};
    case ResourceType::Seed:
      return {"LogSeedResult", "seed file " + format_relation_label(node), "OK loaded",
              "ERROR loading"};
    case ResourceType::Snapshot:
      return {"LogSnapshotResult", "snapshot " + format_relation_label(node), "OK snapshotted",
              "ERROR snapshotting"};
    case ResourceType::Function:
      return {"LogFunctionResult", "function " + format_relation_label(node), "OK created",
              "ERROR creating"};
    case ResourceType::Test:
    case ResourceType::UnitTest:
      return {.event = "LogTestResult",
              .description = fmt::format("{} {}", type, format_test_name(node))};
    case ResourceType::Operation:
      return {"LogHookEndLine", "hook: " + get_hook_name(node), "OK", "ERROR"};
    case ResourceType::Source:
      if (project_.invocation.command == "load") {
        return {"LogNodeResult", "source " + source, "OK loaded", "ERROR loading"};
      }
      return {.event = "LogFreshnessResult", .description = "freshness of " + source};
    default:
      return {"LogNodeNoOpResult",
              fmt::format("{} {}", replace_substrings(type, "_", " "), node.name), "NO-OP",
              "ERROR"};
  }
}

std::string ProgressReporter::format_line(ProgressPosition position, std::string_view text,
                                          std::string_view status,
                                          std::optional<double> seconds) const {
  return fmt::format("{:.<{}} [{}{}]",
                     fmt::format("{} of {} {} ", position.index, position.total, text), width_,
                     status, seconds ? fmt::format(" in {:.2f}s", *seconds) : "");
}

void ProgressReporter::report_node_start(const NodeResult& result,
                                         ProgressPosition position) const {
  const Node& node = *result.node;
  report_event(Level::Debug, "NodeStart", "Began running node " + node.unique_id);
  const NodeLabels labels = get_labels(node);
  if (is_visible_ && labels.event != "LogNodeNoOpResult") {
    report_event(Level::Info,
                 node.type == ResourceType::Operation ? "LogHookStartLine" : "LogStartLine",
                 format_line(position, "START " + labels.description, "RUN"),
                 {{"description", labels.description},
                  {"index", position.index},
                  {"total", position.total}});
  }
}

void ProgressReporter::report_node_end(const NodeResult& result, ProgressPosition position) const {
  const NodeInfoScope scope(build_node_info(result, true));
  if (is_visible_ && result.get_status() == Status::Skipped) {
    report_skip(result, position);
  } else if (is_visible_) {
    report_result(result, position);
  }
  report_node_finished(result);
}

void ProgressReporter::report_skip(const NodeResult& result, ProgressPosition position) const {
  const Node& node = *result.node;
  const std::string_view type = get_resource_type_name(node.type);
  std::string subject = node.has_relation() ? "relation " + node.relation.schema + "." + node.name
                                            : fmt::format("{} {}", type, node.name);
  if (node.type == ResourceType::Operation) {
    subject = get_labels(node).description;
  }
  report_event(Level::Info, "SkippingDetails",
               format_line(position, "SKIP " + subject, apply_colour("SKIP", Colour::Yellow)),
               {{"resource_type", type},
                {"schema", node.relation.schema},
                {"node_name", node.name},
                {"index", position.index},
                {"total", position.total}});
}

void ProgressReporter::report_result(const NodeResult& result, ProgressPosition position) const {
  const Node& node = *result.node;
  const Status status = result.get_status();
  const NodeLabels labels = get_labels(node);
  std::string status_text = format_check_status(result, labels.event == "LogFreshnessResult");
  std::string prefix = status_text;
  if (!labels.success_label.empty()) {
    prefix = status == Status::PartialSuccess ? "PARTIALLY created"
             : is_failure(status)             ? labels.failure_label
                                              : labels.success_label;
    if (status == Status::Success) {
      status_text = node.type == ResourceType::Operation ? "OK" : result.outcome.message;
    }
  }
  const std::string subject = is_test(node)                         ? format_test_name(node)
                              : node.type == ResourceType::Snapshot ? format_relation_label(node)
                                                                    : labels.description;
  const Colour colour = get_status_colour(result.has_warnings() ? Status::Warn : status);
  std::string text = format_line(position, prefix + " " + subject,
                                 apply_colour(status_text, colour), result.get_elapsed_seconds());
  // Notes go on the node's line, so that a search for either finds both. Only multi-line notes go
  // below it.
  std::string_view separator = " ";
  if (const RefreshKind refresh = result.outcome.refresh;
      is_test(node) && (refresh == RefreshKind::Reused || refresh == RefreshKind::Incremental)) {
    text += std::exchange(separator, "; ");
    text += refresh == RefreshKind::Reused ? "reused" : "checked the changed rows";
  }
  for (const std::string& note : get_note_texts(result.outcome.notes)) {
    text += note.contains('\n') ? replace_substrings("\n" + note, "\n", "\n            ")
                                : std::string(std::exchange(separator, "; ")) + note;
  }
  report_event(get_status_level(status), labels.event, std::move(text),
               build_result_data(result, position, labels.description));
}

}  // namespace drumlin
