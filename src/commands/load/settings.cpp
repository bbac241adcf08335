#include "commands/load/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "common/text.h"
#include "sql/lexer.h"

namespace drumlin {
namespace {

Error make_load_setting_error(const Node& source, std::string_view problem) {
  return Error(source.location,
               fmt::format("`load` of source {}.{} {}", source.source_name, source.name, problem));
}

void reject_unknown_load_keys(const Node& source, const Dict& block) {
  std::vector<std::string> keys = {"files", "mode", "format", "on_schema_change",
                                   "duplicate_files"};
  keys.insert(keys.end(), read_setting_names.begin(), read_setting_names.end());
  for (const auto& [key, value] : block) {
    if (!std::ranges::contains(keys, key.to_str())) {
      const auto suggestion = find_closest_match(key.to_str(), keys);
      throw make_load_setting_error(source, fmt::format("has the unknown key '{}'", key.to_str()))
          .with_hint(suggestion ? fmt::format("did you mean '{}'?", *suggestion)
                                : "its keys are " + join_strings(keys, ", "));
    }
  }
}

/// Maps the setting `key` to its value in `choices`. Returns nullopt if it is not set.
template <class T>
std::optional<T> parse_load_enum_setting(const Node& source, std::string_view key,
                                         std::initializer_list<std::pair<const char*, T>> choices) {
  const Value& setting = get_load_block(source)[key];
  if (!setting.has_value()) {
    return std::nullopt;
  }
  std::vector<std::string> choice_names;
  for (const auto& [choice_name, choice_value] : choices) {
    if (setting.to_str() == choice_name) {
      return choice_value;
    }
    choice_names.emplace_back(choice_name);
  }
  throw make_load_setting_error(
      source, fmt::format("has the invalid value '{}' for {}", setting.to_str(), key))
      .with_hint("use one of " + join_strings(choice_names, ", "));
}

std::vector<std::string> read_patterns(const Node& source) {
  const Value& files = get_load_block(source)["files"];
  const auto is_pattern = [](const Value& value) { return value.is_string() && value.is_truthy(); };
  const bool is_valid = files.is_list()
                            ? files.is_truthy() && std::ranges::all_of(files.as_list(), is_pattern)
                            : is_pattern(files);
  if (!is_valid) {
    throw make_load_setting_error(source, "needs `files`: a pattern, or a list of them")
        .with_hint("for example, load: {files: 'landing/orders/**/*.csv'}");
  }
  return files.as_strings();
}

std::vector<DeclaredColumn> read_declared_columns(const Node& source) {
  std::vector<DeclaredColumn> columns;
  for (const ColumnInfo& column : source.columns) {
    if (column.data_type && !trim_whitespace(*column.data_type).empty()) {
      columns.push_back(
          {.name = as_identifier(column.name).value_or(column.name), .type = *column.data_type});
    }
  }
  return columns;
}

}  // namespace

std::optional<FileFormat> LoadSettings::find_format(const std::string& file_name) const {
  if (format) {
    return format;
  }
  std::filesystem::path name = to_lower(file_name);
  if (name.extension() == ".gz" || name.extension() == ".zst") {
    name = name.stem();
  }
  const std::string extension = name.extension();
  if (extension == ".csv" || extension == ".tsv") {
    return FileFormat::Csv;
  }
  if (extension == ".parquet") {
    return FileFormat::Parquet;
  }
  if (extension == ".jsonl" || extension == ".ndjson" || extension == ".json") {
    return FileFormat::JsonLines;
  }
  return std::nullopt;
}

FileFormat LoadSettings::get_file_format(const std::string& file_name) const {
  if (const std::optional<FileFormat> found = find_format(file_name)) {
    return *found;
  }
  throw Error({.file = file_name},
              fmt::format("cannot infer the format of {} from its extension", file_name))
      .with_hint("narrow `files`, or set `format` under `load` to csv, parquet or jsonl");
}

const Value& get_load_block(const Node& source) {
  const Value& configured = source.config.get_value("meta")["load"];
  return configured.is_undefined() ? source.extra.get_value("meta")["load"] : configured;
}

LoadSettings read_load_settings(const Node& source) {
  const Value& block = get_load_block(source);
  if (block.is_dict()) {
    reject_unknown_load_keys(source, block.as_dict());
  }
  return {.patterns = read_patterns(source),
          .replaces_changed_files =
              parse_load_enum_setting<bool>(source, "mode", {{"append", false}, {"replace", true}})
                  .value_or(false),
          .on_schema_change = parse_load_enum_setting<OnSchemaChange>(
                                  source, "on_schema_change",
                                  {{"ignore", OnSchemaChange::Ignore},
                                   {"fail", OnSchemaChange::Fail},
                                   {"append_new_columns", OnSchemaChange::AppendNewColumns}})
                                  .value_or(OnSchemaChange::AppendNewColumns),
          .allows_missing_columns = block["on_schema_change"] == "append_new_columns",
          .duplicate_files =
              parse_load_enum_setting<DuplicateFiles>(source, "duplicate_files",
                                                      {{"reject", DuplicateFiles::Reject},
                                                       {"skip", DuplicateFiles::Skip},
                                                       {"load", DuplicateFiles::Load}})
                  .value_or(DuplicateFiles::Reject),
          .format = parse_load_enum_setting<FileFormat>(source, "format",
                                                        {{"csv", FileFormat::Csv},
                                                         {"parquet", FileFormat::Parquet},
                                                         {"jsonl", FileFormat::JsonLines},
                                                         {"json", FileFormat::JsonLines}}),
          .read_settings = parse_read_settings(block, false),
          .declared_columns = read_declared_columns(source)};
}

}  // namespace drumlin
