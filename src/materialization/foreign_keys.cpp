#include "materialization/foreign_keys.h"

#include <fmt/format.h>

#include <algorithm>

#include "context/contract.h"

namespace drumlin {
namespace {

std::string get_lowercase_name(const Relation& relation) {
  return to_lower(relation.database + "." + relation.get_label());
}

bool declares_foreign_key(const Node& node) {
  const auto contains_foreign_key = [](const List& constraints) {
    return std::ranges::any_of(
        constraints, [](const Value& constraint) { return constraint["type"] == "foreign_key"; });
  };
  const Value& table_constraints = node.extra.get_value("constraints");
  return has_contract(node) &&
         ((table_constraints.is_list() && contains_foreign_key(table_constraints.as_list())) ||
          std::ranges::any_of(node.columns, contains_foreign_key, &ColumnInfo::constraints));
}

/// The catalog is read once per run. A foreign key that the run adds references a table that is
/// already built.
bool has_preexisting_foreign_key(const RunScope& scope, Session& session, const Node& node) {
  Warehouse& warehouse = session.get_warehouse();
  // A snapshot has no constraints and is never replaced, so it need not wait for the catalog.
  if (!warehouse.get_dialect().get_capabilities().foreign_keys_block_ddl ||
      node.type == ResourceType::Snapshot) {
    return false;
  }
  const std::set<std::string>& tables = scope.run_context->foreign_key_tables.get_or_compute([&] {
    std::set<std::string> names;
    for (const auto& [from, to] : warehouse.list_foreign_keys(session)) {
      names.insert({get_lowercase_name(from), get_lowercase_name(to)});
    }
    return names;
  });
  return tables.contains(get_lowercase_name(node.relation));
}

/// Returns the model that will rebuild `table` after `parent` is built. Throws if there is none.
const Node& get_rebuilding_model(const RunScope& scope, const Relation& table, const Node& parent) {
  const auto make_error = [&](std::string_view cause, std::string hint) {
    return Error(fmt::format("{} cannot be replaced while a foreign key of {} refers to it, and {}",
                             parent.relation.get_label(), table.get_label(), cause))
        .with_hint(std::move(hint));
  };
  const std::string name = get_lowercase_name(table);
  const std::deque<Node>& nodes = scope.manifest.get_nodes();
  const auto model = std::ranges::find_if(nodes, [&](const Node& node) {
    return node.type == ResourceType::Model &&
           equals_ignoring_case(node.relation.identifier, table.identifier) &&
           get_lowercase_name(node.relation) == name;
  });
  if (model == nodes.end()) {
    throw make_error("no model builds that table",
                     "drop that table, or recreate it without the foreign key");
  }
  if (!std::ranges::contains(scope.selected, model->unique_id)) {
    throw make_error("that model is not selected", fmt::format("select {} too", model->name));
  }
  if (!std::ranges::contains(model->depends_on_nodes, parent.unique_id)) {
    throw make_error("that model may be built first",
                     fmt::format("give the constraint as `to: ref('{}')`", parent.name));
  }
  const bool is_full_refresh =
      model->config.get_parsed().should_full_refresh(scope.project.invocation.full_refresh);
  if (model->get_materialization() == "incremental" && !is_full_refresh) {
    throw make_error("that model is incremental", "rebuild both with --full-refresh");
  }
  return *model;
}

void drop_constraints_recursively(NodeRun& run, const Node& parent, std::vector<ForeignKey>& keys) {
  const std::string name = get_lowercase_name(parent.relation);
  const auto refers_to_parent = [&](const ForeignKey& key) {
    return get_lowercase_name(key.to) == name;
  };
  for (auto key = std::ranges::find_if(keys, refers_to_parent); key != keys.end();
       key = std::ranges::find_if(keys, refers_to_parent)) {
    const Relation table = key->from;
    std::erase_if(keys, [&](const ForeignKey& other) {
      return other.from.render_name() == table.render_name();
    });
    drop_constraints_recursively(run, get_rebuilding_model(run.scope, table, parent), keys);
    run.session.apply_step(CreateTable{
        .table = table, .query = "select * from " + table.render_name(), .replace = true});
    run.outcome.notes.push_back(
        fmt::format("{} has no constraints until it is rebuilt", table.get_label()));
  }
}

}  // namespace

std::unique_lock<std::mutex> lock_foreign_key_builds(const RunScope& scope, Session& session,
                                                     const Node& node) {
  const bool needs_lock = has_preexisting_foreign_key(scope, session, node) ||
                          (session.get_dialect().get_capabilities().foreign_keys_block_ddl &&
                           declares_foreign_key(node));
  return needs_lock ? std::unique_lock(scope.run_context->foreign_key_build_mutex)
                    : std::unique_lock<std::mutex>();
}

void drop_referencing_constraints(NodeRun& run) {
  if (has_preexisting_foreign_key(run.scope, run.session, run.node)) {
    std::vector<ForeignKey> keys = run.session.get_warehouse().list_foreign_keys(run.session);
    drop_constraints_recursively(run, run.node, keys);
  }
}

}  // namespace drumlin
