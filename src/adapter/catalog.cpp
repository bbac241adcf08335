#include "adapter/catalog.h"

#include <fmt/format.h>

#include "common/error.h"

namespace drumlin {

std::vector<RelationColumns> Catalog::list_columns(const Relation& schema) {
  std::vector<RelationColumns> relations;
  for (const Relation& relation : list_relations(schema)) {
    relations.push_back({relation, get_columns(relation)});
  }
  return relations;
}

std::string Catalog::render_retyped_copy(const Relation& table, const Relation& /*copy*/,
                                         const Columns& /*retyped*/) {
  throw Error(
      fmt::format("this warehouse cannot copy {} with different column types", table.get_label()));
}

}  // namespace drumlin
