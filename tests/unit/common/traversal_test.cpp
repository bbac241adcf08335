#include "common/traversal.h"

#include <gtest/gtest.h>

#include <string>

namespace drumlin {
namespace {

struct Item {
  char name = '.';
  std::vector<Item*> parents;
  bool is_done = false;
};

std::string collect_visit_order(Item& start) {
  std::string order;
  visit_parents_first(
      &start, [](const Item& item) { return item.parents; },
      [](const Item& item) { return item.is_done; },
      [&](Item& item) {
        item.is_done = true;
        order += item.name;
      });
  return order;
}

TEST(Traversal, VisitsSharedParentOnceAndFirst) {
  Item top{.name = 't'};
  Item left{.name = 'l', .parents = {&top}};
  Item right{.name = 'r', .parents = {&top}};
  Item bottom{.name = 'b', .parents = {&left, &top, &right}};
  EXPECT_EQ(collect_visit_order(bottom), "trlb");
}

TEST(Traversal, DoesNotPassThroughFinishedItem) {
  Item top{.name = 't'};
  Item middle{.name = 'm', .parents = {&top}, .is_done = true};
  Item bottom{.name = 'b', .parents = {&middle}};
  EXPECT_EQ(collect_visit_order(bottom), "b");
}

TEST(Traversal, LongChainDoesNotOverflowTheStack) {
  std::vector<Item> chain(200'000);
  for (std::size_t index = 1; index < chain.size(); ++index) {
    chain[index].parents = {&chain[index - 1]};
  }
  EXPECT_EQ(collect_visit_order(chain.back()).size(), chain.size());
}

}  // namespace
}  // namespace drumlin
