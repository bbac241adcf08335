#include "adapters/snowflake/python_runner.h"

#include <gtest/gtest.h>

#include "adapters/snowflake/snowflake.h"
#include "sql/lexer.h"

namespace drumlin {
namespace {

std::string render_call(const Dict& settings, std::string code) {
  Config config;
  for (const auto& [key, value] : settings) {
    config.set_value(key.to_str(), value);
  }
  return render_snowpark_call(
      {.code = std::move(code), .relation = {.identifier = "scores"}, .config = config},
      {.identifier = "result"});
}

TEST(SnowparkCall, HasTheSettingsOfTheModel) {
  const std::string call = render_call({{"python_version", "3.12"},
                                        {"packages", List{"numpy==2.1", "it's"}},
                                        {"imports", List{"@code/a.py"}},
                                        {"external_access_integrations", List{"api"}},
                                        {"secrets", Dict{{"token", "db.s.token"}}}},
                                       "CODE");
  EXPECT_EQ(call.substr(0, call.find("CODE")),
            "with \"scores__dbt_sp\" as procedure ()\nreturns string\nlanguage python\n"
            "runtime_version = '3.12'\n"
            "packages = ('numpy==2.1', 'it''s', 'snowflake-snowpark-python')\n"
            "external_access_integrations = (api)\nsecrets = ('token' = db.s.token)\n"
            "imports = ('@code/a.py')\nhandler = 'main'\nexecute as caller\nas\n$$\n");
}

TEST(SnowparkCall, KeepsAPinnedSnowparkVersion) {
  EXPECT_TRUE(render_call({{"packages", List{"snowflake-snowpark-python>=1.2"}}}, "")
                  .contains("packages = ('snowflake-snowpark-python>=1.2')\nhandler"));
}

TEST(SnowparkCall, IsOneStatementWhateverTheCodeContains) {
  const std::string call = render_call({}, "price = '$$'; drop table t; '\\'");
  EXPECT_EQ(split_statements(call, get_snowflake_dialect().get_lexical_rules()).size(), 1);
}

}  // namespace
}  // namespace drumlin
