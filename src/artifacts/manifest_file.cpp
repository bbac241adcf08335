#include "artifacts/manifest_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "artifacts/semantic_manifest.h"
#include "common/hash.h"
#include "context/node_files.h"
#include "graph/json_file.h"
#include "graph/macro_calls.h"
#include "graph/saved_manifest.h"
#include "graph/selectors_file.h"
#include "project/environment.h"
#include "project/manifest_sections.h"
#include "project/node_document.h"
#include "project/settings.h"
#include "value/json.h"

namespace drumlin {
namespace {

Value build_manifest_metadata(const Project& project) {
  const std::string started_at = format_iso_timestamp(project.invocation.started_at);
  return Dict{{"dbt_schema_version", "https://schemas.getdbt.com/dbt/manifest/v12.json"},
              {"dbt_version", dbt_version},
              {"generated_at", format_iso_timestamp(get_current_time())},
              {"invocation_id", project.invocation.id},
              {"invocation_started_at", started_at},
              {"env", read_custom_env_vars()},
              {"project_name", project.get_root_package().name},
              {"project_id", compute_md5_hex(project.get_root_package().name)},
              {"user_id", Value::make_none()},
              {"send_anonymous_usage_stats", false},
              {"adapter_type", project.target.type},
              {"quoting", Dict{{"database", project.quoting.database},
                               {"schema", project.quoting.schema},
                               {"identifier", project.quoting.identifier},
                               {"column", Value::make_none()}}},
              {"run_started_at", started_at}};
}

/// Returns the manifest keys that only a compiled node has.
Dict build_compiled_fields(const Project& project, const Node& node, const std::string& code) {
  const std::string project_prefix = (project.invocation.project_dir / "").string();
  const std::string path = get_node_output_path(project, node, "compiled").string();
  return {
      {"compiled_path", path.substr(path.starts_with(project_prefix) ? project_prefix.size() : 0)},
      {"compiled", true},
      {"compiled_code", code},
      {"extra_ctes_injected", true},
      {"extra_ctes", List()}};
}

void append_node(std::string& out, const Project& project, const Node& node,
                 const StringMap<std::string>& compiled_code) {
  const auto code = compiled_code.find(node.unique_id);
  const bool is_compiled =
      code != compiled_code.end() && !get_node_field(node, "compiled_path").is_undefined();
  append_json_key(out, node.unique_id);
  append_node_json(out, node,
                   is_compiled ? build_compiled_fields(project, node, code->second) : Dict());
}

void add_nodes(JsonFile& file, const Project& project, const Manifest& manifest,
               const StringMap<std::string>& compiled_code) {
  std::map<std::string_view, std::vector<const Node*>> by_section;
  for (const Node& node : manifest.get_nodes()) {
    by_section[get_manifest_section(node.type)].push_back(&node);
  }
  for (const Node& test : manifest.detached_tests) {
    by_section[get_manifest_section(test.type)].push_back(&test);
  }
  for (const std::string_view section : node_sections) {
    const std::vector<const Node*>& nodes = by_section[section];
    file.add_object(section, nodes.size(), [&, nodes](std::string& out, std::size_t i) {
      append_node(out, project, *nodes[i], compiled_code);
    });
  }
}

Dict build_file_entry(std::string_view type, const std::string& unique_id, const std::string& name,
                      const std::string& package, const std::string& path,
                      const std::string& original_file_path) {
  return {{"name", name},
          {"resource_type", type},
          {"package_name", package},
          {"path", path},
          {"original_file_path", original_file_path},
          {"unique_id", unique_id}};
}

/// dbt trims a file before it looks for macros in it.
std::string_view get_macro_source(const MacroEntry& macro) {
  const std::string_view file = trim_whitespace(macro.source->text);
  const std::string_view whole = macro.block.full_text;
  return {std::max(whole.data(), file.data()),
          std::min(whole.data() + whole.size(), file.data() + file.size())};
}

List build_default_arguments(const MacroEntry& macro) {
  List arguments;
  try {
    for (const std::string& name : macro.macro.get_parameters()) {
      arguments.emplace_back(
          Dict{{"name", name}, {"type", Value::make_none()}, {"description", ""}});
    }
  } catch (const Error&) {
    return {};  // A syntax error is reported where the macro is used.
  }
  return arguments;
}

Value build_macro_document(const Project& project, const MacroEntry& macro) {
  List called;
  List arguments;
  // Built-in macros get no dependencies, because parsing them all would slow down every run.
  if (!macro.is_builtin()) {
    if (project.get_flag("validate_macro_args")) {
      arguments = build_default_arguments(macro);
    }
    for (const MacroEntry* other : find_called_macros(project.macros, macro)) {
      called.emplace_back(other->unique_id);
    }
  }
  const auto get_property = [&](std::string_view key, const Value& fallback) {
    return get_value_or(macro.properties.get_value(key), fallback);
  };
  const Value meta = get_property("meta", Dict());
  const Value docs = get_property("docs", Dict{{"show", true}, {"node_color", Value::make_none()}});
  Dict document = build_file_entry("macro", macro.unique_id, macro.name, macro.package,
                                   macro.original_file_path, macro.original_file_path);
  document.update_entries(
      {{"macro_sql", get_macro_source(macro)},
       {"depends_on", Dict{{"macros", std::move(called)}}},
       {"description", get_property("description", "")},
       {"meta", meta},
       {"docs", docs},
       {"config", get_property("config", Dict{{"meta", meta}, {"docs", docs}})},
       {"patch_path", get_property("patch_path", Value::make_none())},
       {"arguments", get_property("arguments", std::move(arguments))},
       {"created_at",
        std::chrono::duration<double>(project.invocation.started_at.time_since_epoch()).count()},
       {"supported_languages", get_property("supported_languages", Value::make_none())}});
  return document;
}

void add_macros_and_docs(JsonFile& file, const Project& project, const Manifest& manifest) {
  file.add_object("macros", project.macros.get_entries().size(),
                  [&](std::string& out, std::size_t i) {
                    const MacroEntry& macro = project.macros.get_entries()[i];
                    append_json_key(out, macro.unique_id);
                    append_json(out, build_macro_document(project, macro));
                  });
  file.add_object("docs", manifest.docs.size(), [&](std::string& out, std::size_t i) {
    const DocBlock& doc = manifest.docs[i];
    Dict document = build_file_entry("doc", doc.unique_id, doc.name, doc.package, doc.path,
                                     doc.original_file_path);
    document.set_value("block_contents", doc.contents);
    append_json_key(out, doc.unique_id);
    append_json(out, std::move(document));
  });
}

void add_disabled_nodes(JsonFile& file, const Manifest& manifest) {
  std::map<std::string_view, std::vector<const Node*>> by_id;
  for (const Node& node : manifest.disabled) {
    by_id[node.unique_id].push_back(&node);
  }
  file.add_object(
      "disabled", by_id.size(),
      [entries = std::vector(by_id.begin(), by_id.end())](std::string& out, std::size_t i) {
        append_json_key(out, entries[i].first);
        char separator = '[';
        for (const Node* node : entries[i].second) {
          out += std::exchange(separator, ',');
          append_node_json(out, *node);
        }
        out += ']';
      });
}

void append_edges(std::string& out, std::string_view unique_id, std::vector<std::string_view> ids) {
  std::ranges::sort(ids);
  append_json_key(out, unique_id);
  out += '[';
  for (std::size_t index = 0; index < ids.size(); ++index) {
    out += index == 0 ? "" : ",";
    append_json_string(out, ids[index]);
  }
  out += ']';
}

/// Adds `parent_map` and `child_map`. Both include the detached tests, which are not in `graph`
/// because a parent is missing.
void add_edges(JsonFile& file, const Graph& graph) {
  const std::vector<Node>& detached = graph.get_manifest().detached_tests;
  const std::size_t count = graph.size() + detached.size();
  const auto get_node = [&graph, &detached](std::size_t i) -> const Node& {
    return i < graph.size() ? graph.get_node(static_cast<NodeIndex>(i))
                            : detached[i - graph.size()];
  };
  file.add_object("parent_map", count, [get_node](std::string& out, std::size_t i) {
    const std::vector<std::string>& parents = get_node(i).depends_on_nodes;
    append_edges(out, get_node(i).unique_id, {parents.begin(), parents.end()});
  });

  std::map<std::string_view, std::vector<std::string_view>> detached_children;
  for (const Node& test : detached) {
    for (const std::string& parent : test.depends_on_nodes) {
      detached_children[parent].emplace_back(test.unique_id);
    }
  }
  file.add_object(
      "child_map", count, [&graph, get_node, detached_children](std::string& out, std::size_t i) {
        const auto tests = detached_children.find(get_node(i).unique_id);
        auto children =
            tests == detached_children.end() ? std::vector<std::string_view>() : tests->second;
        if (i < graph.size()) {
          for (const NodeIndex child : graph.get_children(static_cast<NodeIndex>(i))) {
            children.emplace_back(graph.get_node(child).unique_id);
          }
        }
        append_edges(out, get_node(i).unique_id, std::move(children));
      });
}

Dict build_group_map(const Manifest& manifest) {
  Dict members;
  for (const auto& [id, group] : manifest.groups) {
    members.set_value(group["name"], List());
  }
  if (members.empty()) {
    return members;
  }
  for (const Node& node : manifest.get_nodes()) {
    if (const Value* group = members.find_value(get_node_field(node, "group"))) {
      group->as_list().emplace_back(node.unique_id);
    }
  }
  return members;
}

}  // namespace

void write_manifest(const Project& project, const Graph& graph,
                    const StringMap<std::string>& compiled_code) {
  const Manifest& manifest = graph.get_manifest();
  JsonFile file;
  file.add_value("metadata", build_manifest_metadata(project));
  add_nodes(file, project, manifest, compiled_code);
  add_macros_and_docs(file, project, manifest);
  file.add_value("groups", manifest.groups);
  file.add_value("selectors", build_selectors_document(read_selectors(project)));
  add_disabled_nodes(file, manifest);
  add_edges(file, graph);
  file.add_value("group_map", build_group_map(manifest));
  file.write_to_file(project.target_dir / "manifest.json");

  build_semantic_manifest(manifest).write_to_file(project.target_dir / "semantic_manifest.json");
}

Value read_defer_relation(const SavedManifest& saved, const Node& node) {
  if (!node.has_relation() && node.type != ResourceType::Model) {
    return {};
  }
  const std::optional<SavedEntry> entry = saved.find_entry(saved.get_nodes(), node.unique_id);
  if (!entry || !entry->get_field("relation_name").has_value()) {
    return {};
  }
  Dict fields;
  for (const char* key : {"database", "schema", "alias", "relation_name", "resource_type", "name",
                          "description", "compiled_code", "meta", "tags", "config"}) {
    const Value value = entry->get_field(key);
    fields.set_value(key, value.has_value() ? value : Value::make_none());
  }
  return fields;
}

StringMap<Relation> read_saved_relations(const Project& project, const SavedManifest& saved) {
  StringMap<Relation> relations;
  for (const auto& [id, json] : saved.get_nodes()) {
    const bool is_function = id.starts_with("function.");
    if (!is_function && !id.starts_with("model.") && !id.starts_with("seed.") &&
        !id.starts_with("snapshot.")) {
      continue;
    }
    const SavedEntry node = saved.parse_entry(json);
    if (!is_function && !node.get_field("relation_name").has_value()) {
      continue;  // An ephemeral model has no relation.
    }
    const Value database = node.get_field("database");
    relations.emplace(id, Relation{.database = database.has_value() ? database.to_str() : "",
                                   .schema = node.get_field("schema").to_str(),
                                   .identifier = node.get_field("alias").to_str(),
                                   .quoted = project.quoting});
  }
  return relations;
}

}  // namespace drumlin
