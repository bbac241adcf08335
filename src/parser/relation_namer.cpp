#include "parser/relation_namer.h"

#include <fmt/format.h>

#include "context/node_context.h"
#include "project/node_document.h"

namespace drumlin {
namespace {

struct NamePart {
  std::string_view setting;
  std::string_view macro;
  std::string Relation::* field;
};

constexpr std::array<NamePart, 3> name_parts = {{
    {"database", "generate_database_name", &Relation::database},
    {"schema", "generate_schema_name", &Relation::schema},
    {"alias", "generate_alias_name", &Relation::identifier},
}};

std::string get_default_name(const Target& target, const Node& node, std::string_view setting) {
  const Value& custom_name = node.config.get_value(setting);
  if (setting == "database") {
    return custom_name.has_value() ? custom_name.to_str() : target.database;
  }
  if (setting == "schema") {
    return custom_name.has_value()
               ? fmt::format("{}_{}", target.schema, trim_whitespace(custom_name.to_str()))
               : target.schema;
  }
  if (custom_name.is_truthy()) {
    return custom_name.to_str();
  }
  return node.version.is_truthy()
             ? fmt::format("{}_v{}", node.name, replace_substrings(node.version.to_str(), ".", "_"))
             : node.name;
}

/// Whether `macro` never uses its second parameter, the node. Most do not, so their result is
/// cached.
bool is_node_independent(const MacroEntry& macro) {
  const std::vector<std::string>& parameters = macro.macro.get_parameters();
  return parameters.size() == 2 && !macro.block.body.contains(parameters[1]);
}

std::string render_name(const Project& project, const Node& node, const MacroEntry& macro,
                        const Value& custom_name) {
  NodeContext context(project, node, nullptr);
  const Value name =
      context.call_macro(macro, {.positional = {custom_name, make_node_document(node)}});
  return name.has_value() ? name.to_str() : "";
}

}  // namespace

std::string RelationNamer::generate_name(const Node& node, const MacroEntry& macro,
                                         const Value& custom_name) const {
  if (!is_node_independent(macro)) {
    return render_name(project_, node, macro, custom_name);
  }
  const std::scoped_lock lock(mutex_);
  std::string key = fmt::format("{} {} {}", macro.unique_id, node.package, custom_name.to_repr());
  auto cached = name_cache_.find(key);
  if (cached == name_cache_.end()) {
    cached =
        name_cache_.emplace(std::move(key), render_name(project_, node, macro, custom_name)).first;
  }
  return cached->second;
}

RelationNamer::RelationNamer(const Project& project) : project_(project) {
  for (const Package& package : project.packages) {
    Macros& macros = by_package_[package.name];
    for (std::size_t i = 0; i < name_parts.size(); ++i) {
      macros[i] = project.macros.find_override(package.name, name_parts[i].macro);
    }
  }
}

void RelationNamer::assign_relation_name(Node& node) const {
  const Macros& macros = by_package_.at(node.package);
  for (std::size_t i = 0; i < name_parts.size(); ++i) {
    const std::string_view setting = name_parts[i].setting;
    const std::string name = macros[i] != nullptr
                                 ? generate_name(node, *macros[i], node.config.get_value(setting))
                                 : get_default_name(project_.target, node, setting);
    node.relation.*name_parts[i].field = trim_whitespace(name);
  }
  if (node.type == ResourceType::Snapshot && node.config.get_flag("target_database")) {
    node.relation.database = node.config.get_value("target_database").to_str();
  }
  if (node.type == ResourceType::Snapshot && node.config.get_flag("target_schema")) {
    node.relation.schema = node.config.get_value("target_schema").to_str();
  }
  if (node.has_relation() && node.config.get_flag("enabled") &&
      (node.relation.schema.empty() || node.relation.identifier.empty())) {
    const std::string_view macro = name_parts[node.relation.schema.empty() ? 1 : 2].macro;
    throw Error(node.location,
                fmt::format("{} returned an empty name for {}", macro, node.unique_id))
        .with_hint("make every branch of the macro produce a name");
  }
}

}  // namespace drumlin
