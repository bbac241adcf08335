#include "adapter/column_listing.h"

namespace drumlin {

std::vector<RelationColumns> group_listed_columns(
    const Relation& schema, std::span<const List> rows,
    const std::function<Column(const List& row)>& make_column) {
  std::vector<RelationColumns> relations;
  for (const List& row : rows) {
    if (std::string name = row[0].to_str();
        relations.empty() || relations.back().relation.identifier != name) {
      relations.push_back({.relation = schema.with_identifier(std::move(name))});
    }
    if (row[1].has_value()) {
      relations.back().columns.push_back(make_column(row));
    }
  }
  return relations;
}

}  // namespace drumlin
