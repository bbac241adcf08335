#include "commands/verify/row_repair.h"

#include <fmt/format.h>

#include "adapter/count_cell.h"
#include "commands/verify/findings.h"
#include "commands/verify/saved_rows.h"
#include "sql/helper_names.h"

namespace drumlin {

RowRepair::RowRepair(const Project& project, Session& session, const Node& node,
                     RepairTarget target)
    : session_(session), target_(std::move(target)) {
  const HelperNames names(target_.columns);
  const StagedTable rows = session_.stage_query(
      target_.table, "__dbt_damaged",
      names.format_sql_template("select *, row_number() over (order by _drumlin_copy) as "
                                "_drumlin_line from ({}) as damaged",
                                render_target_rows_query(session_.get_dialect(), target_)));
  rows_ = rows.relation;
  const std::string expected_count =
      fmt::format("select sum(_drumlin_stored) from {} as damaged", target_.groups);
  const List counts =
      session_
          .execute_sql(names.format_sql_template(
              "select count(case when _drumlin_stored > _drumlin_keep then 1 end),\n"
              "count(case when _drumlin_stored > _drumlin_keep and _drumlin_copy <= "
              "_drumlin_keep then 1 end),\n"
              "count(case when _drumlin_copy > _drumlin_untouched and _drumlin_copy <= "
              "_drumlin_keep then 1 end),\n"
              "count(*), ({}) from {}",
              expected_count, rows_.render_name()))
          .rows.at(0);
  delete_count_ = read_count_cell(counts[0]);
  reinsert_count_ = read_count_cell(counts[1]);
  update_count_ = read_count_cell(counts[2]);
  require_row_count(read_count_cell(counts[3]), read_count_cell(counts[4]));
  if (rows.row_count > 0) {
    const std::filesystem::path path =
        save_rows(project, session, node,
                  {.table = rows,
                   .columns = target_.columns,
                   .row_number = names.get_name("line"),
                   .condition = names.format_sql_template("_drumlin_copy > _drumlin_untouched")});
    saved_rows_message_ =
        fmt::format("Saved the old form of {} in {}",
                    format_count(delete_count_ - reinsert_count_ + update_count_, "row"),
                    path.lexically_proximate(project.invocation.project_dir).string());
  }
}

void RowRepair::require_row_count(std::int64_t actual, std::int64_t expected) const {
  if (actual != expected) {
    throw Error(fmt::format("repair of {} rolled back: expected {}, found {}",
                            target_.table.get_label(), format_count(expected, "matching row"),
                            actual))
        .with_hint("something else may be writing to the table; run the repair again");
  }
}

std::int64_t RowRepair::apply_checked_step(std::int64_t expected, const Step& step) {
  if (expected > 0) {
    require_row_count(session_.write_rows(step), expected);
  }
  return expected;
}

std::int64_t RowRepair::delete_extra_rows() {
  const std::int64_t removed =
      apply_checked_step(delete_count_, plan_group_deletion(session_.get_dialect(), target_));
  return removed - apply_checked_step(reinsert_count_, plan_row_reinsertion(target_, rows_));
}

std::int64_t RowRepair::update_rows(const UpdateMatches& step) {
  return apply_checked_step(update_count_, step);
}

}  // namespace drumlin
