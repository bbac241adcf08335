#include <fmt/format.h>

#include <algorithm>

#include "cli/command.h"
#include "common/parallel.h"
#include "project/node_document.h"
#include "reporting/event_log.h"
#include "value/json.h"

namespace drumlin {
namespace {

using enum ResourceType;

Flags get_list_flags() {
  return get_selection_flags() + get_resource_type_flags() +
         Flags{{.key = "models", .kind = FlagKind::StringList, .aliases = "-m,--model"},
               {.key = "output",
                .kind = FlagKind::Text,
                .help = "The output format",
                .default_value = "selector",
                .choices = "json,name,path,selector"},
               {.key = "output_keys",
                .kind = FlagKind::StringList,
                .help = "The keys that --output json shows, such as name or config.tags"}};
}

/// Returns the selector that matches only `node`.
std::string format_node_selector(const Node& node) {
  const std::string_view method = get_resource_type_name(node.type);
  switch (node.type) {
    case Source:
      return fmt::format("source:{}.{}.{}", node.package, node.source_name, node.name);
    case UnitTest:
      if (node.version.has_value()) {
        return fmt::format("{}:{}.{}_v{}", method, node.package, node.name, node.version.to_str());
      }
      [[fallthrough]];
    case Exposure:
    case Metric:
    case SavedQuery:
    case SemanticModel:
      return fmt::format("{}:{}.{}", method, node.package, node.name);
    default:
      return join_strings(node.fqn, ".");
  }
}

std::string format_node_name(const Node& node) {
  if (node.type == Source) {
    return node.source_name + "." + node.name;
  }
  const bool is_versioned = node.type == Model && node.version.has_value();
  return is_versioned ? node.name + ".v" + node.version.to_str() : node.name;
}

/// Undefined for a key that the node lacks, and for a dotted key whose value is none.
Value get_output_value(const Node& node, const std::string& key) {
  if (key == "direct_parents" && node.type == Model) {
    return Value::from_strings(node.depends_on_nodes);
  }
  const std::vector<std::string> path = split_string(key, ".");
  Value value = get_node_field(node, path.front());
  for (const std::string& part : std::span(path).subspan(1)) {
    value = value[part].has_value() ? value[part] : Value();
  }
  return value;
}

std::string format_node_json(const Node& node, const std::vector<std::string>& output_keys) {
  static const std::vector<std::string> default_keys = {
      "name",      "resource_type", "package_name",  "original_file_path",
      "unique_id", "source_name",   "alias",         "config",
      "tags",      "depends_on",    "direct_parents"};
  Dict document;
  for (const std::string& key : output_keys.empty() ? default_keys : output_keys) {
    if (Value value = get_output_value(node, key); !value.is_undefined()) {
      document.set_value(key, std::move(value));
    }
  }
  return to_json(std::move(document));
}

SelectionRequest make_list_request(const CommandContext& context) {
  const Options& options = context.get_options();
  const std::vector default_types = {Model,  Snapshot,   Seed,          Test,     Source,  Exposure,
                                     Metric, SavedQuery, SemanticModel, UnitTest, Function};
  std::vector all = default_types;
  all.insert(all.end(), {Analysis});
  const std::vector<ResourceType> types = select_resource_types(options, all, default_types);

  SelectionRequest request = context.make_selection_request(types);
  request.include_empty = true;
  if (std::vector<std::string> models = options.get_strings("models"); !models.empty()) {
    if (!request.select.empty() || options.get_bool("resource_types")) {
      throw Error("--models cannot be combined with --select or --resource-type")
          .with_hint("use --select with --resource-type model");
    }
    request.select = std::move(models);
    request.types = {Model};
  }
  return request;
}

int handle_list_command(CommandContext& context) {
  const Options& options = context.get_options();
  const Workspace& workspace = context.load_workspace();
  const Graph& graph = workspace.graph;
  std::vector<NodeIndex> selected =
      select_nodes(workspace.project, graph, make_list_request(context));
  context.write_manifest();
  if (selected.empty()) {
    emit_warning("NoNodesSelected", "No nodes selected!");
  }
  std::ranges::sort(selected, {}, [&](NodeIndex index) -> const std::string& {
    return graph.get_node(index).unique_id;
  });

  const std::string output_format = options.get_string("output").value_or("selector");
  std::vector<std::string> keys;
  for (const std::string& argument : options.get_strings("output_keys")) {
    keys.append_range(split_string(argument, " "));
  }
  std::vector<std::string> lines(selected.size());
  run_in_parallel(selected.size(), [&](std::size_t i) {
    const Node& node = graph.get_node(selected[i]);
    lines[i] = output_format == "json"   ? format_node_json(node, keys)
               : output_format == "name" ? format_node_name(node)
               : output_format == "path" ? node.original_file_path
                                         : format_node_selector(node);
  });
  for (std::string& line : lines) {
    print_data(std::move(line));
  }
  return exit_success;
}

}  // namespace

extern const Command list_command{
    .name = "ls",
    .alias = "list",
    .which = "list",
    .summary = "List the project's resources, without connecting to the warehouse",
    .examples =
        "drumlin ls --select +orders\n"
        "drumlin ls --resource-type source --output json --output-keys name freshness",
    .get_flags = get_list_flags,
    .handler = handle_list_command,
    .prints_data = true};

}  // namespace drumlin
