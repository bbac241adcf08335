#include "state/restarts.h"

#include <fmt/format.h>

#include "common/files.h"
#include "common/hash.h"
#include "state/snapshots.h"

namespace drumlin {
namespace {

/// The file name hashes the target and the qualified table name, because one project directory may
/// be run against many warehouses.
std::filesystem::path get_history_marker_path(const Project& project, const Relation& table) {
  std::string address = fmt::format("{}\n{}", project.target.type, table.render_name());
  for (const char* field : {"path", "host", "port", "account"}) {
    if (const Value* part = project.target.visible.find_value(field)) {
      address += "\n" + part->to_str();
    }
  }
  return project.target_dir / "histories" / compute_sha256_hex(address).substr(0, 32);
}

bool has_history_marker(const Project& project, const Relation& table) {
  std::error_code error;
  return std::filesystem::exists(get_history_marker_path(project, table), error);
}

}  // namespace

void write_history_marker(const Project& project, const Relation& table) {
  if (has_history_marker(project, table)) {
    return;
  }
  try {
    write_file(get_history_marker_path(project, table), table.get_label() + "\n");
  } catch (const Error&) {
    return;  // The node has committed; only a later warning is lost.
  }
}

std::optional<Note> check_for_lost_history(const RunScope& scope, Session& session,
                                           const Relation& table) {
  if (!find_snapshot_id_column(scope, session, table) &&
      !has_history_marker(scope.project, table)) {
    return std::nullopt;
  }
  return make_warning(
      "SnapshotHistoryRestarted",
      fmt::format(
          "its table was missing, so the history starts from scratch; `drumlin restore --from "
          "DIR` restores the earlier history of {} from a backup",
          table.get_label()));
}

void record_restart(Session& session, const Relation& table) {
  append_records(session, table, history_record_kind, {{.subject = "restarted"}});
}

void record_restore(Session& session, const Relation& table, std::string state) {
  append_records(session, table, history_record_kind,
                 {{.subject = "restored", .detail = std::move(state)}});
}

HistoryEvent read_latest_history_event(Session& session, const Relation& table) {
  const std::vector<Record> records = read_records(session, table, history_record_kind);
  if (records.empty()) {
    return {};
  }
  return records.back().subject == "restarted"
             ? HistoryEvent{.restarted_at = records.back().recorded_at}
             : HistoryEvent{.restored_state = records.back().detail};
}

}  // namespace drumlin
