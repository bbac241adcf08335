#include "execution/schedule.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "../graph/in_memory_project.h"
#include "execution/work_queue.h"

namespace drumlin {
namespace {

using enum ResourceType;
using Names = std::vector<std::string>;

struct ScheduleTrace {
  Names executed;
  std::set<std::string> skipped;
};

/// Processes `schedule` on one worker, and fails the node named `failing_node_name`.
ScheduleTrace simulate_schedule(const Schedule& schedule, const std::string& failing_node_name = "",
                                Priority priority = Priority::Shallowest) {
  WorkQueue queue(schedule, priority);
  ScheduleTrace actual;
  while (const auto work_item = queue.take_item()) {
    if (work_item->is_blocked) {
      actual.skipped.insert(work_item->node->name);
    } else {
      actual.executed.push_back(work_item->node->name);
    }
    queue.finish_item(*work_item, work_item->node->name == failing_node_name);
  }
  return actual;
}

std::vector<NodeIndex> select_all_except(const Graph& graph, const Names& excluded_names = {}) {
  std::vector<NodeIndex> selected;
  for (NodeIndex index = 0; index < graph.size(); ++index) {
    if (!std::ranges::contains(excluded_names, graph.get_node(index).name)) {
      selected.push_back(index);
    }
  }
  return selected;
}

TEST(Schedule, OrderAndFailurePropagateThroughUnselectedNodes) {
  InMemoryProject project;
  project.add_node(Model, "last", {"middle"});
  project.add_node(Model, "middle", {"first"});
  project.add_node(Model, "first");
  const Graph graph(project.manifest);
  const Schedule schedule = make_topological_schedule(graph, select_all_except(graph, {"middle"}));
  EXPECT_EQ(simulate_schedule(schedule).executed, (Names{"first", "last"}));
  EXPECT_EQ(simulate_schedule(schedule, "first").skipped, (std::set<std::string>{"last"}));
}

TEST(Schedule, TheLongestChainStartsFirst) {
  InMemoryProject project;
  project.add_node(Model, "alone");
  project.add_node(Model, "head");
  project.add_node(Model, "tail", {"head"});
  const Graph graph(project.manifest);
  const Schedule schedule = make_topological_schedule(graph, select_all_except(graph));
  EXPECT_EQ(simulate_schedule(schedule, "", Priority::LongestChain).executed.front(), "head");
  EXPECT_EQ(simulate_schedule(schedule, "", Priority::Shallowest).executed.front(), "alone");
}

TEST(Schedule, UnitTestRunsAfterUpstreamTestsAndBeforeItsModel) {
  InMemoryProject project;
  project.add_node(Model, "orders", {"staged"});
  project.add_node(UnitTest, "sums", {"orders"});
  project.add_node(Model, "staged");
  project.add_node(ResourceType::Test, "unique_id", {"staged"});
  const Graph graph(project.manifest);
  const Schedule schedule = make_build_schedule(graph, select_all_except(graph));
  EXPECT_EQ(simulate_schedule(schedule).executed, (Names{"staged", "unique_id", "sums", "orders"}));
  EXPECT_EQ(simulate_schedule(schedule, "sums").skipped, (std::set<std::string>{"orders"}));
}

TEST(Schedule, EdgeCountIsLinearInTestsAndChildren) {
  constexpr int count = 300;
  InMemoryProject project;
  project.add_node(Model, "left");
  project.add_node(Model, "right");
  for (int number = 0; number < count; ++number) {
    const std::string suffix = std::to_string(number);
    project.add_node(ResourceType::Test, "single" + suffix, {"left"});
    project.add_node(ResourceType::Test, "double" + suffix, {"left", "right"});
    project.add_node(Model, "child" + suffix, {"left", "right"});
  }
  const Graph graph(project.manifest);
  std::size_t edge_count = 0;
  for (const Schedule::Vertex& vertex :
       make_build_schedule(graph, select_all_except(graph)).vertices) {
    edge_count += vertex.children.size();
  }
  EXPECT_LE(edge_count, 10U * count);
}

TEST(Schedule, FailedTestSkipsExactlyTheCommonDescendantsOfItsParents) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const auto pick_random_models = [&](unsigned index_limit, unsigned max_count) {
      std::set<std::string> names;
      for (unsigned remaining_count = index_limit == 0 ? 0 : 1 + random() % max_count;
           remaining_count > 0; --remaining_count) {
        names.insert("m" + std::to_string(random() % index_limit));
      }
      return names;
    };
    constexpr unsigned model_count = 14;
    InMemoryProject project;
    StringMap<std::set<std::string>> ancestors;
    for (unsigned number = 0; number < model_count; ++number) {
      const std::string name = "m" + std::to_string(number);
      const std::set<std::string> parents = pick_random_models(random() % 5 == 0 ? 0 : number, 3);
      project.add_node(Model, name, {parents.begin(), parents.end()});
      ancestors[name] = parents;
      for (const std::string& parent : parents) {
        ancestors[name].insert_range(ancestors[parent]);
      }
    }
    const std::set<std::string> tested = pick_random_models(model_count / 2, 3);
    project.add_node(ResourceType::Test, "check", {tested.begin(), tested.end()});

    std::set<std::string> expected;
    for (const auto& [name, ancestor_names] : ancestors) {
      if (std::ranges::includes(ancestor_names, tested)) {
        expected.insert(name);
      }
    }
    const Graph graph(project.manifest);
    const ScheduleTrace actual =
        simulate_schedule(make_build_schedule(graph, select_all_except(graph)), "check");
    EXPECT_EQ(actual.skipped, expected) << "seed " << seed;
    EXPECT_EQ(actual.executed.size() + actual.skipped.size(), model_count + 1) << "seed " << seed;
  }
}

}  // namespace
}  // namespace drumlin
