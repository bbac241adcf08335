#include "materialization/affected_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/text.h"
#include "maintenance/slice_queries.h"
#include "maintenance/terms.h"

namespace drumlin {
namespace {

using maintenance::KeyFilter;
using maintenance::KeyPath;

struct ChangedPath {
  const KeyPath* path = nullptr;
  InputChanges changes;
};

double compute_share(std::int64_t part, std::int64_t whole) {
  return part >= whole ? static_cast<double>(part > 0)
                       : static_cast<double>(part) / static_cast<double>(whole);
}

class KeyFinder {
 public:
  KeyFinder(Session& session, NodeRefresh& refresh, const MaintainedTable& table,
            bool considers_cost)
      : session_(session), refresh_(refresh), table_(table), considers_cost_(considers_cost) {}

  std::expected<AffectedKeys, std::string> find_keys(const maintenance::MaintenancePlan& plan) {
    for (const maintenance::UntracedTable& untraced : plan.get_untraced_tables()) {
      if (refresh_.has_changed(*untraced.table)) {
        return std::unexpected(fmt::format("{} changed, and it passes through {}",
                                           untraced.table->relation.get_label(),
                                           untraced.obstacle));
      }
    }
    return collect_changes(plan.get_paths())
        .and_then([&] { return check_changed_shares(); })
        .and_then([&] { return check_ties(); })
        .and_then([&] { return stage_keys(); });
  }

 private:
  bool is_rebuild_cheaper(double affected_share) const {
    return considers_cost_ && !maintenance::is_maintenance_cheaper(sizes_, affected_share);
  }

  std::expected<void, std::string> collect_changes(std::span<const KeyPath> paths) {
    for (const KeyPath& path : paths) {
      InputChanges changes = refresh_.find_changes(path.request);
      if (changes.kind == InputChanges::Kind::Unchanged) {
        continue;
      }
      if (std::optional<std::string> reason = find_unusable_reason(path, changes)) {
        return std::unexpected(std::move(*reason));
      }
      changed_paths_.push_back({.path = &path, .changes = std::move(changes)});
    }
    return {};
  }

  std::optional<std::string> find_unusable_reason(const KeyPath& path,
                                                  const InputChanges& changes) const {
    const std::string label = path.request.table->relation.get_label();
    if (changes.kind == InputChanges::Kind::Unknown) {
      return changes.reason;
    }
    if (changes.kind == InputChanges::Kind::Buckets && !path.accepts_buckets) {
      return fmt::format("rows of {} were updated or deleted, and it is joined on different types",
                         label);
    }
    for (const std::size_t output : path.outputs) {
      if (const Column& column = table_.columns[output]; !maintenance::is_key_type(column.type)) {
        return fmt::format("its key {} has the type {}, which cannot be compared", column.name,
                           column.type);
      }
    }
    return std::nullopt;
  }

  std::expected<void, std::string> check_changed_shares() {
    if (!considers_cost_) {
      return {};
    }
    sizes_.stored_row_count = refresh_.get_stored_row_count();
    for (const QueryInput& input : refresh_.get_inputs()) {
      const auto changed = std::ranges::find_if(changed_paths_, [&](const ChangedPath& candidate) {
        return candidate.path->request.table->relation.render_name() ==
               input.table->relation.render_name();
      });
      sizes_.input_row_count += changed != changed_paths_.end()
                                    ? changed->changes.table_row_count
                                    : refresh_.find_changed_rows(*input.table).table_row_count;
    }
    if (is_rebuild_cheaper(0)) {
      return std::unexpected("a rebuild is cheaper, because its tables are small");
    }
    for (const auto& [path, changes] : changed_paths_) {
      if (const double share = compute_share(changes.changed_row_count, changes.table_row_count);
          is_rebuild_cheaper(share)) {
        return std::unexpected(
            fmt::format("a rebuild is cheaper, because up to {:.0f}% of {} changed", 100 * share,
                        path->request.table->relation.get_label()));
      }
    }
    return {};
  }

  std::expected<void, std::string> check_ties() {
    std::set<std::string> checked;
    for (const ChangedPath& changed : changed_paths_) {
      for (const auto& [query, function] : changed.path->tie_checks) {
        if (checked.insert(query).second && !session_.execute_sql(query).rows.empty()) {
          return std::unexpected(fmt::format("rows may tie in the order of {}", function));
        }
      }
    }
    return {};
  }

