#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "common/error.h"
#include "common/text.h"
#include "planner/strategies.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

std::string unquote_name(const std::string& name) { return as_identifier(name).value_or(name); }

/// Skips the `names` that are not in `columns`, which `check_merge_column_names` reports.
Columns find_named_columns(const std::vector<std::string>& names, const Columns& columns) {
  Columns named;
  for (const std::string& name : names) {
    if (const Column* column = find_column(columns, unquote_name(name))) {
      named.push_back(*column);
    }
  }
  return named;
}

/// The column, other than those `listed`, that `name` is probably a misspelling of.
std::optional<std::string> find_similar_column(const std::string& name, const Columns& columns,
                                               const Columns& listed) {
  const std::string folded = to_lower(name);
  const std::string suffix = folded.substr(std::min<std::size_t>(2, folded.size()));
  std::vector<std::string> candidates;
  for (const Column& column : columns) {
    // A name with a different prefix, such as created_at for updated_at, is not a misspelling.
    const std::string candidate = to_lower(column.name);
    if (!std::ranges::contains(listed, column) &&
        (candidate.starts_with(folded.substr(0, 1)) || candidate.ends_with(suffix))) {
      candidates.push_back(column.name);
    }
  }
  return find_closest_match(name, candidates);
}

void check_column_names(std::string_view setting, const std::vector<std::string>& names,
                        const Columns& columns, Notes& warnings) {
  for (const std::string& source_text : names) {
    const std::string name = unquote_name(source_text);
    if (find_column(columns, name) != nullptr) {
      continue;
    }
    std::string message = fmt::format("{} names '{}', which is not a column", setting, source_text);
    if (const auto similar =
            find_similar_column(name, columns, find_named_columns(names, columns))) {
      throw Error(std::move(message)).with_hint(fmt::format("did you mean '{}'?", *similar));
    }
    warnings.push_back(make_warning("MergeColumnNotFound", std::move(message)));
  }
}

/// Returns the `columns` that `update` sets to the batch's value, in the order of assignment.
Columns find_copied_columns(const MergeUpdate& update, const Columns& columns) {
  if (!update.copies_batch_columns) {
    return {};
  }
  std::vector<std::string> skipped_names = update.excluded_columns;
  if (update.expressions.is_valid()) {
    skipped_names.append_range(std::views::keys(update.expressions.get_value()));
  }
  const Columns skipped = find_named_columns(skipped_names, columns);
  const Columns included = find_named_columns(update.included_columns, columns);
  Columns copied;
  for (const Column& column : update.included_columns.empty() ? columns : included) {
    if (!std::ranges::contains(skipped, column) && !std::ranges::contains(copied, column)) {
      copied.push_back(column);
    }
  }
  return copied;
}

std::vector<Assignment> build_assignments(const MergeUpdate& update, const Columns& columns) {
  if (update.copies_batch_columns && !update.included_columns.empty() &&
      !update.excluded_columns.empty()) {
    throw Error("the model sets both merge_update_columns and merge_exclude_columns")
        .with_hint("keep one of them");
  }
  std::vector<Assignment> assignments;
  for (const auto& [name, expression] : update.expressions.get_value()) {
    assignments.push_back({.column = require_column("a merge's set_expressions", name, columns),
                           .value = expression});
  }
  for (const Column& column : find_copied_columns(update, columns)) {
    assignments.push_back(
        {.column = column, .value = render_column_list({&column, 1}, batch_alias)});
  }
  return assignments;
}

/// Returns the updates of the custom `when_matched` clauses, or the default update if there are no
/// such clauses.
std::vector<const MergeUpdate*> get_updates(const MergeConfig& config) {
  if (config.when_matched.empty()) {
    return {&config.update};
  }
  std::vector<const MergeUpdate*> updates;
  for (const CustomMergeClause& clause : config.when_matched) {
    if (clause.action == CustomMergeClause::Action::Update) {
      updates.push_back(&clause.update);
    }
  }
  return updates;
}

std::string render_when_condition(std::string_view state,
                                  const std::vector<std::string>& conditions) {
  return conditions.empty() ? std::string(state)
                            : fmt::format("{} and {}", state, render_conjunction(conditions));
}

std::string render_insert_action(const Columns& columns) {
  return fmt::format("insert ({}) values ({})", render_column_list(columns),
                     render_column_list(columns, batch_alias));
}

