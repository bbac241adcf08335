#include "parser/sources.h"

#include <fmt/format.h>

#include <algorithm>

#include "adapter/dialect.h"
#include "context/external_location.h"
#include "parser/config_rules.h"
#include "parser/descriptions.h"
#include "parser/generic_tests.h"
#include "parser/references.h"
#include "project/config_defaults.h"
#include "project/settings.h"

namespace drumlin {
namespace {

/// A table and its source, each merged with its override, if any.
struct SourceTable {
  const PropertiesEntry& entry;
  Value source;
  Value table;
};

/// Returns the value of `key` in the source or table `part`, at the top level or in its `config`.
const Value& get_source_setting(const Value& part, std::string_view key) {
  return part[key].has_value() || part["config"][key].is_undefined() ? part[key]
                                                                     : part["config"][key];
}

Value merge_threshold(const Value& base, const Value& update, const Location& location) {
  if (update.is_undefined() || (update.is_dict() && !update.is_truthy())) {
    return base;
  }
  if (update.is_none()) {
    return update;
  }
  Dict threshold = select_keys(
      update, base.is_dict() ? base.as_dict()
                             : Dict{{"count", Value::make_none()}, {"period", Value::make_none()}});
  if (threshold.get_value("period").has_value()) {
    require_choice("period", threshold.get_value("period"), {"minute", "hour", "day"}, location);
  }
  if (!update.is_dict() ||
      (threshold.get_value("count").has_value() && !threshold.get_value("count").is_int())) {
    throw Error(location,
                fmt::format("a freshness threshold needs an integer `count` and a `period`, not {}",
                            update.to_repr()));
  }
  return threshold;
}

const Value& get_default_freshness() {
  return get_default_config(ResourceType::Source).get_value("freshness");
}

bool has_thresholds(const Value& freshness) {
  return freshness["warn_after"]["count"].has_value() ||
         freshness["error_after"]["count"].has_value();
}

/// `null` disables freshness, unless a level of higher precedence sets a threshold.
Value merge_freshness(const Value& base, const Value& update, const Location& location) {
  if (!update.is_dict()) {
    return update.is_none() ? update : base;
  }
  const Value& start = base.is_none() ? get_default_freshness() : base;
  const Value merged =
      Dict{{"warn_after", merge_threshold(start["warn_after"], update["warn_after"], location)},
           {"error_after", merge_threshold(start["error_after"], update["error_after"], location)},
           {"filter", get_value_or(update["filter"], start["filter"])}};
  return base.is_none() && !has_thresholds(merged) ? base : merged;
}

void set_loaded_at(const SourceTable& source_table, Dict& config) {
  for (const Value* level : {&source_table.source, &source_table.table}) {
    if (get_source_setting(*level, "loaded_at_field").is_truthy() &&
        get_source_setting(*level, "loaded_at_query").is_truthy()) {
      throw Error("cannot specify both loaded_at_field and loaded_at_query at one level");
    }
  }
  const bool table_has_field = !source_table.table["loaded_at_field"].is_undefined() ||
                               source_table.table["config"]["loaded_at_field"].has_value();
  const bool table_has_either =
      table_has_field || get_source_setting(source_table.table, "loaded_at_query").has_value();
  config.set_value(
      "loaded_at_field",
      get_value_or(get_source_setting(table_has_field ? source_table.table : source_table.source,
                                      "loaded_at_field"),
                   Value::make_none()));
  config.set_value(
      "loaded_at_query",
      get_value_or(get_source_setting(table_has_either ? source_table.table : source_table.source,
                                      "loaded_at_query"),
                   Value::make_none()));
}

Dict merge_source_table_config(const SourceTable& source_table, const Location& location) {
  Dict config = source_table.entry.get_mapping(source_table.source, "config");
  config.update_entries(source_table.entry.get_mapping(source_table.table, "config"));
  Value freshness = get_default_freshness();
  for (const Value* level : {&source_table.source, &source_table.table}) {
    freshness = merge_freshness(freshness, (*level)["freshness"], location);
    freshness = merge_freshness(freshness, (*level)["config"]["freshness"], location);
  }
  config.erase("freshness");
  if (freshness.is_none() || has_thresholds(freshness)) {
    config.set_value("freshness", freshness);
  }
  set_loaded_at(source_table, config);
  config.set_value(
      "meta", apply_defaults(collect_meta(source_table.source), collect_meta(source_table.table)));
  std::vector<std::string> tags = collect_tags(source_table.source);
  for (const std::string& tag : collect_tags(source_table.table)) {
    append_unique(tags, tag);
  }
  std::ranges::sort(tags);
  config.set_value("tags", Value::from_strings(tags));
  return config;
}

std::string get_source_display_name(const Project& project, const Node& source) {
  try {
    const std::string files = render_external_location(source, project.target.adapter->dialect);
    return files.empty() ? source.relation.render_name() : files;
  } catch (const Error&) {
    return source.relation.render_name();  // The nodes that read this source fail with the cause.
  }
}

void assign_source_relation(const Project& project, const SourceTable& source_table, Node& node) {
  const Value none = Value::make_none();
  const Dict quoting = select_keys(
      source_table.table["quoting"],
      select_keys(source_table.source["quoting"],
                  {{"database", none}, {"schema", none}, {"identifier", none}, {"column", none}}));
  const auto get_string_or = [](const Value& value, const std::string& fallback) {
    return value.is_truthy() ? value.to_str() : fallback;
  };
  node.relation = {
      .database = get_string_or(source_table.source["database"], project.target.database),
      .schema = get_string_or(source_table.source["schema"], node.source_name),
      .identifier = get_string_or(source_table.table["identifier"], node.name),
      .quoted = apply_quoting_setting(project.quoting, quoting)};
  // The manifest shows the name under the project's quoting, though `source()` does not use that.
  node.extra.set_value("relation_name", get_source_display_name(project, node));
  node.relation.quoted = apply_quoting_setting(project.target.adapter->quoting, quoting);
  node.extra.set_value("quoting", quoting);
}

Dict normalize_external_table(const Value& external) {
  const Value none = Value::make_none();
  Dict table = apply_defaults({{"location", none},
                               {"file_format", none},
                               {"row_format", none},
                               {"tbl_properties", none},
                               {"partitions", none}},
                              external);
  if (external["partitions"].is_list()) {
    List partitions = external["partitions"].as_list();
    for (Value& part : partitions) {
      if (part.is_dict()) {
        part = apply_defaults(
            {{"name", ""}, {"description", ""}, {"data_type", ""}, {"meta", Dict{}}}, part);
      }
    }
    table.set_value("partitions", std::move(partitions));
  }
  return table;
}

void apply_source_properties(const ParseScope& scope, const SourceTable& source_table, Node& node) {
  const PropertiesEntry& entry = source_table.entry;
  const Value none = Value::make_none();
  apply_descriptions(scope, entry, node, source_table.table["description"],
                     entry.get_named_items(source_table.table, "columns"));
  List doc_block_ids;
  node.extra.update_entries(
      {{"source_description",
        render_description(scope, entry, source_table.source["description"], doc_block_ids)},
       {"source_meta", collect_meta(source_table.source)},
       {"loader", get_value_or(source_table.source["loader"], "")},
       {"unrendered_database", get_value_or(entry.unrendered["database"], none)},
       {"unrendered_schema", get_value_or(entry.unrendered["schema"], none)}});
  for (const char* key : {"freshness", "loaded_at_field", "loaded_at_query"}) {
    node.extra.set_value(key, node.config.get_value(key));
  }
  if (source_table.table["external"].is_dict()) {
    node.extra.set_value("external", normalize_external_table(source_table.table["external"]));
  }
}

void add_source_table(const ParseScope& scope, const SourceTable& source_table,
                      std::vector<Node>& nodes) {
  const PropertiesEntry& entry = source_table.entry;
  Node node = create_node(scope.project, ResourceType::Source, entry.get_file(),
                          source_table.table["name"].to_str());
  node.source_name = entry.name;
  node.unique_id = fmt::format("source.{}.{}.{}", node.package, entry.name, node.name);
  node.fqn.insert(node.fqn.end() - 1, entry.name);
  node.path = node.original_file_path;
  node.location = entry.locate_value(source_table.table["name"]);
  scope.diagnostics.capture_errors(node.location, [&] {
    const Dict settings = merge_source_table_config(source_table, node.location);
    scope.configs.configure_node(node, {.layers = {settings}, .unrendered = settings});
    if (const Value& freshness = node.config.get_settings().get_value("freshness");
        freshness.is_dict()) {
      node.config.set_value("freshness",
                            merge_freshness(get_default_freshness(), freshness, node.location));
    }
    node.tags = node.config.get_value("tags").as_strings();
    apply_source_properties(scope, source_table, node);
    assign_source_relation(scope.project, source_table, node);
  });
  TestTarget target{.entry = entry,
                    .table = node.name,
                    .tags = source_table.source["tags"].as_strings(),
                    .quote_columns = node.extra.get_value("quoting")["column"].is_truthy()};
  target.tags.append_range(source_table.table["tags"].as_strings());
  nodes.push_back(std::move(node));
  const List& columns = entry.get_named_items(source_table.table, "columns");
  add_generic_tests(scope, target, columns, entry.get_tests(source_table.table), nodes);
}

const Value& find_source_table_entry(const Value& source, const Value& name) {
  static const Value undefined;
  const List& tables = get_list_items(source["tables"]);
  const auto found =
      std::ranges::find(tables, name, [](const Value& table) { return table["name"]; });
  return found == tables.end() ? undefined : *found;
}

bool is_override_of(const PropertiesEntry& override_entry, const PropertiesEntry& source) {
  return override_entry.name == source.name &&
         override_entry["overrides"] == source.get_package() && !source["overrides"].has_value();
}

void warn_about_unused_override(const PropertiesEntry& override_entry,
                                const std::vector<const PropertiesEntry*>& sources,
                                DiagnosticCollector& diagnostics) {
  const auto source = std::ranges::find_if(sources, [&](const PropertiesEntry* entry) {
    return is_override_of(override_entry, *entry);
  });
  const std::string name =
      fmt::format("{}.{}", override_entry["overrides"].to_str(), override_entry.name);
  if (source == sources.end()) {
    diagnostics.add_warning("UnusedTables", override_entry.location,
                            fmt::format("The overridden source {} was not found", name));
    return;
  }
  for (const Value& table : get_list_items(override_entry["tables"])) {
    if (find_source_table_entry((*source)->data, table["name"]).is_undefined()) {
      diagnostics.add_warning("UnusedTables", override_entry.locate_value(table),
                              fmt::format("The overridden source table {}.{} was not found", name,
                                          table["name"].to_str()));
    }
  }
}

void collect_source_tables(const PropertiesEntry& entry, const PropertiesEntry* override_entry,
                           std::vector<SourceTable>& tables) {
  const Value changes = override_entry != nullptr ? override_entry->data : Value();
  const Value source = apply_defaults(entry.data.as_dict(), changes);
  for (const Value& table : entry.get_named_items(entry.data, "tables")) {
    tables.push_back(
        {entry, source,
         apply_defaults(table.as_dict(), find_source_table_entry(changes, table["name"]))});
  }
}

}  // namespace

std::vector<Node> read_sources(const ParseScope& scope) {
  const std::vector<const PropertiesEntry*> entries =
      scope.properties.get_section_entries("sources");
  std::vector<const PropertiesEntry*> override_entries;
  for (const PropertiesEntry* entry : entries) {
    if ((*entry)["overrides"].has_value()) {
      override_entries.push_back(entry);
      warn_about_unused_override(*entry, entries, scope.diagnostics);
    }
  }
  std::vector<SourceTable> tables;
  for (const PropertiesEntry* entry : entries) {
    const auto override_entry = std::ranges::find_if(
        override_entries,
        [&](const PropertiesEntry* other) { return is_override_of(*other, *entry); });
    if (!(*entry)["overrides"].has_value()) {
      scope.diagnostics.capture_errors(entry->location, [&] {
        collect_source_tables(
            *entry, override_entry == override_entries.end() ? nullptr : *override_entry, tables);
      });
    }
  }
  return build_nodes_in_parallel(
      scope.diagnostics, tables.size(), [&](std::size_t i) { return tables[i].entry.location; },
      [&](std::size_t i, std::vector<Node>& nodes) { add_source_table(scope, tables[i], nodes); });
}

}  // namespace drumlin