  std::expected<AffectedKeys, std::string> stage_keys() {
    const Dialect& dialect = session_.get_dialect();
    AffectedKeys keys;
    std::map<std::vector<std::size_t>, std::set<std::string>> key_queries;
    std::set<std::string> bucket_conditions;
    for (const auto& [path, changes] : changed_paths_) {
      if (changes.kind == InputChanges::Kind::Rows || !path->steps.empty() ||
          path->starts_from_null_row) {
        key_queries[path->outputs].insert(
            maintenance::render_key_query(dialect, *path, changes, table_.columns));
        continue;
      }
      KeyFilter filter{.outputs = {path->outputs.front()},
                       .has_nulls = {true},
                       .render_bucket_filter = changes.render_filter};
      if (bucket_conditions.insert(render_row_condition(dialect, filter, table_.columns, "t"))
              .second) {
        keys.filters.push_back(std::move(filter));
      }
    }
    for (const auto& [outputs, queries] : key_queries) {
      const std::int64_t previous_count = keys.listed_key_count;
      KeyFilter filter = stage_key_filter(
          session_, table_, fmt::format("__dbt_keys{}", keys.filters.size()), outputs,
          join_strings(std::vector(queries.begin(), queries.end()), "\nunion all\n"),
          keys.listed_key_count);
      if (keys.listed_key_count > previous_count) {
        keys.filters.push_back(std::move(filter));
      }
    }
    keys.stored_row_count = count_stored_rows(keys.filters);
    if (const double share = compute_share(keys.stored_row_count, sizes_.stored_row_count);
        is_rebuild_cheaper(share)) {
      return std::unexpected(fmt::format(
          "a rebuild is cheaper, because {:.0f}% of its rows are affected", 100 * share));
    }
    return keys;
  }

  std::int64_t count_stored_rows(std::span<const KeyFilter> filters) {
    if (filters.empty()) {
      return 0;
    }
    const std::string rows =
        render_slice_query(session_.get_dialect(), filters, table_.columns, "1 as one",
                           [&](const KeyFilter&) { return table_.relation.render_name(); });
    return session_.execute_sql(fmt::format("select count(*) from ({}) as affected", rows))
        .get_scalar()
        .as_int();
  }

  Session& session_;
  NodeRefresh& refresh_;
  const MaintainedTable& table_;
  bool considers_cost_;
  maintenance::TableSizes sizes_;
  std::vector<ChangedPath> changed_paths_;
};

}  // namespace

KeyFilter stage_key_filter(Session& session, const MaintainedTable& table, std::string_view suffix,
                           std::vector<std::size_t> outputs, const std::string& query,
                           std::int64_t& key_count) {
  const StagedTable staged = session.stage_query(
      table.relation, suffix, fmt::format("select distinct * from ({}) as affected", query));
  key_count += staged.row_count;
  KeyFilter filter{.outputs = std::move(outputs), .table = staged.relation.render_name()};
  const Dialect& dialect = session.get_dialect();
  const auto get_type = [&](std::size_t index) {
    return table.columns[filter.outputs[index]].type;
  };
  std::vector<std::string> items;
  for (std::size_t index = 0; index < filter.outputs.size(); ++index) {
    const std::string name = maintenance::get_key_column_name(index);
    items.push_back(fmt::format("count({})", name));
    for (const char* function : {"min", "max"}) {
      items.push_back(
          get_type(index).is_date_or_timestamp()
              ? dialect.render_as_text(fmt::format("{}({})", function, name), get_type(index))
              : "0");
    }
  }
  const List summary =
      session.execute_sql(fmt::format("select {} from {}", join_strings(items, ", "), filter.table))
          .rows.front();
  for (std::size_t index = 0; index < filter.outputs.size(); ++index) {
    filter.has_nulls.push_back(summary[3 * index].as_int() < staged.row_count);
    const auto render_bound = [&](std::size_t offset) {
      return dialect.render_from_text(
          dialect.render_literal(summary[(3 * index) + offset].to_str()), get_type(index));
    };
    // The text of a zoned value can be ambiguous.
    if (get_type(index).is_date_or_timestamp() && !get_type(index).has_time_zone &&
        !filter.has_nulls.back()) {
      filter.ranges[index] = {render_bound(1), render_bound(2)};
    }
  }
  return filter;
}

std::expected<AffectedKeys, std::string> find_affected_keys(
    Session& session, NodeRefresh& refresh, const maintenance::MaintenancePlan& plan,
    const MaintainedTable& table, bool considers_cost) {
  return KeyFinder(session, refresh, table, considers_cost).find_keys(plan);
}

}  // namespace drumlin
