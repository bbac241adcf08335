#include "adapter/swap_protocol.h"

#include "adapter/shadow_table.h"
#include "fake_warehouse.h"

namespace drumlin {
namespace {

using SwapProtocolTest = SessionFixture<make_swap_protocol>;

constexpr const char* create_staging_table = "create or replace table t__dbt_tmp as (select 1)";
constexpr const char* drop_staging_table = "drop table if exists t__dbt_tmp cascade";

TEST_F(SwapProtocolTest, NodeThatWritesNothingSendsNothing) {
  protocol.begin_writes();
  protocol.commit_writes();
  EXPECT_EQ(take_log(), Statements());
}

TEST_F(SwapProtocolTest, CommitsAuditedRowsWithTheTokenBeforeHooks) {
  protocol.run_node_write(make_node_write());
  EXPECT_EQ(take_log(), (Statements{"begin", "delete from t where old", "<audit>", "<swap token>",
                                    "commit", "grant"}));
}

TEST_F(SwapProtocolTest, DdlStepFirstCommitsRowsWithTheToken) {
  delete_rows();
  session.apply_step(DropRelation{table});
  EXPECT_EQ(take_log(), (Statements{"begin", "delete from t where old", "<swap token>", "commit",
                                    "drop table if exists t cascade"}));
}

TEST_F(SwapProtocolTest, CustomWriteThatCommitsSwapsTheTokenItself) {
  protocol.prepare_custom_write("delete from t; commit");
  protocol.commit_writes();
  EXPECT_EQ(take_log(), (Statements{"begin", "<swap token at commit>", "commit"}));
}

TEST_F(SwapProtocolTest, ConflictRollsBackReleasesLocksAndRetries) {
  server.remaining_conflicts = 1;
  protocol.run_with_conflict_retry(
      [&] {
        session.lock_relation(table);
        delete_rows();
        protocol.commit_writes();
      },
      make_marker("<conflict>"));
  EXPECT_EQ(take_log(), (Statements{"begin", "delete from t where old", "<swap token>", "rollback",
                                    "<release locks>", "<conflict>", "begin",
                                    "delete from t where old", "<swap token>", "commit"}));
}

TEST_F(SwapProtocolTest, DropsAColumnOnlyAfterTheRowsAreCommitted) {
  change_columns();
  delete_rows();
  protocol.commit_writes();
  EXPECT_EQ(take_log(), (Statements{"<swap token>", "alter table t add column added date", "begin",
                                    "delete from t where old", "<swap token>", "commit",
                                    "<overwrite token>", "alter table t drop column dropped"}));
}

TEST_F(SwapProtocolTest, RollbackDiscardsADeferredDrop) {
  change_columns();
  protocol.rollback_writes();
  protocol.commit_writes();
  EXPECT_EQ(take_log(), (Statements{"<swap token>", "alter table t add column added date"}));
}

TEST_F(SwapProtocolTest, ReplacesAnUnlockedTableWithOneStatement) {
  protocol.replace_table(make_replacement());
  EXPECT_EQ(take_log(), (Statements{"create or replace table t as (select 1)"}));
}

TEST_F(SwapProtocolTest, FullRefreshSwapsALockedTableWithoutAConflictCheck) {
  session.lock_relation(table);
  TableReplacement replacement = make_replacement();
  replacement.is_full_refresh = true;
  protocol.replace_table(replacement);
  EXPECT_EQ(take_log(), (Statements{create_staging_table, "<overwrite token>",
                                    "alter table t swap with t__dbt_tmp", drop_staging_table}));
}

TEST_F(SwapProtocolTest, ConflictDropsOnlyTheStagingTable) {
  session.lock_relation(table);
  server.remaining_conflicts = 1;
  EXPECT_THROW(protocol.replace_table(make_replacement()), WriteConflictError);
  EXPECT_EQ(take_log(), (Statements{create_staging_table, "<swap token>", drop_staging_table}));
}

TEST_F(SwapProtocolTest, CancelledSessionStillDropsTheStagingTable) {
  TableReplacement replacement = make_replacement();
  replacement.verify = [&](const Relation&, std::int64_t) { session.cancel_statements(); };
  EXPECT_THROW(protocol.replace_table(replacement), Error);
  EXPECT_EQ(take_log(), (Statements{create_staging_table, drop_staging_table}));
}

TEST_F(SwapProtocolTest, InvalidViewQueryDoesNotDropTheTable) {
  server.failing_prefix = "<describe>";
  EXPECT_THROW(protocol.replace_view({.existing = table,
                                      .query = "invalid",
                                      .create_view = make_marker("<create view>"),
                                      .drop_relation = make_drop_callback()}),
               Error);
  EXPECT_EQ(take_log(), (Statements{"<describe>"}));
}

TEST_F(SwapProtocolTest, AuditThatExecutesDdlRunsOnAClone) {
  protocol.write_with_audit({.table = table,
                             .write = [&] { delete_rows(); },
                             .run_audit = make_marker("<audit>"),
                             .discard_notes = [] {},
                             .audit_executes_ddl = true});
  const std::string drop_clone = "drop table if exists t__dbt_rebuilt cascade";
  EXPECT_EQ(take_log(), (Statements{"create or replace table t clone t", "delete from t where old",
                                    "<audit>", drop_clone, "alter table t rename to t__dbt_rebuilt",
                                    drop_clone, "begin", "delete from t where old"}));
}

TEST_F(SwapProtocolTest, CommitGuardRejectsDdl) {
  delete_rows();
  session.get_transaction().set_commit_guard([] { throw Error("audit pending"); });
  EXPECT_THROW(session.execute_sql("create table other (id int)"), Error);
  EXPECT_EQ(take_log(), (Statements{"begin", "delete from t where old"}));
}

TEST_F(SwapProtocolTest, RemainingShadowTableIsDiscardedByClosingTheConnection) {
  protocol.get_shadow_table()->create_as_clone(table, table);
  session.end_node();
  EXPECT_EQ(take_log(), (Statements{"create or replace table t clone t", "<close>"}));
  EXPECT_FALSE(session.is_temporary(table));
}

}  // namespace
}  // namespace drumlin
