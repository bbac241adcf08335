#include "compiler/python_model.h"

#include <fmt/format.h>

#include <algorithm>

#include "adapter/python_runner.h"
#include "compiler/compile_node.h"
#include "value/json.h"
#include "value/operations.h"

namespace drumlin {
namespace {

// clang-format off
constexpr char dbt_object_source[] = {
#embed "python/dbt_object.py"
, 0};
// clang-format on

/// Returns the relation without the filters of `--empty` and `--sample`, as dbt does. An ephemeral
/// model becomes a parenthesized query.
std::string resolve_ref(NodeRun& run, const RefCall& call) {
  Arguments arguments;
  if (!call.package.empty()) {
    arguments.positional.emplace_back(call.package);
  }
  arguments.positional.emplace_back(call.name);
  if (call.version.has_value()) {
    arguments.named.emplace_back("v", call.version);
  }
  // A project's override of `ref` may return a string.
  const Value relation = call_value(run.context.lookup_name("ref"), arguments);
  std::string name =
      (relation.is_string() ? relation : call_method(relation, "render", {})).to_str();
  for (const Node* parent : run.context.get_ephemeral_parents()) {
    if (get_ephemeral_cte_name(*parent) == name) {
      return fmt::format("({}\n)", inline_ephemeral_models(run.scope, run.session,
                                                           "select * from " + name, {&parent, 1}));
    }
  }
  return name;
}

Dict resolve_refs(NodeRun& run) {
  Dict refs;
  for (const RefCall& call : run.node.refs) {
    const std::string key =
        fmt::format("{}{}{}", call.package.empty() ? "" : call.package + ".", call.name,
                    call.version.has_value() ? ".v" + call.version.to_str() : "");
    refs.set_value(key, resolve_ref(run, call));
  }
  return refs;
}

Dict resolve_sources(NodeRun& run) {
  Dict sources;
  for (const SourceCall& call : run.node.sources) {
    const Value relation =
        call_value(run.context.lookup_name("source"), {.positional = {call.source, call.table}});
    sources.set_value(call.source + "." + call.table, relation.to_str());
  }
  return sources;
}

/// Returns the entries of `settings` whose keys are in the list `keys`.
Dict select_settings(const Dict& settings, const Value& keys) {
  Dict selected;
  for (const auto& [key, value] : settings) {
    if (keys.is_list() && std::ranges::contains(keys.as_list(), key)) {
      selected.set_value(key.to_str(), value);
    }
  }
  return selected;
}

}  // namespace

bool is_python_model(const Node& node) {
  return node.type == ResourceType::Model && node.language == "python";
}

void reject_python_model(const Node& node, std::string_view command) {
  if (is_python_model(node)) {
    throw Error(fmt::format("{} is a Python model, which `{}` does not run", node.name, command))
        .with_hint(fmt::format("exclude it with `--exclude {}`", node.name));
  }
}

std::string render_python_model(NodeRun& run) {
  const Config& config = run.node.config;
  const Relation& relation = run.node.relation;
  const Value& meta = config.get_value("meta");
  const Dict context{
      {"ref", resolve_refs(run)},
      {"source", resolve_sources(run)},
      {"config", select_settings(config.get_settings(), config.get_value("config_keys_used"))},
      {"meta", select_settings(meta.is_dict() ? meta.as_dict() : Dict(),
                               config.get_value("meta_keys_used"))},
      {"this", Dict{{"database", relation.database},
                    {"schema", relation.schema},
                    {"identifier", relation.identifier},
                    {"name", relation.render_name()}}},
      {"is_incremental", run.context.is_incremental()}};
  return fmt::format("{}\n\n\n{}\n\n_DBT_CONTEXT = __import__(\"json\").loads({})\n",
                     run.node.raw_code, dbt_object_source, to_json(to_json(context)));
}

void prepare_python_model(NodeRun& run) {
  if (run.session.get_warehouse().get_python_runner() == nullptr) {
    throw Error(fmt::format("{} is a Python model, which this target cannot run", run.node.name))
        .with_hint("Python models need a Snowflake target, or a DuckDB one without `dialect`");
  }
  const std::string_view materialization = run.node.get_materialization();
  const bool is_overridden =
      run.scope.project.macros.find_materialization(run.node.package, materialization) != nullptr;
  // `external` receives its query before its pre-hooks run.
  const bool is_supported = materialization == "table" ||
                            (materialization == "external" && run.get_config().pre_hooks.empty()) ||
                            (materialization == "incremental" &&
                             run.node.config.get_value("incremental_strategy") != "microbatch");
  if (is_overridden || !is_supported) {
    throw Error(fmt::format("{} is a Python model, which this `{}` materialization cannot build",
                            run.node.name, materialization))
        .with_hint(
            "use the built-in `table`, `incremental` without microbatch, or `external` "
            "without pre-hooks");
  }
  run.session.get_transaction().record_writes();
}

std::string run_python_model(NodeRun& run) {
  const Package& package = *run.scope.project.find_package(run.node.package);
  return run.session.get_warehouse().get_python_runner()->run_model(
      run.session, {.code = *run.outcome.compiled_code,
                    .path = package.root / run.node.original_file_path,
                    .relation = run.node.relation,
                    .config = run.node.config});
}

}  // namespace drumlin
