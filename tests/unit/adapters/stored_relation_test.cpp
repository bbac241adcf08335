#include "adapter/stored_relation.h"

#include <gtest/gtest.h>

#include "adapters/duckdb/duckdb.h"
#include "adapters/snowflake/snowflake.h"

namespace drumlin {
namespace {

std::string format_columns(const StoredRelation& stored) {
  std::string text;
  for (const Column& column : stored.columns) {
    text += column.name + ":" + column.type.name + ";";
  }
  return text;
}

TEST(RelationDefinition, ListsTheColumnsOfADuckDbTable) {
  const StoredRelation table = parse_relation_definition(
      {},
      "CREATE TABLE s.t(\"a, b\" DECIMAL(15,2) DEFAULT(1) NOT NULL, \"check\" TIMESTAMP WITH TIME "
      "ZONE, c STRUCT(d VARCHAR COLLATE nocase)[], PRIMARY KEY(c));",
      get_duckdb_dialect());
  EXPECT_EQ(
      format_columns(table),
      "a, b:DECIMAL(15,2);check:TIMESTAMP WITH TIME ZONE;c:STRUCT(d VARCHAR COLLATE nocase)[];");
  EXPECT_EQ(table.collated_columns, std::set<std::string>{"c"});
  EXPECT_EQ(table.obstacle, "");
}

TEST(RelationDefinition, SkipsSnowflakesClusteringKeyAndTags) {
  const StoredRelation table = parse_relation_definition(
      {},
      "create or replace TRANSIENT TABLE T cluster by (to_date(B))(\n\tA NUMBER(38,0) WITH TAG "
      "(X='as'),\n\tB TIMESTAMP_NTZ(9) COMMENT 'a, b'\n)COMMENT='view';",
      get_snowflake_dialect());
  EXPECT_EQ(format_columns(table), "A:NUMBER(38,0);B:TIMESTAMP_NTZ(9);");
  EXPECT_EQ(table.obstacle, "");
}

TEST(RelationDefinition, SplitsAViewIntoItsNamesAndItsQuery) {
  const StoredRelation view = parse_relation_definition(
      {}, "create or replace view V(A COMMENT 'as', \"b\") COMMENT='x' as (select 1 as a, 2);",
      get_snowflake_dialect());
  EXPECT_TRUE(view.is_view());
  EXPECT_EQ(format_columns(view), "A:;b:;");
  EXPECT_EQ(view.view_query, "(select 1 as a, 2);");
}

TEST(RelationDefinition, RejectsRelationsWhoseRowsAreComputed) {
  for (const char* definition : {"create or replace dynamic table T(A) as select 1",
                                 "create or replace external table T(A VARIANT)",
                                 "create table T(A INT, B INT AS (A + 1))", "create stream S"}) {
    EXPECT_NE(parse_relation_definition({}, definition, get_snowflake_dialect()).obstacle, "")
        << definition;
  }
}

}  // namespace
}  // namespace drumlin
