#include "project/project_files.h"

#include <gtest/gtest.h>

namespace drumlin {
namespace {

TEST(IgnorePatterns, PatternWithoutSlashMatchesAtAnyDepth) {
  EXPECT_TRUE(is_ignored({"*.py"}, "models/deep/a.py"));
  EXPECT_TRUE(is_ignored({"drafts"}, "models/drafts/deep/a.sql"));
  EXPECT_FALSE(is_ignored({"draft"}, "models/drafts/a.sql"));
}

TEST(IgnorePatterns, SlashAnchorsPatternToRoot) {
  EXPECT_TRUE(is_ignored({"/models/a.sql"}, "./models/a.sql"));
  EXPECT_FALSE(is_ignored({"drafts/a.sql"}, "models/drafts/a.sql"));
  EXPECT_FALSE(is_ignored({"models/*.sql"}, "models/deep/a.sql"));
}

TEST(IgnorePatterns, TrailingSlashMatchesOnlyDirectories) {
  EXPECT_TRUE(is_ignored({"a.sql/"}, "models/a.sql/b.sql"));
  EXPECT_FALSE(is_ignored({"a.sql/"}, "models/a.sql"));
}

TEST(IgnorePatterns, DoubleAsteriskMatchesAcrossDirectories) {
  EXPECT_TRUE(is_ignored({"models/**/a.sql"}, "models/a.sql"));
  EXPECT_TRUE(is_ignored({"models/**/a.sql"}, "models/x/y/a.sql"));
  EXPECT_TRUE(is_ignored({"models/**"}, "models/x/a.sql"));
}

TEST(IgnorePatterns, LastMatchingPatternTakesPrecedence) {
  EXPECT_FALSE(is_ignored({"*.sql", "!keep.sql"}, "models/keep.sql"));
  EXPECT_TRUE(is_ignored({"!keep.sql", "*.sql"}, "models/keep.sql"));
}

}  // namespace
}  // namespace drumlin
