#include "adapters/duckdb/row_capture.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "adapter/session.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

/// The rows that a transaction inserts have row ids from this one on, until it commits.
constexpr std::int64_t first_uncommitted_row_id = 36'028'797'018'960'000;

class DuckDbRowCapture final : public RowCapture {
 public:
  DuckDbRowCapture(Session& session, const Relation& table)
      : session_(session), table_name_(table.render_name()) {}

  std::string intercept_step(const Step& step, std::string sql) override {
    const bool is_first_step = !std::exchange(has_steps_, true);
    is_complete_ = is_complete_ && session_.is_in_transaction();
    if (!is_complete_ || std::holds_alternative<InsertRows>(step)) {
      return sql;
    }
    const auto* update = std::get_if<UpdateMatches>(&step);
    const auto* merge = std::get_if<MergeRows>(&step);
    if (is_first_step &&
        (std::holds_alternative<DeleteRows>(step) || std::holds_alternative<DeleteMatches>(step))) {
      removed_ = stage_internal_rows(session_, fmt::format("from {} limit 0", table_name_));
      return fmt::format(
          "with _drumlin_deleted as ({}\nreturning {}.*) insert into {} from _drumlin_deleted", sql,
          get_target_name(step), removed_);
    }
    if (is_first_step && update != nullptr) {
      stage_matched_rows(update->source, update->condition);
    } else if (is_first_step && merge != nullptr && changes_only_matched_rows(*merge)) {
      stage_matched_rows(merge->source, merge->condition);
    } else {
      is_complete_ = false;
    }
    return sql;
  }

  std::optional<RowChanges> finish_capture() override {
    if (!is_complete_ || !has_steps_) {
      return is_complete_ ? std::optional(RowChanges()) : std::nullopt;
    }
    std::string inserted =
        fmt::format("select * from {} where rowid >= {}", table_name_, first_uncommitted_row_id);
    if (!matched_.empty()) {
      inserted +=
          fmt::format(" union all select * from {} where rowid in (select _drumlin_id from {})",
                      table_name_, matched_);
    }
    return RowChanges{.removed = removed_, .inserted = stage_internal_rows(session_, inserted)};
  }

 private:
  /// Returns the name by which the statement of `step`, a deletion, refers to its table.
  static std::string get_target_name(const Step& step) {
    const auto* rows = std::get_if<DeleteRows>(&step);
    const std::string& alias = rows != nullptr ? rows->alias : std::get<DeleteMatches>(step).alias;
    return alias.empty() ? Relation{.identifier = get_written_table(step)->identifier}.render_name()
                         : alias;
  }

  static bool changes_only_matched_rows(const MergeRows& merge) {
    return std::ranges::none_of(merge.clauses, [](const MergeClause& clause) {
      return contains_identifier(clause.when, "source");
    });
  }

  /// A matched row that the step does not change counts as removed and inserted.
  void stage_matched_rows(const std::string& source, const std::string& condition) {
    matched_ = stage_internal_rows(
        session_,
        fmt::format(
            "select {0}.rowid as _drumlin_id, {0}.* from {1} as {0} semi join {2} as {3} on {4}",
            stored_alias, table_name_, source, batch_alias, condition));
    removed_ = fmt::format("(select * exclude (_drumlin_id) from {})", matched_);
  }

  Session& session_;
  std::string table_name_;
  bool has_steps_ = false;
  bool is_complete_ = true;
  std::string matched_;
  std::string removed_;
};

}  // namespace

std::unique_ptr<RowCapture> make_duckdb_row_capture(Session& session, const Relation& table) {
  return std::make_unique<DuckDbRowCapture>(session, table);
}

}  // namespace drumlin
