#include "materialization/version_pointer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "materialization/materialize.h"
#include "materialization/phases.h"
#include "project/config_defaults.h"
#include "project/node_document.h"
#include "project/settings.h"
#include "state/records.h"
#include "state/snapshots.h"

namespace drumlin {
namespace {

constexpr const char* rename_hint =
    "set another `alias` under `latest_version_pointer`, or set its `enabled` to false";

/// Returns a key that is equal for two names of one relation.
std::string get_relation_key(const Dialect& dialect, const Relation& relation) {
  const auto normalize_name = [&](const std::string& name, bool is_quoted) {
    if (!dialect.get_capabilities().case_sensitive_names) {
      return to_lower(name);
    }
    const std::string_view truncated =
        truncate_name(name, dialect.get_capabilities().max_relation_name_bytes);
    return is_quoted ? std::string(truncated) : dialect.fold_identifier(truncated);
  };
  return fmt::format("{}\n{}\n{}", normalize_name(relation.database, relation.quoted.database),
                     normalize_name(relation.schema, relation.quoted.schema),
                     normalize_name(relation.identifier, relation.quoted.identifier));
}

/// Returns the unique ids of the nodes that use each relation, by relation key. A model with a
/// pointer is listed under both of its names.
StringMap<std::vector<std::string>> index_relation_owners(const RunScope& scope,
                                                          const Dialect& dialect) {
  StringMap<std::vector<std::string>> owners;
  const auto add_owner = [&](const Relation& relation, const Node& node) {
    owners[get_relation_key(dialect, relation)].push_back(node.unique_id);
  };
  for (const Node& node : scope.manifest.get_nodes()) {
    if (node.has_relation() || node.type == ResourceType::Test ||
        node.type == ResourceType::Source) {
      add_owner(node.relation, node);
    }
    if (const std::optional<Relation> pointer = find_pointer_relation(scope.project, node)) {
      add_owner(*pointer, node);
    }
  }
  return owners;
}

void reject_name_collision(const RunScope& scope, Session& session, const Node& node,
                           const Relation& pointer, bool replaces_table) {
  const Dialect& dialect = session.get_dialect();
  const std::string key = get_relation_key(dialect, pointer);
  if (key == get_relation_key(dialect, node.relation)) {
    throw Error(fmt::format("Cannot create latest version pointer: the latest version of '{}' is "
                            "already aliased to '{}'",
                            node.name, pointer.identifier))
        .with_hint(rename_hint);
  }
  const auto& owners = scope.run_context->relation_owners.get_or_compute(
      [&] { return index_relation_owners(scope, dialect); });
  const auto found = owners.find(key);
  if (found == owners.end()) {
    return;
  }
  for (const std::string& id : found->second) {
    // A source may be declared on the pointer view itself.
    if (id != node.unique_id && (replaces_table || !id.starts_with("source."))) {
      throw Error(fmt::format("Cannot create latest version pointer: {} belongs to {}",
                              pointer.get_label(), id))
          .with_hint(rename_hint);
    }
  }
}

/// Whether `table` may hold rows that rebuilding the model would not reproduce.
bool may_store_history(NodeRun& run, const Relation& table) {
  Session& session = run.session;
  // dbt keeps no records, so its snapshots are identified by their columns, and its incremental
  // tables by the model's versions.
  const Columns columns = session.get_columns(table);
  const auto is_snapshot_column = [&](const char* name) {
    return find_column(columns, name) != nullptr;
  };
  const auto is_incremental_version = [&](const Node& node) {
    return node.type == ResourceType::Model && node.name == run.node.name &&
           node.package == run.node.package && node.get_materialization() == "incremental";
  };
  const auto has_record = [&](const char* kind) {
    return !read_records(session, table, kind).empty();
  };
  return find_snapshot_id_column(run.scope, session, table) ||
         std::ranges::any_of(std::array{"dbt_scd_id", "dbt_valid_from"}, is_snapshot_column) ||
         std::ranges::any_of(run.scope.manifest.get_nodes(), is_incremental_version) ||
         std::ranges::any_of(std::array{"run", "batch", "loaded_file"}, has_record);
}

Node make_pointer_node(const Node& model, const Relation& pointer) {
  Node node = model;
  node.unique_id += "__latest_version_pointer";
  node.relation = pointer;
  node.raw_code = "select * from " + model.relation.render_name();
  node.code.reset();
  node.config.set_value("materialized", "view");
  node.config.set_value("pre-hook", List());
  node.config.set_value("post-hook", List());
  node.config.set_value("persist_docs", Dict());
  node.config.set_value("contract", get_default_config(ResourceType::Model).get_value("contract"));
  return node;
}

void replace_pointer_view(NodeRun& run) {
  Transaction transaction(run.session);
  const std::optional<Relation> existing =
      find_replaceable_relation(run.scope, run.session, run.node);
  replace_view(run, existing, run.node.raw_code);
  apply_grants_and_docs(run, RelationKind::View, existing);
  transaction.commit_transaction();
}

}  // namespace

std::optional<Relation> find_pointer_relation(const Project& project, const Node& node) {
  if (!node.version.has_value() || !node.has_relation() ||
      node.version.to_str() != node.latest_version.to_str()) {
    return std::nullopt;
  }
  const VersionPointerConfig& setting = node.config.get_parsed().version_pointer;
  if (!setting.is_enabled.value_or(project.get_flag("latest_version_pointer_enabled_by_default"))) {
    return std::nullopt;
  }
  const Value alias = setting.alias ? Value(trim_whitespace(*setting.alias)) : Value::make_none();
  const std::string name = NodeContext(project, node, nullptr)
                               .call_macro("generate_latest_version_pointer_alias",
                                           {.positional = {alias, make_node_document(node)}})
                               .to_str();
  if (trim_whitespace(name).empty()) {
    throw Error(
        fmt::format("generate_latest_version_pointer_alias gave no name for {}", node.unique_id));
  }
  return node.relation.with_identifier(std::string(trim_whitespace(name)));
}

void validate_pointer(NodeRun& run, const Relation& pointer) {
  const std::optional<Relation> existing = run.session.find_relation(pointer);
  const bool replaces_table = existing && existing->kind != RelationKind::View;
  reject_name_collision(run.scope, run.session, run.node, pointer, replaces_table);
  if (replaces_table && may_store_history(run, *existing) && run.session.has_rows(*existing)) {
    throw Error(fmt::format("Cannot create latest version pointer: the table {} may hold history "
                            "that a rebuild would not reproduce",
                            existing->get_label()))
        .with_hint(fmt::format("rename or drop that table, or {}", rename_hint));
  }
}

void create_pointer(NodeRun& run, const Relation& pointer) {
  const Node node = make_pointer_node(run.node, pointer);
  NodeRun pointer_run(run.scope, node, run.session);
  const MacroEntry* macro = run.scope.project.macros.find_materialization(node.package, "view");
  std::optional<Relation> existing;
  run.session.release_locks();  // The model has committed.
  run_with_conflict_retry(pointer_run, [&] {
    validate_pointer(run, pointer);  // A hook or another run may have created a table since.
    existing = run.session.find_relation(pointer);
    if (macro == nullptr) {
      replace_pointer_view(pointer_run);
      return;
    }
    NodeContext& context = pointer_run.context;
    context.define_global("sql", node.raw_code);
    context.define_global("compiled_code", node.raw_code);
    context.set_model_field("compiled_code", node.raw_code);
    context.set_builtin_materialization_handler(
        [&](std::string_view) { replace_pointer_view(pointer_run); });
    context.call_macro(*macro, {});
  });
  if (existing && existing->kind != RelationKind::View) {
    run.outcome.notes.push_back(
        fmt::format("replaced the table {} with a view of this version", existing->get_label()));
  }
}

}  // namespace drumlin
