#include "commands/verify/lineage_cache.h"

#include <algorithm>

#include "adapter/translation.h"
#include "common/traversal.h"
#include "compiler/node_run.h"
#include "context/fixed_time_render.h"
#include "materialization/batch_context.h"
#include "project/model_config.h"

namespace drumlin {
namespace {

/// Adding this offset changes every component of a time: year, quarter, month, weekday, hour and so
/// on.
constexpr auto probe_time_offset = std::chrono::days(467) + std::chrono::hours(13) +
                                   std::chrono::minutes(17) + std::chrono::microseconds(19'123'457);

/// Seeds, sources and snapshots are excluded: their stored values, including a snapshot's
/// timestamps, are not volatile.
std::vector<const Node*> get_model_parents(const Manifest& manifest, const Node& node) {
  std::vector<const Node*> parents;
  for (const std::string& id : node.depends_on_nodes) {
    const Node* parent = manifest.find_node(id);
    if (parent != nullptr && parent->type == ResourceType::Model && parent->language == "sql") {
      parents.push_back(parent);
    }
  }
  return parents;
}

/// Returns an empty string if rendering fails. The command that builds `model` reports that error.
std::string render_model_at_time(const RunScope& scope, Session& session, const Node& model,
                                 bool is_incremental, Instant current_time, const std::string& id) {
  NodeRun model_run(scope, model, session);
  const auto enter_first_batch = [&] {
    if (const IncrementalConfig& config = model.config.get_parsed().incremental;
        config.is_microbatch()) {
      const BatchSettings batching = config.batches.get_value();
      BatchContext(model_run, batching.size)
          .enter_batch(
              {.start = batching.begin, .end = get_batch_start(batching.begin, batching.size, 1)});
    }
  };
  const std::optional<std::string> sql = render_at_fixed_time(
      model_run.context,
      {.current_time = current_time, .invocation_id = id, .is_incremental = is_incremental},
      enter_first_batch);
  session.get_protocol().rollback_writes();  // A macro may have opened a transaction.
  return sql.value_or("");
}

/// An incremental table keeps each row's time-dependent or random values until that row is
/// rewritten.
Lineage to_stored_lineage(Lineage lineage, const Node& model) {
  if (model.get_materialization() == "incremental") {
    for (TracedColumn& column : lineage) {
      const Volatility& volatility = column.volatility;
      column.volatility = {
          .reads_volatile_column = volatility.reads_volatile_column || volatility.is_volatile(),
          .depends_on_row_order = volatility.depends_on_row_order};
    }
  }
  return lineage;
}

Lineage describe_table_lineage(Session& session, const std::string& table) {
  Lineage lineage;
  try {
    for (const Column& column : session.describe_query("select * from " + table)) {
      lineage.push_back({.name = column.name});
    }
  } catch (const Error&) {
    return make_unknown_lineage();
  }
  return lineage;
}

bool is_volatile_column(const TracedColumn& column) { return column.volatility != Volatility(); }

}  // namespace

Lineage LineageCache::trace_model(const RunScope& scope, Session& session, const Node& model,
                                  bool is_incremental) {
  StringMap<Lineage> tables;
  bool inherits_volatility = false;
  for (const Node* parent : get_model_parents(scope.manifest, model)) {
    Lineage lineage = to_stored_lineage(lineages_by_id_.at(parent->unique_id), *parent);
    const bool is_parent_volatile = std::ranges::any_of(lineage, is_volatile_column);
    inherits_volatility = inherits_volatility || is_parent_volatile;
    if (const auto deferred = scope.deferred.find(parent->unique_id);
        deferred != scope.deferred.end() && is_parent_volatile) {
      tables[deferred->second.render_name()] = lineage;
    }
    if (parent->is_ephemeral() || is_parent_volatile) {
      tables[parent->is_ephemeral() ? get_ephemeral_cte_name(*parent)
                                    : parent->relation.render_name()] = std::move(lineage);
    }
  }

  const Invocation& invocation = scope.project.invocation;
  std::string other_id = invocation.id;
  for (char& digit : other_id) {
    digit = digit == '-' ? digit : digit == '0' ? '1' : '0';
  }
  const std::string sql = render_model_at_time(scope, session, model, is_incremental,
                                               invocation.started_at, invocation.id);
  const std::string later_sql = render_model_at_time(
      scope, session, model, is_incremental, invocation.started_at + probe_time_offset, other_id);
  const Syntax& syntax = get_source_dialect(session.get_dialect());
  const bool is_deterministic =
      !inherits_volatility && sql == later_sql && !has_volatile_expression(sql, syntax);
  const TableLookup look_up_table = [&](const std::string& table_name) {
    const auto [table, is_new] = tables.try_emplace(table_name, make_unknown_lineage());
    if (is_new && !is_deterministic) {
      table->second = describe_table_lineage(session, table_name);
    }
    return table->second;
  };
  Lineage lineage = trace_columns(sql, syntax, look_up_table).value_or(make_unknown_lineage());
  if (sql != later_sql) {
    mark_rendered_columns(lineage,
                          trace_columns(later_sql, syntax, look_up_table).value_or(Lineage()));
  }
  return lineage;
}

Columns find_carried_columns(const RunScope& scope, Session& session, const Node& node,
                             const Columns& columns) {
  const Invocation& invocation = scope.project.invocation;
  const TableLookup look_up_table = [&](const std::string& table_name) {
    Lineage lineage = describe_table_lineage(session, table_name);
    for (TracedColumn& column : lineage) {
      column.volatility.reads_volatile_column = table_name == node.relation.render_name();
    }
    return lineage;
  };
  const std::optional<Lineage> lineage = trace_columns(
      render_model_at_time(scope, session, node, true, invocation.started_at, invocation.id),
      get_source_dialect(session.get_dialect()), look_up_table);
  if (!lineage) {
    return columns;
  }
  const std::vector<Volatility> volatilities = get_column_volatilities(columns, *lineage);
  Columns carried;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (volatilities[i].reads_volatile_column) {
      carried.push_back(columns[i]);
    }
  }
  return carried;
}

Lineage LineageCache::get_lineage(const RunScope& scope, Session& session, const Node& node) {
  const std::scoped_lock lock(mutex_);
  visit_parents_first(
      &node, [&](const Node& model) { return get_model_parents(scope.manifest, model); },
      [&](const Node& model) { return lineages_by_id_.contains(model.unique_id); },
      [&](const Node& model) {
        Lineage lineage = trace_model(scope, session, model, false);
        if (model.get_materialization() == "incremental") {
          // The incremental branch alone may read the current time.
          merge_volatility(lineage, trace_model(scope, session, model, true));
        }
        lineages_by_id_.emplace(model.unique_id, std::move(lineage));
      });
  return lineages_by_id_.at(node.unique_id);
}

}  // namespace drumlin
