#include "materialization/table_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "materialization/step_counts.h"

namespace drumlin {
namespace {

RowCounts apply_merge(Session& session, const MergeRows& merge) {
  if (session.get_dialect().get_capabilities().reports_merge_counts) {
    const QueryResult result = session.apply_step(merge);
    if (!result.rows_affected) {
      throw Error(fmt::format("the warehouse did not report how many rows of {} were merged",
                              merge.table.get_label()));
    }
    // A merge without an insert clause reports no inserted rows.
    const std::int64_t inserted = result.rows_inserted.value_or(0);
    return {.inserted = inserted, .updated = *result.rows_affected - inserted};
  }
  const auto get_row_count = [&] {
    return session.execute_sql(session.get_dialect().build_row_count_query(merge.table))
        .get_scalar()
        .as_int();
  };
  const std::int64_t previous_row_count = get_row_count();
  const std::int64_t changed = session.write_rows(merge);
  const std::int64_t row_count_change = get_row_count() - previous_row_count;
  const std::int64_t inserted = std::max<std::int64_t>(row_count_change, 0);
  const std::int64_t deleted = inserted - row_count_change;
  return {.inserted = inserted, .updated = changed - inserted - deleted, .deleted = deleted};
}

/// Returns a temporary copy of the table with `columns`, the result of schema evolution.
Relation create_evolved_copy(Session& session, const SchemaEvolution& evolution,
                             const Columns& columns) {
  std::vector<std::string> values;
  values.reserve(columns.size());
  for (const Column& column : columns) {
    const Column* stored = find_column(evolution.stored_columns, column.name);
    values.push_back(fmt::format("{} as {}",
                                 stored == nullptr ? fmt::format("cast(null as {})", column.type)
                                 : *stored == column
                                     ? column.get_quoted_name()
                                     : session.get_dialect().render_exact_cast(
                                           column.get_quoted_name(), stored->type, column.type),
                                 column.get_quoted_name()));
  }
  return session
      .stage_query(evolution.table, "__dbt_copy",
                   fmt::format("select {} from {}", join_strings(values, ", "),
                               evolution.table.render_name()))
      .relation;
}

class ExecutingWriter final : public TableWriter {
 public:
  bool changes_tables() const override { return true; }

  EvolvedSchema evolve_table(Session& session, const SchemaEvolution& evolution) const override {
    return evolve_schema(session, evolution.table, evolution.stored_columns, evolution.batch,
                         evolution.batch_columns, evolution.policy, evolution.optional_columns);
  }

  Relation get_evolved_table(Session& /*session*/, const SchemaEvolution& evolution,
                             const EvolvedSchema& /*evolved*/) const override {
    return evolution.table;
  }

  RowCounts write_rows(Session& session, std::span<const Step> steps) const override {
    RowCounts counts;
    for (const Step& step : steps) {
      if (const auto* merge = std::get_if<MergeRows>(&step)) {
        counts += apply_merge(session, *merge);
      } else {
        (std::holds_alternative<InsertRows>(step) ? counts.inserted : counts.deleted) +=
            session.write_rows(step);
      }
    }
    return counts;
  }
};

class CountingWriter final : public TableWriter {
 public:
  bool changes_tables() const override { return false; }

  EvolvedSchema evolve_table(Session& session, const SchemaEvolution& evolution) const override {
    return preview_schema_evolution(session, evolution.table, evolution.stored_columns,
                                    evolution.batch, evolution.batch_columns, evolution.policy,
                                    evolution.optional_columns);
  }

  Relation get_evolved_table(Session& session, const SchemaEvolution& evolution,
                             const EvolvedSchema& evolved) const override {
    return evolved.stored == evolution.stored_columns
               ? evolution.table
               : create_evolved_copy(session, evolution, evolved.stored);
  }

  RowCounts write_rows(Session& session, std::span<const Step> steps) const override {
    return count_step_changes(session, steps);
  }
};

}  // namespace

const TableWriter& get_executing_writer() {
  static const ExecutingWriter writer;
  return writer;
}

const TableWriter& get_counting_writer() {
  static const CountingWriter writer;
  return writer;
}

}  // namespace drumlin
