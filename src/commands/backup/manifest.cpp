#include "commands/backup/manifest.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/files.h"
#include "common/hash.h"
#include "common/open_file.h"
#include "sql/expression.h"
#include "value/json.h"

namespace drumlin {
namespace {

constexpr std::string_view format_name = "drumlin backup";
constexpr int whole_table_format_version = 2;
/// A release that does not know samples rejects this version, and so cannot restore one.
constexpr int sample_format_version = 3;

constexpr auto meta_roles = std::to_array<std::pair<std::string_view, Column MetaColumns::*>>({
    {"dbt_scd_id", &MetaColumns::scd_id},
    {"dbt_updated_at", &MetaColumns::updated_at},
    {"dbt_valid_from", &MetaColumns::valid_from},
    {"dbt_valid_to", &MetaColumns::valid_to},
    {"dbt_is_deleted", &MetaColumns::is_deleted},
});

Error make_corrupt_backup_error(const std::filesystem::path& directory, std::string_view cause) {
  return Error(fmt::format("the backup in {} is damaged: {}", directory.string(), cause))
      .with_hint("use another copy of it");
}

/// Hashes normalized JSON rather than the file's bytes, so that a checkout with different line
/// endings remains valid.
std::string compute_manifest_checksum(const Value& tables) {
  return compute_sha256_hex(to_json(tables, {.sort_keys = true}));
}

Value serialize_saved_table(const SavedTable& table) {
  List columns;
  for (const SavedColumn& column : table.columns) {
    Dict entry{
        {"name", column.name}, {"type", column.type}, {"portable_type", column.portable_type}};
    if (!column.collation.empty()) {
      entry.set_value("collation", column.collation);
    }
    columns.emplace_back(std::move(entry));
  }
  List records;
  for (const SavedRecord& record : table.records) {
    records.push_back(Value::from_strings({record.kind, record.subject, record.detail}));
  }
  Dict document{{"unique_id", table.unique_id},
                {"relation", table.origin.relation},
                {"warehouse", table.origin.warehouse},
                {"saved_at", format_iso_timestamp(table.saved_at)},
                {"file", table.file},
                {"sha256", table.sha256},
                {"bytes", table.byte_count},
                {"rows", table.row_count},
                {"columns", std::move(columns)},
                {"records", std::move(records)}};
  if (const Origin& origin = table.origin; origin.is_complete()) {
    document.update_entries(
        {{"target", origin.target}, {"server", origin.server}, {"database", origin.database}});
  }
  if (const std::optional<SampleFilter>& sample = table.sample) {
    document.set_value(
        "sample", Dict{{"where", sample->condition ? *sample->condition : Value::make_none()},
                       {"limit", sample->row_limit ? *sample->row_limit : Value::make_none()}});
  }
  for (const SavedTable& tombstones : table.tombstones) {
    document.set_value("tombstones", serialize_saved_table(tombstones));
  }
  if (table.history) {
    Dict history;
    for (const auto& [role, column] : meta_roles) {
      history.set_value(role, (table.history->meta.*column).name);
    }
    const std::optional<std::string>& end = table.history->current_end;
    history.set_value("dbt_valid_to_current", end ? Value(*end) : Value::make_none());
    document.set_value("snapshot", std::move(history));
  }
  return document;
}

/// The type is interpolated into SQL, so `value` must not contain comments, separators or
/// unbalanced delimiters.
std::string parse_saved_type(const Value& value) {
  const std::string text = value.as_string() + " ";
  SqlLexer lexer(text, standard_lexical_rules);
  int depth = 0;
  bool is_type = true;
  TokenKind last = TokenKind::Space;
  while (const std::optional<SqlToken> token = lexer.read_token()) {
    depth += get_depth_change(*token);
    last = token->kind;
    is_type = is_type && depth >= 0 && last != TokenKind::Comment && !token->matches_word(";") &&
              (depth > 0 || !token->matches_word(","));
  }
  if (!is_type || depth != 0 || last != TokenKind::Space) {
    throw Error(fmt::format("{} is not a type", value.to_repr()));
  }
  return value.as_string();
}

SavedTable parse_saved_table(const Value& document) {
  SavedTable table{.unique_id = document["unique_id"].as_string(),
                   .origin = {.warehouse = document["warehouse"].as_string(),
                              .relation = document["relation"].as_string()},
                   .saved_at = parse_instant(document["saved_at"].as_string()).value_or(Instant()),
                   .file = document["file"].as_string(),
                   .sha256 = document["sha256"].as_string(),
                   .byte_count = document["bytes"].as_int(),
                   .row_count = document["rows"].as_int()};
  if (document["target"].has_value()) {
    table.origin.target = document["target"].as_string();
    table.origin.server = document["server"].as_string();
    table.origin.database = document["database"].as_string();
  }
  if (table.file.contains('/') || !table.file.ends_with(".parquet")) {
    throw Error(fmt::format("{} is not a Parquet file in the backup directory", table.file));
  }
  for (const Value& column : document["columns"].as_list()) {
    table.columns.push_back({.name = column["name"].as_string(),
                             .type = parse_saved_type(column["type"]),
                             .portable_type = parse_saved_type(column["portable_type"]),
                             .collation = column["collation"].has_value()
                                              ? parse_saved_type(column["collation"])
                                              : ""});
  }
  for (const Value& record : document["records"].as_list()) {
    std::vector<std::string> cells = record.as_strings();
    cells.resize(3);
    table.records.push_back({.kind = cells[0], .subject = cells[1], .detail = cells[2]});
  }
  if (const Value& saved_sample = document["sample"]; saved_sample.has_value()) {
    SampleFilter& sample = table.sample.emplace();
    if (saved_sample["where"].has_value()) {
      sample.condition = saved_sample["where"].as_string();
    }
    if (saved_sample["limit"].has_value()) {
      sample.row_limit = saved_sample["limit"].as_int();
    }
  }
  if (const Value& tombstones = document["tombstones"]; tombstones.has_value()) {
    table.tombstones.push_back(parse_saved_table(tombstones));
  }
  if (const Value& snapshot = document["snapshot"]; snapshot.has_value()) {
    SavedHistory& history = table.history.emplace();
    for (const auto& [role, column] : meta_roles) {
      (history.meta.*column).name = snapshot[role].as_string();
    }
    if (snapshot["dbt_valid_to_current"].has_value()) {
      history.current_end = snapshot["dbt_valid_to_current"].as_string();
    }
  }
  return table;
}

}  // namespace

DataFile Backup::get_data_file(const SavedTable& table) const {
  return {.path = std::filesystem::absolute(directory / table.file), .name = table.file};
}

std::filesystem::path get_backup_manifest_path(const std::filesystem::path& directory) {
  return directory / "manifest.json";
}

bool is_backup_directory(const std::filesystem::path& directory) {
  const std::filesystem::path path = get_backup_manifest_path(directory);
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) {
    return false;
  }
  // `format` is the first key, and dbt's manifest.json can be large.
  std::array<char, 64> start{};
  const std::size_t byte_count = OpenFile::open_for_reading(path).read_bytes(start);
  return std::string_view(start.data(), byte_count).contains(format_name);
}

