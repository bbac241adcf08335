#include "commands/check/report.h"

#include <fmt/format.h>

#include <algorithm>

namespace drumlin {
namespace {

constexpr int document_version = 1;
constexpr std::size_t max_listed_gaps = 10;

std::string format_node_label(const Node& node) {
  return fmt::format("{} {}{}", get_resource_type_name(node.type), node.name,
                     node.version.has_value() ? ".v" + node.version.to_str() : "");
}

/// A quoted name may contain a line break, after which a CI runner would accept a command.
std::string join_lines(std::string_view text) {
  return replace_substrings(replace_substrings(text, "\r", " "), "\n", " ");
}

std::size_t count_gaps(const CheckReport& report, Coverage coverage) {
  return static_cast<std::size_t>(std::ranges::count(
      report.gaps, coverage, [](const CheckReport::Gap& gap) { return gap.analysis->coverage; }));
}

std::string format_summary(const CheckReport& report) {
  const auto error_count = std::ssize(report.errors);
  const std::size_t partial_count = count_gaps(report, Coverage::Partial);
  return fmt::format("Checked {} quer{}: {}; {} not analysed{}.", report.query_count,
                     report.query_count == 1 ? "y" : "ies",
                     error_count == 0 ? "no errors" : format_count(error_count, "error"),
                     count_gaps(report, Coverage::None),
                     partial_count == 0 ? "" : fmt::format(", {} analysed in part", partial_count));
}

Value to_nullable_text(std::string_view text) {
  return text.empty() ? Value::make_none() : Value(text);
}

Value to_nullable_number(int number) { return number > 0 ? Value(number) : Value::make_none(); }

std::string escape_annotation_message(std::string_view text) {
  return replace_substrings(replace_substrings(replace_substrings(text, "%", "%25"), "\r", "%0D"),
                            "\n", "%0A");
}

std::string escape_annotation_property(std::string_view text) {
  return replace_substrings(replace_substrings(escape_annotation_message(text), ":", "%3A"), ",",
                            "%2C");
}

}  // namespace

CheckReport check_nodes(ProjectAnalysis& analysis, std::span<const Node* const> nodes) {
  analysis.analyze_nodes(nodes);
  CheckReport report;
  for (const Node* node : nodes) {
    const NodeAnalysis& result = analysis.analyze_node(*node);
    for (const Error& error : result.errors) {
      report.errors.push_back({node, &error});
    }
    const bool has_query = node->type != ResourceType::Seed && node->type != ResourceType::Source;
    report.query_count += has_query ? 1 : 0;
    if (result.coverage != Coverage::Complete) {
      report.gaps.push_back({node, &result});
    }
  }
  std::ranges::stable_sort(report.gaps, std::greater(),
                           [](const CheckReport::Gap& gap) { return gap.analysis->coverage; });
  return report;
}

std::string format_check_report(const CheckReport& report) {
  std::string text;
  for (const auto& [node, error] : report.errors) {
    Error shown = *error;
    shown.message = join_lines(shown.message);
    shown.hint = join_lines(shown.hint);
    text += fmt::format("Error in {}: {}\n\n", format_node_label(*node), shown.format_diagnostic());
  }
  const std::size_t listed_count = std::min(report.gaps.size(), max_listed_gaps);
  for (const auto& [node, analysis] : std::span(report.gaps).first(listed_count)) {
    text += fmt::format(
        "{} {}: {}\n", analysis->coverage == Coverage::None ? "Did not analyse" : "Partly analysed",
        format_node_label(*node), join_lines(analysis->coverage_reason));
  }
  if (listed_count < report.gaps.size()) {
    text += fmt::format("--output json lists {} more.\n", report.gaps.size() - listed_count);
  }
  return text + (report.gaps.empty() ? "" : "\n") + format_summary(report);
}

Value build_check_document(const CheckReport& report) {
  List errors;
  errors.reserve(report.errors.size());
  for (const auto& [node, error] : report.errors) {
    errors.emplace_back(Dict{{"unique_id", node->unique_id},
                             {"name", node->name},
                             {"code", to_nullable_text(get_error_code_name(error->code))},
                             {"message", error->message},
                             {"file", to_nullable_text(error->location.file)},
                             {"line", to_nullable_number(error->location.line)},
                             {"column", to_nullable_number(error->location.column)},
                             {"source_line", to_nullable_text(error->excerpt)},
                             {"hint", to_nullable_text(error->hint)}});
  }
  List gaps;
  gaps.reserve(report.gaps.size());
  for (const auto& [node, analysis] : report.gaps) {
    gaps.emplace_back(Dict{{"unique_id", node->unique_id},
                           {"name", node->name},
                           {"is_partial", analysis->coverage == Coverage::Partial},
                           {"reason", analysis->coverage_reason}});
  }
  return Dict{{"version", document_version},
              {"errors", std::move(errors)},
              {"not_analysed", std::move(gaps)},
              {"summary", Dict{{"queries", report.query_count},
                               {"errors", report.errors.size()},
                               {"not_analysed", count_gaps(report, Coverage::None)},
                               {"partly_analysed", count_gaps(report, Coverage::Partial)}}}};
}

std::vector<std::string> format_github_annotations(const CheckReport& report,
                                                   const std::filesystem::path& project_prefix) {
  std::vector<std::string> annotations;
  annotations.reserve(report.errors.size());
  for (const auto& [node, error] : report.errors) {
    const Location& location = error->location;
    annotations.push_back(fmt::format(
        "::error file={},line={}{},title={}::{}",
        escape_annotation_property((project_prefix / location.file).lexically_normal().string()),
        std::max(location.line, 1),
        location.column > 0 ? fmt::format(",col={}", location.column) : "",
        escape_annotation_property(format_node_label(*node)),
        escape_annotation_message(error->message +
                                  (error->hint.empty() ? "" : "\n" + error->hint))));
  }
  return annotations;
}

}  // namespace drumlin
