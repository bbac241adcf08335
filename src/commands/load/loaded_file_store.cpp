#include "commands/load/loaded_file_store.h"

#include <fmt/format.h>

#include <algorithm>

#include "value/json.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

constexpr std::string_view record_kind = "loaded_file";

Record to_record(const LoadedFile& file) {
  const Dict detail{{"sha256", file.sha256},
                    {"stamp", file.stamp},
                    {"rows", file.row_count},
                    {"row_digest", file.row_digest},
                    {"unloaded", file.is_unloaded},
                    {"began_table", file.created_table},
                    {"untyped_columns", Value::from_strings(file.untyped_columns)}};
  return {.subject = file.name, .detail = to_json(detail), .recorded_at = file.loaded_at};
}

LoadedFile from_record(const Record& record) {
  const Value detail = parse_json(record.detail);
  return {.name = record.subject,
          .sha256 = detail["sha256"].as_string(),
          .stamp = detail["stamp"].as_string(),
          .row_count = detail["rows"].as_int(),
          .row_digest = detail["row_digest"].is_truthy() ? detail["row_digest"].to_str() : "",
          .is_unloaded = detail["unloaded"].is_truthy(),
          .loaded_at = record.recorded_at,
          .created_table = detail["began_table"].is_truthy(),
          .untyped_columns = detail["untyped_columns"].as_strings()};
}

}  // namespace

LoadedFileStore::LoadedFileStore(Session& session, Relation table, bool is_initialized)
    : session_(session), table_(std::move(table)), was_initialized_(is_initialized) {
  for (const Record& record : read_records(session_, table_, record_kind)) {
    sequence_.observe_time(record.recorded_at);
    if (is_initialized) {
      cache_record(from_record(record));
    }
  }
}

const LoadedFile* LoadedFileStore::find_record(const std::string& name) const {
  const auto entry = files_.find(name);
  return entry == files_.end() ? nullptr : &entry->second;
}

const LoadedFile* LoadedFileStore::find_duplicate_file(const LoadedFile& file) const {
  for (const std::string& key : {file.sha256, file.row_digest}) {
    const auto [first, last] = names_by_content_.equal_range(key);
    for (const auto& [unused_key, name] : std::ranges::subrange(first, last)) {
      const LoadedFile* other = find_record(name);
      if (other != nullptr && name != file.name && other->row_count > 0 &&
          (other->sha256 == key || other->row_digest == key)) {
        return other;
      }
    }
  }
  return nullptr;
}

bool LoadedFileStore::had_file_rows(const std::string& name) {
  if (was_initialized_ && !stored_files_) {
    std::unordered_set<std::string> names;
    const std::string query =
        fmt::format("select distinct {} from {}", loaded_file_column, table_.render_name());
    for (const List& row : session_.execute_sql(query).rows) {
      names.insert(row.front().to_str());
    }
    stored_files_ = std::move(names);
  }
  return stored_files_ && stored_files_->contains(name);
}

bool LoadedFileStore::is_untyped(const std::string& column) const {
  return untyped_columns_.contains(to_lower(column));
}

Instant LoadedFileStore::allocate_load_time() {
  if (was_initialized_ && !has_read_row_times_) {
    const std::string query =
        fmt::format("select max({}) from {}", loaded_at_column, table_.render_name());
    sequence_.observe_time(
        to_instant(session_.execute_sql(query).get_scalar()).value_or(Instant()));
    has_read_row_times_ = true;
  }
  return sequence_.allocate_time();
}

void LoadedFileStore::write_records(std::span<const LoadedFile> files) {
  std::vector<Record> records;
  records.reserve(files.size());
  for (const LoadedFile& file : files) {
    records.push_back(to_record(file));
  }
  add_records(session_, table_, record_kind, records);
}

void LoadedFileStore::cache_record(const LoadedFile& file) {
  if (file.created_table) {
    files_.clear();
    untyped_columns_.clear();
  }
  for (const std::string& column : file.untyped_columns) {
    untyped_columns_.insert(to_lower(column));
  }
  for (const std::string& key : {file.sha256, file.row_digest}) {
    if (!key.empty() && file.row_count > 0) {
      names_by_content_.emplace(key, file.name);
    }
  }
  files_.insert_or_assign(file.name, file);
}

}  // namespace drumlin
