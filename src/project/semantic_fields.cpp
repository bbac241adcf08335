#include "project/semantic_fields.h"

#include <charconv>
#include <initializer_list>

#include "common/text.h"
#include "project/settings.h"

namespace drumlin {
namespace {

/// Converts a raw YAML value to the manifest's format. `apply_normalizer` does not call it for
/// undefined or none.
using Normalizer = Value (*)(const Value&);

struct Member {
  std::string_view key;
  Normalizer normalize = nullptr;  ///< If null, the raw value is used.
  Value fallback = Value::make_none();
};

Value apply_normalizer(const Value& value, Normalizer normalize,
                       const Value& fallback = Value::make_none()) {
  if (!value.has_value()) {
    return fallback;
  }
  return normalize != nullptr ? normalize(value) : value;
}

/// Returns a dict that contains exactly `members`, each normalized from `raw`.
Value normalize_record(const Value& raw, std::initializer_list<Member> members) {
  Dict entries;
  for (const Member& member : members) {
    entries.set_value(member.key,
                      apply_normalizer(raw[member.key], member.normalize, member.fallback));
  }
  return entries;
}

template <Normalizer normalize>
Value normalize_list(const Value& items) {
  List list;
  for (const Value& item : get_list_items(items)) {
    list.push_back(normalize(item));
  }
  return list;
}

Value normalize_string(const Value& value) { return value.to_str(); }
Value normalize_enum_value(const Value& value) { return to_lower(value.to_str()); }
Value expand_name_shorthand(const Value& value) {
  return value.is_dict() ? value : Dict{{"name", value}};
}

Value normalize_filter(const Value& conditions) {
  List filters;
  for (const std::string& condition : conditions.as_strings()) {
    filters.emplace_back(Dict{{"where_sql_template", condition}});
  }
  return Dict{{"where_filters", std::move(filters)}};
}

/// Parses text such as `28 days`.
Value normalize_window(const Value& raw) {
  const std::string span = to_lower(raw.to_str());
  std::string grain = span.substr(span.rfind(' ') + 1);
  for (const std::string_view unit :
       {"nanosecond", "microsecond", "millisecond", "second", "minute", "hour", "day", "week",
        "month", "quarter", "year"}) {
    if (grain == std::string(unit) + "s") {
      grain = unit;
    }
  }
  int count = 0;
  std::from_chars(span.data(), span.data() + span.size(), count);
  return Dict{{"count", count}, {"granularity", grain}};
}

Value normalize_measure_input(const Value& raw) {
  return normalize_record(expand_name_shorthand(raw), {{"name"},
                                                       {"filter", normalize_filter},
                                                       {"alias"},
                                                       {"join_to_timespine", nullptr, false},
                                                       {"fill_nulls_with"}});
}

Value normalize_metric_input(const Value& raw) {
  return normalize_record(expand_name_shorthand(raw), {{"name"},
                                                       {"filter", normalize_filter},
                                                       {"alias"},
                                                       {"offset_window", normalize_window},
                                                       {"offset_to_grain"}});
}

Value normalize_conversion_parameters(const Value& raw) {
  return normalize_record(raw, {{"entity"},
                                {"base_measure", normalize_measure_input},
                                {"conversion_measure", normalize_measure_input},
                                {"base_metric", normalize_metric_input},
                                {"conversion_metric", normalize_metric_input},
                                {"calculation", normalize_enum_value, "conversion_rate"},
                                {"window", normalize_window},
                                {"constant_properties"}});
}

Value normalize_cumulative_parameters(const Value& raw) {
  return normalize_record(raw, {{"window", normalize_window},
                                {"grain_to_date"},
                                {"period_agg", normalize_enum_value, "first"},
                                {"metric", normalize_metric_input}});
}

Value normalize_aggregation_options(const Value& raw) {
  return normalize_record(raw, {{"percentile"},
                                {"use_discrete_percentile", nullptr, false},
                                {"use_approximate_percentile", nullptr, false}});
}

Value normalize_non_additive_dimension(const Value& raw) {
  return normalize_record(
      raw,
      {{"name"}, {"window_choice", normalize_enum_value}, {"window_groupings", nullptr, List()}});
}

Value normalize_aggregation(const Value& raw) {
  return normalize_record(raw, {{"semantic_model"},
                                {"agg", normalize_enum_value},
                                {"agg_params", normalize_aggregation_options},
                                {"agg_time_dimension"},
                                {"non_additive_dimension", normalize_non_additive_dimension}});
}

/// Converts the newer syntax, in which a metric's parameters are top-level keys, to the older
/// `type_params` dict.
Dict collect_metric_parameters(const Node& metric) {
  Dict parameters = metric.extra;
  parameters.set_value("metrics", parameters.get_value("input_metrics"));
  parameters.set_value("metric", parameters.get_value("input_metric"));
  parameters.set_value("is_private", parameters.get_value("hidden").is_truthy());
  if (const Value non_additive_dimension = parameters.get_value("non_additive_dimension");
      non_additive_dimension.has_value()) {
    parameters.set_value("non_additive_dimension",
                         Dict{{"name", non_additive_dimension["name"]},
                              {"window_choice", non_additive_dimension["window_agg"]},
                              {"window_groupings", non_additive_dimension["group_by"]}});
  }
  const std::string percentile_type = to_lower(parameters.get_value("percentile_type").to_str());
  parameters.set_value("agg_params",
                       Dict{{"percentile", parameters.get_value("percentile")},
                            {"use_discrete_percentile", percentile_type == "discrete"},
                            {"use_approximate_percentile", percentile_type == "continuous"}});
  if (parameters.contains("agg") && !metric.depends_on_nodes.empty()) {
    parameters.set_value("semantic_model",
                         split_string(metric.depends_on_nodes.front(), ".").back());
    parameters.set_value("metric_aggregation_params", parameters);
  }
  if (to_lower(parameters.get_value("type").to_str()) == "conversion") {
    parameters.set_value("conversion_type_params", parameters);
  }
  return parameters;
}

Value normalize_type_parameters(const Node& metric) {
  const Value& type_params = metric.extra.get_value("type_params");
  Dict raw = type_params.is_dict() ? type_params.as_dict() : collect_metric_parameters(metric);
  if (to_lower(metric.extra.get_value("type").to_str()) == "cumulative") {
    Dict settings = raw;
    settings.update_entries(get_dict_entries(raw.get_value("cumulative_type_params")));
    raw.set_value("cumulative_type_params", std::move(settings));
  }
  List measures;
  const Value conversion_parameters = raw.get_value("conversion_type_params");
  for (const Value& measure : {raw.get_value("measure"), conversion_parameters["base_measure"],
                               conversion_parameters["conversion_measure"]}) {
    if (measure.has_value()) {
      measures.push_back(measure);
    }
  }
  raw.set_value("input_measures", std::move(measures));
  return normalize_record(raw, {{"measure", normalize_measure_input},
                                {"input_measures", normalize_list<normalize_measure_input>},
                                {"numerator", normalize_metric_input},
                                {"denominator", normalize_metric_input},
                                {"expr", normalize_string},
                                {"window", normalize_window},
                                {"grain_to_date", normalize_enum_value},
                                {"metrics", normalize_list<normalize_metric_input>, List()},
                                {"conversion_type_params", normalize_conversion_parameters},
                                {"cumulative_type_params", normalize_cumulative_parameters},
                                {"metric_aggregation_params", normalize_aggregation},
                                {"fill_nulls_with"},
                                {"join_to_timespine", nullptr, false},
                                {"is_private"}});
}

Value normalize_element_config(const Value& raw) {
  return normalize_record(raw, {{"meta", nullptr, Dict()}});
}

Member make_config_member() {
  return {"config", normalize_element_config, normalize_element_config({})};
}

Value normalize_entity(const Value& raw) {
  return normalize_record(raw, {{"name"},
                                {"type", normalize_enum_value},
                                {"description"},
                                {"label"},
                                {"role"},
                                {"expr", normalize_string},
                                make_config_member()});
}

Value normalize_measure(const Value& raw) {
  return normalize_record(raw, {{"name"},
                                {"agg", normalize_enum_value},
                                {"description"},
                                {"label"},
                                {"create_metric", nullptr, false},
                                {"expr", normalize_string},
                                {"agg_params", normalize_aggregation_options},
                                {"non_additive_dimension", normalize_non_additive_dimension},
                                {"agg_time_dimension"},
                                make_config_member()});
}

Value normalize_validity_parameters(const Value& raw) {
  return normalize_record(raw, {{"is_start", nullptr, false}, {"is_end", nullptr, false}});
}

Value normalize_time_parameters(const Value& raw) {
  return normalize_record(raw, {{"time_granularity", normalize_enum_value},
                                {"validity_params", normalize_validity_parameters}});
}

Value normalize_dimension(const Value& raw) {
  return normalize_record(raw, {{"name"},
                                {"type", normalize_enum_value},
                                {"description"},
                                {"label"},
                                {"is_partition", nullptr, false},
                                {"type_params", normalize_time_parameters},
                                {"expr", normalize_string},
                                {"metadata"},
                                make_config_member()});
}

/// Converts the newer syntax, in which a model's columns have a `dimension` or `entity` key, to the
/// older syntax's list of elements for `role`.
Value collect_column_elements(const Value& columns, std::string_view role) {
  List elements;
  for (const Value& column : get_list_items(columns)) {
    const Value& role_setting = column[role];
    if (!role_setting.has_value()) {
      continue;
    }
    Dict element{{"name", column["name"]},
                 {"description", get_value_or(column["description"], "")}};
    element.update_entries(role_setting.is_dict() ? role_setting.as_dict()
                                                  : Dict{{"type", role_setting}});
    if (element.get_value("name") != column["name"]) {
      element.set_value("expr", column["name"]);
    }
    if (column["granularity"].has_value()) {
      element.set_value("type_params", Dict{{"time_granularity", column["granularity"]},
                                            {"validity_params", role_setting["validity_params"]}});
    }
    elements.emplace_back(std::move(element));
  }
  return elements;
}

Value normalize_query_parameters(const Value& raw) {
  return normalize_record(raw, {{"metrics", nullptr, List()},
                                {"group_by", nullptr, List()},
                                {"where", normalize_filter},
                                {"order_by", nullptr, List()},
                                {"limit"}});
}

Value normalize_exports(const Node& query) {
  List list;
  for (const Value& raw : get_list_items(query.extra.get_value("exports"))) {
    const Value& export_config = raw["config"];
    const Value config = normalize_record(
        export_config, {{"export_as", normalize_enum_value,
                         get_value_or(query.config.get_value("export_as"), "table")},
                        {"schema_name", nullptr,
                         get_value_or(export_config["schema"], query.config.get_value("schema"))},
                        {"alias", nullptr, raw["name"]},
                        {"database"}});
    list.emplace_back(Dict{{"name", raw["name"]},
                           {"config", config},
                           {"unrendered_config", get_dict_entries(export_config)}});
  }
  return list;
}

}  // namespace

Value get_semantic_field(const Node& node, std::string_view key) {
  if (key == "type_params") {
    return normalize_type_parameters(node);
  }
  if (key == "exports") {
    return normalize_exports(node);
  }
  if (const Value& columns = node.extra.get_value("columns"); columns.has_value()) {
    if (key == "entities") {
      return normalize_list<normalize_entity>(collect_column_elements(columns, "entity"));
    }
    if (key == "dimensions") {
      return normalize_list<normalize_dimension>(collect_column_elements(columns, "dimension"));
    }
  }
  for (const Member& member :
       {Member{"type", normalize_enum_value, "simple"},
        {"label", normalize_string, node.name},
        {"filter", normalize_filter},
        {"entities", normalize_list<normalize_entity>, List()},
        {"measures", normalize_list<normalize_measure>, List()},
        {"dimensions", normalize_list<normalize_dimension>, List()},
        {"query_params", normalize_query_parameters, normalize_query_parameters({})}}) {
    if (member.key == key) {
      return apply_normalizer(node.extra.get_value(key), member.normalize, member.fallback);
    }
  }
  return {};
}

Value get_semantic_role(const ColumnInfo& column, std::string_view key) {
  const Value& raw = column.extra.get_value(key);
  if (!raw.is_dict()) {
    return apply_normalizer(raw, normalize_enum_value);
  }
  Value role = normalize_record(raw, {{"name", nullptr, column.name},
                                      {"type", normalize_enum_value},
                                      {"description", nullptr, column.description},
                                      {"label"},
                                      {"config", nullptr, Dict()}});
  if (key == "dimension") {
    role.as_dict().update_entries(
        normalize_record(raw, {{"is_partition", nullptr, false},
                               {"validity_params", normalize_validity_parameters}})
            .as_dict());
  }
  return role;
}

}  // namespace drumlin
