#include <algorithm>
#include <ranges>

#include "adapter/translation.h"
#include "common/text.h"
#include "context/template_values.h"
#include "materialization/audit.h"
#include "materialization/logic_tracking.h"
#include "materialization/phases.h"
#include "sql/lexer.h"

namespace drumlin {
namespace {

/// Executes `sql` unless it contains no statement.
void execute_if_not_empty(Session& session, const std::string& sql) {
  if (!split_statements(sql, get_source_lexical_rules(session)).empty()) {
    execute_source_sql(session, sql, 0);
  }
}

/// Whether `sql` only begins a transaction while one is open, or commits while none is. A post-hook
/// may do so to balance a pre-hook's `commit`, after which drumlin has opened its own transaction.
bool is_redundant_transaction_control(Session& session, std::string_view sql) {
  const std::string statement =
      to_lower(trim_whitespace(strip_terminator(sql, get_source_lexical_rules(session))));
  return session.is_in_transaction() ? statement == "begin" || statement == "begin transaction"
                                     : statement == "commit";
}

enum class HookPhase : std::uint8_t { Pre, Post };

void run_hooks(NodeRun& run, HookPhase phase, bool in_transaction) {
  const bool is_pre_hook = phase == HookPhase::Pre;
  const std::vector<Hook>& hooks =
      is_pre_hook ? run.get_config().pre_hooks : run.get_config().post_hooks;
  if (hooks.empty()) {
    return;
  }
  if (const MacroEntry* override_macro = run.find_macro_override("run_hooks")) {
    const Value& setting = run.node.config.get_value(is_pre_hook ? "pre-hook" : "post-hook");
    run.context.call_macro(*override_macro,
                           {.positional = {setting.make_deep_copy(), in_transaction}});
    return;
  }
  const bool autocommit = run.scope.project.target.visible.get_value("autocommit").is_truthy();
  Session& session = run.session;
  // After a hook executes `commit` or `begin`, the following hooks run in the resulting transaction
  // state.
  bool is_controlled_by_hooks = false;
  for (const Hook& hook : hooks) {
    if ((hook.in_transaction && !autocommit) != in_transaction) {
      continue;
    }
    const std::string sql = run.context.render_text(hook.sql);
    if (!is_controlled_by_hooks) {
      // A macro may have opened or ended a transaction while it rendered.
      in_transaction ? session.get_protocol().begin_writes()
                     : session.get_protocol().commit_writes();
    }
    if (!is_redundant_transaction_control(session, sql)) {
      execute_if_not_empty(session, sql);
    }
    is_controlled_by_hooks = session.is_in_transaction() != in_transaction;
  }
}

/// For a failure that only added and widened columns survive. Removes the other notes from
/// `first_index` on.
void keep_ddl_notes(Notes& notes, std::size_t first_index) {
  for (Note& note : notes | std::views::drop(first_index)) {
    note.text = note.describes_ddl ? note.text + ", and this warehouse cannot undo that" : "";
  }
  std::erase_if(notes, [](const Note& note) { return note.text.empty(); });
}

}  // namespace

void apply_grants_and_docs(NodeRun& run, RelationKind kind,
                           const std::optional<Relation>& previous_relation) {
  const ModelConfig& config = run.get_config();
  const auto make_this_value = [&] {
    return make_relation_value(run.node.relation.with_kind(kind));
  };
  if (config.has_grants || run.find_macro_override("apply_grants") != nullptr) {
    const bool is_relation_kept =
        run.node.type == ResourceType::Snapshot ||
        run.outcome.refresh == RefreshKind::Incremental ||
        ((run.node.get_materialization() == "incremental" || run.node.type == ResourceType::Seed) &&
         !run.context.should_full_refresh());
    const Value revoke = run.context.call_macro(
        "should_revoke", {.positional = {previous_relation ? make_relation_value(*previous_relation)
                                                           : Value::make_none(),
                                         !is_relation_kept}});
    run.context.call_macro(
        "apply_grants",
        {.positional = {make_this_value(), run.node.config.get_value("grants").make_deep_copy(),
                        revoke}});
  }
  if (config.persists_docs || run.find_macro_override("persist_docs") != nullptr) {
    run.context.call_macro("persist_docs",
                           {.positional = {make_this_value(), run.context.lookup_name("model")}});
  }
}

void run_with_hooks(NodeRun& run, RelationKind kind, const std::function<void()>& build) {
  run_phases(run, kind, {}, build);
}

void run_phases(NodeRun& run, RelationKind kind, Phases phases,
                const std::function<void()>& build) {
  Session& session = run.session;
  if (phases.runs_pre_hooks) {
    run_hooks(run, HookPhase::Pre, false);
  }
  {
    Transaction transaction(session);
    const std::optional<Relation> previous_relation =
        run.get_config().has_grants ? session.find_relation(run.node.relation) : std::nullopt;
    if (phases.runs_pre_hooks) {
      run_hooks(run, HookPhase::Pre, true);
      session.get_protocol().begin_writes();
    }
    if (const std::optional<std::string>& header = run.get_config().sql_header) {
      execute_if_not_empty(session, *header);
    }
    const auto build_and_record = [&, is_rebuild = is_full_rebuild(run)] {
      build();
      if (is_rebuild) {
        record_rebuild(run.scope, run.session, run.node);
      }
    };
    const auto finalize = [&] {
      if (phases.runs_post_hooks) {
        apply_grants_and_docs(run, kind, previous_relation);
        run_hooks(run, HookPhase::Post, true);
      }
    };
    const AuditGuard audit_guard(run);
    const std::size_t note_count = run.outcome.notes.size();
    session.get_protocol().run_node_write(
        {.build = build_and_record,
         .finalize = finalize,
         .run_audit = [&] { audit_batch(run); },
         .on_rows_written = [&] { audit_guard.mark_batch_complete(); },
         .on_ddl_retained = [&] { keep_ddl_notes(run.outcome.notes, note_count); }});
    transaction.commit_transaction();
  }
  if (phases.runs_post_hooks) {
    try {
      run_hooks(run, HookPhase::Post, false);
      session.get_protocol().commit_writes();
    } catch (Error& error) {
      error.message +=
          "\nThis hook runs outside the transaction, so the node's rows were committed.";
      throw;
    }
  }
}

}  // namespace drumlin
