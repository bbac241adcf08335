#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <unordered_set>
#include <vector>

#include "commands/load/source_table.h"
#include "compiler/node_run.h"

namespace drumlin {

/// Loads, queues or skips each file of one source, in order. An error in one file does not prevent
/// the others from loading.
class SourceLoader {
 public:
  /// The arguments must outlive the loader.
  SourceLoader(const RunScope& scope, Session& session, const Relation& relation, Outcome& outcome,
               const LoadSettings& settings);

  /// Summarizes the new Parquet files among `files` in bulk, so that `add_file` needs no query for
  /// each.
  void prefetch_files(std::span<const DataFile> files);

  /// Loads or queues `file` unless it is loaded already. `stamp` is set for a file in a stage.
  void add_file(const DataFile& file, const std::optional<FileStamp>& stamp, bool should_reload);

  /// Loads the queued files and sets the node's outcome. Throws the errors of all files.
  void finish_load();

 private:
  void process_file(const DataFile& file, const FileStamp& stamp, bool should_reload);
  bool confirm_file_unchanged(const HashedFile& hashed, const LoadedFile* previous_record,
                              bool has_rows);
  void count_unchanged_file(const LoadedFile* previous_record);
  bool try_skip_duplicate(const InspectedFile& file);
  bool can_share_transaction(InspectedFile& file);
  bool try_enqueue_file(InspectedFile& file);
  void flush_queue();
  void load_file(InspectedFile& file, bool should_replace);
  void add_result(const LoadResult& result, std::size_t file_count);
  void add_note(Note note);
  void collect_error(const DataFile& file, const std::function<void()>& action);

  Session& session_;
  const Relation& relation_;
  Outcome& outcome_;
  const LoadSettings& settings_;
  SourceTable table_;
  /// Small new files with the same columns and types, which are loaded in one transaction.
  std::vector<InspectedFile> queue_;
  std::unordered_set<std::string> queued_digests_;
  std::int64_t queued_bytes_ = 0;
  std::vector<LoadedFile> confirmed_records_;
  std::unordered_set<std::string> note_texts_;
  std::vector<Error> errors_;
  std::int64_t previous_row_count_ = 0;
  std::int64_t inserted_row_count_ = 0;
  std::int64_t loaded_file_count_ = 0;
  std::int64_t unchanged_file_count_ = 0;
};

}  // namespace drumlin
