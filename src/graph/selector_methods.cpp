#include "graph/selector_methods.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "common/text.h"
#include "graph/name_search.h"
#include "project/manifest_sections.h"

namespace drumlin {
namespace {

using enum ResourceType;

bool is_in_nodes_section(const Node& node) { return get_manifest_section(node.type) == "nodes"; }

/// Handles `source:[[package.]source.]table`, `exposure:[package.]name` and similar methods.
NodePredicate make_resource_name_predicate(ResourceType type, const std::string& value) {
  const std::size_t max_part_count = type == Source ? 3 : 2;
  std::vector<std::string> parts = split_string(value, ".");
  if (parts.size() > max_part_count) {
    throw Error(fmt::format("Invalid {} selector value '{}'", get_resource_type_name(type), value))
        .with_hint(type == Source ? "write SOURCE, SOURCE.TABLE or PACKAGE.SOURCE.TABLE"
                                  : "write NAME or PACKAGE.NAME");
  }
  if (type == Source && parts.size() == 1) {
    parts.emplace_back("*");
  }
  if (parts.size() < max_part_count) {
    parts.insert(parts.begin(), "*");
  }
  return [type, parts](const Node& node) {
    return node.type == type && matches_pattern(node.name, parts.back()) &&
           matches_pattern(node.package, parts.front()) &&
           (type != Source || matches_pattern(node.source_name, parts[1]));
  };
}

NodePredicate make_tag_predicate(const std::string& pattern) {
  return [pattern](const Node& node) {
    return std::ranges::any_of(
        node.tags, [&](const std::string& tag) { return matches_pattern(tag, pattern); });
  };
}

NodePredicate make_group_predicate(const std::string& pattern) {
  return [pattern](const Node& node) {
    const Value& group = node.config.get_value("group");
    return (is_in_nodes_section(node) || node.type == Metric) && group.is_truthy() &&
           matches_pattern(group.to_str(), pattern);
  };
}

NodePredicate make_access_predicate(const std::string& level) {
  return [level](const Node& node) {
    return node.type == Model && node.config.get_string("access").value_or("protected") == level;
  };
}

NodePredicate make_file_predicate(const std::string& pattern) {
  return [pattern](const Node& node) {
    const std::string name = node.original_file_path.substr(node.original_file_path.rfind('/') + 1);
    return matches_pattern(name, pattern) ||
           matches_pattern(name.substr(0, name.rfind('.')), pattern);
  };
}

NodePredicate make_resource_type_predicate(const std::string& name) {
  const std::optional<ResourceType> type = parse_resource_type(name);
  // These are resources too, but never nodes of the graph.
  const bool is_other_resource = name == "macro" || name == "doc" || name == "group";
  if (!type && !is_other_resource) {
    throw make_invalid_selector_error(
        "resource_type", name,
        {"model", "seed", "snapshot", "test", "unit_test", "analysis", "function", "source",
         "exposure", "metric", "semantic_model", "saved_query"});
  }
  return [type](const Node& node) { return node.type == type; };
}

NodePredicate make_test_name_predicate(const std::string& pattern) {
  return [pattern](const Node& node) {
    return node.generic_test ? matches_pattern(node.generic_test->name, pattern)
                             : node.type == UnitTest && matches_pattern(node.name, pattern);
  };
}

NodePredicate make_test_type_predicate(const std::string& kind) {
  if (kind == "generic" || kind == "schema") {
    return [](const Node& node) { return node.generic_test.has_value(); };
  }
  if (kind == "singular") {
    return [](const Node& node) { return node.type == Test && !node.generic_test; };
  }
  if (kind == "data" || kind == "unit") {
    return make_resource_type_predicate(kind == "data" ? "test" : "unit_test");
  }
  throw make_invalid_selector_error("test_type", kind, {"generic", "singular", "unit", "data"});
}

std::optional<double> parse_version_number(const std::string& text) {
  double number = 0;
  const auto [end, error_code] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error_code == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                       : std::nullopt;
}

/// Compares the version of `model` with its latest version: numerically if both are numbers, else
/// as strings.
std::string_view get_version_stage(const Node& model) {
  if (!model.version.has_value()) {
    return "none";
  }
  const std::string version = model.version.to_str();
  const std::string latest = model.latest_version.to_str();
  const std::optional<double> version_number = parse_version_number(version);
  const std::optional<double> latest_number = parse_version_number(latest);
  const std::partial_ordering order =
      version_number && latest_number ? *version_number <=> *latest_number : version <=> latest;
  return order == 0 ? "latest" : order > 0 ? "prerelease" : "old";
}

NodePredicate make_version_predicate(const std::string& stage) {
  const std::vector<std::string> stages = {"latest", "prerelease", "old", "none"};
  if (!std::ranges::contains(stages, stage)) {
    throw make_invalid_selector_error("version", stage, stages);
  }
  return
      [stage](const Node& node) { return node.type == Model && get_version_stage(node) == stage; };
}

NodePredicate make_config_predicate(const std::vector<std::string>& keys, const Value& expected) {
  if (keys.empty()) {
    throw Error("the config selector needs the name of a setting")
        .with_hint("write it as in config.materialized:table");
  }
  const bool ignores_case = keys == std::vector<std::string>{"severity"};
  const auto matches_expected = [expected, ignores_case,
                                 text = expected.to_str()](const Value& value) {
    return value.is_bool() || ignores_case ? equals_ignoring_case(value.to_str(), text)
                                           : !value.is_undefined() && value == expected;
  };
  return [keys, matches_expected](const Node& node) {
    if (!is_in_nodes_section(node) && node.type != Source) {
      return false;
    }
    const Value* value = &node.config.get_value(keys.front());
    for (const std::string& key : std::span(keys).subspan(1)) {
      value = &(*value)[key];
    }
    return value->is_list() ? std::ranges::any_of(value->as_list(), matches_expected)
                            : matches_expected(*value);
  };
}

}  // namespace

Error make_invalid_selector_error(std::string_view method, const std::string& value,
                                  const std::vector<std::string>& choices) {
  return Error(fmt::format("Invalid {} selector '{}'", method, value))
      .with_hint(fmt::format("{} takes one of {}", method, join_strings(choices, ", ")));
}

void check_method_name(const std::string& name) {
  static const std::vector<std::string> methods = {
      "access", "config",      "exposure",  "file",           "fqn",       "function",
      "group",  "logic",       "metric",    "package",        "path",      "resource_type",
      "result", "saved_query", "selector",  "semantic_model", "source",    "source_status",
      "state",  "tag",         "test_name", "test_type",      "unit_test", "version"};
  if (!std::ranges::contains(methods, name)) {
    const std::optional<std::string> suggestion = find_closest_match(name, methods);
    throw Error(fmt::format("'{}' is not a valid method name", name))
        .with_hint(suggestion ? fmt::format("did you mean '{}'?", *suggestion)
                              : "the selection methods are " + join_strings(methods, ", "));
  }
}

NodePredicate make_node_predicate(const Criterion& criterion, const std::string& root_package) {
  static const StringMap<NodePredicate (*)(const std::string&)> by_method = {
      {"tag", make_tag_predicate},
      {"group", make_group_predicate},
      {"access", make_access_predicate},
      {"file", make_file_predicate},
      {"resource_type", make_resource_type_predicate},
      {"test_name", make_test_name_predicate},
      {"test_type", make_test_type_predicate},
      {"version", make_version_predicate}};
  const std::string value = criterion.value.to_str();
  if (const auto method = by_method.find(criterion.method); method != by_method.end()) {
    return method->second(value);
  }
  if (criterion.method == "config") {
    return make_config_predicate(criterion.arguments, criterion.value);
  }
  if (criterion.method == "package") {
    return [pattern = value == "this" ? root_package : value](const Node& node) {
      return matches_pattern(node.package, pattern);
    };
  }
  return make_resource_name_predicate(parse_resource_type(criterion.method).value(), value);
}

}  // namespace drumlin
