#include "adapter/transactional_protocol.h"

#include <fmt/format.h>

#include "adapter/session.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

bool has_definition(const TableReplacement& replacement) {
  return !replacement.step.definition.columns.empty();
}

class TransactionalProtocol final : public WriteProtocol {
 public:
  using WriteProtocol::WriteProtocol;

  void begin_writes() override { begin_transaction(); }
  void commit_writes() override { commit_transaction(); }
  void rollback_writes() noexcept override { rollback_transaction(); }
  void prepare_custom_write(std::string_view /*sql*/) override { begin_transaction(); }

  void run_node_write(const NodeWrite& write) override {
    write.build();
    write.on_rows_written();
    write.finalize();
    write.run_audit();
  }

  void run_with_conflict_retry(const std::function<void()>& attempt,
                               const std::function<void()>& /*on_conflict*/) override {
    attempt();
  }

  void run_with_conflict_check(ConflictCheck /*conflict_check*/,
                               const std::function<void()>& change) override {
    change();
  }

  std::int64_t create_table(const CreateTable& step,
                            const std::function<void()>& /*before_publish*/) override {
    return get_session().create_table(step);
  }

  bool must_stage_query(const TableReplacement& replacement) const override {
    const CreateTable& step = replacement.step;
    return replacement.existing && !uses_staging_table(replacement) &&
           (must_drop_first(replacement) || has_definition(replacement)) &&
           (!replaces_in_place() || contains_identifier(step.query, step.table.identifier));
  }

  std::int64_t replace_table(TableReplacement replacement) override {
    Session& session = get_session();
    CreateTable& step = replacement.step;
    const Relation table = step.table;
    step.replace = replaces_in_place() && (replacement.existing || !has_definition(replacement));
    std::int64_t row_count = 0;
    const auto create = [&] {
      row_count = replacement.create_with_macro ? replacement.create_with_macro(step)
                                                : session.create_table(step);
    };
    if (replacement.existing && uses_staging_table(replacement)) {
      step.table = prepare_staging_relation(table);
      create();
      recreate_relation(*replacement.existing, replacement.drop_relation, [&] {
        session.apply_step(RenameRelation{.from = step.table, .to = table});
      });
    } else if (replacement.existing && must_drop_first(replacement)) {
      recreate_relation(*replacement.existing, replacement.drop_relation, create);
    } else {
      create();
    }
    if (replacement.verify) {
      replacement.verify(table, row_count);
    }
    return row_count;
  }

  void replace_view(const ViewReplacement& replacement) override {
    const std::optional<Relation>& existing = replacement.existing;
    if (existing &&
        (replacement.uses_macro || !replaces_in_place() || existing->kind != RelationKind::View)) {
      recreate_relation(*existing, replacement.drop_relation, replacement.create_view);
    } else {
      replacement.create_view();
    }
  }

  void change_columns(const Relation& /*table*/, const Columns& /*stored*/,
                      std::span<const Step> steps) override {
    for (const Step& step : steps) {
      get_session().apply_step(step);
    }
  }

  /// From a transaction's first read of a table on, no other run can change the columns it sees.
  void lock_columns(const Relation& table) override {
    begin_transaction();
    get_session().execute_sql(fmt::format("select 1 from {} limit 0", table.render_name()), 0);
  }

  void write_with_audit(const AuditedWrite& write) override { write.write(); }

  bool rolls_back_column_changes() const override { return true; }
  bool has_exclusive_locks() const override { return true; }

 private:
  bool replaces_in_place() const {
    return get_session().get_dialect().get_capabilities().replaces_in_place;
  }

  /// A table with a definition is excluded, because the names of its constraints are in use while
  /// the old table exists.
  bool uses_staging_table(const TableReplacement& replacement) const {
    return !replaces_in_place() && !has_definition(replacement);
  }

  bool must_drop_first(const TableReplacement& replacement) const {
    return replacement.create_with_macro || !replaces_in_place() ||
           (replacement.existing && replacement.existing->kind != RelationKind::Table);
  }

  /// Drops `existing` and calls `create` to replace it, preserving its dependent views.
  void recreate_relation(const Relation& existing, const std::function<void(const Relation&)>& drop,
                         const std::function<void()>& create) {
    get_session().preserve_dependents(existing, [&] {
      drop(existing);
      create();
    });
  }

  /// Returns the staging name for `table`, after dropping any relation of that name. dbt uses the
  /// same name and may have left one.
  Relation prepare_staging_relation(const Relation& table) {
    Session& session = get_session();
    Relation staging_table =
        table.with_identifier(session.get_dialect().make_suffixed_name(table, "__dbt_tmp"));
    if (const std::optional<Relation> leftover = session.find_relation(staging_table)) {
      session.check_dependents({.relation = *leftover});
      session.apply_step(DropRelation{.relation = *leftover});
    }
    return staging_table;
  }
};

}  // namespace

std::unique_ptr<WriteProtocol> make_transactional_protocol(Session& session) {
  return std::make_unique<TransactionalProtocol>(session);
}

}  // namespace drumlin
