#include "planner/lossless_cast.h"

#include <gtest/gtest.h>

#include "sql/portable_type.h"

namespace drumlin {
namespace {

class PlainSyntax final : public Syntax {
  LexicalRules get_lexical_rules() const override { return standard_lexical_rules; }
  std::span<const NamedType> get_named_types() const override { return get_portable_named_types(); }
  std::string render_try_cast(std::string_view /*value*/, const DataType& /*from_type*/,
                              const DataType& /*to_type*/) const override {
    return "";
  }
  std::string render_regex_match(std::string_view /*text*/,
                                 std::string_view /*pattern*/) const override {
    return "";
  }
};

std::string get_widened_type_name(std::string_view stored, std::string_view batch) {
  const auto type =
      find_wider_type(PlainSyntax(), parse_portable_type(stored), parse_portable_type(batch));
  return type ? type->name : "refused";
}

TEST(Widening, FollowsTheTableOfTypes) {
  EXPECT_EQ(get_widened_type_name("INTEGER", "BIGINT"), "BIGINT");
  EXPECT_EQ(get_widened_type_name("UINTEGER", "SMALLINT"), "BIGINT");
  EXPECT_EQ(get_widened_type_name("INTEGER", "DECIMAL(4,2)"), "DECIMAL(12,2)");
  EXPECT_EQ(get_widened_type_name("DECIMAL(38,0)", "DECIMAL(5,2)"), "DECIMAL(38,2)");
  EXPECT_EQ(get_widened_type_name("DECIMAL(10,2)", "FLOAT"), "refused");
  EXPECT_EQ(get_widened_type_name("INTEGER", "DOUBLE"), "double precision");
  EXPECT_EQ(get_widened_type_name("DATE", "TIMESTAMP WITH TIME ZONE"), "TIMESTAMP WITH TIME ZONE");
  EXPECT_EQ(get_widened_type_name("character varying(3)", "character varying(9)"),
            "character varying(9)");
}

TEST(Widening, NeverConvertsAColumnToText) {
  EXPECT_EQ(get_widened_type_name("INTEGER", "VARCHAR"), "refused");
  EXPECT_EQ(get_widened_type_name("DATE", "VARCHAR"), "refused");
}

TEST(Widening, TrustsTypesOnlyWhereNoValueCanBeLost) {
  EXPECT_TRUE(
      is_lossless_cast(parse_portable_type("INTEGER"), parse_portable_type("DECIMAL(12,2)")));
  EXPECT_FALSE(
      is_lossless_cast(parse_portable_type("INTEGER"), parse_portable_type("DECIMAL(11,2)")));
  EXPECT_FALSE(is_lossless_cast(parse_portable_type("BIGINT"), parse_portable_type("DOUBLE")));
  EXPECT_FALSE(is_lossless_cast(parse_portable_type("TINYINT"), parse_portable_type("UBIGINT")));
}

TEST(Widening, AddsStructFieldsAtAnyDepth) {
  EXPECT_EQ(add_new_struct_fields(
                PlainSyntax(), parse_portable_type("STRUCT(a INTEGER, \"b c\" STRUCT(x DATE)[])"),
                parse_portable_type("STRUCT(\"B C\" STRUCT(y DECIMAL(4,1))[])"))
                .name,
            R"(STRUCT("a" INTEGER, "b c" STRUCT("x" DATE, "y" DECIMAL(4,1))[]))");
}

}  // namespace
}  // namespace drumlin