std::string render_custom_action(const Syntax& syntax, const CustomMergeClause& clause,
                                 const Columns& columns) {
  using Action = CustomMergeClause::Action;
  using Mode = CustomMergeClause::Mode;
  switch (clause.action) {
    case Action::Update: {
      if (clause.mode == Mode::ByPosition) {
        return "update by position";
      }
      const std::vector<Assignment> assignments = build_assignments(clause.update, columns);
      return assignments.empty() ? "do nothing" : "update set " + render_assignments(assignments);
    }
    case Action::Insert:
      return clause.mode == Mode::ByPosition ? "insert by position"
             : clause.mode == Mode::Explicit
                 ? fmt::format("insert ({}) values ({})", join_strings(clause.insert_columns, ", "),
                               join_strings(clause.insert_values, ", "))
                 : render_insert_action(columns);
    case Action::Delete:
      return "delete";
    case Action::DoNothing:
      return "do nothing";
    case Action::Error:
      break;
  }
  return clause.error_message.empty() ? "error"
                                      : "error " + syntax.render_literal(clause.error_message);
}

std::vector<MergeClause> build_merge_clauses(const Syntax& syntax, const MergeConfig& config,
                                             const Columns& columns) {
  if (config.clause_error) {
    throw Error(*config.clause_error);
  }
  std::vector<MergeClause> clauses;
  const auto add_custom = [&](const std::string& state,
                              const std::vector<CustomMergeClause>& entries) {
    for (const CustomMergeClause& entry : entries) {
      const std::string side = entry.side.empty() ? "" : " by " + entry.side;
      clauses.push_back({.when = render_when_condition(state + side, entry.conditions),
                         .action = render_custom_action(syntax, entry, columns)});
    }
  };

  if (!config.when_matched.empty()) {
    add_custom("matched", config.when_matched);
  } else if (const auto assignments = build_assignments(config.update, columns);
             !assignments.empty()) {
    clauses.push_back({.when = render_when_condition("matched", config.update_conditions),
                       .action = "update set " + render_assignments(assignments)});
  }
  if (!config.when_not_matched.empty()) {
    add_custom("not matched", config.when_not_matched);
  } else {
    clauses.push_back({.when = render_when_condition("not matched", config.insert_conditions),
                       .action = render_insert_action(columns)});
  }
  return clauses;
}

}  // namespace

void check_merge_columns(const MergeConfig& config, const Columns& columns) {
  build_assignments(config.update, columns);
}

Notes check_merge_column_names(const MergeConfig& config, const Columns& batch,
                               const Columns& stored) {
  Columns all_columns = batch;
  all_columns.append_range(stored);
  Notes warnings;
  check_column_names("merge_update_columns", config.update.included_columns, batch, warnings);
  check_column_names("merge_exclude_columns", config.update.excluded_columns, all_columns,
                     warnings);
  for (const CustomMergeClause& clause : config.when_matched) {
    check_column_names("update.include of merge_clauses", clause.update.included_columns, batch,
                       warnings);
    check_column_names("update.exclude of merge_clauses", clause.update.excluded_columns,
                       all_columns, warnings);
  }
  return warnings;
}

Columns find_columns_not_updated(const MergeConfig& config, const Columns& columns) {
  Columns remaining = columns;
  for (const MergeUpdate* update : get_updates(config)) {
    for (const Assignment& assignment : build_assignments(*update, columns)) {
      std::erase(remaining, assignment.column);
    }
  }
  return remaining;
}

Columns find_unmerged_columns(const MergeConfig& config, const Columns& columns) {
  Columns remaining = columns;
  for (const MergeUpdate* update : get_updates(config)) {
    for (const Column& column : find_copied_columns(*update, columns)) {
      std::erase(remaining, column);
    }
  }
  return remaining;
}

void require_updated_column(const MergeConfig& config, const Columns& columns,
                            std::string_view setting, const Column& column) {
  if (!std::ranges::contains(build_assignments(config.update, columns), column,
                             &Assignment::column)) {
    throw Error(fmt::format("{} names {}, which the merge does not update", setting, column.name))
        .with_hint(
            "add the column to merge_update_columns, or remove it from merge_exclude_columns");
  }
}

bool has_clause_for_absent_rows(const MergeConfig& config) {
  return std::ranges::any_of(config.when_not_matched, [](const CustomMergeClause& clause) {
    return equals_ignoring_case(clause.side, "source");
  });
}

std::vector<Step> plan_merge(const Syntax& syntax, const BatchWrite& write,
                             const MergeConfig& config) {
  if (write.key.empty() && !config.has_custom_clauses && config.insert_conditions.empty()) {
    return plan_append(write);
  }
  std::vector<std::string> conditions = write.predicates;
  conditions.insert(
      conditions.begin(),
      write.key.empty()
          ? "false"
          : render_key_equality(
                syntax, write.key,
                render_qualified_key(syntax, write.key, write.columns, batch_alias),
                render_qualified_key(syntax, write.key, write.columns, stored_alias)));
  return {MergeRows{.table = write.table,
                    .source = write.source,
                    .condition = render_conjunction(conditions),
                    .clauses = build_merge_clauses(syntax, config, write.columns)}};
}

}  // namespace drumlin
