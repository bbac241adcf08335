#include "project/node_document.h"

#include <gtest/gtest.h>

#include "project/config_defaults.h"
#include "value/json.h"

namespace drumlin {
namespace {

TEST(NodeDocument, JsonAndValueAgreeForEveryType) {
  for (int number = 0; number <= static_cast<int>(ResourceType::SavedQuery); ++number) {
    const auto type = static_cast<ResourceType>(number);
    Node node{.type = type, .name = "say \"é\"\n", .fqn = {"shop", "a"}};
    node.config = Config({{"meta", Dict{{"k", List{1}}}}, {"own", 1.5}, {"enabled", false}},
                         &get_default_config(type));
    node.columns.push_back({.name = "a\\b", .quote = true, .extra = {{"granularity", "day"}}});
    node.extra = {{"doc_blocks", List{"doc.shop.a"}}, {"not_in_the_schema", 1}};

    std::string json;
    append_node_json(json, node);
    const Value document = make_node_document(node);
    EXPECT_EQ(parse_json(json), document) << json;
    EXPECT_EQ(json.find("\"enabled\":true"), std::string::npos) << json;
    EXPECT_TRUE(document["not_in_the_schema"].is_undefined());

    document["config"]["meta"]["k"].as_list().clear();
    EXPECT_EQ(get_node_field(node, "config")["meta"]["k"], Value(List{1}));
  }
}

}  // namespace
}  // namespace drumlin
