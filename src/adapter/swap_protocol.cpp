#include "adapter/swap_protocol.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "adapter/session.h"
#include "adapter/shadow_table.h"
#include "adapter/staging_name.h"
#include "common/error.h"
#include "sql/lexer.h"
#include "sql/statement.h"

namespace drumlin {
namespace {

/// A temporary table cannot be swapped, but it can be replaced by a query that reads it.
void retype_temporary_table(Session& session, const Relation& table, const Columns& retyped) {
  std::vector<std::string> values;
  for (const Column& column : session.get_columns(table)) {
    const Column* retyped_column = find_column(retyped, column.name);
    values.push_back(
        retyped_column == nullptr
            ? column.get_quoted_name()
            : fmt::format("{} as {}",
                          session.get_dialect().render_exact_cast(
                              column.get_quoted_name(), column.type, retyped_column->type),
                          column.get_quoted_name()));
  }
  session.apply_step(CreateTable{
      .table = table,
      .query = fmt::format("select {} from {}", join_strings(values, ", "), table.render_name()),
      .temporary = true,
      .replace = true});
}

class SwapProtocol final : public WriteProtocol {
 public:
  explicit SwapProtocol(Session& session) : WriteProtocol(session), shadow_table_(session) {}

  /// Staging a batch would commit, so `prepare_step` opens the transaction later.
  void begin_writes() override {}

  void commit_writes() override {
    commit_rows();
    for (const Step& step : std::exchange(deferred_steps_, {})) {
      run_with_conflict_check(ConflictCheck::Skipped, [&] { get_session().apply_step(step); });
    }
  }

  void rollback_writes() noexcept override {
    deferred_steps_.clear();
    has_pending_token_swap_ = false;
    rollback_transaction();
  }

  void prepare_step(const Step& step) override {
    const Relation* written = get_written_table(step);
    if (written == nullptr) {
      commit_rows();  // The DDL would commit them without swapping the token.
    } else if (!is_internal_table(*written) && !get_session().is_temporary(*written)) {
      begin_transaction();
      has_pending_token_swap_ = true;
    }
  }

  void prepare_custom_write(std::string_view sql) override {
    begin_transaction();
    has_pending_token_swap_ = !may_end_transaction(sql);
    if (ConflictDetector* detector = get_detector();
        detector != nullptr && !has_pending_token_swap_) {
      detector->swap_token_before_commit();
    }
  }

  void end_node() noexcept override { shadow_table_.discard_table(); }

  /// Hooks and grants may be DDL, so they cannot share the transaction of the rows.
  void run_node_write(const NodeWrite& write) override {
    try {
      write.build();
      write.run_audit();
      commit_writes();
    } catch (const Error&) {
      write.on_ddl_retained();
      throw;
    }
    try {
      write.finalize();
    } catch (Error& error) {
      error.message += "\nThe node's rows were committed before this, and remain.";
      throw;
    }
  }

  void run_with_conflict_retry(const std::function<void()>& attempt,
                               const std::function<void()>& on_conflict) override {
    while (true) {
      try {
        attempt();
        return;
      } catch (const WriteConflictError&) {
        rollback_writes();
        get_session().release_locks();
        on_conflict();
      }
    }
  }

  void run_with_conflict_check(ConflictCheck conflict_check,
                               const std::function<void()>& change) override {
    get_session().check_cancellation();
    commit_rows();
    if (ConflictDetector* detector = get_detector()) {
      detector->run_with_conflict_check(conflict_check, change);
    } else {
      change();
    }
  }

  std::int64_t create_table(const CreateTable& step,
                            const std::function<void()>& before_publish) override {
    std::int64_t row_count = 0;
    build_and_swap_table(step.table, std::nullopt, ConflictCheck::Required,
                         [&](const Relation& staging_table) {
                           CreateTable staging_step = step;
                           staging_step.table = staging_table;
                           row_count = get_session().create_table(staging_step);
                           before_publish();
                         });
    return row_count;
  }

  bool must_stage_query(const TableReplacement& /*replacement*/) const override { return false; }

  /// `existing` is dropped only after the new table is built, verified and audited.
  std::int64_t replace_table(TableReplacement replacement) override {
    Session& session = get_session();
    const std::optional<Relation>& existing = replacement.existing;
    CreateTable& step = replacement.step;
    const Relation table = step.table;
    const bool was_table = existing && existing->kind == RelationKind::Table;
    step.replace = true;
    std::int64_t row_count = 0;
    const auto create = [&](const Relation& name) {
      step.table = name;
      if (replacement.create_with_macro) {
        row_count = replacement.create_with_macro(step);
      } else if (replacement.needs_row_count) {
        row_count = session.create_table(step);
      } else {
        session.apply_step(step);
      }
      if (replacement.verify) {
        replacement.verify(name, row_count);
      }
      if (replacement.run_audit) {
        shadow_table_.create_as_clone(table, name);
        replacement.run_audit();
        drop_clone(table);
      }
    };
    if (!session.has_locks() && !replacement.verify && !replacement.run_audit &&
        (was_table || !existing)) {
      create(table);  // A single statement replaces the table atomically.
    } else {
      step.replaced_table = was_table ? existing : std::nullopt;
      build_and_swap_table(table, existing,
                           was_table && replacement.is_full_refresh ? ConflictCheck::Skipped
                                                                    : ConflictCheck::Required,
                           create);
    }
    return row_count;
  }

