#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/error.h"
#include "value/value.h"

namespace drumlin {

/// The settings of a node's config that affect how Snowflake creates its table or view.
struct RelationSettings {
  std::optional<bool> transient;
  /// As in dbt, a model's table is transient and a seed's is not. A snapshot's is not either, since
  /// its history cannot be built again.
  bool is_transient_by_default = false;
  bool is_secure = false;
  bool copies_grants = false;
  bool copies_tags = false;
  std::string row_access_policy;
  std::string table_tag;
  std::optional<std::string> change_tracking;  ///< In lower case.
  std::vector<std::string> cluster_by;
  bool resumes_clustering = false;          ///< `automatic_clustering`.
  std::optional<Error> table_format_error;  ///< Set if the settings request an Iceberg table.
};

/// Parses the `settings` of a step, which may be undefined.
RelationSettings parse_relation_settings(const Value& settings);

}  // namespace drumlin
