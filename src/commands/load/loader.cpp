#include "commands/load/loader.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "commands/load/input_files.h"
#include "common/hash.h"

namespace drumlin {
namespace {

/// Above this size, the statements and the commit of a file are a small part of its cost.
constexpr std::int64_t max_queued_file_bytes = std::int64_t{1} << 20;
constexpr std::int64_t max_queue_bytes = std::int64_t{32} << 20;
constexpr std::size_t max_queue_length = 1000;

bool have_same_columns(const ColumnReading& left, const ColumnReading& right) {
  return left.column.name == right.column.name && left.type == right.type &&
         (left.column.form == CellForm::Json) == (right.column.form == CellForm::Json);
}

}  // namespace

SourceLoader::SourceLoader(const RunScope& scope, Session& session, const Relation& relation,
                           Outcome& outcome, const LoadSettings& settings)
    : session_(session),
      relation_(relation),
      outcome_(outcome),
      settings_(settings),
      table_(scope, session, relation, settings) {}

void SourceLoader::prefetch_files(std::span<const DataFile> files) {
  std::vector<DataFile> new_files;
  std::ranges::copy_if(files, std::back_inserter(new_files), [&](const DataFile& file) {
    return !is_in_stage(file.name) && settings_.find_format(file.name) == FileFormat::Parquet &&
           table_.get_file_store().find_record(file.name) == nullptr;
  });
  for (const auto chunk : new_files | std::views::chunk(max_queue_length)) {
    table_.get_reader().prefetch_summaries(chunk);
  }
}

void SourceLoader::add_file(const DataFile& file, const std::optional<FileStamp>& stamp,
                            bool should_reload) {
  collect_error(file,
                [&] { process_file(file, stamp ? *stamp : read_file_stamp(file), should_reload); });
}

void SourceLoader::collect_error(const DataFile& file, const std::function<void()>& action) {
  try {
    action();
  } catch (Error& error) {
    session_.execute_sql("select 1");  // A cancelled or broken session ends the load.
    if (error.location.file != file.name) {
      error.message = fmt::format("cannot load {}: {}", file.name, error.message);
      error.location = {.file = file.name};
      error.excerpt.clear();
    }
    errors_.push_back(std::move(error));
  }
}

void SourceLoader::process_file(const DataFile& file, const FileStamp& stamp, bool should_reload) {
  LoadedFileStore& file_store = table_.get_file_store();
  const LoadedFile* previous_record = file_store.find_record(file.name);
  previous_row_count_ += previous_record != nullptr ? previous_record->row_count : 0;
  if (previous_record != nullptr && !should_reload && previous_record->stamp == stamp.text) {
    count_unchanged_file(previous_record);
    return;
  }
  const HashedFile hashed{file, stamp,
                          is_in_stage(file.name) ? stamp.text : compute_file_sha256_hex(file.path)};
  const bool has_rows = (previous_record != nullptr && previous_record->row_count > 0) ||
                        file_store.had_file_rows(file.name);
  if (!should_reload && confirm_file_unchanged(hashed, previous_record, has_rows)) {
    count_unchanged_file(previous_record);
    return;
  }
  if (has_rows && !should_reload && !settings_.replaces_changed_files) {
    throw make_file_error(file, 0, fmt::format("{} has changed since it was loaded", file.name))
        .with_hint(fmt::format("`load --reload {}` replaces its rows; for a file that is "
                               "overwritten regularly, set `mode: replace` under `load`",
                               file.name))
        .with_code(ErrorCode::ChangedFile);
  }
  InspectedFile inspected = table_.get_reader().inspect_file(hashed);
  if (inspected.is_empty && has_rows) {
    throw make_file_error(file, 0, fmt::format("{} is now empty, so its rows were kept", file.name))
        .with_hint(fmt::format("`load --unload {}` deletes them", file.name))
        .with_code(ErrorCode::ChangedFile);
  }
  if (inspected.is_empty) {
    add_note(fmt::format("{} is empty, and will load once it is filled", file.name));
    return;
  }
  if (try_skip_duplicate(inspected) || (!has_rows && try_enqueue_file(inspected))) {
    return;
  }
  flush_queue();
  load_file(inspected, has_rows);
}

void SourceLoader::count_unchanged_file(const LoadedFile* previous_record) {
  if (previous_record != nullptr && previous_record->is_unloaded) {
    add_note(fmt::format("{} was unloaded, and loads again if it changes or with --reload",
                         previous_record->name));
  } else {
    ++unchanged_file_count_;
  }
}

/// Returns true if the table already has the content of `hashed`, and then queues a record with its
/// current stamp.
bool SourceLoader::confirm_file_unchanged(const HashedFile& hashed,
                                          const LoadedFile* previous_record, bool has_rows) {
  std::optional<LoadedFile> record;
  if (previous_record != nullptr &&
      (previous_record->sha256 == hashed.sha256 ||
       (previous_record->is_unloaded && previous_record->sha256.empty()))) {
    record = {.name = previous_record->name,
              .sha256 = hashed.sha256,
              .stamp = hashed.stamp.is_stamp_reliable ? hashed.stamp.text : "",
              .row_count = previous_record->row_count,
              .row_digest = previous_record->row_digest,
              .is_unloaded = previous_record->is_unloaded};
  } else if (has_rows && (previous_record == nullptr || is_in_stage(hashed.file.name))) {
    // The records were lost, or the digest comes from a stage, where it may differ for each upload.
    InspectedFile inspected = table_.get_reader().inspect_file(hashed);
    record = table_.match_stored_rows(inspected).transform(
        std::bind_front(&InspectedFile::make_record, &inspected));
  }
  if (record && (previous_record == nullptr || hashed.stamp.is_stamp_reliable)) {
    confirmed_records_.push_back(*record);
  }
  if (record && previous_record == nullptr) {
    table_.get_file_store().cache_record(*record);
  }
  return record.has_value();
}

/// Returns true if `file` duplicates the rows of a loaded file and `duplicate_files` is `skip`.
/// Throws for a duplicate if it is `reject`.
bool SourceLoader::try_skip_duplicate(const InspectedFile& file) {
  if (settings_.duplicate_files == DuplicateFiles::Load) {
    return false;
  }
  if (!file.row_digest.empty() && queued_digests_.contains(file.row_digest)) {
    flush_queue();
  }
  const DataFile& duplicate = file.hashed.file;
  const LoadedFile* original = table_.get_file_store().find_duplicate_file(file.make_record(0));
  if (original == nullptr) {
    return false;
  }
  const std::string message = fmt::format("{} has the same rows as {}, which is already loaded",
                                          duplicate.name, original->name);
  if (settings_.duplicate_files == DuplicateFiles::Reject) {
    throw make_file_error(duplicate, 0, message)
        .with_hint(
            "remove the file, or set `duplicate_files` under `load` to `skip`, or to `load` "
            "if files may repeat")
        .with_code(ErrorCode::DuplicateFile);
  }
  add_note("skipped: " + message);
  return true;
}

/// Whether `file` needs no value validation and has the same columns as the queued files.
bool SourceLoader::can_share_transaction(InspectedFile& file) {
  const InspectedFile* first = queue_.empty() ? nullptr : &queue_.front();
  if (file.parquet) {
    return first == nullptr || (first->parquet && first->parquet->schema == file.parquet->schema);
  }
  try {
    return table_.get_reader().choose_text_readings(file, table_.get_typed_columns()) &&
           (first == nullptr ||
            std::ranges::equal(file.readings, first->readings, have_same_columns));
  } catch (const Error&) {
    return false;  // Loading the file separately reports the error.
  }
}

/// Moves `file` to the queue if it can share a transaction, first loading the queue if necessary.
bool SourceLoader::try_enqueue_file(InspectedFile& file) {
  if (is_in_stage(file.hashed.file.name) || file.hashed.stamp.size > max_queued_file_bytes) {
    return false;
  }
  if (queue_.size() >= max_queue_length || queued_bytes_ >= max_queue_bytes ||
      !can_share_transaction(file)) {
    flush_queue();
    if (!can_share_transaction(file)) {
      return false;
    }
  }
  queued_bytes_ += file.hashed.stamp.size;
  queued_digests_.insert(file.row_digest);
  queue_.push_back(std::move(file));
  return true;
}

void SourceLoader::flush_queue() {
  std::vector<InspectedFile> files = std::exchange(queue_, {});
  queued_digests_.clear();
  queued_bytes_ = 0;
  if (files.size() > 1) {
    try {
      add_result(table_.load_files(files), files.size());
      return;
    } catch (const Error&) {
      session_.execute_sql("select 1");  // Nothing was committed unless the session is broken.
    }
  }
  // Load the files separately, so that each error is attributed to its file.
  for (InspectedFile& file : files) {
    collect_error(file.hashed.file, [&] { load_file(file, false); });
  }
}

void SourceLoader::load_file(InspectedFile& file, bool should_replace) {
  const LoadResult result = table_.load_file(file, should_replace);
  if (should_replace) {
    add_note(fmt::format("replaced {} of {}", format_count(result.deleted_count, "row"),
                         file.hashed.file.name));
  }
  add_result(result, 1);
}

void SourceLoader::add_result(const LoadResult& result, std::size_t file_count) {
  loaded_file_count_ += static_cast<std::int64_t>(file_count);
  inserted_row_count_ += result.inserted_count;
  std::ranges::for_each(result.notes, std::bind_front(&SourceLoader::add_note, this));
}

void SourceLoader::add_note(Note note) {
  if (note_texts_.insert(note.text).second) {
    outcome_.notes.push_back(std::move(note));
  }
}

void SourceLoader::finish_load() {
  flush_queue();
  // With these records, the next run need not read the unchanged files.
  if (!confirmed_records_.empty()) {
    const Instant time = table_.get_file_store().allocate_load_time();
    for (LoadedFile& record : confirmed_records_) {
      record.loaded_at = time;
    }
    table_.get_file_store().write_records(confirmed_records_);
  }
  if (previous_row_count_ > 0 && loaded_file_count_ == 0 && !session_.has_rows(relation_)) {
    add_note("the table is empty although its files were loaded; drop it to load them again");
  }
  outcome_.rows_affected = inserted_row_count_;
  outcome_.message = fmt::format("{} from {}", format_count(inserted_row_count_, "row"),
                                 format_count(loaded_file_count_, "file"));
  if (unchanged_file_count_ > 0) {
    outcome_.message += fmt::format(", {} already loaded", unchanged_file_count_);
  }
  if (!errors_.empty()) {
    outcome_.notes.emplace_back("loaded " + outcome_.message);
  }
  throw_collected_errors(std::move(errors_));
}

}  // namespace drumlin
