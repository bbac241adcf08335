#include "adapter/dialect.h"

#include <gtest/gtest.h>

#include <array>

namespace drumlin {
namespace {

/// Differs from standard SQL in its quotes and in the meaning of REAL.
class BacktickDialect final : public Dialect {
 public:
  Capabilities get_capabilities() const override { return {}; }
  LexicalRules get_lexical_rules() const override { return standard_lexical_rules; }
  IdentifierQuote get_identifier_quote() const override { return {.delimiter = '`'}; }
  std::span<const NamedType> get_named_types() const override {
    static constexpr std::array types{
        NamedType{.name = "real", .category = TypeCategory::Float, .bits = 64}};
    return types;
  }
  std::string_view get_default_strategy(bool /*has_key*/) const override { return "merge"; }
  std::string render_try_cast(std::string_view /*value*/, const DataType& /*from_type*/,
                              const DataType& /*to_type*/) const override {
    return "";
  }
  std::string render_regex_match(std::string_view /*text*/,
                                 std::string_view /*pattern*/) const override {
    return "";
  }
};

TEST(Dialect, QuotesRelationsAndColumnsWithItsOwnDelimiter) {
  const BacktickDialect dialect;
  const Relation table = dialect.make_temporary_relation({.identifier = "orders"}, "_new");
  EXPECT_EQ(dialect.render_step(
                AddColumn{.table = table, .column = dialect.make_column("a`\"b", "date")}),
            "alter table `orders_new` add column `a``\"b` date");
  EXPECT_EQ(dialect.render_step(SetComment{.relation = table, .column = "id", .text = "key"}),
            "comment on column `orders_new`.`id` is 'key'");
}

TEST(Dialect, ParsesItsOwnTypeNamesBeforeStandardOnes) {
  const BacktickDialect dialect;
  EXPECT_EQ(dialect.parse_type("REAL").bits, 64);
  EXPECT_EQ(dialect.parse_type("REAL[]").members.at(0).bits, 64);
  EXPECT_EQ(dialect.parse_type("BIGINT").category, TypeCategory::Integer);
  EXPECT_EQ(dialect.parse_type("HUGEINT").category, TypeCategory::Other);
}

}  // namespace
}  // namespace drumlin
