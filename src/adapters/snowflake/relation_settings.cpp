#include "adapters/snowflake/relation_settings.h"

#include <fmt/format.h>

#include "common/text.h"

namespace drumlin {
namespace {

std::optional<Error> find_table_format_error(const Value& settings) {
  for (const char* setting : {"catalog", "catalog_name", "external_volume", "table_format"}) {
    if (const Value& value = settings[setting];
        value.is_truthy() && !equals_ignoring_case(value.to_str(), "default")) {
      return Error(fmt::format("drumlin does not support {}: {}", setting, value.to_str()))
          .with_hint("build Iceberg tables with dbt");
    }
  }
  return std::nullopt;
}

std::string parse_clause_text(const Value& value) {
  return value.is_truthy() ? value.to_str() : "";
}

}  // namespace

RelationSettings parse_relation_settings(const Value& settings) {
  const Value& kind = settings["materialized"];
  const Value& transient = settings["transient"];
  const Value& change_tracking = settings["change_tracking"];
  return {.transient = transient.has_value() ? std::optional(transient.is_truthy()) : std::nullopt,
          .is_transient_by_default = kind.has_value() && kind != "seed" && kind != "snapshot",
          .is_secure = settings["secure"].is_truthy(),
          .copies_grants = settings["copy_grants"].is_truthy(),
          .copies_tags = settings["copy_tags"].is_truthy(),
          .row_access_policy = parse_clause_text(settings["row_access_policy"]),
          .table_tag = parse_clause_text(settings["table_tag"]),
          .change_tracking = change_tracking.has_value()
                                 ? std::optional(to_lower(change_tracking.to_str()))
                                 : std::nullopt,
          .cluster_by = settings["cluster_by"].as_strings(),
          .resumes_clustering = settings["automatic_clustering"].is_truthy(),
          .table_format_error = find_table_format_error(settings)};
}

}  // namespace drumlin
