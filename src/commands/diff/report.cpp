#include "commands/diff/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <ranges>
#include <utility>

#include "commands/verify/diff_report.h"

namespace drumlin {
namespace {

constexpr int document_version = 1;

std::string_view get_diff_status_name(DiffStatus status) {
  constexpr auto names =
      std::to_array<std::string_view>({"identical", "different", "added", "missing", "skipped"});
  return names.at(std::to_underlying(status));
}

std::string format_column_difference(const ColumnDifference& column) {
  const auto& [name, state_type, target_type] = column;
  return state_type.empty() ? fmt::format("added column {} ({})", name, target_type)
         : target_type.empty()
             ? fmt::format("removed column {} ({})", name, state_type)
             : fmt::format("retyped column {}: {} -> {}", name, state_type, target_type);
}

void append_row_differences(const RelationDiff& diff, const RowDifferences& rows,
                            const std::string& heading, std::vector<std::string>& lines) {
  if (rows.examples.empty()) {
    return;
  }
  lines.push_back(heading + ":");
  for (const RowExample& example : rows.examples) {
    std::vector<std::string> changes;
    changes.reserve(example.changes.size());
    for (const auto& [column, state_value, target_value] : example.changes) {
      changes.push_back(format_value_change(column, state_value, target_value));
    }
    lines.push_back(fmt::format("  {}{}{}", format_key_cells(diff.key, example.key),
                                changes.empty() ? "" : ": ", join_strings(changes, ", ")));
  }
}

std::vector<std::string> format_details(const RelationDiff& diff) {
  std::vector<std::string> lines;
  lines.reserve(diff.columns.size());
  for (const ColumnDifference& column : diff.columns) {
    lines.push_back(format_column_difference(column));
  }
  append_row_differences(diff, diff.added, format_count(diff.added.count, "added row"), lines);
  append_row_differences(diff, diff.removed, format_count(diff.removed.count, "removed row"),
                         lines);
  append_row_differences(diff, diff.changed,
                         fmt::format("{}, in {}", format_count(diff.changed.count, "changed row"),
                                     format_column_counts(diff.changed_columns)),
                         lines);
  if (diff.status == DiffStatus::Different && !diff.has_key && diff.added.count > 0 &&
      diff.removed.count > 0) {
    lines.emplace_back(
        "without a unique_key or a unique test, a changed row is one added and one removed row");
  }
  lines.append_range(diff.notes);
  return lines;
}

std::string format_row_counts(const RelationDiff& diff) {
  if (!diff.state_row_count || !diff.target_row_count ||
      diff.state_row_count == diff.target_row_count) {
    const auto count = diff.target_row_count ? diff.target_row_count : diff.state_row_count;
    return count ? ", " + format_count(*count, "row") : "";
  }
  return fmt::format(", {} -> {}", format_count(*diff.state_row_count, "row"),
                     format_count(*diff.target_row_count, "row"));
}

std::string format_totals(std::span<const RelationDiff> diffs) {
  std::vector<std::string> totals;
  using enum DiffStatus;
  for (const DiffStatus status : {Different, Added, Missing, Identical, Skipped}) {
    if (const auto count = std::ranges::count(diffs, status, &RelationDiff::status); count > 0) {
      totals.push_back(fmt::format("{} {}", count, get_diff_status_name(status)));
    }
  }
  return fmt::format("Compared with the saved state: {}.",
                     totals.empty() ? "no relations" : join_strings(totals, ", "));
}

/// Returns `text` as an inline code span that is valid in a table cell.
std::string format_code_span(std::string_view text) {
  std::string span = "<code>";
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    span += byte >= 0x80 || std::isalnum(byte) != 0 ? std::string(1, character)
                                                    : fmt::format("&#{};", static_cast<int>(byte));
  }
  return span + "</code>";
}

/// Uses backticks for an ordinary name, which keeps the Markdown source readable.
std::string format_markdown_name(const std::string& name) {
  const bool is_plain = std::ranges::all_of(name, [](unsigned char character) {
    return std::isalnum(character) != 0 || character == '_' || character == '.';
  });
  return is_plain ? fmt::format("`{}`", name) : format_code_span(name);
}

/// The fence is longer than any run of backticks in `text`, so nothing in `text` can close it.
std::string format_code_block(const std::string& text) {
  std::string fence = "```";
  while (text.contains(fence)) {
    fence += '`';
  }
  return fmt::format("{0}text\n{1}\n{0}\n", fence, text);
}

std::string format_summary_row(const RelationDiff& diff) {
  const auto format_cell = [](const std::optional<std::int64_t>& count) {
    return count ? std::to_string(*count) : "";
  };
  return fmt::format("| {} | {} | {} | {} | {} | {} | {} | {} |\n",
                     format_markdown_name(diff.node->relation.identifier),
                     get_diff_status_name(diff.status), format_cell(diff.state_row_count),
                     format_cell(diff.target_row_count), diff.added.count, diff.removed.count,
                     diff.changed.count, diff.columns.size());
}

Value to_nullable_count(const std::optional<std::int64_t>& count) {
  return count ? Value(*count) : Value::make_none();
}

Value to_nullable_text(const std::string& text) {
  return text.empty() ? Value::make_none() : Value(text);
}

Dict build_rows_document(const RelationDiff& diff, const RowDifferences& rows) {
  List examples;
  for (const RowExample& example : rows.examples) {
    Dict key;
    for (const auto& [name, value] : std::views::zip(diff.key, example.key)) {
      key.set_value(name, value);
    }
    Dict entry{{"key", std::move(key)}};
    if (!example.changes.empty()) {
      Dict values;
      for (const ValueChange& change : example.changes) {
        values.set_value(change.column,
                         Dict{{"state", change.state_value}, {"target", change.target_value}});
      }
      entry.set_value("values", std::move(values));
    }
    examples.emplace_back(std::move(entry));
  }
  return {{"count", rows.count}, {"examples", std::move(examples)}};
}

Dict build_relation_document(const RelationDiff& diff) {
  List columns;
  for (const ColumnDifference& column : diff.columns) {
    columns.emplace_back(Dict{{"name", column.name},
                              {"state", to_nullable_text(column.state_type)},
                              {"target", to_nullable_text(column.target_type)}});
  }
  Dict changed_columns;
  for (const auto& [name, count] : diff.changed_columns) {
    changed_columns.set_value(name, count);
  }
  Dict changed = build_rows_document(diff, diff.changed);
  changed.set_value("columns", std::move(changed_columns));
  return {{"unique_id", diff.node->unique_id},
          {"status", get_diff_status_name(diff.status)},
          {"relation",
           Dict{{"state",
                 to_nullable_text(diff.state_relation ? diff.state_relation->get_label() : "")},
                {"target", diff.node->relation.get_label()}}},
          {"rows", Dict{{"state", to_nullable_count(diff.state_row_count)},
                        {"target", to_nullable_count(diff.target_row_count)}}},
          {"key", diff.has_key ? Value::from_strings(diff.key) : Value::make_none()},
          {"columns", std::move(columns)},
          {"added", build_rows_document(diff, diff.added)},
          {"removed", build_rows_document(diff, diff.removed)},
          {"changed", std::move(changed)},
          {"notes", Value::from_strings(diff.notes)}};
}

}  // namespace

