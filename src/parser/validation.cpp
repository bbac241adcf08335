#include "parser/validation.h"

#include <fmt/format.h>

#include <algorithm>

#include "parser/config_rules.h"
#include "project/settings.h"

namespace drumlin {
namespace {

void require_node_setting(const Node& node, std::string_view setting, std::string_view kind) {
  if (!node.config.get_flag(setting)) {
    throw Error(fmt::format("{} '{}' must be configured with `{}`", kind, node.name, setting));
  }
}

void check_snapshot(const Node& node) {
  require_node_setting(node, "strategy", "snapshot");
  require_node_setting(node, "unique_key", "snapshot");
  const Value& columns = node.config.get_value("check_cols");
  if (node.config.get_value("strategy") == "check") {
    require_node_setting(node, "check_cols", "the check snapshot");
    if (columns.is_string() && columns != "all") {
      throw Error(
          fmt::format("Invalid value for 'check_cols': {}. Expected 'all' or a list of strings.",
                      columns.to_str()))
          .with_hint(fmt::format("write check_cols=[{}]", columns.to_repr()));
    }
  } else if (node.config.get_value("strategy") == "timestamp") {
    require_node_setting(node, "updated_at", "the timestamp snapshot");
    if (columns.is_truthy()) {
      throw Error("A 'timestamp' snapshot should not have 'check_cols'");
    }
  }
}

bool is_microbatch(const Node& node) {
  return node.get_materialization() == "incremental" &&
         node.config.get_value("incremental_strategy") == "microbatch";
}

void check_microbatch(const Node& node) {
  for (const char* setting : {"event_time", "begin"}) {
    require_node_setting(node, setting, "the microbatch model");
  }
  require_choice("batch_size", node.config.get_value("batch_size"),
                 {"hour", "day", "month", "year"});
  if (const Value& begin = node.config.get_value("begin"); !parse_instant(begin.to_str())) {
    throw Error(fmt::format("`begin` must be a date such as 2024-01-31, not {}", begin.to_repr()));
  }
  if (const Value& lookback = node.config.get_value("lookback");
      lookback.has_value() && !lookback.is_int()) {
    throw Error(fmt::format("`lookback` must be an integer, not {}", lookback.to_repr()));
  }
}

void check_primary_keys(const Node& node) {
  const auto is_key = [](const Value& constraint) { return constraint["type"] == "primary_key"; };
  const auto key_column_count = std::ranges::count_if(node.columns, [&](const ColumnInfo& column) {
    return std::ranges::any_of(column.constraints, is_key);
  });
  if (key_column_count > 1 ||
      (key_column_count == 1 &&
       std::ranges::any_of(get_list_items(node.extra.get_value("constraints")), is_key))) {
    throw Error(fmt::format("model '{}' has more than one primary key constraint", node.name))
        .with_hint("declare a composite key in the model-level `constraints`");
  }
}

void check_contract(const Node& node, DiagnosticCollector& diagnostics) {
  if (node.get_materialization() == "incremental" &&
      node.config.get_value("on_schema_change") != "append_new_columns" &&
      node.config.get_value("on_schema_change") != "fail") {
    throw Error(fmt::format(
        "Invalid value for on_schema_change: {}. Models materialized as incremental with "
        "contracts enabled must set on_schema_change to 'append_new_columns' or 'fail'",
        node.config.get_value("on_schema_change").to_str()));
  }
  if (!node.patch_path.empty() && node.columns.empty()) {
    throw Error(fmt::format("model '{}' has an enforced contract but no columns", node.name))
        .with_hint("list each column with its `data_type` in the properties file");
  }
  const bool expects_support = std::ranges::any_of(node.columns, [](const ColumnInfo& column) {
    return std::ranges::any_of(
        column.constraints, [](const Value& rule) { return rule["warn_unsupported"].is_truthy(); });
  });
  if (expects_support && node.get_materialization() != "table" &&
      node.get_materialization() != "incremental") {
    diagnostics.add_warning(
        "UnsupportedConstraintMaterialization", node.location,
        fmt::format(
            "Constraint types are not supported for {} materializations and will be "
            "ignored. Set 'warn_unsupported: false' on this constraint to ignore this warning.",
            node.get_materialization()));
  }
}

void check_model(const Node& node, DiagnosticCollector& diagnostics) {
  check_primary_keys(node);
  if (node.config.get_value("contract")["enforced"].is_truthy()) {
    check_contract(node, diagnostics);
  }
  if (node.is_ephemeral() && node.config.get_value("access") == "public") {
    throw Error(fmt::format("the ephemeral model '{}' cannot have public access", node.name));
  }
  if (is_microbatch(node)) {
    check_microbatch(node);
  }
}

bool is_relation_writer(const Project& project, const Node& node) {
  if (node.type == ResourceType::Test) {
    return get_value_or(node.config.get_value("store_failures"), project.invocation.store_failures)
        .is_truthy();
  }
  return node.has_relation();
}

/// Returns a key that is equal for two relations exactly when the warehouse treats them as one.
std::string make_relation_key(const Relation& relation, bool quoted_names_ignore_case) {
  const auto normalize_part = [&](const std::string& name, bool quoted) {
    return quoted && !quoted_names_ignore_case ? name : to_lower(name);
  };
  return fmt::format("{}\n{}\n{}", normalize_part(relation.database, relation.quoted.database),
                     normalize_part(relation.schema, relation.quoted.schema),
                     normalize_part(relation.identifier, relation.quoted.identifier));
}

void check_relations(const Project& project, const Manifest& manifest,
                     DiagnosticCollector& diagnostics) {
  const bool ignore_case = project.target.adapter->quoted_names_ignore_case;
  StringMap<const Node*> owners;
  for (const Node& node : manifest.get_nodes()) {
    if (!is_relation_writer(project, node)) {
      continue;
    }
    const auto [owner, is_new] =
        owners.emplace(make_relation_key(node.relation, ignore_case), &node);
    if (!is_new) {
      const Node& other = *owner->second;
      diagnostics.add_error(
          Error(node.location,
                fmt::format("found two resources with the database representation {}: "
                            "{} and {} ({}). One would overwrite the other",
                            node.relation.render_name(), node.unique_id, other.unique_id,
                            other.location.to_string()))
              .with_hint("change the name, `alias` or `schema` of one of them")
              .with_kind(ErrorKind::Compilation));
    }
  }
}

void check_names(const Project& project, const Manifest& manifest,
                 DiagnosticCollector& diagnostics) {
  StringMap<const Node*> owners;
  for (const Node& node : manifest.get_nodes()) {
    if (node.type != ResourceType::Model && !node.has_relation()) {
      continue;
    }
    const Node& other =
        *owners.emplace(fmt::format("{}.{}", node.package, node.name), &node).first->second;
    if (&other == &node || (node.version.has_value() && other.version.has_value())) {
      continue;
    }
    std::string message =
        fmt::format("{} and {} have the same name, so ref('{}') could mean either", other.unique_id,
                    node.unique_id, node.name);
    if (node.type == other.type || project.get_flag("require_unique_project_resource_names")) {
      diagnostics.add_error(
          Error(node.location, std::move(message)).with_hint("rename one of them"));
    } else {
      diagnostics.add_warning("DuplicateNameDistinctNodeTypesDeprecation", node.location,
                              std::move(message));
    }
  }
}

void check_source_names(const Project& project, const Manifest& manifest,
                        DiagnosticCollector& diagnostics) {
  if (!project.get_flag("require_source_and_semantic_model_names_without_spaces")) {
    return;
  }
  for (const Node& node : manifest.get_nodes()) {
    const bool is_source = node.type == ResourceType::Source;
    const std::string& name = is_source ? node.source_name : node.name;
    if ((is_source || node.type == ResourceType::SemanticModel) && name.contains(' ')) {
      diagnostics.add_error(
          Error(node.location, fmt::format("{} names cannot contain spaces: '{}'",
                                           get_resource_type_name(node.type), name)));
    }
  }
}

void check_groups(const Manifest& manifest, DiagnosticCollector& diagnostics) {
  std::vector<std::string> names;
  for (const auto& [id, group] : manifest.groups) {
    names.push_back(group["name"].to_str());
  }
  for (const Node& node : manifest.get_nodes()) {
    const Value& group = node.config.get_value("group");
    if (group.is_truthy() && node.config.get_defaults()->contains("group") &&
        !std::ranges::contains(names, group.to_str())) {
      diagnostics.add_error(
          Error(node.location,
                fmt::format("Invalid group '{}': no properties file declares it", group.to_str()))
              .with_hint(format_suggestion_or_choices(group.to_str(), names)));
    }
  }
}

void warn_about_deprecations(const Project& project, const Manifest& manifest,
                             DiagnosticCollector& diagnostics) {
  const auto is_past = [&](const Value& date) {
    return parse_instant(date.to_str()) < project.invocation.started_at;
  };
  for (const Node& node : manifest.get_nodes()) {
    if (node.type != ResourceType::Model) {
      continue;
    }
    if (const Value& date = node.extra.get_value("deprecation_date");
        date.has_value() && is_past(date)) {
      diagnostics.add_warning(
          "DeprecatedModel", node.location,
          fmt::format("Model {} has passed its deprecation date of {}", node.name, date.to_str()));
    }
    for (const std::string& id : node.depends_on_nodes) {
      if (const Value& date = manifest.find_node(id)->extra.get_value("deprecation_date");
          date.has_value()) {
        diagnostics.add_warning(
            is_past(date) ? "DeprecatedReference" : "UpcomingReferenceDeprecation", node.location,
            fmt::format("Model {} refers to {}, whose deprecation date is {}", node.name, id,
                        date.to_str()));
      }
    }
  }
}

void warn_about_unfiltered_batches(const Manifest& manifest, DiagnosticCollector& diagnostics) {
  const auto has_event_time = [&](const std::string& id) {
    return manifest.find_node(id)->config.get_flag("event_time");
  };
  for (const Node& node : manifest.get_nodes()) {
    if (is_microbatch(node) && std::ranges::none_of(node.depends_on_nodes, has_event_time)) {
      diagnostics.add_warning(
          "MicrobatchModelNoEventTimeInputs", node.location,
          fmt::format("The microbatch model '{}' has no 'ref' or 'source' input with an "
                      "'event_time' configuration, so each batch reads all of its inputs",
                      node.name));
    }
  }
}

}  // namespace

void check_settings(const Project& project, const Node& node, DiagnosticCollector& diagnostics) {
  const std::string_view type = get_resource_type_name(node.type);
  if (node.name.contains(' ') && project.get_flag("require_resource_names_without_spaces")) {
    throw Error(fmt::format("Resource names cannot contain spaces: '{}'", node.unique_id));
  }
  const bool has_fixed_materialization = node.type == ResourceType::Seed ||
                                         node.type == ResourceType::Snapshot ||
                                         node.type == ResourceType::Test;
  if (has_fixed_materialization && node.get_materialization() != type) {
    throw Error(fmt::format("A {0} must have a materialized value of '{0}', not '{1}'", type,
                            node.get_materialization()));
  }
  if (node.type == ResourceType::Seed && (!node.refs.empty() || !node.sources.empty())) {
    throw Error("Seeds cannot depend on other nodes, but a hook of this one calls ref or source");
  }
  if (node.type == ResourceType::Snapshot) {
    check_snapshot(node);
  } else if (node.type == ResourceType::Model) {
    check_model(node, diagnostics);
  }
}

void check_manifest(const Project& project, const Manifest& manifest,
                    DiagnosticCollector& diagnostics) {
  // A node that failed to parse has no final relation name, and could cause a false collision.
  if (!diagnostics.has_errors()) {
    check_relations(project, manifest, diagnostics);
  }
  check_names(project, manifest, diagnostics);
  check_source_names(project, manifest, diagnostics);
  check_groups(manifest, diagnostics);
  warn_about_deprecations(project, manifest, diagnostics);
  warn_about_unfiltered_batches(manifest, diagnostics);
}

}  // namespace drumlin
