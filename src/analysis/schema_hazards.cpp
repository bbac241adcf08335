#include "analysis/schema_hazards.h"

#include <algorithm>
#include <array>

namespace drumlin {
namespace {

/// The materializations whose relation has exactly the columns of the query or the file.
constexpr auto plain_materializations =
    std::to_array<std::string_view>({"view", "table", "incremental", "ephemeral", "snapshot",
                                     "seed", "materialized_view", "dynamic_table"});
/// The macros that the built-in materializations call with the node's query.
constexpr auto table_creating_macros = std::to_array<std::string_view>(
    {"create_table_as", "get_create_table_as_sql", "create_view_as", "get_create_view_as_sql"});

bool may_run_table_ddl(const TemplateWords& words) {
  const bool calls_procedure = words.contains_any({"call"}) && !words.contains_any({"endcall"});
  return calls_procedure ||
         (words.contains_any({"alter", "create"}) && words.contains_any({"table", "view"})) ||
         words.contains_any({"alter_relation_add_remove_columns", "alter_column_type",
                             "rename_relation", "sync_column_schemas", "create_table_as",
                             "create_view_as", "get_create_table_as_sql"});
}

}  // namespace

std::vector<std::string> get_all_hook_templates(const Node& node) {
  if (node.type == ResourceType::Operation) {
    return {node.raw_code};
  }
  if (!node.has_relation()) {
    return {};
  }
  std::vector<std::string> templates = get_hook_templates(node, "pre-hook");
  templates.append_range(get_hook_templates(node, "post-hook"));
  if (std::optional<std::string> header = node.config.get_string("sql_header")) {
    templates.push_back(std::move(*header));
  }
  return templates;
}

/// Whether `statement` is an `alter` that only changes constraints or properties.
bool is_property_change(std::string_view statement) {
  constexpr auto properties = std::to_array<std::string_view>(
      {"primary", "foreign", "unique", "check", "constraint", "search", "row", "clustering"});
  constexpr auto column_words = std::to_array<std::string_view>(
      {"column", "rename", "swap", "modify", "alter", "create", "call", "schema"});
  const std::string text = to_lower(statement);
  const std::vector<std::string_view> words = split_words(text);
  bool has_action = false;
  for (std::size_t index = 1; index < words.size(); ++index) {
    const std::string_view word = words[index];
    const bool is_add_or_drop = word == "add" || word == "drop";
    if (std::ranges::contains(column_words, word) ||
        (is_add_or_drop &&
         (index + 1 == words.size() || !std::ranges::contains(properties, words[index + 1])))) {
      return false;
    }
    has_action =
        has_action || is_add_or_drop || word == "set" || word == "cluster" || word == "owner";
  }
  return has_action && words.front() == "alter";
}

std::string remove_property_changes(std::string_view hook) {
  std::vector<std::string> statements = split_string(hook, ";");
  std::erase_if(statements, is_property_change);
  return join_strings(statements, ";");
}

SchemaHazards::SchemaHazards(const Project& project, const Manifest& manifest) : project_(project) {
  std::vector<std::string> ddl_templates;
  for (const Node& node : manifest.get_nodes()) {
    for (std::string& hook : get_all_hook_templates(node)) {
      if (const auto [entry, is_new] = changes_own_table_.try_emplace(hook); is_new) {
        const TemplateWords words(project.macros, {remove_property_changes(hook)});
        if (words.contains_any({"create"}) && words.contains_any({"function"})) {
          function_words_.push_back(words);
        }
        if (may_run_table_ddl(words)) {
          entry->second = words.contains_any({"this", "model"});
          ddl_templates.push_back(std::move(hook));
        }
      }
    }
  }
  if (!ddl_templates.empty()) {
    ddl_words_.emplace(project.macros, std::move(ddl_templates));
  }
}

bool SchemaHazards::has_custom_build(const Node& node) const {
  const std::string_view kind = node.get_materialization();
  return !std::ranges::contains(plain_materializations, kind) ||
         project_.macros.find_materialization(node.package, kind) != nullptr ||
         std::ranges::any_of(table_creating_macros, [&](std::string_view name) {
           return project_.macros.find_override(node.package, name) != nullptr;
         });
}

bool SchemaHazards::may_change_columns(const Node& node) const {
  if (node.has_relation() && has_custom_build(node)) {
    return true;
  }
  if (!ddl_words_ || node.is_ephemeral()) {
    return false;
  }
  return may_change_table(node.name) || may_change_table(node.relation.identifier) ||
         std::ranges::any_of(get_all_hook_templates(node),
                             [&](const std::string& hook) { return changes_own_table_.at(hook); });
}

bool SchemaHazards::may_change_table(std::string_view identifier) const {
  return ddl_words_ && ddl_words_->may_produce_name(identifier);
}

bool SchemaHazards::may_create_function(std::string_view name) const {
  return std::ranges::any_of(
      function_words_, [&](const TemplateWords& words) { return words.may_produce_name(name); });
}

bool SchemaHazards::may_replace_word(const Node& node, std::string_view word) const {
  const MacroEntry* macro =
      project_.macros.find_materialization(node.package, node.get_materialization());
  return macro != nullptr && TemplateWords(project_.macros, {std::string(macro->block.full_text)})
                                 .may_produce_name(word);
}

}  // namespace drumlin
