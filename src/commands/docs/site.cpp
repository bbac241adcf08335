#include "commands/docs/site.h"

#include <fmt/format.h>

#include "commands/docs/assets.h"
#include "commands/docs/page.h"
#include "commands/docs/results.h"
#include "commands/docs/table_history.h"
#include "common/files.h"
#include "common/log.h"
#include "context/node_files.h"
#include "execution/catalog.h"
#include "project/model_config.h"
#include "project/node_document.h"
#include "sql/lexer.h"
#include "value/json.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

/// Only these settings are published: others, such as hooks, may hold credentials.
constexpr std::array published_settings{
    "unique_key", "on_schema_change", "partition_by", "cluster_by", "event_time",   "batch_size",
    "lookback",   "strategy",         "updated_at",   "check_cols", "hard_deletes", "where"};

constexpr std::array published_fields{"relation_name", "access", "group",      "deprecation_date",
                                      "version",       "loader", "maturity",   "source_description",
                                      "owner",         "url",    "label",      "loaded_at_field",
                                      "meta",          "docs",   "column_name"};

/// Returns the truthy `entries`. The page treats a missing entry as empty.
Dict remove_empty_entries(const Dict& entries) {
  Dict nonempty_entries;
  for (const auto& [key, value] : entries) {
    if (value.is_truthy()) {
      nonempty_entries.set_value(key, value);
    }
  }
  return nonempty_entries;
}

/// Returns the `stored` columns in order, followed by those that are only documented in YAML.
List build_column_documents(const Node& node, const Value& stored) {
  Dict columns;
  if (stored.has_value()) {
    for (const auto& [name, column] : stored["columns"].as_dict()) {
      const std::string folded = to_lower(name.to_str());
      columns.set_value(
          columns.contains(folded) ? "\"" + name.to_str() : folded,
          Dict{{"name", name}, {"type", column["type"]}, {"description", column["comment"]}});
    }
  }
  for (const ColumnInfo& documented_column : node.columns) {
    const std::string name = as_identifier(documented_column.name).value_or(documented_column.name);
    const std::string key = columns.contains("\"" + name) ? "\"" + name : to_lower(name);
    if (!columns.contains(key)) {
      columns.set_value(key, Dict{{"name", name},
                                  {"type", documented_column.data_type.value_or("")},
                                  {"absent", stored.has_value()}});
    }
    columns.get_value(key).as_dict().update_entries(
        remove_empty_entries({{"description", documented_column.description},
                              {"tags", Value::from_strings(documented_column.tags)},
                              {"meta", documented_column.meta}}));
  }
  List documents;
  for (const auto& [key, column] : columns) {
    documents.emplace_back(remove_empty_entries(column.as_dict()));
  }
  return documents;
}

class NodeDocumentBuilder {
 public:
  explicit NodeDocumentBuilder(const SiteContent& content)
      : content_(content),
        project_(content.project),
        catalog_(parse_json(read_file(project_.target_dir / catalog_file_name))) {
    for (const NodeResult& result : content.compile_report.results) {
      if (result.outcome.compiled_code) {
        compiled_[result.node->unique_id] = *result.outcome.compiled_code;
      }
    }
  }

  Dict build_node_document(const Node& node) const {
    const bool is_source = node.type == ResourceType::Source;
    const Value& stored = catalog_[is_source ? "sources" : "nodes"][node.unique_id];
    Dict document{
        {"id", node.unique_id},
        {"kind", get_resource_type_name(node.type)},
        {"name", node.name},
        {"source", node.source_name},
        {"package", node.package},
        {"path", node.original_file_path},
        {"description", node.description},
        {"tags", Value::from_strings(node.tags)},
        {"materialized", node.type == ResourceType::Model ? node.get_materialization() : ""},
        {"contract", node.config.get_value("contract")["enforced"]},
        {"settings", get_published_settings(node)},
        {"columns", build_column_documents(node, stored)},
        {"parents", Value::from_strings(node.depends_on_nodes)},
        {"macros", Value::from_strings(node.depends_on_macros)},
        {"code", node.raw_code},
        {"history", content_.histories.get_value(node.unique_id)}};
    for (const char* field : published_fields) {
      document.set_value(field, get_node_field(node, field));
    }
    if (node.type == ResourceType::Exposure) {
      document.set_value("exposure_type", get_node_field(node, "type"));
    }
    if (node.generic_test) {
      document.update_entries({{"test", node.generic_test->name},
                               {"attached_to", node.generic_test->attached_node},
                               {"code", ""}});
    }
    if (node.get_materialization() == "incremental") {
      document.set_value("strategy", get_strategy_name(node));
    }
    document.update_entries(get_compiled_code(node));
    document = remove_empty_entries(document);
    if (const std::optional<bool> full_refresh = node.config.get_parsed().full_refresh) {
      document.set_value("full_refresh", *full_refresh);
    }
    return document;
  }

