#pragma once

#include <mutex>

#include "commands/backup/manifest.h"
#include "common/file_descriptor.h"
#include "compiler/node_run.h"

namespace drumlin {

/// Adds tables to the backup in a directory. The previous backup remains valid until
/// `commit_backup`, even after a failure.
class BackupWriter {
 public:
  /// Creates and locks `directory`. If `should_replace`, a snapshot may be saved although it lacks
  /// versions that its previous generation has. `keep_count` generations of each saved relation are
  /// kept. With `sample`, only the rows that it selects are saved.
  BackupWriter(const std::filesystem::path& directory, bool should_replace, std::int64_t keep_count,
               std::optional<SampleFilter> sample);
  BackupWriter(const BackupWriter&) = delete;
  BackupWriter& operator=(const BackupWriter&) = delete;
  ~BackupWriter();

  /// Thread-safe.
  void save_table(NodeRun& run);
  /// Returns the number of tables that were saved.
  std::size_t commit_backup();

 private:
  /// Writes the rows of `table`, which belongs to the node, to a file of the pending backup.
  SavedTable write_data_file(NodeRun& run, const Relation& table, Instant saved_at) const;
  void reject_version_loss(NodeRun& run, const SavedTable& saved);

  FileDescriptor directory_lock_;
  bool should_replace_;
  std::int64_t keep_count_;
  std::optional<SampleFilter> sample_;
  Backup previous_backup_;
  std::mutex mutex_;
  Backup pending_backup_;
};

}  // namespace drumlin
