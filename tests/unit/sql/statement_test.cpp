#include "sql/statement.h"

#include <gtest/gtest.h>

namespace drumlin {
namespace {

using enum SqlCommand;
using Statements = std::initializer_list<std::string_view>;

StatementSummary summarize_statement(std::string_view statement) {
  return classify_statement(statement, standard_lexical_rules);
}

void expect_command(SqlCommand expected, Statements statements, bool is_chained = false) {
  for (const std::string_view statement : statements) {
    EXPECT_EQ(summarize_statement(statement).command, expected) << statement;
    EXPECT_EQ(summarize_statement(statement).is_chained, is_chained) << statement;
  }
}

TEST(StatementClassifier, RecognizesEveryFormOfBegin) {
  expect_command(Begin, {"begin", "BEGIN WORK", "begin transaction", "start transaction read write",
                         "begin isolation level serializable", "begin read only",
                         "begin deferrable", "begin not deferrable", "begin name load_orders"});
}

TEST(StatementClassifier, RecognizesEveryFormOfCommitAndRollback) {
  expect_command(Commit, {"commit", "commit work", "end", "end transaction", "commit and no chain",
                          "prepare transaction 'load'"});
  expect_command(Rollback, {"abort", "rollback work", "rollback transaction and no chain",
                            "/* to */ rollback -- to x"});
}

TEST(StatementClassifier, RecognizesChainedTransactions) {
  expect_command(Commit, {"commit and chain", "COMMIT WORK AND CHAIN", "end transaction and chain"},
                 true);
  expect_command(Rollback, {"rollback and chain", "abort /* no */ and chain"}, true);
}

TEST(StatementClassifier, SavepointsAndBlocksDoNotControlTheTransaction) {
  expect_command(Savepoint, {"savepoint x", "release savepoint x", "rollback to x",
                             "rollback work to x", "rollback transaction to savepoint x"});
  expect_command(Other, {"", "commit prepared 'load'", "rollback prepared 'load'",
                         "begin insert into t values (1)", "call p()"});
  expect_command(Prepare, {"prepare transaction as select 1"});
}

TEST(StatementClassifier, ReadsEveryTargetOrNone) {
  using Targets = std::vector<SqlName>;
  EXPECT_EQ(summarize_statement("insert overwrite into a.\"b c\" select 1").targets,
            (Targets{{"a", "\"b c\""}}));
  EXPECT_EQ(summarize_statement("drop table if exists a, s.b").targets,
            (Targets{{"a"}, {"s", "b"}}));
  EXPECT_EQ(summarize_statement("alter table a swap with b").targets, (Targets{{"a"}, {"b"}}));
  EXPECT_EQ(summarize_statement("create or replace temp view v as from t").targets,
            (Targets{{"v"}}));
  for (const char* statement : {"insert all into a into b select 1", "drop table identifier('a')",
                                "alter table a rename to identifier('b')", "drop schema s"}) {
    EXPECT_TRUE(summarize_statement(statement).targets.empty()) << statement;
  }
}

TEST(StatementClassifier, FindsWritesInsideQueries) {
  for (const std::string_view statement : Statements{
           "with d as (delete from t returning *) select 1", "select 1 into t",
           "with c as (select 1) update t set a = 1", "explain analyze create table t (a int)",
           "with p as procedure () returns int call p()", "with c as (select 1) delete from t",
           "with c as (select 1) insert into t from c", "vacuum"}) {
    EXPECT_TRUE(may_write_rows(statement, standard_lexical_rules)) << statement;
  }
  for (const std::string_view statement :
       Statements{"select update, t.into, 'delete from' from t", "select 1 from t for update",
                  "unpivot t on a into name n value v", "show tables", "commit"}) {
    EXPECT_FALSE(may_write_rows(statement, standard_lexical_rules)) << statement;
  }
}

}  // namespace
}  // namespace drumlin
