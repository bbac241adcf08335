#include "commands/history/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "adapter/value_codec.h"
#include "compiler/translated_settings.h"
#include "planner/snapshot_config.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

/// Accepts only formats in which the day and the month are unambiguous.
std::optional<Instant> parse_informal_time(const std::string& text) {
  using namespace std::chrono;
  for (const char* date_format : {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%b %d %Y"}) {
    for (const char* time_format : {"", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I %p"}) {
      std::tm parts{};
      const char* rest =
          strptime(text.c_str(), fmt::format("{}{}", date_format, time_format).c_str(), &parts);
      const year_month_day day = year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
      if (rest != nullptr && *rest == '\0' && day.ok() && day.year() >= year(1000)) {
        return sys_days(day) + hours(parts.tm_hour) + minutes(parts.tm_min) + seconds(parts.tm_sec);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Instant parse_time_argument(const std::string& argument) {
  using namespace std::chrono;
  std::string text(trim_whitespace(replace_substrings(argument, ", ", " ")));
  if (to_lower(text).ends_with(" utc")) {
    text.resize(text.rfind(' '));
  }
  const std::string word = to_lower(text);
  if (word == "now") {
    return get_current_time();
  }
  if (word == "today" || word == "yesterday") {
    return floor<days>(get_current_time()) - days(word == "today" ? 0 : 1);
  }
  if (const auto instant = parse_instant(text).or_else([&] { return parse_informal_time(text); })) {
    return *instant;
  }
  throw Error(fmt::format("Invalid value for --at: '{}' is not a time", argument))
      .with_hint("write it as 2026-03-01, '2026-03-01 08:00', '1 March 2026' or yesterday");
}

namespace {

std::string render_valid_at_condition(const Dialect& dialect, const SnapshotHistory& history,
                                      const std::string& time_argument) {
  const auto render_comparison = [&](const Column& column, std::string_view comparison) {
    const DataType& type = column.type;
    if (type.is_number()) {
      return fmt::format("{} {} cast({} as decimal(38, 9))", column.get_quoted_name(), comparison,
                         dialect.render_literal(time_argument));
    }
    // An untyped literal takes the column's type, so a naive timestamp is compared as UTC.
    return fmt::format("{} {} '{}+00:00'",
                       type.is_date_or_timestamp()
                           ? column.get_quoted_name()
                           : dialect.render_try_cast(column.get_quoted_name(), column.type,
                                                     dialect.get_timestamp_type()),
                       comparison, format_sql_timestamp(parse_time_argument(time_argument)));
  };
  return fmt::format("({} is null or {}) and ({} or {})", history.meta.valid_from.get_quoted_name(),
                     render_comparison(history.meta.valid_from, "<="), history.render_is_current(),
                     render_comparison(history.meta.valid_to, ">"));
}

/// Returns one value for each part of `key`, from `1 east`, `1,east` or `site=east id=1`.
std::vector<std::string> parse_key_values(const Key& key, std::vector<std::string> arguments) {
  if (arguments.size() == 1 && key.size() > 1) {
    arguments = split_string(arguments.front(), ",");
    for (std::string& argument : arguments) {
      argument = std::string(trim_whitespace(argument));
    }
  }
  if (arguments.size() != key.size()) {
    throw Error(fmt::format("the key is {}, but --key has {}", format_key_label(key),
                            format_count(std::ssize(arguments), "value")))
        .with_hint("give one value for each part, in that order");
  }
  std::vector<std::string> named_values;
  for (const KeyPart& part : key) {
    const std::string prefix =
        to_lower(as_identifier(part.source_text).value_or(part.source_text)) + "=";
    const auto argument = std::ranges::find_if(arguments, [&](const std::string& candidate) {
      return to_lower(candidate).starts_with(prefix);
    });
    if (argument == arguments.end()) {
      return arguments;
    }
    named_values.push_back(argument->substr(prefix.size()));
  }
  return named_values;
}

std::string render_key_condition(Session& session, const SnapshotHistory& history,
                                 const std::vector<std::string>& values) {
  const Dialect& dialect = session.get_dialect();
  const std::vector<std::string> parts = render_key_expressions(history.key, history.columns);
  const Columns key_columns = session.describe_query(
      fmt::format("select {} from {}", render_key_select_list(parts), history.table.render_name()));
  std::vector<std::string> conditions;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const DataType& type = key_columns[i].type;
    const std::string text = dialect.render_literal(values[i]);
    // A cast to an integer would round 1.5 to a different key.
    const bool as_text = type.category == TypeCategory::Text || type.name.starts_with("UNION(") ||
                         (type.is_exact_number() && type.scale == 0);
    conditions.push_back(fmt::format(
        "{}{}",
        as_text ? fmt::format("cast({} as {}) = {}", parts[i], dialect.get_text_type(), text)
                : fmt::format("{} = {}", parts[i],
                              dialect.render_try_cast(text, dialect.get_text_type(), type)),
        equals_ignoring_case(values[i], "null") ? fmt::format(" or {} is null", parts[i]) : ""));
  }
  return render_conjunction(conditions);
}

Columns get_displayed_columns(const SnapshotHistory& history) {
  const MetaColumns& meta = history.meta;
  Columns displayed = {meta.valid_from, meta.valid_to};
  const std::array internal_columns = {meta.valid_from, meta.valid_to, meta.scd_id,
                                       meta.updated_at};
  for (const Column& column : history.columns) {
    if (!std::ranges::contains(internal_columns, column)) {
      displayed.push_back(column);
    }
  }
  return displayed;
}

/// Removes trailing zeros from the fractional seconds of a time or timestamp `cell`.
Value trim_fraction_zeros(const Value& cell, const Column& column) {
  if (!cell.has_value()) {
    return cell;
  }
  std::string text = cell.to_str();
  const TypeCategory category = column.type.category;
  if (const std::size_t point = text.find('.');
      point != std::string::npos &&
      (category == TypeCategory::Timestamp || category == TypeCategory::Time)) {
    const std::size_t end = std::min(text.find_first_not_of("0123456789", point + 1), text.size());
    const std::size_t last = text.find_last_not_of('0', end - 1);
    const std::size_t kept_length = last == point ? point : last + 1;
    text.erase(kept_length, end - kept_length);
  }
  return text;
}

/// Each of `rows` has `columns`, followed by the rank of its key.
std::vector<DisplayedVersion> mark_changed_cells(const Columns& columns,
                                                 const std::vector<List>& rows) {
  constexpr std::size_t first_data_index = 2;
  std::vector<DisplayedVersion> versions;
  const List* previous_row = nullptr;
  for (const List& row : rows) {
    const bool has_same_key = previous_row != nullptr && row.back() == previous_row->back();
    DisplayedVersion& version = versions.emplace_back();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      version.cells.push_back(trim_fraction_zeros(row[i], columns[i]));
      version.changed.push_back(has_same_key && i >= first_data_index &&
                                row[i].to_repr() != (*previous_row)[i].to_repr());
    }
    previous_row = &row;
  }
  return versions;
}

std::int64_t count_matching_versions(Session& session, const SnapshotHistory& history,
                                     const std::string& condition) {
  return static_cast<std::int64_t>(
      session
          .execute_sql(fmt::format("select count(*) from {} where {}", history.table.render_name(),
                                   condition))
          .get_scalar()
          .as_float());
}

}  // namespace

DisplayedHistory read_history(const Project& project, Session& session, const Node& node,
                              const HistoryRequest& request) {
  SnapshotHistory history = read_executable_history(session, node);
  history.columns = session.get_columns(history.table);
  if (history.columns.empty()) {
    throw Error(fmt::format("{} does not exist", history.table.get_label()))
        .with_hint("run `drumlin snapshot`, or restore a backup with `drumlin restore`");
  }
  history.meta = resolve_meta_columns(history);
  const ValueCodec& codec = project.target.adapter->value_codec;
  codec.prepare_session(session);

  std::vector<std::string> conditions;
  if (!request.key.empty()) {
    const std::vector<std::string> values = parse_key_values(history.key, request.key);
    conditions.push_back(render_key_condition(session, history, values));
    if (count_matching_versions(session, history, conditions.front()) == 0) {
      throw Error(fmt::format("{} has no version with {} = {}", history.table.get_label(),
                              format_key_label(history.key), join_strings(values, ", ")));
    }
  }
  if (request.as_of) {
    conditions.push_back(render_valid_at_condition(session.get_dialect(), history, *request.as_of));
    // Under `new_record`, a deleted key has a valid version although it was not in the source at
    // that time.
    if (const Column& deleted_column = history.meta.is_deleted;
        request.key.empty() && !deleted_column.type.name.empty()) {
      conditions.push_back(fmt::format("coalesce(lower(cast({} as {})), '') <> 'true'",
                                       deleted_column.get_quoted_name(),
                                       session.get_dialect().get_text_type()));
    }
  }

  DisplayedHistory displayed{
      .columns = get_displayed_columns(history),
      .total_count = count_matching_versions(session, history, render_conjunction(conditions))};
  std::vector<std::string> texts;
  for (const Column& column : displayed.columns) {
    const std::string text = codec.render_exact_text(column.get_quoted_name(), column.type);
    texts.push_back(fmt::format(
        "{} as _drumlin_cell_{}",
        column == history.meta.valid_to
            ? fmt::format("case when not ({}) then {} end", history.render_is_current(), text)
            : text,
        texts.size()));
  }
  // Qualified, as `order by` prefers an alias to a column of the same name. The rank shows which
  // keys are equal under their collation.
  const std::string key = join_strings(
      render_qualified_key(session.get_dialect(), history.key, history.columns, stored_alias),
      ", ");
  const QueryResult found = session.execute_sql(
      fmt::format("select {0}, dense_rank() over (order by {1}) from {2} as {3} where {4}\n"
                  "order by {1}, {3}.{5} nulls first, {3}.{6} nulls last{7}",
                  join_strings(texts, ", "), key, history.table.render_name(), stored_alias,
                  render_conjunction(conditions), history.meta.valid_from.get_quoted_name(),
                  history.meta.valid_to.get_quoted_name(),
                  request.limit < 0 ? "" : fmt::format(" limit {}", request.limit)));
  displayed.versions = mark_changed_cells(displayed.columns, found.rows);
  return displayed;
}

}  // namespace drumlin
