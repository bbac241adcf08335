#include "testing/test_support.h"

#include <gtest/gtest.h>

#include "common/error.h"

namespace drumlin {
namespace {

class TestSupport : public testing::Test {
 protected:
  TestSupport() {
    project.packages.push_back({.name = "shop"});
    project.macros = MacroTable("shop", {}, {"default"}, {});
  }

  Project project;
};

TEST_F(TestSupport, SqlHeaderAppliesOnlyWithItsFlag) {
  const Config config(Dict{{"sql_header", "set threads = 1;"}}, nullptr);
  EXPECT_EQ(get_test_sql_header(project, config.get_parsed()), "");
  project.invocation.arguments.set_value("require_sql_header_in_test_configs", true);
  EXPECT_EQ(get_test_sql_header(project, config.get_parsed()), "set threads = 1;\n");
}

TEST_F(TestSupport, RejectsOnlyOverridesOfTheNamedMacros) {
  const Node node{.type = ResourceType::UnitTest, .package = "shop"};
  project.macros.add_file(
      "shop", std::make_shared<const Source>("macros/a.sql",
                                             "{% macro get_fixture_sql() %}{% endmacro %}"));
  EXPECT_NO_THROW(reject_macro_overrides(project, node, {"get_expected_sql"}));
  EXPECT_THROW(reject_macro_overrides(project, node, {"get_expected_sql", "get_fixture_sql"}),
               Error);
}

}  // namespace
}  // namespace drumlin
