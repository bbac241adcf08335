#include "sql/row_counts.h"

#include <fmt/format.h>

namespace drumlin {

RowCounts& RowCounts::operator+=(const RowCounts& other) {
  inserted += other.inserted;
  updated += other.updated;
  deleted += other.deleted;
  return *this;
}

std::string RowCounts::to_string() const {
  return fmt::format("{} inserted, {} updated{}", inserted, updated,
                     deleted > 0 ? fmt::format(", {} deleted", deleted) : "");
}

Dict RowCounts::to_dict() const {
  return {{"inserted", inserted}, {"updated", updated}, {"deleted", deleted}};
}

}  // namespace drumlin
