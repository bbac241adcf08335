#include "adapter/transactional_protocol.h"

#include "fake_warehouse.h"

namespace drumlin {
namespace {

using TransactionalProtocolTest = SessionFixture<make_transactional_protocol>;

TEST_F(TransactionalProtocolTest, ColumnsRowsHooksAndAuditShareOneTransaction) {
  Transaction transaction(session);
  change_columns();
  protocol.run_node_write(make_node_write());
  transaction.commit_transaction();
  EXPECT_EQ(take_log(), (Statements{"begin", "alter table t add column added date",
                                    "alter table t drop column dropped", "delete from t where old",
                                    "<rows written>", "grant", "<audit>", "commit"}));
}

TEST_F(TransactionalProtocolTest, FailedHookRollsBackTheRows) {
  server.failing_prefix = "grant";
  {
    const Transaction transaction(session);
    EXPECT_THROW(protocol.run_node_write(make_node_write()), Error);
  }
  EXPECT_EQ(take_log(), (Statements{"begin", "delete from t where old", "<rows written>", "grant",
                                    "rollback"}));
}

TEST_F(TransactionalProtocolTest, CancelledSessionOnlyRollsBack) {
  protocol.begin_writes();
  session.cancel_statements();
  EXPECT_THROW(protocol.commit_writes(), Error);
  protocol.rollback_writes();
  EXPECT_EQ(take_log(), (Statements{"begin", "rollback"}));
}

TEST_F(TransactionalProtocolTest, ReplacesATableInPlace) {
  EXPECT_EQ(protocol.replace_table(make_replacement()), 3);
  EXPECT_EQ(take_log(), (Statements{"create or replace table t as (select 1)"}));
}

TEST_F(TransactionalProtocolTest, RenamesAStagingTableIfItCannotReplaceInPlace) {
  warehouse.dialect.capabilities.replaces_in_place = false;
  protocol.replace_table(make_replacement());
  EXPECT_EQ(take_log(),
            (Statements{"create table t__dbt_tmp as (select 1)", "drop table if exists t cascade",
                        "alter table t__dbt_tmp rename to t"}));
}

TEST_F(TransactionalProtocolTest, StagesOnlyAQueryThatReadsADroppedRelation) {
  TableReplacement replacement = make_replacement(RelationKind::View);
  EXPECT_FALSE(protocol.must_stage_query(replacement));
  replacement.step.query = "select * from t";
  EXPECT_TRUE(protocol.must_stage_query(replacement));
  replacement.existing = table;
  EXPECT_FALSE(protocol.must_stage_query(replacement));
}

}  // namespace
}  // namespace drumlin
