#pragma once

#include <cstdint>
#include <string>

#include "adapter/session.h"
#include "planner/row_groups.h"
#include "project/node.h"
#include "project/project.h"

namespace drumlin {

/// The row changes that model repairs and snapshot repairs share. Construct it in the repair's
/// transaction, after the table's schema is evolved and all other inputs are staged.
class RowRepair {
 public:
  /// Stages the rows of `target`, and saves those that will change to a file in the target
  /// directory.
  RowRepair(const Project& project, Session& session, const Node& node, RepairTarget target);

  const RepairTarget& get_target() const { return target_; }

  /// Deletes the surplus rows of each group, and returns their number.
  std::int64_t delete_extra_rows();
  /// Applies `step`, which must update exactly the retained rows that need repair, and returns
  /// their number.
  std::int64_t update_rows(const UpdateMatches& step);

  /// A message with the path of the saved rows; empty if no row was saved.
  const std::string& get_saved_rows_message() const { return saved_rows_message_; }

 private:
  void require_row_count(std::int64_t actual, std::int64_t expected) const;
  std::int64_t apply_checked_step(std::int64_t expected, const Step& step);

  Session& session_;
  RepairTarget target_;
  Relation rows_;
  std::int64_t delete_count_ = 0;
  std::int64_t reinsert_count_ = 0;
  std::int64_t update_count_ = 0;
  std::string saved_rows_message_;
};

}  // namespace drumlin
