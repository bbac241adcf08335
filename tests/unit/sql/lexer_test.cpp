#include "sql/lexer.h"

#include <gtest/gtest.h>

#include <random>

#include "sql/expression.h"

namespace drumlin {
namespace {

using Texts = std::vector<std::string_view>;

TEST(SqlLexer, SplitsOnlyAtSemicolonsThatEndAStatement) {
  EXPECT_EQ(split_statements("a ';'; b \";\" -- ;\n; /* ; /* ; */ ; */ ; c $x$;$$;$x$;",
                             standard_lexical_rules),
            (Texts{"a ';'", " b \";\" -- ;\n", " c $x$;$$;$x$"}));
}

TEST(SqlLexer, FollowsTheWarehousesRuleForBackslashes) {
  EXPECT_EQ(split_statements(R"('\'; 1)", standard_lexical_rules).size(), 2);
  EXPECT_EQ(split_statements(R"(E'\'; 1')", standard_lexical_rules).size(), 1);
  EXPECT_EQ(split_statements(R"('\'; 1')", {.backslash_escapes = true}).size(), 1);
}

TEST(SqlLexer, StripsOnlyTrailingSemicolons) {
  EXPECT_EQ(strip_terminator("select 1; -- done\n;", standard_lexical_rules), "select 1");
  EXPECT_EQ(strip_terminator("select ';'", standard_lexical_rules), "select ';'");
  EXPECT_EQ(strip_terminator("a; b", standard_lexical_rules), "a; b");
}

TEST(SqlLexer, ConcatenatedTokensEqualTheInput) {
  constexpr std::string_view alphabet = "ae1.'\"$-/*\\;: \n";
  std::seed_seq seed{7};
  std::mt19937 random(seed);
  for (int iteration = 0; iteration < 5000; ++iteration) {
    std::string sql(random() % 12, ' ');
    for (char& character : sql) {
      character = alphabet[random() % alphabet.size()];
    }
    std::string joined;
    SqlLexer lexer(sql, {.backslash_escapes = iteration % 2 == 0});
    while (const auto token = lexer.read_token()) {
      ASSERT_FALSE(token->text.empty()) << sql;
      joined += token->text;
    }
    ASSERT_EQ(joined, sql);
  }
}

}  // namespace
}  // namespace drumlin
