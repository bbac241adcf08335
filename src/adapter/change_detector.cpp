#include "adapter/change_detector.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "adapter/session.h"
#include "adapter/write_tracker.h"

namespace drumlin {

std::string ChangeDetector::render_bucket_filter(std::string_view bucket,
                                                 std::span<const std::uint32_t> buckets,
                                                 std::uint32_t /*bucket_count*/) const {
  return fmt::format("{} in ({})", bucket, fmt::join(buckets, ","));
}

std::string stage_internal_rows(Session& session, std::string query) {
  const Relation table = session.get_dialect().make_temporary_relation(
      {.identifier = std::string(internal_table_prefix)},
      fmt::format("_changes_{}", session.get_writes().allocate_table_number()));
  session.apply_step(
      CreateTable{.table = table, .query = std::move(query), .temporary = true, .replace = true});
  return table.render_name();
}

}  // namespace drumlin
