#include "sql/normal_form.h"

#include <gtest/gtest.h>

#include <vector>

namespace drumlin {
namespace {

bool has_same_normal_form(std::string_view left, std::string_view right) {
  const std::vector<std::string> qualifiers{"dev", "prod"};
  return normalize_sql(left, {}, qualifiers) == normalize_sql(right, {}, qualifiers);
}

TEST(NormalForm, IgnoresFormattingAndQualifiers) {
  EXPECT_TRUE(
      has_same_normal_form("select a+1 from t", "-- it's\nSELECT A /* x */ + 1\r\nFROM T;"));
  EXPECT_TRUE(has_same_normal_form("select a::INT from dev.t", "select a::int from \"prod\".t"));
}

TEST(NormalForm, IgnoresPlaceholderConditions) {
  EXPECT_TRUE(has_same_normal_form("select a from t", "select a from t where true"));
  EXPECT_TRUE(has_same_normal_form("(select a from t) group by 1",
                                   "(select a from t where 1=1) group by 1"));
  EXPECT_TRUE(has_same_normal_form("from t order by a", "from t WHERE 1 = 1 AND TRUE order by a"));
  EXPECT_TRUE(has_same_normal_form("from t where a or b", "from t where true and a or b and 1=1"));
  EXPECT_FALSE(has_same_normal_form("from t where a", "from t where true or a"));
  EXPECT_FALSE(has_same_normal_form("from t", "from t where 1 = 1 + a"));
  EXPECT_FALSE(has_same_normal_form("from t", "from t where 1 = 0"));
  EXPECT_FALSE(has_same_normal_form("where a between b and true and c", "where a between b and c"));
}

TEST(NormalForm, PreservesSemanticDifferences) {
  EXPECT_FALSE(has_same_normal_form("select 'a b'", "select 'a  b'"));
  EXPECT_FALSE(has_same_normal_form("select 'a'", "select 'A'"));
  EXPECT_FALSE(has_same_normal_form("select '-- a'", "select '-- b'"));
  EXPECT_FALSE(has_same_normal_form("select \"a\"", "select \"A\""));
  EXPECT_FALSE(has_same_normal_form("select a b", "select ab"));
  EXPECT_FALSE(has_same_normal_form("select v:item.name", "select v:item.Name"));
  EXPECT_FALSE(has_same_normal_form("select dev from t", "select prod from t"));
  EXPECT_FALSE(has_same_normal_form("select * from raw.t", "select * from clean.t"));
}

}  // namespace
}  // namespace drumlin
