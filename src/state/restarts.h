#pragma once

#include <optional>
#include <string>

#include "common/note.h"
#include "context/run_context.h"
#include "project/project.h"
#include "state/records.h"

// Records when a snapshot's history restarted, and when a backup was restored into it.
namespace drumlin {

inline constexpr std::string_view history_record_kind = "history";

/// For a snapshot that is about to create `table`: returns a warning if that table existed before.
std::optional<Note> check_for_lost_history(const RunScope& scope, Session& session,
                                           const Relation& table);

/// Records that the history in `table` has started again.
void record_restart(Session& session, const Relation& table);

/// Writes a marker under `target/` that `table` exists, because dropping its schema also drops its
/// records.
void write_history_marker(const Project& project, const Relation& table);

/// Records a restore. `state` identifies the backup and the table's contents after the restore.
void record_restore(Session& session, const Relation& table, std::string state);

/// The most recent restart or restore.
struct HistoryEvent {
  std::optional<Instant> restarted_at;
  std::string restored_state;
};
HistoryEvent read_latest_history_event(Session& session, const Relation& table);

}  // namespace drumlin