Backup read_backup(const std::filesystem::path& directory) {
  const std::filesystem::path path = get_backup_manifest_path(directory);
  if (std::error_code error_code; !std::filesystem::exists(path, error_code) && !error_code) {
    throw Error(fmt::format("{} holds no backup: it has no manifest.json", directory.string()))
        .with_hint("pass the directory that `drumlin backup --to` wrote");
  }
  Value document;
  try {
    document = parse_json(read_text_file(path));
  } catch (const Error& error) {
    throw make_corrupt_backup_error(directory, "manifest.json cannot be read: " + error.message);
  }
  if (document["format"] != format_name) {
    throw Error(fmt::format("{} is not the manifest of a backup", path.string()))
        .with_hint("use a separate directory for the backup");
  }
  if (const Value& version = document["format_version"];
      version != 1 && version != whole_table_format_version && version != sample_format_version) {
    throw Error(
        fmt::format("the backup in {} has format version {}, and this drumlin reads 1 to {}",
                    directory.string(), version.to_repr(), sample_format_version))
        .with_hint("upgrade drumlin");
  }
  if (!document["tables"].is_list() ||
      document["checksum"] != compute_manifest_checksum(document["tables"])) {
    throw make_corrupt_backup_error(directory, "manifest.json does not match its checksum");
  }
  Backup backup{.directory = directory};
  try {
    for (const Value& table : document["tables"].as_list()) {
      backup.tables.push_back(parse_saved_table(table));
    }
  } catch (const Error& error) {
    throw make_corrupt_backup_error(directory, "in manifest.json, " + error.message);
  }
  return backup;
}

std::string serialize_backup_manifest(const Backup& backup) {
  List tables;
  int format_version = whole_table_format_version;
  for (const SavedTable& table : backup.tables) {
    tables.push_back(serialize_saved_table(table));
    format_version = table.sample ? sample_format_version : format_version;
  }
  return to_json(Dict{{"format", format_name},
                      {"format_version", format_version},
                      {"checksum", compute_manifest_checksum(tables)},
                      {"tables", tables}},
                 {.indent = 2}) +
         "\n";
}

void verify_backup_file(const Backup& backup, const SavedTable& table) {
  const std::filesystem::path path = backup.get_data_file(table).path;
  std::error_code error_code;
  const std::uintmax_t size = std::filesystem::file_size(path, error_code);
  if (error_code) {
    throw make_corrupt_backup_error(
        backup.directory, fmt::format("{} is missing: {}", table.file, error_code.message()));
  }
  if (std::cmp_not_equal(size, table.byte_count) || compute_file_sha256_hex(path) != table.sha256) {
    throw make_corrupt_backup_error(
        backup.directory,
        fmt::format("{} does not match its checksum{}", table.file,
                    std::cmp_less(size, table.byte_count) ? ", and is truncated" : ""));
  }
  for (const SavedTable& tombstones : table.tombstones) {
    verify_backup_file(backup, tombstones);
  }
}

}  // namespace drumlin
