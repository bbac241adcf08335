#include "execution/project_hooks.h"

#include <algorithm>
#include <set>

#include "artifacts/run_results.h"
#include "compiler/compiled_query.h"
#include "reporting/progress.h"

namespace drumlin {

std::vector<const Node*> get_project_hooks(const Manifest& manifest, std::string_view kind) {
  std::vector<const Node*> hooks;
  for (const Node& node : manifest.get_nodes()) {
    if (node.type == ResourceType::Operation && std::ranges::contains(node.tags, kind)) {
      hooks.push_back(&node);
    }
  }
  std::ranges::stable_sort(hooks, {}, [&](const Node* hook) {
    const Value& index = hook->extra.get_value("index");
    return std::tuple(hook->package == manifest.get_root_package_name(),
                      std::string_view(hook->package), index.has_value() ? index.as_int() : 0);
  });
  return hooks;
}

Dict build_end_hook_context(const Invocation& invocation, std::span<const NodeResult> results,
                            const FreshnessMeasurements& measurements) {
  List values;
  std::set<std::string> schemas;
  std::set<std::pair<std::string, std::string>> qualified_schemas;
  for (const NodeResult& result : results) {
    const Node& node = *result.node;
    const Status status = result.get_status();
    if (node.type != ResourceType::Operation || status == Status::Error) {
      values.push_back(build_hook_result(invocation, result, measurements));
    }
    if (has_output_relation(node, invocation) && status != Status::Error &&
        status != Status::Fail && status != Status::Skipped) {
      schemas.insert(node.relation.schema);
      qualified_schemas.emplace(node.relation.database, node.relation.schema);
    }
  }
  List database_schemas;
  for (const auto& [database, schema] : qualified_schemas) {
    database_schemas.push_back(Value::make_tuple({database, schema}));
  }
  return {{"results", std::move(values)},
          {"schemas", List(schemas.begin(), schemas.end())},
          {"database_schemas", std::move(database_schemas)}};
}

void run_project_hook(NodeRun& run, const Dict& context_variables) {
  for (const auto& [name, value] : context_variables) {
    run.context.define_global(name.as_string(), value);
  }
  const CompiledQuery compiled(run);
  if (!trim_whitespace(compiled.get_source()).empty()) {
    compiled.execute_sql(compiled.get_source(), 0);
  }
  run.outcome.message = get_hook_name(run.node) + " passed";
}

}  // namespace drumlin
