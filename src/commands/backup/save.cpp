#include "commands/backup/save.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "adapter/value_codec.h"
#include "commands/backup/generations.h"
#include "commands/backup/parquet_writer.h"
#include "commands/backup/portable.h"
#include "commands/backup/samples.h"
#include "commands/backup/table_records.h"
#include "common/disk_sync.h"
#include "common/files.h"
#include "common/hash.h"
#include "compiler/translated_settings.h"
#include "materialization/access_policy.h"
#include "planner/snapshot_config.h"
#include "state/restarts.h"
#include "state/tombstones.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throw_backup_write_error(const fs::path& path, std::error_code cause) {
  throw Error(fmt::format("Cannot write {}: {}", path.string(), cause.message()));
}

fs::path create_backup_directory(const fs::path& directory) {
  std::error_code error_code;
  if (fs::create_directories(directory, error_code); error_code) {
    throw_backup_write_error(directory, error_code);
  }
  return directory;
}

/// The name includes a content hash, so a new file never overwrites different content that the
/// manifest lists.
std::string make_backup_file_name(const SavedTable& table) {
  constexpr std::size_t max_length = 150;
  std::string name = table.unique_id.substr(0, max_length);
  std::ranges::replace_if(
      name,
      [](unsigned char character) { return std::isalnum(character) == 0 && character != '.'; },
      '_');
  return fmt::format("{}.{}.parquet", name,
                     compute_sha256_hex(table.unique_id + table.sha256).substr(0, 12));
}

/// Returns the files of `tables` and of their tombstones. Entries with equal content share a file.
std::set<std::string> list_data_files(const std::vector<SavedTable>& tables) {
  std::set<std::string> files;
  for (const SavedTable& table : tables) {
    files.insert(table.file);
    files.merge(list_data_files(table.tombstones));
  }
  return files;
}

SavedHistory describe_history(const Project& project, Session& session, const Node& node,
                              const SavedTable& saved) {
  const Dialect& dialect = session.get_dialect();
  SnapshotHistory history = read_executable_history(session, node);
  for (const SavedColumn& column : saved.columns) {
    history.columns.push_back(dialect.make_column(column.name, column.type));
  }
  // A meta column that was just renamed in the config still has its default name in the table.
  const MetaColumns default_names = make_meta_columns(MetaColumnNames(), dialect);
  for (const auto role : meta_members) {
    if (find_column(history.columns, (history.meta.*role).name) == nullptr) {
      history.meta.*role = default_names.*role;
    }
  }
  SavedHistory saved_history{.meta = resolve_meta_columns(history)};
  if (!history.valid_to_current.empty()) {
    const DataType& type = saved_history.meta.valid_to.type;
    const std::string text = project.target.adapter->value_codec.render_exact_text(
        fmt::format("cast({} as {})", history.valid_to_current, type), type);
    if (const Value end = session.execute_sql("select " + text).get_scalar(); end.has_value()) {
      saved_history.current_end = end.to_str();
    }
  }
  return saved_history;
}

std::string render_saved_ids_query(const Session& reader, const Backup& backup,
                                   const SavedTable& table) {
  const auto id =
      std::ranges::find(table.columns, table.history.value().meta.scd_id.name, &SavedColumn::name);
  return fmt::format(
      "select cast({} as varchar) from {}",
      get_positional_column_name(static_cast<std::size_t>(id - table.columns.begin())),
      render_backup_file_scan(reader, backup.get_data_file(table), table.columns.size()));
}

/// Returns a data column that the `previous` generation of a snapshot has and `current` lacks, or
/// null.
const SavedColumn* find_lost_column(const SavedTable& previous, const SavedTable& current) {
  for (const SavedColumn& column : previous.columns) {
    const auto matches_column = [&](const std::string& name) {
      return equals_ignoring_case(name, column.name);
    };
    const auto has_meta_role = [&](auto role) {
      return previous.history && matches_column((previous.history->meta.*role).name);
    };
    if (std::ranges::none_of(current.columns, matches_column, &SavedColumn::name) &&
        std::ranges::none_of(meta_members, has_meta_role)) {
      return &column;
    }
  }
  return nullptr;
}

}  // namespace

BackupWriter::BackupWriter(const fs::path& directory, bool should_replace, std::int64_t keep_count,
                           std::optional<SampleFilter> sample)
    : directory_lock_(create_backup_directory(directory), O_RDONLY),
      should_replace_(should_replace),
      keep_count_(keep_count),
      sample_(std::move(sample)),
      previous_backup_{.directory = directory},
      pending_backup_{.directory = directory / ".drumlin-draft"} {
  if (!directory_lock_.is_open()) {
    throw_backup_write_error(directory, {errno, std::generic_category()});
  }
  if (!directory_lock_.try_lock()) {
    throw Error(fmt::format("another backup is writing to {}", directory.string()))
        .with_hint("wait for it to end");
  }
  if (fs::exists(get_backup_manifest_path(directory))) {
    previous_backup_ = read_backup(directory);
    reject_mixed_backup(previous_backup_, sample_.has_value());
  }
  fs::remove_all(pending_backup_.directory);  // Remove the remains of a killed backup.
  create_backup_directory(pending_backup_.directory);
}

BackupWriter::~BackupWriter() {
  std::error_code ignored;
  fs::remove_all(pending_backup_.directory, ignored);
}

