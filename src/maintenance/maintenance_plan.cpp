#include "maintenance/maintenance_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "maintenance/path_finder.h"
#include "maintenance/pushdown.h"
#include "maintenance/restricted_query.h"

namespace drumlin::maintenance {
namespace {

bool is_same_table(const StoredRelation& left, const StoredRelation& right) {
  return left.relation.render_name() == right.relation.render_name();
}

std::string render_null_row(const TracingRequest& request) {
  std::vector<std::string> items;
  for (const std::string& name : request.columns) {
    const Column& column = *find_column(request.table->columns, name);
    items.push_back(fmt::format("cast(null as {}) as {}", column.type, column.get_quoted_name()));
  }
  return fmt::format("(select {})", join_strings(items, ", "));
}

std::string render_step_condition(const Syntax& syntax, const KeyPath::Step& step,
                                  const std::string& rows) {
  std::vector<std::string> equalities;
  equalities.reserve(step.matches.size());
  for (const auto& [source, target] : step.matches) {
    equalities.push_back(step.matches_nulls ? syntax.render_null_safe_equality(target, source)
                                            : fmt::format("{} = {}", target, source));
  }
  return fmt::format("exists (select 1 from {} as {} where {})", rows, source_alias,
                     join_strings(equalities, " and "));
}

}  // namespace

MaintenancePlan::MaintenancePlan(const ResolvedQuery& query) {
  auto built = build_logical_plan(query);
  if (!built) {
    obstacle_ = std::move(built.error());
    return;
  }
  logical_plan_ = std::move(*built);
  PathFinder finder(*logical_plan_, query.bound.get_output());
  for (const Operator& scan : logical_plan_->operators) {
    if (scan.kind != OperatorKind::Scan) {
      continue;
    }
    if (const auto paths = finder.find_paths(scan)) {
      paths_.append_range(*paths);
    } else {
      untraced_tables_.push_back({.table = scan.table, .obstacle = paths.error()});
    }
  }
  std::erase_if(paths_, [&](const KeyPath& path) {
    return std::ranges::any_of(untraced_tables_, [&](const UntracedTable& untraced) {
      return is_same_table(*untraced.table, *path.request.table);
    });
  });
  if (paths_.empty() && !untraced_tables_.empty()) {
    obstacle_ = untraced_tables_.front().obstacle;
  }
}

MaintenancePlan::~MaintenancePlan() = default;

std::string MaintenancePlan::render_restricted_query(const KeyFilter& filter) const {
  return maintenance::render_restricted_query(*logical_plan_, filter);
}

std::string render_key_query(const Syntax& syntax, const KeyPath& path, const InputChanges& changes,
                             std::span<const Column> columns) {
  std::string rows = path.starts_from_null_row ? render_null_row(path.request) : changes.rows;
  for (const KeyPath::Step& step : path.steps) {
    const bool uses_buckets = !path.starts_from_null_row && &step == path.steps.data() &&
                              changes.kind == InputChanges::Kind::Buckets;
    const std::string condition = uses_buckets ? changes.render_filter(step.matches.front().second)
                                               : render_step_condition(syntax, step, rows);
    const std::vector<std::string> nulls(step.columns.size(), "null");
    rows = fmt::format("(select {} from {} as {} where {}{})", join_strings(step.columns, ", "),
                       step.table, scan_alias, condition,
                       step.adds_null_row ? " union all select " + join_strings(nulls, ", ") : "");
  }
  std::vector<std::string> items;
  items.reserve(path.outputs.size());
  for (std::size_t index = 0; index < path.outputs.size(); ++index) {
    // A contract can limit the length of a key, and a cast would truncate a longer one silently.
    const DataType& type = columns[path.outputs[index]].type;
    const bool has_length_limit = type.category == TypeCategory::Text && type.length;
    items.push_back(fmt::format("cast({} as {}) as {}", path.values[index],
                                has_length_limit ? syntax.parse_type("text") : type,
                                get_key_column_name(index)));
  }
  return fmt::format("select {} from {} as {}", join_strings(items, ", "), rows, source_alias);
}

}  // namespace drumlin::maintenance
