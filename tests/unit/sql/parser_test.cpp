#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "common/text.h"
#include "sql/parser/parse.h"
#include "sql/parser/traversal.h"
#include "test_syntax.h"

namespace drumlin {
namespace {

using Kind = ast::ExpressionKind;

/// Returns the text of `node` with `<` and `>` around each descendant that has children.
std::string render_structure(const ast::SyntaxTree& tree, ast::NodePointer node) {
  std::string text;
  std::uint32_t position = ast::get_span(node).begin;
  for (const ast::NodePointer child : ast::get_children(node)) {
    text += tree.get_text({.begin = position, .end = ast::get_span(child).begin});
    const std::string child_text = render_structure(tree, child);
    text += ast::get_children(child).empty() ? child_text : fmt::format("<{}>", child_text);
    position = ast::get_span(child).end;
  }
  return text += tree.get_text({.begin = position, .end = ast::get_span(node).end});
}

std::string render_expression(std::string sql, const Syntax& syntax = duckdb_test_syntax) {
  const auto parsed = parse_expressions(std::move(sql), syntax);
  return parsed ? render_structure(parsed->tree, parsed->items.front().expression)
                : parsed.error().message;
}

std::string render_query(std::string sql, const Syntax& syntax = duckdb_test_syntax) {
  const auto parsed = parse_query(std::move(sql), syntax);
  return parsed ? render_structure(parsed->tree, parsed->root) : parsed.error().message;
}

std::string repeat_text(std::string_view text, std::size_t count) {
  return std::views::repeat(text, count) | std::views::join | std::ranges::to<std::string>();
}

TEST(SqlParser, AppliesOperatorPrecedence) {
  EXPECT_EQ(render_expression("a or b and not c = d + e * -f::int"),
            "a or <b and <not <c = <d + <e * <-<f::int>>>>>>>");
  EXPECT_EQ(render_expression("a - b - c"), "<a - b> - c");
  EXPECT_EQ(render_expression("a between b and c and d"), "<a between b and c> and d");
  EXPECT_EQ(render_expression("a = b is not null"), "<a = b> is not null");
  EXPECT_EQ(render_expression("a || b not like c escape d"), "<a || b> not like c escape d");
  EXPECT_EQ(render_expression("a + b at time zone c"), "a + <b at time zone c>");
}

TEST(SqlParser, ReadsAmbiguousSyntaxByTheGrammar) {
  EXPECT_EQ(render_expression("a || b + c"), "a || <b + c>");
  EXPECT_EQ(render_expression("a || b + c", snowflake_test_syntax), "<a || b> + c");
  EXPECT_EQ(render_expression("j:a.b[0]::text", snowflake_test_syntax), "<<<j:a>.b>[0]>::text");
  EXPECT_EQ(render_expression("j:a.b"), "a.b");
  EXPECT_EQ(render_expression("a // b"), "a // b");
  EXPECT_EQ(render_expression("a // b", snowflake_test_syntax), "a");
  EXPECT_EQ(render_expression("lower(j -> 'a')"), "lower(<j -> 'a'>)");
  EXPECT_EQ(render_expression("list_filter(l, x -> x = 1)"), "list_filter(l, <x -> <x = 1>>)");
}

TEST(SqlParser, ReadsABareDatePartOnlyWhereTheGrammarHasOne) {
  const auto get_first_kind = [](const Syntax& syntax) {
    const auto parsed = parse_expressions("date_trunc(day, x)", syntax);
    return parsed.value().items.front().expression->operands.front()->kind;
  };
  EXPECT_EQ(get_first_kind(snowflake_test_syntax), Kind::Keyword);
  EXPECT_EQ(get_first_kind(duckdb_test_syntax), Kind::Column);
}

TEST(SqlParser, DecodesStrings) {
  const auto decode = [](std::string sql, const Syntax& syntax) {
    return parse_expressions(std::move(sql), syntax).value().items.front().expression->text;
  };
  EXPECT_EQ(decode(R"('it''s \n')", duckdb_test_syntax), R"(it's \n)");
  EXPECT_EQ(decode(R"(E'a\tb')", duckdb_test_syntax), "a\tb");
  EXPECT_EQ(decode(R"('\'\\d\d\x41\101\u00e9\uD83D\uDE00')", snowflake_test_syntax), "'\\ddAAé😀");
  EXPECT_EQ(decode(R"($$a'\n$$)", snowflake_test_syntax), R"(a'\n)");
  for (const char* unterminated : {"'a", "'a''", "'", "$$a$", "$$", R"('a\')"}) {
    EXPECT_FALSE(parse_expressions(unterminated, snowflake_test_syntax)) << unterminated;
  }
}

TEST(SqlParser, DistinguishesSubqueriesFromParenthesizedExpressions) {
  EXPECT_EQ(render_expression("((select 1) + 1)"), "(<<(<select 1>)> + 1>)");
  EXPECT_EQ(render_expression("((select 1) union (select 2))"),
            "(<<(<select 1>)> union <(<select 2>)>>)");
}

TEST(SqlParser, GroupsSetOperationsAndJoins) {
  EXPECT_EQ(render_query("select 1 union select 2 intersect select 3 except select 4 limit 5"),
            "<<select 1> union <<select 2> intersect <select 3>>> except <select 4> limit 5");
  EXPECT_EQ(render_query("select 1 from a, b left join c using (k) asof join d on e"),
            "select 1 from <a, <<b left join c using (k)> asof join d on e>>");
}

TEST(SqlParser, TreatsContextualKeywordsAsNames) {
  const auto parsed =
      parse_query("select 1 as end, limit, x offset, start from t sample", snowflake_test_syntax);
  ASSERT_TRUE(parsed);
  ASSERT_EQ(parsed->root->items.size(), 4);
  EXPECT_EQ(parsed->root->items[1].expression->kind, Kind::Column);
  EXPECT_EQ(parsed->root->items[2].alias->name, "offset");
  EXPECT_EQ(parsed->root->from->alias->name, "sample");
}

TEST(SqlParser, ReportsWhereUnknownSyntaxStarts) {
  const auto parsed = parse_query("select a from t match_recognize (x)", snowflake_test_syntax);
  ASSERT_FALSE(parsed);
  EXPECT_EQ(parsed.error().span.begin, 16);
  EXPECT_FALSE(parsed.error().exceeds_limit);
}

TEST(SqlParser, RejectsDeepNestingOfEveryKind) {
  constexpr std::size_t count = 100'000;
  for (const std::string& sql :
       {repeat_text("(", count) + "1" + repeat_text(")", count), repeat_text("not ", count) + "a",
        "1" + repeat_text(" + 1", count), "a" + repeat_text("[1]", count),
        repeat_text("case when ", count), "a" + repeat_text("::t", count),
        "1 from a" + repeat_text(", a", count), repeat_text("* replace ", count),
        "1" + repeat_text(" union select 1 except select 1", count)}) {
    const auto parsed = parse_query("select " + sql, duckdb_test_syntax);
    ASSERT_FALSE(parsed) << sql.substr(0, 40);
    EXPECT_TRUE(parsed.error().exceeds_limit) << sql.substr(0, 40);
  }
}

TEST(SqlParser, AcceptsLongChainsOfOneAssociativeOperator) {
  for (const char* link : {" or a", " and a", " || a", " union all select a"}) {
    EXPECT_TRUE(parse_query("select a" + repeat_text(link, 5000), duckdb_test_syntax)) << link;
  }
}

/// Returns the number of nodes under `node`, and checks that their spans nest without overlapping.
std::size_t count_nested_nodes(ast::NodePointer node) {
  std::size_t count = 1;
  std::uint32_t position = ast::get_span(node).begin;
  for (const ast::NodePointer child : ast::get_children(node)) {
    EXPECT_LE(position, ast::get_span(child).begin);
    position = ast::get_span(child).end;
    count += count_nested_nodes(child);
  }
  EXPECT_LE(position, ast::get_span(node).end);
  return count;
}

TEST(SqlParser, BuildsAConsistentTreeOrFailsForMutatedQueries) {
  const std::vector<std::string> words = split_string(
      "with c ( k ) as ( values ( 1 ) ) select distinct * exclude ( a ) , sum ( b order by a ) "
      "over ( partition by c rows 1 preceding ) as s , l [ 1 : ] , { 'k' : case when a in ( from c "
      ") then - 1 end } from ( t join u on a like any ( 'x' , 'y' ) ) , lateral f ( x => 1 ) g "
      "pivot ( max ( v ) for k in ( 1 ) ) group by rollup ( a ) union all ( from c ) order by 1",
      " ");
  std::mt19937 random(15);
  std::size_t parsed_count = 0;
  for (int round = 0; round < 3000; ++round) {
    std::vector<std::string> mutated = words;
    mutated[random() % words.size()] = random() % 2 == 0 ? "" : words[random() % words.size()];
    const std::string sql = join_strings(mutated, " ");
    SCOPED_TRACE(sql);
    if (const auto parsed = parse_query(sql, duckdb_test_syntax)) {
      const ast::SyntaxTree& tree = parsed->tree;
      ASSERT_EQ(count_nested_nodes(parsed->root),
                tree.expressions.size() + tree.tables.size() + tree.queries.size());
      ++parsed_count;
    }
  }
  EXPECT_GT(parsed_count, 100);
}

}  // namespace
}  // namespace drumlin
