#include <fmt/format.h>

#include <map>
#include <random>

#include "template_support.h"
#include "value/json.h"
#include "value/operations.h"
#include "value/python/strings.h"
#include "value/yaml.h"

namespace drumlin {
namespace {

Error capture_yaml_error(const std::string& text) {
  return capture_thrown_error([&] { const YamlDocument document(text, "a.yml"); });
}

Value make_nested_lists(int depth) {
  Value value = List();
  while (--depth > 0) {
    value = List{value};
  }
  return value;
}

TEST(Dict, MatchesStdMapAfterRandomInsertsAndErases) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): must be reproducible.
  Dict dict;
  std::map<unsigned, int> reference_map;
  for (int step = 0; step < 5000; ++step) {
    const unsigned key = random() % 90;
    const Value* found = dict.find_value(static_cast<double>(key));
    ASSERT_EQ(found != nullptr ? found->as_int() : -1,
              reference_map.contains(key) ? reference_map[key] : -1);
    if (random() % 2 == 0) {
      dict.set_value(key, reference_map[key] = step);
    } else {
      dict.erase(key);
      reference_map.erase(key);
    }
    ASSERT_EQ(dict.size(), reference_map.size());
  }
}

TEST(Value, RejectsAndFreesDeeplyNestedValues) {
  const Value deep = make_nested_lists(200'000);
  EXPECT_THROW(deep.to_repr(), Error);
  EXPECT_THROW(deep.make_deep_copy(), Error);
  EXPECT_THROW(to_json(deep), Error);
  EXPECT_THROW(to_yaml(deep), Error);
  EXPECT_THROW(compare_values(deep, make_nested_lists(1000)), Error);
}

TEST(Value, AListMayContainItself) {
  const Value list = List{1};
  list.as_list().push_back(list);
  EXPECT_EQ(list.to_repr(), "[1, [...]]");
  EXPECT_TRUE(list == list);
  EXPECT_EQ(to_yaml(list), "&id001\n- 1\n- *id001\n");
  EXPECT_THROW(to_json(list), Error);
  list.as_list().clear();
}

TEST(Value, RejectsOversizedResults) {
  EXPECT_TRUE(contains_message(
      capture_thrown_error([] { apply_operator(Operator::Multiply, "x", 1'000'000'000'000); }),
      "limit"));
  EXPECT_TRUE(contains_message(
      capture_thrown_error([] { apply_operator(Operator::Multiply, List{1}, INT64_MAX); }),
      "limit"));
  EXPECT_TRUE(contains_message(
      capture_thrown_error([] { apply_operator(Operator::Power, 2, 1'000'000'000); }), "limit"));
}

TEST(Yaml, MergePrefersExplicitKeysAndEarlierMappings) {
  const YamlDocument document("- &a {x: 1, y: 1}\n- &b {x: 2, z: 2}\n- {y: 0, <<: [*a, *b], y: 3}",
                              "");
  EXPECT_EQ(document.get_root().as_list()[2].to_repr(), "{'x': 1, 'z': 2, 'y': 3}");
}

TEST(Yaml, LocatesValuesAndErrors) {
  const YamlDocument document("a:\r\n  b: [one, two]\r\n", "a.yml");
  EXPECT_EQ(document.locate_value(document.get_root()["a"]["b"].as_list()[1]).to_string(),
            "a.yml:2:12");
  EXPECT_EQ(document.locate_value("two").to_string(), "a.yml");
  EXPECT_EQ(capture_yaml_error("a: 1\nb: 2024-02-30").location.to_string(), "a.yml:2:4");
  EXPECT_TRUE(contains_message(capture_yaml_error("a: {{ var('x') }}"), "unhashable"));
  EXPECT_TRUE(contains_message(capture_yaml_error("a: &a [*a]"), "undefined alias"));
}

TEST(Yaml, RejectsExcessiveAliasExpansionAndDeepNesting) {
  std::string bomb = "- &a0 [x]\n";
  for (int level = 0; level < 40; ++level) {
    bomb += fmt::format("- &a{} [*a{}, *a{}]\n", level + 1, level, level);
  }
  EXPECT_TRUE(contains_message(capture_yaml_error(bomb), "aliases expand"));
  EXPECT_TRUE(contains_message(capture_yaml_error(repeat_text("[", 100'000)), "nested deeper"));
}

TEST(Json, ErrorsIncludeLocation) {
  EXPECT_EQ(capture_thrown_error([] { parse_json("[1,\n x]", "a.json"); }).location.to_string(),
            "a.json:2:2");
  EXPECT_TRUE(contains_message(capture_thrown_error([] { parse_json(repeat_text("[", 100'000)); }),
                               "nested deeper"));
}

TEST(Json, ArtifactsAreAlwaysValid) {
  std::string text;
  append_json(text, List{"é\n\xFF", Value(), parse_json("NaN")});
  EXPECT_EQ(text, R"(["é\n\ufffd",null,null])");
}

}  // namespace
}  // namespace drumlin
