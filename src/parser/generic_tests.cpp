#include "parser/generic_tests.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <memory>
#include <utility>

#include "parser/call_scanner.h"
#include "parser/descriptions.h"
#include "parser/references.h"
#include "parser/test_names.h"
#include "project/settings.h"

namespace drumlin {
namespace {

/// Settings that may appear among a test's arguments, in the order in which dbt writes them.
constexpr std::array<std::string_view, 15> inline_settings = {
    "severity",   "tags",     "enabled",   "where",          "limit",
    "warn_if",    "error_if", "fail_calc", "store_failures", "store_failures_as",
    "sql_header", "meta",     "database",  "schema",         "alias"};

constexpr std::array<std::string_view, 4> builtin_tests = {"unique", "not_null", "accepted_values",
                                                           "relationships"};

/// One test as defined in a properties file.
struct TestDefinition {
  GenericTest test;
  Dict config;
  Value custom_name;
  Value description;
};

std::string format_macro_call(const GenericTest& test) {
  return fmt::format("{{{{ {}{}test_{}(**_dbt_generic_test_kwargs) }}}}", test.package,
                     test.package.empty() ? "" : ".", test.name);
}

std::string format_config_call(const Dict& config) {
  std::vector<std::string> settings;
  for (const auto& [key, value] : config) {
    settings.push_back(value.is_string()
                           ? fmt::format(R"({}="{}")", key.to_str(),
                                         replace_substrings(value.as_string(), "\"", "\\\""))
                           : fmt::format("{}={}", key.to_str(), value.to_str()));
  }
  return settings.empty() ? "" : fmt::format("{{{{ config({}) }}}}", join_strings(settings, ","));
}

/// Returns the test's name and arguments, from any of the three syntaxes of a test definition.
std::pair<std::string, Dict> split_test_definition(const Value& raw_definition) {
  if (raw_definition.is_string()) {
    return {raw_definition.as_string(), {}};
  }
  Dict entries = get_dict_entries(raw_definition);
  if (entries.contains("test_name")) {
    std::string name = entries.erase("test_name").to_str();
    return {std::move(name), std::move(entries)};
  }
  if (entries.size() != 1) {
    throw Error(fmt::format("a test must be a name, or a mapping with exactly one key, not {}",
                            raw_definition.to_repr()))
        .with_hint("indent its arguments further than its name");
  }
  const auto& [name, body] = *entries.begin();
  if (body.has_value() && !body.is_dict()) {
    throw Error(fmt::format("the arguments of test '{}' must be a mapping, not {}", name.to_str(),
                            body.to_repr()));
  }
  return {name.to_str(), get_dict_entries(body)};
}

/// Moves the config settings out of `arguments`, rendering the string values.
Dict extract_test_config(const ParseScope& scope, const PropertiesEntry& entry, Dict& arguments) {
  const Value config_block = arguments.erase("config");
  if (config_block.has_value() && !config_block.is_dict()) {
    throw Error(fmt::format("a test's `config` must be a mapping, not {}", config_block.to_repr()));
  }
  Dict config;
  const auto add_setting = [&](const Value& key, const Value& value) {
    SettingsGlobals globals(scope.project, entry.get_package());
    Value rendered =
        value.is_string() ? render_settings(value, *entry.owner->document, globals) : value;
    if (rendered.has_value()) {
      config.set_value(key, std::move(rendered));
    }
  };
  for (const std::string_view key : inline_settings) {
    if (!arguments.contains(key) && config_block[key].is_undefined()) {
      continue;
    }
    const Value top_level_value = arguments.erase(key);
    if (top_level_value.is_truthy() && !config_block[key].is_undefined()) {
      throw Error(fmt::format("the test has `{}` both at the top level and in `config`", key));
    }
    add_setting(key, config_block[key].is_undefined() ? top_level_value : config_block[key]);
  }
  for (const auto& [key, value] : get_dict_entries(config_block)) {
    if (!std::ranges::contains(inline_settings, key.to_str())) {
      add_setting(key, value);
    }
  }
  return config;
}

std::string format_model_argument(const TestTarget& target) {
  const std::string& name = target.entry.name;
  std::string call = fmt::format("ref('{}')", name);
  if (target.table) {
    call = fmt::format("source('{}', '{}')", name, *target.table);
  } else if (target.version.is_truthy()) {
    call = fmt::format("ref('{}', version='{}')", name, target.version.to_str());
  }
  return fmt::format("{{{{ get_where_subquery({}) }}}}", call);
}

/// Returns the longest prefix of `text` that is an ASCII identifier.
std::string_view get_identifier_prefix(std::string_view text) {
  const auto is_word_character = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_word_character));
  return word.find_first_of("0123456789") == 0 ? "" : word;
}

