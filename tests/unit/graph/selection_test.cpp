#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "graph/selector_spec.h"
#include "in_memory_project.h"
#include "value/yaml.h"

namespace drumlin {
namespace {

using enum ResourceType;

TEST(Criterion, ReadsOperatorsMethodAndValue) {
  const Criterion full = parse_criterion("2+config.meta.owner:a:b+13");
  EXPECT_EQ(full.parents_depth, 2U);
  EXPECT_EQ(full.children_depth, 13U);
  EXPECT_EQ(full.method, "config");
  EXPECT_EQ(join_strings(full.arguments, " "), "meta owner");
  EXPECT_EQ(full.value.to_str(), "a:b");

  const Criterion digits = parse_criterion("2024_sales2");
  EXPECT_FALSE(digits.parents || digits.children);
  EXPECT_EQ(digits.value.to_str(), "2024_sales2");
}

TEST(Criterion, ChoosesAMethodFromTheValue) {
  EXPECT_EQ(parse_criterion("models/a.sql").method, "path");
  EXPECT_EQ(parse_criterion("+A.SQL").method, "file");
  EXPECT_EQ(parse_criterion("shop.a").method, "fqn");
}

TEST(Criterion, RejectsInvalidSyntax) {
  for (const char* text : {"@a+", "tags:a", "99999999999999999999999+a"}) {
    EXPECT_THROW(parse_criterion(text), Error) << text;
  }
  for (const char* text :
       {"[a]", "{union: a}", "{union: [a], exclude: [b]}", "{a: 1, b: 2}",
        "{union: [a, exclude: [b], exclude: [c]]}", "{method: fqn, value: a, parents_depth: x}"}) {
    EXPECT_THROW(parse_selector_definition(YamlDocument(text, "").get_root()), Error) << text;
  }
}

TEST(NodeSelector, MatchesDottedNames) {
  InMemoryProject project;
  project.add_node(Model, "staging.pay.cards");
  project.add_node(Model, "staging.payments");
  project.add_node(Model, "marts.orders.v2").version = 2;
  EXPECT_EQ(project.select_node_names("staging.pay"), "cards");
  EXPECT_EQ(project.select_node_names("shop.staging"), "cards payments");
  EXPECT_EQ(project.select_node_names("staging.pay*"), "cards payments");
  EXPECT_EQ(project.select_node_names("*.c[a-c]rd?"), "cards");
  EXPECT_EQ(project.select_node_names("pay"), "");
  EXPECT_EQ(project.select_node_names("staging.payments.*"), "");
  for (const char* text : {"orders", "orders.v2", "orders_v2", "marts.orders"}) {
    EXPECT_EQ(project.select_node_names(text), "v2") << text;
  }
}

TEST(NodeSelector, SelectsTestsByIndirectSelectionMode) {
  InMemoryProject project;
  project.add_node(Model, "a");
  project.add_node(Model, "b", {"a"});
  project.add_node(ResourceType::Test, "of_b", {"b"});
  project.add_node(ResourceType::Test, "of_both", {"a", "b"});
  EXPECT_EQ(project.select_node_names("a"), "a of_both");
  EXPECT_EQ(project.select_node_names("b", "", "cautious"), "b of_b");
  EXPECT_EQ(project.select_node_names("a b", "", "cautious"), "a b of_b of_both");
  EXPECT_EQ(project.select_node_names("b", "", "buildable"), "b of_b of_both");
  EXPECT_EQ(project.select_node_names("a", "", "buildable"), "a");
  EXPECT_EQ(project.select_node_names("a b", "", "empty"), "a b");
  EXPECT_EQ(project.select_node_names("b", "a"), "b of_b");
}

TEST(NodeSelector, DepthsAgreeWithShortestPaths) {
  constexpr int node_count = 30;
  std::mt19937 random(7);
  InMemoryProject project;
  std::vector<std::vector<int>> distance(node_count, std::vector<int>(node_count, node_count));
  for (int child = 0; child < node_count; ++child) {
    distance[child][child] = 0;
    std::vector<std::string> parents;
    for (int parent = 0; parent < child; ++parent) {
      if (random() % 8 == 0) {
        parents.push_back(fmt::format("m{}", parent));
        for (int start = 0; start <= parent; ++start) {
          distance[start][child] = std::min(distance[start][child], distance[start][parent] + 1);
        }
      }
    }
    project.add_node(Model, fmt::format("m{}", child), parents);
  }
  for (int start = 0; start < node_count; ++start) {
    const int parent_depth = static_cast<int>(random() % 4);
    const int child_depth = static_cast<int>(random() % 4);
    std::vector<std::string> expected;
    for (int other = 0; other < node_count; ++other) {
      if (distance[other][start] <= parent_depth || distance[start][other] <= child_depth) {
        expected.push_back(fmt::format("m{}", other));
      }
    }
    EXPECT_EQ(project.select_node_names(fmt::format("{}+m{}+{}", parent_depth, start, child_depth)),
              join_strings(expected, " "));
  }
}

TEST(Graph, ReportsOnlyTheNodesOfACycle) {
  InMemoryProject project;
  project.add_node(Model, "downstream", {"a"});
  project.add_node(Model, "a", {"upstream", "c"});
  project.add_node(Model, "b", {"a"});
  project.add_node(Model, "c", {"b"});
  project.add_node(Model, "upstream");
  try {
    const Graph graph(project.manifest);
    FAIL() << "no error";
  } catch (const Error& error) {
    EXPECT_EQ(error.message, "Found a cycle: a --> b --> c --> a");
  }
}

}  // namespace
}  // namespace drumlin
