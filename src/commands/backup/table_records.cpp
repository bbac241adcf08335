#include "commands/backup/table_records.h"

#include <algorithm>
#include <array>

#include "state/batch_log.h"
#include "state/records.h"

namespace drumlin {
namespace {

constexpr std::array<std::string_view, 3> saved_kinds = {"batch", "loaded_file", "logic"};

}  // namespace

std::vector<SavedRecord> read_records_to_save(Session& session, const Node& node) {
  std::vector<SavedRecord> saved;
  if (node.type == ResourceType::Snapshot) {
    return saved;
  }
  for (const std::string_view kind : saved_kinds) {
    for (Record& record : read_records(session, node.relation, kind)) {
      saved.push_back({.kind = std::string(kind),
                       .subject = std::move(record.subject),
                       .detail = std::move(record.detail)});
    }
  }
  return saved;
}

void replay_records(Session& session, const Node& node, const std::vector<SavedRecord>& records) {
  const Relation& table = node.relation;
  if (BatchLog log(session, table); log.get_written_until()) {
    log.mark_restarted(all_time.start);
    log.save_entries(std::nullopt, get_current_time());
  }
  for (const std::string_view kind : saved_kinds) {
    if (!std::ranges::contains(records, kind, &SavedRecord::kind)) {
      continue;
    }
    std::vector<Record> replayed_records;
    for (const SavedRecord& record : records) {
      if (record.kind == kind) {
        replayed_records.push_back({.subject = record.subject, .detail = record.detail});
      }
    }
    create_records_table(session, table);
    append_records(session, table, kind, std::move(replayed_records));
  }
}

}  // namespace drumlin
