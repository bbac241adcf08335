#include "cli/compile_support.h"

#include <fmt/format.h>

#include <algorithm>

#include "parser/parse.h"
#include "reporting/event_log.h"
#include "value/json.h"

namespace drumlin {

Task make_read_only_task(std::function<void(NodeRun&)> action) {
  return {.action = std::move(action),
          .connects_eagerly = false,
          .creates_schemas = false,
          .runs_hooks = false,
          .shows_progress = false,
          .stops_at_failure = true};
}

std::vector<const Node*> select_compilable_nodes(const Job& job) {
  using enum ResourceType;
  return job.get_nodes(
      job.select_node_indexes({Model, Test, Snapshot, Analysis, Operation, Seed, Function}));
}

Node parse_inline_node(const Job& job, std::string sql) {
  return parse_inline_sql(job.get_project(), job.get_workspace().manifest, std::move(sql));
}

bool is_selected_by_name(const Node& node, const Options& options) {
  std::string criteria = " " + join_strings(options.get_strings("select"), " ") + " ";
  std::ranges::replace_if(
      criteria, [](char character) { return std::string_view("+@,.:/").contains(character); }, ' ');
  const std::string versioned = fmt::format(" {}_v{} ", node.name, node.version.to_str());
  return node.type == ResourceType::SqlOperation || criteria.contains(" " + node.name + " ") ||
         criteria.contains(versioned);
}

void print_node_result(const Node& node, const Options& options, const ResultFormat& result_format,
                       const std::string& text, const Value& value) {
  const bool is_inline = node.type == ResourceType::SqlOperation;
  const bool json = options.get_string("output") == "json";
  const std::string name =
      node.version.has_value() ? node.name + ".v" + node.version.to_str() : node.name;
  std::string output_text = text;
  if (json) {
    Dict document = is_inline ? Dict{} : Dict{{"node", name}};
    document.set_value(result_format.json_key, value);
    output_text = to_json(std::move(document), {.indent = 2});
  } else if (!options.get_bool("quiet")) {
    output_text = fmt::format("{} {}{}\n{}", result_format.verb,
                              is_inline ? "inline node" : "node '" + name + "'",
                              result_format.heading_suffix, text);
  }
  // A preview is a human-readable table, whereas compiled SQL may be piped to a program.
  const auto print = result_format.event == "CompiledNode" ? print_data : print_result;
  print(std::move(output_text), result_format.event,
        {{"node_name", name},
         {result_format.data_key, json && !value.is_string() ? to_json(value) : text},
         {"is_inline", is_inline},
         {"output_format", options.get_value("output")},
         {"unique_id", node.unique_id}});
}

}  // namespace drumlin
