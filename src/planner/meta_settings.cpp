#include "planner/meta_settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/text.h"

namespace drumlin {
namespace {

constexpr std::array<std::string_view, 3> setting_names = {"delete_when", "source_history",
                                                           "renamed_from"};

/// Whether `key` differs from `name` only in letter case and in at most two adjacent characters.
/// `meta` also has the user's own keys, so this is stricter than `find_closest_match`.
bool is_misspelling(const std::string& key, std::string_view name) {
  const std::string folded = to_lower(key);
  std::string_view rest = folded;
  const bool is_exact = key == name;
  while (!rest.empty() && name.starts_with(rest.front())) {
    rest.remove_prefix(1);
    name.remove_prefix(1);
  }
  while (!rest.empty() && name.ends_with(rest.back())) {
    rest.remove_suffix(1);
    name.remove_suffix(1);
  }
  return !is_exact && rest.size() <= 2 && name.size() <= 2;
}

void reject_misspelled_settings(const Value& meta, std::string_view owner) {
  if (!meta.is_dict()) {
    return;
  }
  for (const auto& [key, value] : meta.as_dict()) {
    for (const std::string_view name : setting_names) {
      if (is_misspelling(key.to_str(), name) && !meta[name].has_value()) {
        throw Error(fmt::format("the meta of {} has the unknown setting '{}'", owner, key.to_str()))
            .with_hint(fmt::format("did you mean '{}'?", name));
      }
    }
  }
}

void check_setting_locations(const Node& node) {
  reject_misspelled_settings(node.config.get_value("meta"), node.name);
  for (const ColumnInfo& column : node.columns) {
    reject_misspelled_settings(column.meta, "column " + column.name);
  }
  for (const std::string_view name : setting_names) {
    if (node.config.get_value(name).has_value() &&
        !node.config.get_value("meta")[name].has_value()) {
      throw Error(fmt::format("{} is set outside meta, where it has no effect", name))
          .with_hint(fmt::format("write meta: {{{}: ...}}", name));
    }
    for (const ColumnInfo& column : node.columns) {
      if (name != "renamed_from" && column.meta[name].has_value()) {
        throw Error(
            fmt::format("meta.{} is set on column {}, where it has no effect", name, column.name))
            .with_hint(fmt::format("move it to the meta of {}", node.name));
      }
    }
  }
}

[[noreturn]] void reject_materialization(std::string_view setting, std::string_view supported,
                                         std::string_view materialization) {
  throw Error(fmt::format("meta.{} applies only to {}, and materialized is '{}'", setting,
                          supported, materialization))
      .with_hint("remove the setting, or change the materialization");
}

void check_source_history(const SnapshotConfig& snapshot) {
  if (snapshot.strategy != "timestamp" && snapshot.strategy != "dbt.timestamp") {
    throw Error(fmt::format("meta.source_history requires strategy 'timestamp', not '{}'",
                            snapshot.strategy))
        .with_hint("set strategy to timestamp, and updated_at to the start time of each version");
  }
  if (snapshot.hard_deletes.get_value() != HardDeletes::Ignore) {
    throw Error(
        "meta.source_history cannot be combined with hard_deletes, because it keeps the versions "
        "that the source no longer has")
        .with_hint("remove hard_deletes, and select each deletion as a version with a flag column");
  }
}

void check_meta_settings(const Node& node, const ModelConfig& config, const ObservedState& state) {
  const MetaConfig& meta = config.meta;
  const std::string_view kind = state.materialization;
  if (meta.delete_when.get_value() && kind != "incremental") {
    reject_materialization("delete_when", "an incremental model", kind);
  }
  if (meta.has_source_history.get_value()) {
    if (kind != "snapshot") {
      reject_materialization("source_history", "a snapshot", kind);
    }
    check_source_history(config.snapshot);
  }
  if (meta.renamed_from.get_value() && !keeps_stored_rows(kind)) {
    reject_materialization("renamed_from", "an incremental model or a snapshot", kind);
  }
  // A strategy macro may read config keys of its own.
  const IncrementalSettings* settings = state.incremental_settings;
  if (keeps_stored_rows(kind) && (settings == nullptr || !settings->has_macro_override())) {
    check_setting_locations(node);
  }
}

}  // namespace

bool keeps_stored_rows(std::string_view materialization) {
  return materialization == "incremental" || materialization == "snapshot";
}

std::vector<RenamedColumn> read_renamed_columns(const Node& node) {
  std::vector<RenamedColumn> columns;
  for (const ColumnInfo& column : node.columns) {
    if (const auto setting = parse_meta_text(column.meta, "renamed_from"); setting.get_value()) {
      const std::string& old_name = *setting.get_value();
      const std::optional<std::string> identifier = as_identifier(column.name);
      columns.push_back({.old_name = as_identifier(old_name).value_or(old_name),
                         .new_name = identifier.value_or(column.name),
                         .is_quoted = column.quote == true || identifier != column.name});
    }
  }
  for (const RenamedColumn& column : columns) {
    for (const RenamedColumn& other : columns) {
      if (&other != &column && (equals_ignoring_case(column.old_name, other.old_name) ||
                                equals_ignoring_case(column.old_name, other.new_name))) {
        throw Error(
            fmt::format("the renamed_from settings of columns {} and {} both use the name {}",
                        column.new_name, other.new_name, column.old_name))
            .with_hint("rename one column, build, and remove its setting before the next rename")
            .with_code(ErrorCode::RenameConflict);
      }
    }
  }
  return columns;
}

void reject_old_column_names(const Node& node, const ColumnDiff& diff) {
  for (const RenamedColumn& column : read_renamed_columns(node)) {
    if (find_column(diff.removed, column.new_name) != nullptr &&
        find_column(diff.added, column.old_name) != nullptr) {
      throw Error(
          fmt::format("column {0} is renamed from {1}, but the query returns {1} and not {0}",
                      column.new_name, column.old_name))
          .with_hint(fmt::format("select {} as {}", column.old_name, column.new_name))
          .with_code(ErrorCode::RenameConflict);
    }
  }
}

std::optional<Error> find_meta_settings_error(const Node& node, const ModelConfig& config,
                                              const ObservedState& state) {
  try {
    check_meta_settings(node, config, state);
    return std::nullopt;
  } catch (Error& error) {
    return std::move(error);
  }
}

}  // namespace drumlin
