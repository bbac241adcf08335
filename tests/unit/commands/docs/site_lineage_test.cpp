#include "commands/docs/site_lineage.h"

#include <gtest/gtest.h>

#include "value/json.h"

namespace drumlin {
namespace {

TEST(SiteLineage, IndexesEachDistinctUpstreamColumnAndAddsUnlistedOnes) {
  SiteLineage lineage;
  lineage["a"].columns = {
      {.name = "total", .upstream = {{"b", "price"}, {"source", "tax"}, {"b", "price"}}}};
  lineage["b"].columns = {{.name = "id"}, {.name = "price"}};
  lineage["c"].is_opaque = true;
  EXPECT_EQ(to_json(serialize_site_lineage(lineage)), to_json(parse_json(R"([
      {"id": "a", "columns": [["total", 1, 1, 3, 0]]},
      {"id": "b", "columns": [["id"], ["price"]]},
      {"id": "c", "columns": [], "opaque": true},
      {"id": "source", "columns": [["tax"]]}])")));
}

}  // namespace
}  // namespace drumlin