void BackupWriter::reject_version_loss(NodeRun& run, const SavedTable& saved) {
  const SavedTable* previous = find_latest_generation(previous_backup_, run.scope, run.node);
  if (should_replace_ || sample_ || previous == nullptr || !previous->history || !saved.history) {
    return;
  }
  try {
    verify_backup_file(previous_backup_, *previous);
  } catch (const Error&) {
    run.outcome.notes.emplace_back("the earlier copy was damaged");
    return;
  }
  Session& reader = run.session.get_file_reader();
  const std::int64_t lost_count =
      reader
          .execute_sql(fmt::format("select count(*) from ({} except {})",
                                   render_saved_ids_query(reader, previous_backup_, *previous),
                                   render_saved_ids_query(reader, pending_backup_, saved)))
          .get_scalar()
          .as_int();
  if (const SavedColumn* column = find_lost_column(*previous, saved);
      lost_count > 0 || column != nullptr) {
    throw Error(fmt::format("the backup in {} holds {} that {} no longer has, so it is kept",
                            previous_backup_.directory.string(),
                            lost_count > 0 ? format_count(lost_count, "version")
                                           : "the column " + column->name,
                            saved.origin.relation))
        .with_hint(fmt::format("restore them with `drumlin restore --from {} -s {}`, back up to "
                               "another directory, or discard them with --replace",
                               previous_backup_.directory.string(), run.node.name));
  }
}

SavedTable BackupWriter::write_data_file(NodeRun& run, const Relation& table,
                                         Instant saved_at) const {
  const DataFile file = pending_backup_.get_data_file({.file = generate_uuid() + ".parquet"});
  SavedTable saved =
      write_parquet(run.scope.project, run.session, run.outcome.notes, table, sample_, file);
  saved.unique_id = run.node.unique_id;
  saved.origin = get_origin(run.scope.project, run.node.relation);
  saved.saved_at = saved_at;
  saved.sample = sample_;
  saved.sha256 = compute_file_sha256_hex(file.path);
  saved.byte_count = static_cast<std::int64_t>(fs::file_size(file.path));
  saved.file = make_backup_file_name(saved);
  sync_to_disk(file.path);
  fs::rename(file.path, pending_backup_.directory / saved.file);
  return saved;
}

void BackupWriter::save_table(NodeRun& run) {
  const std::optional<Relation> table = run.session.find_relation(run.node.relation);
  if (!table && run.node.type != ResourceType::Source) {
    throw Error(fmt::format("{} does not exist, so there is nothing to save",
                            run.node.relation.get_label()))
        .with_hint(find_latest_generation(previous_backup_, run.scope, run.node) != nullptr
                       ? "its earlier backup is kept, and `drumlin restore` restores it"
                       : "build it first");
  }
  const bool is_sampled_source = sample_ && run.node.type == ResourceType::Source;
  if (!table || (table->kind != RelationKind::Table && !is_sampled_source)) {
    run.outcome.message = "No-op: not a table";
    return;
  }
  reject_protected_table(run.session, run.get_config(), *table, "back up");
  run.scope.project.target.adapter->value_codec.prepare_session(run.session);
  const Instant started_at = get_current_time();
  // Read the records before the rows: older records make a later run repeat work, whereas newer
  // ones would make it skip work. They describe all rows, so they are not true of a sample.
  std::vector<SavedRecord> records;
  if (!sample_) {
    reject_restored_sample(run.scope.project, run.session, run.node.relation);
    records = read_records_to_save(run.session, run.node);
  }
  SavedTable saved = write_data_file(run, *table, started_at);
  saved.records = std::move(records);
  // Read after the rows, so that each deletion that they reflect has its tombstone.
  if (const std::optional<Relation> tombstones =
          sample_ || run.node.type != ResourceType::Model
              ? std::nullopt
              : find_tombstone_table(run.session, run.node.relation)) {
    saved.tombstones.push_back(write_data_file(run, *tombstones, started_at));
  }
  if (run.node.type == ResourceType::Snapshot) {
    saved.history = describe_history(run.scope.project, run.session, run.node, saved);
    reject_version_loss(run, saved);
    write_history_marker(run.scope.project, run.node.relation);
  }
  run.outcome.message = (sample_ ? "a sample of " : "") + format_count(saved.row_count, "row");
  run.outcome.rows_affected = saved.row_count;
  const std::scoped_lock lock(mutex_);
  pending_backup_.tables.push_back(std::move(saved));
}

std::size_t BackupWriter::commit_backup() {
  if (pending_backup_.tables.empty()) {
    return 0;
  }
  Backup combined_backup = previous_backup_;
  std::ranges::sort(pending_backup_.tables, {}, &SavedTable::unique_id);
  for (const std::string& file : list_data_files(pending_backup_.tables)) {
    fs::rename(pending_backup_.directory / file, combined_backup.directory / file);
  }
  for (const SavedTable& table : pending_backup_.tables) {
    combined_backup.tables.push_back(table);
    prune_generations(combined_backup.tables, table, keep_count_);
  }
  const std::set<std::string> files = list_data_files(combined_backup.tables);
  write_file(get_backup_manifest_path(pending_backup_.directory),
             serialize_backup_manifest(combined_backup));
  sync_to_disk(get_backup_manifest_path(pending_backup_.directory));
  sync_with_ancestors(combined_backup.directory);
  fs::rename(get_backup_manifest_path(pending_backup_.directory),
             get_backup_manifest_path(combined_backup.directory));
  sync_to_disk(combined_backup.directory);
  for (const std::string& file : list_data_files(previous_backup_.tables)) {
    if (std::error_code ignored; !files.contains(file)) {
      fs::remove(combined_backup.directory / file, ignored);
    }
  }
  return pending_backup_.tables.size();
}

}  // namespace drumlin