std::string format_diffs_as_text(std::span<const RelationDiff> diffs) {
  std::string text;
  for (const RelationDiff& diff : diffs) {
    text += fmt::format("{} {}: {}{}\n", get_resource_type_name(diff.node->type),
                        diff.node->relation.get_label(), get_diff_status_name(diff.status),
                        format_row_counts(diff));
    for (const std::string& line : format_details(diff)) {
      text += "  " + line + '\n';
    }
  }
  return text + '\n' + format_totals(diffs);
}

std::string format_diffs_as_markdown(std::span<const RelationDiff> diffs) {
  std::string text = "### Data changes\n\n" + format_totals(diffs) + '\n';
  if (!diffs.empty()) {
    text +=
        "\n| Relation | Result | Rows before | Rows after | Added | Removed | Changed | Column "
        "changes |\n| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |\n";
  }
  for (const RelationDiff& diff : diffs) {
    text += format_summary_row(diff);
  }
  for (const RelationDiff& diff : diffs) {
    if (const std::vector<std::string> lines = format_details(diff); !lines.empty()) {
      text += fmt::format("\n#### {}\n\n{}", format_markdown_name(diff.node->relation.identifier),
                          format_code_block(join_strings(lines, "\n")));
    }
  }
  text.pop_back();
  return text;
}

Value build_diff_document(std::span<const RelationDiff> diffs) {
  List relations;
  relations.reserve(diffs.size());
  for (const RelationDiff& diff : diffs) {
    relations.emplace_back(build_relation_document(diff));
  }
  return Dict{{"version", document_version},
              {"is_different", std::ranges::any_of(diffs, &RelationDiff::is_different)},
              {"relations", std::move(relations)}};
}

}  // namespace drumlin
