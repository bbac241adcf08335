#pragma once

#include "adapter/session.h"
#include "commands/backup/manifest.h"
#include "project/node.h"

// A table's batch, loaded-file and logic records are saved with its rows. Otherwise a restored
// table would appear to contain data that was written after the backup.
namespace drumlin {

/// Returns the records oldest first. A snapshot has none to save.
std::vector<SavedRecord> read_records_to_save(Session& session, const Node& node);

/// Appends `records` as the table's latest records.
void replay_records(Session& session, const Node& node, const std::vector<SavedRecord>& records);

}  // namespace drumlin