/// Sets the package and the name of `test`. As in dbt, text after `[PACKAGE.]NAME` is ignored.
void parse_test_name(std::string_view text, GenericTest& test) {
  test.name = get_identifier_prefix(text);
  if (test.name.empty()) {
    throw Error(fmt::format("the test name '{}' must start with a letter or an underscore", text));
  }
  const std::string_view rest = text.substr(test.name.size());
  if (const std::string_view name =
          rest.starts_with('.') ? get_identifier_prefix(rest.substr(1)) : "";
      !name.empty()) {
    test.package = std::exchange(test.name, std::string(name));
  }
}

TestDefinition read_test_definition(const ParseScope& scope, const TestTarget& target,
                                    const Value& column, const Value& raw_definition) {
  auto [name, arguments] = split_test_definition(raw_definition);
  TestDefinition definition;
  GenericTest& test = definition.test;
  parse_test_name(name, test);
  if (column.is_dict()) {
    const bool is_quoted = get_value_or(column["quote"], target.quote_columns).is_truthy();
    test.column_name = is_quoted
                           ? scope.project.quoting.quote.quote_identifier(column["name"].to_str())
                           : column["name"].to_str();
    arguments.set_value("column_name", *test.column_name);
  }
  if (arguments.contains("arguments") &&
      scope.project.get_flag("require_generic_test_arguments_property")) {
    const Value nested = arguments.erase("arguments");
    arguments.update_entries(get_dict_entries(nested));
  }
  if (arguments.contains("model")) {
    throw Error("test arguments include \"model\", which is a reserved key");
  }
  arguments.set_value("model", format_model_argument(target));
  definition.config = extract_test_config(scope, target.entry, arguments);
  definition.description = arguments.erase("description");
  definition.custom_name = arguments.erase("name");
  test.arguments = std::move(arguments);
  return definition;
}

TestNames get_test_names(const TestTarget& target, const TestDefinition& definition) {
  if (definition.custom_name.has_value()) {
    return {definition.custom_name.to_str(), definition.custom_name.to_str()};
  }
  const GenericTest& test = definition.test;
  std::string subject = fmt::format("{}{}{}{}_{}", test.package, test.package.empty() ? "" : "_",
                                    target.table ? "source_" : "", test.name, target.entry.name);
  if (target.table) {
    subject += '_' + *target.table;
  } else if (target.version.is_truthy()) {
    subject += "_v" + target.version.to_str();
  }
  return make_test_names(subject, test.arguments);
}

/// Whether rendering would leave `argument` unchanged.
bool is_literal_argument(const Value& argument) {
  if (argument.is_string()) {
    return argument.as_string().find_first_of("({") == std::string::npos;
  }
  return std::ranges::all_of(get_list_items(argument), is_literal_argument) && !argument.is_dict();
}

bool is_simple_reference(const Value& argument) {
  return argument.is_string() && !has_template_syntax(argument.as_string()) &&
         (argument.as_string().starts_with("ref(") ||
          argument.as_string().starts_with("source(")) &&
         has_only_literal_calls(fmt::format("{{{{ {} }}}}", argument.as_string()));
}

/// Whether the test's references and config can be determined without rendering it.
bool can_skip_render(const Project& project, const Node& node, const MacroEntry* macro) {
  const GenericTest& test = *node.generic_test;
  if (macro == nullptr || !macro->is_builtin() || !test.package.empty() ||
      !std::ranges::contains(builtin_tests, test.name)) {
    return false;
  }
  if (test.name == "unique" || test.name == "not_null") {
    return true;  // dbt does not render these either.
  }
  const auto is_overridden = [&](std::string_view name) {
    return project.macros.find_override(node.package, name) != nullptr;
  };
  return std::ranges::none_of(
             std::array<std::string_view, 4>{macro->name, "get_where_subquery", "ref", "source"},
             is_overridden) &&
         std::ranges::all_of(test.arguments, [](const Dict::Entry& argument) {
           const auto& [key, value] = argument;
           return key == "model" || key == "column_name" || is_literal_argument(value) ||
                  (key == "to" && is_simple_reference(value));
         });
}

const Template& get_builtin_test_template(std::string_view name) {
  static const StringMap<Template> all = [] {
    StringMap<Template> templates;
    for (const std::string_view test : builtin_tests) {
      templates.emplace(test, Template(std::make_shared<const Source>(
                                  "", format_macro_call({.name = std::string(test)}))));
    }
    return templates;
  }();
  return all.find(name)->second;
}

void add_known_references(const Project& project, const TestTarget& target, Node& node) {
  const GenericTest& test = *node.generic_test;
  node.code = get_builtin_test_template(test.name);
  if (is_simple_reference(test.arguments.get_value("to"))) {
    add_reference(project, node, test.arguments.get_value("to"), node.location);
  }
  if (target.table) {
    node.sources.push_back({target.entry.name, *target.table, node.location});
  } else {
    node.refs.push_back(
        {.name = target.entry.name, .version = target.version, .location = node.location});
  }
}

