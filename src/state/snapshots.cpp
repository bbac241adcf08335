#include "state/snapshots.h"

#include <fmt/format.h>

#include "planner/node_plan.h"
#include "state/records.h"

namespace drumlin {
namespace {

constexpr std::string_view record_kind = "snapshot";

}  // namespace

std::optional<std::string> find_snapshot_id_column(const RunScope& scope, Session& session,
                                                   const Relation& table) {
  const auto read_id_columns = [&] {
    StringMap<std::string> id_columns;
    for (const Record& record : read_schema_records(session, table, record_kind)) {
      id_columns[record.table] = record.subject;
    }
    return id_columns;
  };
  const StringMap<std::string>& id_columns =
      scope.run_context->snapshot_id_columns[table.with_identifier("").render_name()]
          .get_or_compute(read_id_columns);
  const auto found = id_columns.find(get_recorded_table_name(session.get_dialect(), table));
  return found != id_columns.end() && !found->second.empty() ? std::optional(found->second)
                                                             : std::nullopt;
}

void record_snapshot(Session& session, const Relation& table, const std::string& id_column) {
  append_records(session, table, record_kind, {{.subject = id_column}});
}

bool is_snapshot_table(Session& session, const std::optional<Relation>& stored,
                       const std::string& id_column) {
  return stored && stored->kind == RelationKind::Table &&
         find_column(session.get_columns(*stored), id_column) != nullptr;
}

std::optional<Relation> find_non_snapshot_relation(const RunScope& scope, Session& session,
                                                   const Node& node) {
  std::optional<Relation> stored = session.find_relation(node.relation);
  if (const std::optional<std::string> id_column =
          find_snapshot_id_column(scope, session, node.relation)) {
    if (is_snapshot_table(session, stored, *id_column)) {
      throw make_protected_history_error(node, stored.value());
    }
    record_snapshot(session, node.relation, "");
  }
  return stored;
}

}  // namespace drumlin
