#include "planner/strategies.h"

#include <fmt/format.h>

#include "common/error.h"
#include "common/text.h"
#include "project/setting_parsers.h"
#include "sql/data_type.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

/// Returns the alias that `predicates` use for the stored row, which in dbt varies by adapter and
/// kind of key. Returns an empty string if they use none; the table's name is then valid.
std::string find_target_alias(const std::vector<std::string>& predicates) {
  for (const std::string& predicate : predicates) {
    for (const char* alias : {stored_alias, "DBT_INCREMENTAL_TARGET"}) {
      if (contains_identifier(predicate, alias)) {
        return alias;
      }
    }
  }
  return "";
}

std::string append_predicates(std::string condition, const BatchWrite& write) {
  return write.predicates.empty()
             ? std::move(condition)
             : fmt::format("{} and {}", condition, render_conjunction(write.predicates));
}

std::vector<Step> prepend_step(Step first, std::vector<Step> rest) {
  rest.insert(rest.begin(), std::move(first));
  return rest;
}

KeyPart resolve_partition_field(const PartitionConfig::Field& setting, const Columns& columns) {
  const Column& field = require_column("partition_by", setting.name, columns);
  if (!field.type.is_date_or_timestamp()) {
    if (setting.granularity) {
      throw Error(
          fmt::format("partition_by gives a granularity, but {} is {}, not a date or timestamp",
                      field.name, field.type));
    }
    return {.source_text = field.get_quoted_name()};
  }
  const std::string unit = to_lower(setting.granularity.value_or("day"));
  parse_enum_setting("partition_by's granularity", unit, {"hour", "day", "month", "year"});
  return {.source_text = fmt::format("date_trunc('{}', {})", unit, field.get_quoted_name())};
}

}  // namespace

std::vector<Step> plan_append(const BatchWrite& write) {
  return {InsertRows{.table = write.table,
                     .columns = write.columns,
                     .query = fmt::format("select {} from {} as batch",
                                          render_column_list(write.columns), write.source)}};
}

DeleteMatches plan_key_deletion(const Syntax& syntax, const BatchWrite& write) {
  // The batch exposes only its key, under helper names, so any unqualified name refers to the
  // stored row.
  const std::vector<std::string> parts = render_key_expressions(write.key, write.columns);
  const HelperNames names(write.columns);
  return {
      .table = write.table,
      .alias = find_target_alias(write.predicates),
      .source = fmt::format("(select {}{} from {} as batch)",
                            write.may_have_duplicate_keys ? "distinct " : "",
                            render_key_select_list(parts, names), write.source),
      .condition = append_predicates(
          render_key_equality(syntax, write.key, parts, get_key_part_names(write.key, "", names)),
          write)};
}

std::vector<Step> plan_delete_insert(const Syntax& syntax, const BatchWrite& write) {
  return write.key.empty() ? plan_append(write)
                           : prepend_step(plan_key_deletion(syntax, write), plan_append(write));
}

std::vector<Step> plan_overwrite(const Syntax& syntax, BatchWrite write, Key partitions) {
  if (partitions.empty()) {
    return prepend_step(DeleteRows{.table = write.table}, plan_append(write));
  }
  write.key = std::move(partitions);
  write.may_have_duplicate_keys = true;
  for (KeyPart& part : write.key) {
    part.nullable = true;
  }
  return plan_delete_insert(syntax, write);
}

std::vector<Step> plan_window_replacement(const Syntax& syntax, const BatchWrite& write) {
  return prepend_step(DeleteRows{.table = write.table,
                                 .condition = append_predicates(write.window_condition, write),
                                 .alias = find_target_alias(write.predicates)},
                      plan_delete_insert(syntax, write));
}

PartitionConfig get_overwritten_partitions(const ModelConfig& config) {
  return config.meta.overwrite.get_value() == OverwriteScope::All ? PartitionConfig()
                                                                  : config.incremental.partition_by;
}

Key resolve_partition_key(const ModelConfig& config, const Columns& columns) {
  const PartitionConfig setting = get_overwritten_partitions(config);
  if (setting.field) {
    return {resolve_partition_field(setting.field->get_value(), columns)};
  }
  Key partitions = parse_key(setting.columns);
  for (const KeyPart& part : partitions) {
    require_column("partition_by", part.source_text, columns);
  }
  return partitions;
}

}  // namespace drumlin
