#include "project/config_defaults.h"

#include <initializer_list>

#include "value/yaml.h"

namespace drumlin {
namespace {

constexpr std::string_view common = R"({enabled: true, alias: ~, schema: ~, database: ~, tags: [],
  meta: {}, group: ~, static_analysis: ~})";

constexpr std::string_view materializable =
    R"({materialized: view, incremental_strategy: ~, batch_size: ~,
  lookback: 1, begin: ~, persist_docs: {}, post-hook: [], pre-hook: [], quoting: {},
  column_types: {}, full_refresh: ~, unique_key: ~, on_schema_change: ignore,
  on_configuration_change: apply, grants: {}, packages: [], docs: {show: true, node_color: ~},
  contract: {enforced: false, alias_types: true}, event_time: ~, concurrent_batches: ~})";

constexpr std::string_view model = R"({access: protected, freshness: ~, on_error: ~,
  latest_version_pointer: {enabled: ~, alias: ~}})";

constexpr std::string_view seed = "{materialized: seed, delimiter: ',', quote_columns: ~}";

constexpr std::string_view snapshot = R"({materialized: snapshot, strategy: ~, target_schema: ~,
  target_database: ~, updated_at: ~, check_cols: ~,
  snapshot_meta_column_names: {dbt_valid_to: ~, dbt_valid_from: ~, dbt_scd_id: ~,
                               dbt_updated_at: ~, dbt_is_deleted: ~},
  dbt_valid_to_current: ~})";

constexpr std::string_view function = R"({materialized: function, type: scalar, volatility: ~,
  runtime_version: ~, entry_point: ~, snowflake: {quote_args: true}})";

constexpr std::string_view test = R"yaml({schema: dbt_test__audit, materialized: test,
  severity: ERROR, store_failures: ~, store_failures_as: ~, sql_header: ~, where: ~, limit: ~,
  fail_calc: "count(*)", warn_if: "!= 0", error_if: "!= 0"})yaml";

constexpr std::string_view source = R"({enabled: true, event_time: ~,
  freshness: {warn_after: {count: ~, period: ~}, error_after: {count: ~, period: ~}, filter: ~},
  loaded_at_field: ~, loaded_at_query: ~, meta: {}, tags: [], static_analysis: ~})";

constexpr std::string_view unit_test = "{tags: [], meta: {}, enabled: true, static_analysis: ~}";
constexpr std::string_view exposure = "{enabled: true, tags: [], meta: {}}";
constexpr std::string_view semantic = "{enabled: true, group: ~, meta: {}}";
constexpr std::string_view saved_query = "{export_as: ~, schema: ~, cache: {enabled: false}}";

Dict merge_default_layers(std::initializer_list<std::string_view> layers) {
  Dict defaults;
  for (const std::string_view layer : layers) {
    defaults.update_entries(YamlDocument(layer, "").get_root().as_dict());
  }
  return defaults;
}

/// The result is computed on first use and cached for each list of `layers`.
template <const std::string_view&... layers>
const Dict& get_merged_defaults() {
  static const Dict defaults = merge_default_layers({layers...});
  return defaults;
}

}  // namespace

const Dict& get_default_config(ResourceType type) {
  switch (type) {
    case ResourceType::Model:
      return get_merged_defaults<common, materializable, model>();
    case ResourceType::Seed:
      return get_merged_defaults<common, materializable, seed>();
    case ResourceType::Snapshot:
      return get_merged_defaults<common, materializable, snapshot>();
    case ResourceType::Function:
      return get_merged_defaults<common, materializable, function>();
    case ResourceType::Test:
      return get_merged_defaults<common, test>();
    case ResourceType::UnitTest:
      return get_merged_defaults<unit_test>();
    case ResourceType::Source:
      return get_merged_defaults<source>();
    case ResourceType::Exposure:
      return get_merged_defaults<exposure>();
    case ResourceType::Metric:
    case ResourceType::SemanticModel:
      return get_merged_defaults<semantic>();
    case ResourceType::SavedQuery:
      return get_merged_defaults<semantic, saved_query>();
    case ResourceType::Analysis:
    case ResourceType::Operation:
    case ResourceType::SqlOperation:
      break;
  }
  return get_merged_defaults<common, materializable>();
}

}  // namespace drumlin