 private:
  static Dict get_published_settings(const Node& node) {
    Dict settings;
    for (const char* key : published_settings) {
      settings.set_value(key, node.config.get_settings().get_value(key));
    }
    return remove_empty_entries(settings);
  }

  std::string get_strategy_name(const Node& node) const {
    const ModelConfig& config = node.config.get_parsed();
    return config.incremental.strategy.empty()
               ? std::string(project_.target.adapter->dialect.get_default_strategy(
                     !config.unique_key.empty()))
               : config.incremental.strategy;
  }

  /// If this command did not compile `node`, falls back to the compiled file of an earlier command.
  Dict get_compiled_code(const Node& node) const {
    if (const auto found = compiled_.find(node.unique_id); found != compiled_.end()) {
      return {{"compiled", found->second}};
    }
    if (node.code) {
      if (const fs::path file = get_node_output_path(project_, node, "compiled");
          fs::is_regular_file(file)) {
        return {{"compiled", read_file(file)}, {"compiled_earlier", true}};
      }
    }
    return {};
  }

  const SiteContent& content_;
  const Project& project_;
  Value catalog_;
  StringMap<std::string_view> compiled_;
};

Dict build_page_macro(const MacroEntry& macro) {
  return remove_empty_entries({{"id", macro.unique_id},
                               {"kind", "macro"},
                               {"name", macro.name},
                               {"package", macro.package},
                               {"path", macro.original_file_path},
                               {"description", macro.properties.get_value("description")},
                               {"arguments", macro.properties.get_value("arguments")},
                               {"docs", macro.properties.get_value("docs")},
                               {"code", trim_whitespace(macro.block.full_text)}});
}

std::string find_overview(const Manifest& manifest) {
  const auto found = std::ranges::find_if(manifest.docs, [&](const DocBlock& doc) {
    return doc.name == "__overview__" && doc.package == manifest.get_root_package_name();
  });
  return found == manifest.docs.end() ? "" : found->contents;
}

std::string concatenate_descriptions(const List& documents) {
  std::string text;
  for (const Value& document : documents) {
    text += document["description"].to_str() + document["source_description"].to_str();
    for (const char* part : {"columns", "arguments"}) {
      if (document[part].is_list()) {
        text += concatenate_descriptions(document[part].as_list());
      }
    }
  }
  return text;
}

}  // namespace

void write_site(const SiteContent& content, bool with_static_copy) {
  const Project& project = content.project;
  const Manifest& manifest = content.graph.get_manifest();
  const NodeDocumentBuilder document_builder(content);
  List nodes;
  for (const NodeIndex index : content.graph.get_topological_order()) {
    if (const Node& node = content.graph.get_node(index); node.type != ResourceType::Operation) {
      nodes.emplace_back(document_builder.build_node_document(node));
    }
  }
  for (const MacroEntry& macro : project.macros.get_entries()) {
    if (!macro.is_builtin()) {
      nodes.emplace_back(build_page_macro(macro));
    }
  }
  FailureDocumentBuilder failures(nodes, project.target.adapter->dialect.get_lexical_rules());
  List runs = read_recent_runs(project.target_dir, failures);
  Dict freshness = read_source_freshness(project.target_dir, failures);
  const std::string overview = find_overview(manifest);
  Dict assets = embed_assets(project, overview + concatenate_descriptions(nodes));
  const std::string page =
      render_site_page(Dict{{"name", project.get_root_package().name},
                            {"target", project.target.name},
                            {"warehouse", project.target.type},
                            {"generated_at", to_page_time(get_current_time())},
                            {"overview", overview},
                            {"assets", std::move(assets)},
                            {"nodes", std::move(nodes)},
                            {"column_lineage", serialize_site_lineage(content.column_lineage)},
                            {"freshness", std::move(freshness)},
                            {"runs", std::move(runs)}});
  replace_file(project.target_dir / index_file_name, page);
  if (with_static_copy) {
    replace_file(project.target_dir / static_index_file_name, page);
  }
}

}  // namespace drumlin
