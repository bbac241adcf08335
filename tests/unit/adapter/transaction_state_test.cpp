#include "adapter/transaction_state.h"

#include "fake_warehouse.h"

namespace drumlin {
namespace {

using TransactionStateTest = SessionFixture<make_transactional_protocol>;

TEST_F(TransactionStateTest, FollowsEachStatementOfAText) {
  session.execute_sql("select 1; start transaction; savepoint x; rollback work to x");
  EXPECT_TRUE(session.is_in_transaction());
  session.execute_sql("commit and chain");
  EXPECT_TRUE(session.is_in_transaction());
  session.execute_sql("abort; select 1");
  EXPECT_FALSE(session.is_in_transaction());
}

TEST_F(TransactionStateTest, StateReportedByTheServerTakesPrecedence) {
  server.reported_transaction_state = true;
  session.execute_sql("create function f() returns int begin atomic select 1; end");
  EXPECT_TRUE(session.is_in_transaction());
}

TEST_F(TransactionStateTest, FailedCommitIsRolledBack) {
  server.failing_prefix = "commit";
  protocol.begin_writes();
  EXPECT_THROW(protocol.commit_writes(), Error);
  session.end_node();
  EXPECT_EQ(take_log(), (Statements{"begin", "commit", "rollback"}));
}

TEST_F(TransactionStateTest, CommitGuardRejectsEveryStatementThatEndsTheTransaction) {
  protocol.begin_writes();
  session.get_transaction().set_commit_guard([] { throw Error("audit pending"); });
  EXPECT_THROW(protocol.commit_writes(), Error);
  EXPECT_THROW(session.execute_sql("select 1; end"), Error);
  EXPECT_THROW(session.execute_sql("commit and chain"), Error);
  session.execute_sql("rollback transaction to savepoint x");
  session.end_node();
  EXPECT_EQ(take_log(), (Statements{"begin", "rollback transaction to savepoint x", "rollback"}));
  EXPECT_FALSE(session.get_transaction().has_commit_guard());
}

TEST(TransactionState, CountsAWriteWhenExecutedAndWhenCommitted) {
  WriteCounters counters;
  TransactionState state(counters);
  state.track_statement("begin", standard_lexical_rules, {});
  state.track_statement("delete from t", standard_lexical_rules, {.is_step = true});
  state.track_statement("select 1", standard_lexical_rules, {});
  EXPECT_EQ(counters.all, 1U);
  state.track_statement("commit", standard_lexical_rules, {});
  EXPECT_EQ(counters.all, 2U);
  EXPECT_EQ(counters.untracked, 0U);
  state.track_statement("delete from t", standard_lexical_rules, {});
  EXPECT_EQ(counters.untracked, 1U);
}

}  // namespace
}  // namespace drumlin
