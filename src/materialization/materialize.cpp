#include "materialization/materialize.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/log.h"
#include "compiler/compile_node.h"
#include "compiler/compiled_query.h"
#include "compiler/python_model.h"
#include "context/template_values.h"
#include "materialization/clone_view.h"
#include "materialization/foreign_keys.h"
#include "materialization/incremental.h"
#include "materialization/inherited_rows.h"
#include "materialization/logic_tracking.h"
#include "materialization/observed_state.h"
#include "materialization/overrides.h"
#include "materialization/phases.h"
#include "materialization/reuse.h"
#include "materialization/seed.h"
#include "materialization/snapshot.h"
#include "materialization/table_model.h"
#include "materialization/version_pointer.h"
#include "state/record_compaction.h"
#include "state/runs.h"
#include "state/tombstones.h"
#include "testing/test_runners.h"
#include "testing/test_support.h"
#include "value/operations.h"

namespace drumlin {
namespace {

void materialize_view(NodeRun& run) {
  const CompiledQuery compiled(run);
  NodeRefresh refresh(run, get_tracked_query(run, compiled));
  if (try_reuse_relation(run, refresh)) {
    return;
  }
  run_with_hooks(run, RelationKind::View, [&] {
    const NodePlan plan = prepare_build(run, {.materialization = "view"});
    replace_view(run, plan.stored, compiled.translate_query());
    refresh.record_rebuild();
  });
  refresh.save_state();
}

using Materialization = void (*)(NodeRun&);

Materialization find_native_materialization(std::string_view name) {
  static const std::map<std::string_view, Materialization> natives = {
      {"view", materialize_view},
      {"table", materialize_table},
      {"incremental", materialize_incremental},
      {"snapshot", materialize_snapshot},
      {"seed", materialize_seed}};
  const auto found = natives.find(name);
  return found == natives.end() ? nullptr : found->second;
}

void run_native_materialization(NodeRun& run, Materialization native) {
  if (run.node.type == ResourceType::Model) {
    reject_swap_overrides(run);
  }
  inherit_stored_rows(run);
  const MacroEntry* tag_override = run.find_macro_override("set_query_tag");
  if (tag_override == nullptr) {
    native(run);
    return;
  }
  // The macro sets a session tag, which a per-statement tag would override.
  Config untagged = run.node.config;
  untagged.set_value("query_tag", Value::make_none());
  run.session.get_connection().apply_node_config(untagged);
  const Value previous_tag = run.context.call_macro(*tag_override, {});
  native(run);
  run.context.call_macro("unset_query_tag", {.positional = {previous_tag}});
}

const MacroEntry& find_builtin_macro(const Project& project, std::string_view name) {
  for (const std::string_view adapter :
       {std::string_view(project.target.type), std::string_view("default")}) {
    if (const MacroEntry* macro = project.macros.find_in_package(
            builtin_package, fmt::format("materialization_{}_{}", name, adapter))) {
      return *macro;
    }
  }
  const std::vector<std::string> common_names = {"view", "table", "incremental", "ephemeral"};
  const std::optional<std::string> suggestion = find_closest_match(name, common_names);
  throw Error(
      fmt::format("No materialization '{}' was found for adapter {}", name, project.target.type))
      .with_kind(ErrorKind::Compilation)
      .with_hint(suggestion ? fmt::format("did you mean '{}'?", *suggestion)
                            : "define it in a macro, or choose another");
}

void run_materialization_macro(NodeRun& run, const MacroEntry& macro) {
  std::optional<CompiledQuery> compiled;
  if (run.node.type != ResourceType::Seed) {
    compiled.emplace(run);
  }
  if (run.node.type == ResourceType::Model || run.node.type == ResourceType::Seed) {
    prepare_build(run, {.materialization = run.node.get_materialization(),
                        .is_overridden = !macro.is_builtin()});
  }
  run.context.set_builtin_materialization_handler([&](std::string_view name) {
    const Materialization native = find_native_materialization(name);
    if (native == nullptr) {
      throw Error(fmt::format("the built-in '{}' materialization cannot build this node", name));
    }
    run_native_materialization(run, native);
  });
  if (is_python_model(run.node)) {
    run.context.define_global("compiled_code", compiled->translate_query());
  }
  const bool rebuilds = is_full_rebuild(run);
  try {
    run.context.call_macro(macro, {});
  } catch (const Error& error) {
    if (error.code == ErrorCode::UntranslatableSql && compiled && run.node.has_relation()) {
      compiled->translate_query();  // If the query is the cause, this throws with the user's line.
    }
    throw;
  }
  if (rebuilds) {
    record_rebuild(run.scope, run.session, run.node);
  }
  if (const Value main = run.context.get_stored_result("main"); main.has_value()) {
    const Value response = resolve_attribute(main, "response");
    run.outcome.message = response.to_str();
    if (const Value rows = resolve_attribute(response, "rows_affected"); rows.is_int()) {
      run.outcome.rows_affected = rows.as_int();
    }
  }
}

void write_applied_steps(const Project& project, Session& session, const Node& node) {
  if (const std::string sql = session.take_applied_sql(); !sql.empty()) {
    write_run_file(project, node, sql);
  }
}

bool needs_records(const Node& node) {
  return node.type == ResourceType::Source || node.type == ResourceType::Snapshot ||
         node.get_materialization() == "incremental";
}

bool needs_schema(const Node& node, const Invocation& invocation) {
  return node.has_relation() || node.type == ResourceType::Source ||
         node.type == ResourceType::Function ||
         (node.type == ResourceType::Test && should_store_failures(node, invocation));
}

void reject_long_name(const Dialect& dialect, const std::string& name) {
  const std::size_t max_length = dialect.get_capabilities().max_relation_name_bytes;
  if (name.size() > max_length) {
    throw Error(fmt::format("Relation name '{}' is longer than {} characters, counted in bytes",
                            name, max_length))
        .with_hint("the warehouse would truncate it; choose a shorter name or alias");
  }
}

/// A long schema name is usable, because the warehouse truncates it consistently.
void warn_about_long_schema_name(const Dialect& dialect, const std::string& name) {
  if (const std::size_t max_length = dialect.get_capabilities().max_relation_name_bytes;
      name.size() > max_length) {
    emit_event(
        {.level = Level::Warn,
         .message = fmt::format(
             "The schema {} is stored under its first {} bytes, which another schema may share",
             name, max_length)});
  }
}

void create_schema(NodeRun run, const Relation& schema) {
  if (const MacroEntry* override_macro = run.find_macro_override("create_schema")) {
    run.context.call_macro(*override_macro, {.positional = {make_relation_value(schema)}});
    run.session.get_protocol().commit_writes();
  } else {
    run.session.apply_step(CreateSchema{.schema = schema});
  }
}

bool is_clonable(Session& session, const Relation& source) {
  return session.get_dialect().get_capabilities().clones_tables &&
         session.find_relation(source).value_or(Relation()).kind == RelationKind::Table;
}

void clone_table(NodeRun& run, const Relation& source) {
  Session& session = run.session;
  const std::optional<Relation> existing =
      find_replaceable_relation(run.scope, run.session, run.node);
  const Relation table = run.node.relation.with_kind(RelationKind::Table);
  session.get_protocol().run_with_conflict_check(ConflictCheck::Skipped, [&] {
    if (existing && existing->kind != RelationKind::Table) {
      session.apply_step(DropRelation{.relation = *existing});
    }
    session.apply_step(
        CloneTable{.table = table, .source = source, .settings = run.node.config.get_settings()});
    if (run.node.get_materialization() == "incremental") {
      copy_tombstones(session, source, table);
    }
  });
  apply_grants_and_docs(run, RelationKind::Table, table);
}

}  // namespace

void prepare_warehouse(const RunScope& scope, Session& session,
                       std::span<const Node* const> nodes) {
  struct SchemaRequirement {
    const Node* node = nullptr;
    bool needs_records_table = false;
  };
  std::map<std::string, SchemaRequirement> schemas;
  for (const Node* node : nodes) {
    if (needs_schema(*node, scope.project.invocation)) {
      SchemaRequirement& requirement = schemas[node->relation.with_identifier("").render_name()];
      requirement = {
          .node = node,
          .needs_records_table = requirement.needs_records_table || needs_records(*node)};
    }
  }
  StringMap<std::vector<std::string>> existing;
  for (const auto& [name, requirement] : schemas) {
    const Relation schema = requirement.node->relation.with_identifier("");
    auto [known, is_new] = existing.try_emplace(schema.database);
    if (is_new) {
      known->second = session.get_catalog().list_schemas(schema);
    }
    // Creating a schema requires a privilege that using one does not.
    const std::string stored_name =
        schema.quoted.schema ? schema.schema : session.get_dialect().fold_identifier(schema.schema);
    const bool ignores_case = !session.get_dialect().get_capabilities().case_sensitive_names;
    if (std::ranges::none_of(known->second, [&](const std::string& existing_name) {
          return ignores_case ? equals_ignoring_case(existing_name, stored_name)
                              : existing_name == stored_name;
        })) {
      warn_about_long_schema_name(session.get_dialect(), schema.schema);
      session.lock_relation(schema);
      create_schema(NodeRun(scope, *requirement.node, session), schema);
    }
    if (requirement.needs_records_table && scope.project.invocation.command != "clone") {
      if (has_records_table(session, schema)) {
        compact_records(session, schema);
      } else {
        create_records_table(session, schema);
      }
    }
    session.release_locks();
  }
}

void lock_node_relation(Session& session, const Node& node) {
  const Dialect& dialect = session.get_dialect();
  reject_long_name(dialect, node.relation.identifier);
  if (needs_records(node) || dialect.get_capabilities().locks_every_node) {
    session.lock_relation(node.relation);
  }
}

void run_with_conflict_retry(NodeRun& run, const std::function<void()>& action) {
  bool was_retried = false;
  run.session.get_protocol().run_with_conflict_retry(
      [&] {
        lock_node_relation(run.session, run.node);
        action();
      },
      [&] {
        was_retried = true;
        run.session.take_applied_sql();
        run.context.set_incremental(std::nullopt);
        run.outcome = {};
      });
  if (was_retried) {
    run.outcome.notes.emplace_back("retried, because another run wrote the table first");
  }
}

void materialize_node(NodeRun& run) {
  const std::unique_lock foreign_key_lock =
      lock_foreign_key_builds(run.scope, run.session, run.node);
  const std::string_view name = run.node.get_materialization();
  const MacroEntry* override_macro =
      run.scope.project.macros.find_materialization(run.node.package, name);
  const Materialization native =
      override_macro == nullptr ? find_native_materialization(name) : nullptr;
  const std::optional<Relation> pointer = find_pointer_relation(run.scope.project, run.node);
  if (pointer) {
    validate_pointer(run, *pointer);
  }
  try {
    run_with_conflict_retry(run, [&] {
      if (native != nullptr) {
        run_native_materialization(run, native);
      } else {
        run_materialization_macro(run, override_macro != nullptr
                                           ? *override_macro
                                           : find_builtin_macro(run.scope.project, name));
      }
    });
  } catch (Error& error) {
    locate_in_compiled_sql(run, run.session.get_failed_statement(), error);
    if (run.session.get_protocol().rolls_back_column_changes() && !run.outcome.batches) {
      run.outcome.notes.clear();  // The changes that they describe were rolled back.
    }
    write_applied_steps(run.scope.project, run.session, run.node);
    throw;
  }
  write_applied_steps(run.scope.project, run.session, run.node);
  if (run.outcome.refresh == RefreshKind::None) {
    run.outcome.refresh = RefreshKind::Full;
  }
  report_staleness(run);
  if (pointer && run.outcome.status == Status::Success) {
    try {
      create_pointer(run, *pointer);
    } catch (Error& error) {
      error.message += "\nThe model was committed before its latest version pointer failed.";
      throw;
    }
  }
}

bool is_committed_by(Session& session, const Node& node, std::string_view invocation_id,
                     Instant invocation_start) {
  lock_node_relation(session, node);  // The interrupted run's commit may still be in progress.
  if (node.get_materialization() != "incremental") {
    return false;
  }
  const std::optional<bool> is_committed =
      find_run_outcome(session, node.relation, invocation_id, invocation_start);
  if (!is_committed) {
    throw Error(fmt::format("outcome unknown: the stopped run may have written {}, and its record "
                            "may have been compacted since",
                            node.relation.get_label()))
        .with_hint(fmt::format("check the table, and run `drumlin run --select {}` if the rows are "
                               "missing",
                               node.name))
        .with_code(ErrorCode::OutcomeUnknown);
  }
  return *is_committed;
}

void clone_relation(NodeRun& run, const Relation& source) {
  lock_node_relation(run.session, run.node);
  const std::optional<Relation> existing = run.session.find_relation(run.node.relation);
  const bool is_snapshot_table =
      existing && existing->kind == RelationKind::Table && run.node.type == ResourceType::Snapshot;
  if (existing && source.render_name() == run.node.relation.render_name()) {
    run.outcome.message = "No-op";
    run.outcome.notes.push_back(
        fmt::format("skipping clone for relation {}, which is its own source", source.get_label()));
    return;
  }
  if (existing && (!run.get_invocation().full_refresh || is_snapshot_table)) {
    run.outcome.message =
        is_snapshot_table ? "No-op: a snapshot's table is never replaced" : "No-op";
    return;
  }
  Transaction transaction(run.session);
  if (is_clonable(run.session, source)) {
    clone_table(run, source);
  } else {
    replace_view(run, find_replaceable_relation(run.scope, run.session, run.node),
                 "select * from " + source.render_name());
    mark_clone_view(run, source);
  }
  transaction.commit_transaction();
  write_applied_steps(run.scope.project, run.session, run.node);
}

}  // namespace drumlin