/// Adds the test's dependencies to `node`. Returns the config layers from `config` and the test
/// macro.
NodeConfigLayers render_test(const ParseScope& scope, const TestTarget& target, Node& node,
                             const Dict& config) {
  const MacroTable& macros = scope.project.macros;
  const GenericTest& test = *node.generic_test;
  const std::string macro_name = "test_" + test.name;
  const MacroEntry* macro = test.package.empty() ? macros.find_macro(node.package, macro_name)
                                                 : macros.find_in_package(test.package, macro_name);
  if (macro != nullptr) {
    node.depends_on_macros.push_back(macro->unique_id);
  }
  NodeConfigLayers node_config{.layers = {config}, .unrendered = config};
  const bool is_unique_or_not_null =
      macro != nullptr && macro->is_builtin() && (test.name == "unique" || test.name == "not_null");
  if (can_skip_render(scope.project, node, macro)) {
    add_known_references(scope.project, target, node);
    if (const MacroEntry* filter = macros.find_macro(node.package, "get_where_subquery");
        filter != nullptr && !is_unique_or_not_null) {
      node.depends_on_macros.push_back(filter->unique_id);
    }
  } else {
    node.code.emplace(std::make_shared<const Source>(node.location.file, format_macro_call(test),
                                                     node.location.line));
    scope.configs.configure_node(node, node_config);
    for (Dict& call : render_for_manifest(scope.project, node)) {
      node_config.unrendered.update_entries(call);
      node_config.layers.push_back(std::move(call));
    }
  }
  if (!is_unique_or_not_null && !config.empty()) {
    // dbt applies the settings once more, after those of the macro, from the text of the call.
    node_config.layers.push_back(config);
    node_config.unrendered = extract_unrendered_config(node.raw_code);
  }
  return node_config;
}

Node make_test_node(const ParseScope& scope, const TestTarget& target, const Value& column,
                    const Value& raw_definition) {
  const PropertiesEntry& entry = target.entry;
  TestDefinition definition = read_test_definition(scope, target, column, raw_definition);
  const TestNames names = get_test_names(target, definition);
  if (names.truncated != names.full && !definition.config.contains("alias")) {
    definition.config.set_value("alias", names.truncated);
  }
  Node node = create_node(scope.project, ResourceType::Test, entry.get_file(), names.full);
  node.unique_id += '.' + compute_test_id_suffix(names.full, definition.test);
  node.location = entry.locate_value(raw_definition);
  node.path = names.truncated + ".sql";
  node.fqn = make_test_fqn_prefix(entry.get_file());
  node.fqn.push_back(names.full);
  node.raw_code = format_macro_call(definition.test) + format_config_call(definition.config);
  for (const auto& tags :
       {target.tags, collect_tags(column), definition.config.get_value("tags").as_strings()}) {
    for (const std::string& tag : tags) {
      append_unique(node.tags, tag);
    }
  }
  std::ranges::sort(node.tags);
  node.extra.set_value("file_key_name", fmt::format("{}.{}", entry.section, entry.name));
  node.generic_test = std::move(definition.test);
  configure_and_name_node(scope, node, render_test(scope, target, node, definition.config));
  apply_descriptions(scope, entry, node, definition.description);
  if (target.node != nullptr) {
    node.generic_test->attached_node = target.node->unique_id;
    if (const Value& group = target.node->config.get_value("group"); group.has_value()) {
      node.extra.set_value("group", group);
    }
  }
  return node;
}

}  // namespace

void add_generic_tests(const ParseScope& scope, const TestTarget& target, const List& columns,
                       const List& tests, std::vector<Node>& nodes) {
  const auto add_tests = [&](const Value& column, const List& raw_definitions) {
    for (const Value& raw_definition : raw_definitions) {
      scope.diagnostics.capture_errors(target.entry.locate_value(raw_definition), [&] {
        nodes.push_back(make_test_node(scope, target, column, raw_definition));
      });
    }
  };
  for (const Value& column : columns) {
    add_tests(column, target.entry.get_tests(column));
  }
  add_tests({}, tests);
}

std::vector<Node> read_generic_tests(const ParseScope& scope, const std::deque<Patch>& patches) {
  return build_nodes_in_parallel(
      scope.diagnostics, patches.size(), [&](std::size_t i) { return patches[i].entry->location; },
      [&](std::size_t i, std::vector<Node>& nodes) {
        const Patch& patch = patches[i];
        const PropertiesEntry& entry = *patch.entry;
        if (entry.section == "models" || entry.section == "seeds" || entry.section == "snapshots") {
          const TestTarget target{.entry = entry,
                                  .version = patch.version["v"],
                                  .node = patch.node,
                                  .quote_columns = entry["quote_columns"].is_truthy()};
          const List columns = patch.get_columns();
          add_generic_tests(scope, target, columns, patch.get_tests(), nodes);
        }
      });
}

}  // namespace drumlin