  void replace_view(const ViewReplacement& replacement) override {
    const std::optional<Relation>& existing = replacement.existing;
    if (!existing || existing->kind == RelationKind::View) {
      replacement.create_view();
      return;
    }
    // Detects an error in the query before the table is dropped.
    get_session().describe_query(replacement.query);
    get_session().preserve_dependents(*existing, [&] {
      replacement.drop_relation(*existing);
      replacement.create_view();
    });
  }

  /// A stored column is dropped only after the node's rows are committed.
  void change_columns(const Relation& table, const Columns& stored,
                      std::span<const Step> steps) override {
    Session& session = get_session();
    if (session.get_transaction().has_commit_guard() && !steps.empty() &&
        !session.is_temporary(table)) {
      shadow_table_.create_as_clone(table, table);  // See `write_with_audit`.
    }
    const bool is_temporary = session.is_temporary(table);
    std::vector<Step> alterations;
    std::vector<Step> drops;
    Columns retyped;
    for (const Step& step : steps) {
      const auto* retype = std::get_if<RetypeColumn>(&step);
      if (retype != nullptr &&
          !session.get_dialect().can_alter_column_type(
              find_column(stored, retype->column.name)->type, retype->column.type)) {
        retyped.push_back(retype->column);
      } else if (!is_temporary && std::holds_alternative<DropColumn>(step)) {
        drops.push_back(step);
      } else {
        alterations.push_back(step);
      }
    }
    const auto apply_alterations = [&] {
      for (const Step& step : alterations) {
        session.apply_step(step);
      }
    };
    if (is_temporary || alterations.empty()) {
      apply_alterations();
    } else {
      run_with_conflict_check(ConflictCheck::Required, apply_alterations);
    }

    if (!retyped.empty() && is_temporary) {
      retype_temporary_table(session, table, retyped);
    } else if (!retyped.empty()) {
      build_and_swap_table(
          table, table.with_kind(RelationKind::Table), ConflictCheck::Required,
          [&](const Relation& staging_table) {
            session.execute_sql(
                session.get_catalog().render_retyped_copy(table, staging_table, retyped), 0);
          });
    }
    deferred_steps_.append_range(drops);
  }

  /// Ends a pre-hook's open transaction, which staging the batch would commit.
  void prepare_audit() override { commit_writes(); }

  /// If the write or the tests need DDL, the write is first applied to a clone, which is audited.
  void write_with_audit(const AuditedWrite& write) override {
    if (write.audit_executes_ddl) {
      shadow_table_.create_as_clone(write.table, write.table);
    }
    try {
      write.write();  // `change_columns` redirects the write to a clone if any column changes.
      if (!get_session().is_temporary(write.table)) {
        return;
      }
      write.run_audit();
    } catch (const Error&) {
      write.discard_notes();
      throw;
    }
    drop_clone(write.table);
    write.discard_notes();
    write.write();
  }

  ShadowTable* get_shadow_table() override { return &shadow_table_; }

  bool rolls_back_column_changes() const override { return false; }
  bool has_exclusive_locks() const override { return false; }

 protected:
  bool may_commit_implicitly(std::string_view statement) const override {
    return classify_statement(statement, get_session().get_dialect().get_lexical_rules())
        .may_commit_implicitly();
  }

 private:
  /// Null for a read-only connection, which cannot write a stored table.
  ConflictDetector* get_detector() const {
    return get_session().get_connection().get_conflict_detector();
  }

  void commit_rows() {
    commit_transaction([&] {
      if (std::exchange(has_pending_token_swap_, false)) {
        get_session().check_cancellation();
        if (ConflictDetector* detector = get_detector()) {
          detector->compare_and_swap_token();
        }
      }
    });
  }

  void drop_clone(const Relation& table) {
    rollback_writes();
    get_session().apply_step(DropRelation{.relation = shadow_table_.unshadow_table(table)});
  }

  void drop_staging_table(const Relation& table) noexcept {
    rollback_writes();
    drop_table_unconditionally(table);
  }

  /// Calls `build` to create a staging table, then swaps it with `existing` under the name `table`.
  /// The staging table is removed on success and on failure.
  void build_and_swap_table(const Relation& table, const std::optional<Relation>& existing,
                            ConflictCheck conflict_check,
                            const std::function<void(const Relation& staging_table)>& build) {
    Session& session = get_session();
    // Another run may be building the same table.
    const Relation staging_table =
        table
            .with_identifier(make_staging_table_name(
                table.identifier, session.get_dialect().get_capabilities().max_relation_name_bytes))
            .with_kind(RelationKind::Table);
    const bool should_swap = existing && existing->kind == RelationKind::Table;
    try {
      build(staging_table);
      run_with_conflict_check(conflict_check, [&] {
        if (should_swap) {
          session.apply_step(SwapTables{.table = table, .other = staging_table});
          return;
        }
        if (existing) {
          session.apply_step(DropRelation{.relation = *existing});
        }
        session.apply_step(RenameRelation{.from = staging_table, .to = table});
      });
    } catch (const std::exception&) {
      drop_staging_table(staging_table);
      throw;
    }
    if (should_swap) {
      drop_staging_table(staging_table);
    }
  }

  ShadowTable shadow_table_;
  std::vector<Step> deferred_steps_;  ///< Irreversible, so applied after the rows are committed.
  bool has_pending_token_swap_ = false;
};

}  // namespace

std::unique_ptr<WriteProtocol> make_swap_protocol(Session& session) {
  return std::make_unique<SwapProtocol>(session);
}

}  // namespace drumlin
