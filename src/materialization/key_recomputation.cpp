#include "materialization/key_recomputation.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/text.h"
#include "context/contract.h"
#include "maintenance/slice_queries.h"
#include "maintenance/terms.h"
#include "materialization/phases.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

using maintenance::KeyFilter;

class Recomputer {
 public:
  Recomputer(NodeRun& run, const MaintainedTable& table, const AffectedKeys& keys)
      : run_(run),
        session_(run.session),
        dialect_(run.session.get_dialect()),
        table_(table),
        keys_(keys) {}

  Recomputation recompute_rows(const maintenance::MaintenancePlan& plan) {
    const StagedTable recomputed = stage_slice("__dbt_new", "*", [&](const KeyFilter& filter) {
      return parenthesize_query(plan.render_restricted_query(filter));
    });
    const std::string new_rows = convert_to_stored_types(recomputed.relation).render_name();
    std::string old_rows;
    if (keys_.stored_row_count > 0) {
      old_rows =
          stage_slice("__dbt_old", render_column_list(table_.columns), [&](const KeyFilter&) {
            return table_.relation.render_name();
          }).relation.render_name();
      plan_replacement(old_rows, new_rows);
    } else if (recomputed.row_count > 0) {
      plan_insertion(new_rows);
    }
    result_.key_count = keys_.listed_key_count + count_bucket_keys(old_rows, new_rows);
    return std::move(result_);
  }

 private:
  StagedTable stage_slice(std::string_view suffix, std::string_view select_list,
                          const std::function<std::string(const KeyFilter&)>& get_rows) {
    return session_.stage_query(
        table_.relation, suffix,
        render_slice_query(dialect_, keys_.filters, table_.columns, select_list, get_rows));
  }

  std::set<std::size_t> get_key_outputs() const {
    std::set<std::size_t> outputs;
    for (const KeyFilter& filter : keys_.filters) {
      outputs.insert_range(filter.outputs);
    }
    return outputs;
  }

  /// Only a contract can give the table other types, or another column order, than its query's.
  Relation convert_to_stored_types(const Relation& staged) {
    const Columns columns = session_.get_columns(staged);
    if (columns == table_.columns) {
      return staged;
    }
    const auto keeps_key = [&](std::size_t index) {
      return maintenance::are_comparable_types(columns[index].type, table_.columns[index].type);
    };
    if (!has_contract(run_.node) || columns.size() != table_.columns.size() ||
        !std::ranges::all_of(get_key_outputs(), keeps_key)) {
      throw Error("the columns of its query differ from those of its table");
    }
    reject_lossy_contract_values(session_, run_.node, staged);
    std::vector<std::string> items;
    items.reserve(table_.columns.size());
    for (const Column& column : table_.columns) {
      items.push_back(
          fmt::format("cast({0} as {1}) as {0}", column.get_quoted_name(), column.type));
    }
    return session_
        .stage_query(
            table_.relation, "__dbt_cast",
            fmt::format("select {} from {}", join_strings(items, ", "), staged.render_name()))
        .relation;
  }

  void plan_insertion(std::string rows) {
    result_.steps.emplace_back(InsertRows{
        .table = table_.relation,
        .columns = table_.columns,
        .query = render_clustered_query(session_, run_.get_config(), run_.outcome.notes,
                                        fmt::format("select {} from {} as recomputed",
                                                    render_column_list(table_.columns), rows))});
    result_.changes.inserted = std::move(rows);
  }

  std::string render_row_hash() const {
    StoredRelation table{.relation = table_.relation, .columns = table_.columns};
    for (const Column& column : table.columns) {
      if (column.type.category == TypeCategory::Text) {
        table.collated_columns.insert(column.name);  // Whether it has a collation is not known.
      }
    }
    return session_.get_warehouse().get_change_detector()->render_row_hash(table, table.columns);
  }

  /// Writes only what differs, so that children and tests see only real changes.
  void plan_replacement(const std::string& old_rows, const std::string& new_rows) {
    const StagedTable differences =
        session_.stage_query(table_.relation, "__dbt_diff",
                             maintenance::render_difference_query(table_.columns, render_row_hash(),
                                                                  old_rows, new_rows));
    if (differences.row_count == 0) {
      return;
    }
    const std::string name = differences.relation.render_name();
    const std::string removed_row_query =
        fmt::format("select 1 from {} where {} = 1 limit 1", name,
                    maintenance::get_stored_flag_name(table_.columns));
    if (session_.execute_sql(removed_row_query).rows.empty()) {
      plan_insertion(fmt::format("(select {} from {})", render_column_list(table_.columns), name));
      return;
    }
    // A row has no identifier, so all rows of a key are replaced if any of them differs.
    const std::set<std::size_t> outputs = get_key_outputs();
    std::vector<std::string> items;
    items.reserve(outputs.size());
    for (const std::size_t output : outputs) {
      items.push_back(fmt::format("{} as {}", table_.columns[output].get_quoted_name(),
                                  maintenance::get_key_column_name(items.size())));
    }
    std::int64_t key_count = 0;
    const KeyFilter changed = stage_key_filter(
        session_, table_, "__dbt_changed", {outputs.begin(), outputs.end()},
        fmt::format("select {} from {}", join_strings(items, ", "), name), key_count);
    const std::string condition =
        render_row_condition(dialect_, changed, table_.columns, stored_alias);
    const auto select_changed_rows = [&](const std::string& rows) {
      return fmt::format("(select * from {} as {} where {})", rows, stored_alias, condition);
    };
    result_.steps.emplace_back(
        DeleteRows{.table = table_.relation, .condition = condition, .alias = stored_alias});
    result_.changes.removed = select_changed_rows(old_rows);
    plan_insertion(select_changed_rows(new_rows));
  }

  std::int64_t count_bucket_keys(const std::string& old_rows, const std::string& new_rows) {
    std::set<std::size_t> counted_outputs;
    std::int64_t key_count = 0;
    for (const KeyFilter& filter : keys_.filters) {
      const std::size_t output = filter.outputs.front();
      if (!filter.render_bucket_filter || !counted_outputs.insert(output).second) {
        continue;
      }
      std::vector<KeyFilter> same_key = keys_.filters;
      std::erase_if(same_key, [&](const KeyFilter& other) {
        return !other.render_bucket_filter || other.outputs.front() != output;
      });
      const std::string keys = render_slice_query(
          dialect_, same_key, table_.columns, table_.columns[output].get_quoted_name(),
          [&](const KeyFilter&) {
            return old_rows.empty() ? new_rows
                                    : fmt::format("(select * from {} union all select * from {})",
                                                  old_rows, new_rows);
          });
      key_count += session_
                       .execute_sql(fmt::format("select count(*) from (select distinct * from ({}) "
                                                "as recomputed) as counted",
                                                keys))
                       .get_scalar()
                       .as_int();
    }
    return key_count;
  }

  NodeRun& run_;
  Session& session_;
  const Dialect& dialect_;
  const MaintainedTable& table_;
  const AffectedKeys& keys_;
  Recomputation result_;
};

}  // namespace

Recomputation recompute_keys(NodeRun& run, const maintenance::MaintenancePlan& plan,
                             const MaintainedTable& table, const AffectedKeys& keys) {
  return keys.filters.empty() ? Recomputation() : Recomputer(run, table, keys).recompute_rows(plan);
}

}  // namespace drumlin
