#include "commands/load/file_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "adapter/stage_reader.h"
#include "commands/load/input_files.h"
#include "ingest/declared_types.h"
#include "ingest/transfer.h"
#include "ingest/typed_query.h"
#include "sql/expression.h"
#include "sql/helper_names.h"

namespace drumlin {
namespace {

std::string get_summary_key(const DataFile& file, const FileStamp& stamp) {
  return stamp.text + " " + file.name;
}

FileRows describe_readings(const Dialect& reader_dialect, std::span<const ColumnReading> readings) {
  FileRows rows;
  for (const ColumnReading& reading : readings) {
    rows.columns.push_back(reader_dialect.make_column(reading.column.name, reading.type));
    if (reading.is_untyped) {
      rows.untyped_columns.push_back(reading.column.name);
    }
  }
  return rows;
}

void reject_origin_columns(const Syntax& syntax, const Columns& columns) {
  for (const Column& origin : get_origin_columns(syntax)) {
    if (find_column(columns, origin.name) != nullptr) {
      throw Error(fmt::format("the file has a column {}, which `load` fills itself", origin.name))
          .with_hint("rename the column in the file");
    }
  }
}

}  // namespace

std::optional<std::int64_t> InspectedFile::get_row_count() const {
  return surveyed_text
             ? surveyed_text->row_count
             : parquet.transform([](const ParquetSummary& summary) { return summary.row_count; });
}

LoadedFile InspectedFile::make_record(std::int64_t row_count) const {
  return {.name = hashed.file.name,
          .sha256 = hashed.sha256,
          .stamp = hashed.stamp.is_stamp_reliable ? hashed.stamp.text : "",
          .row_count = row_count,
          .row_digest = row_digest};
}

Columns get_origin_columns(const Syntax& syntax) {
  return {syntax.make_column(syntax.fold_identifier(loaded_at_column), syntax.get_timestamp_type()),
          syntax.make_column(syntax.fold_identifier(loaded_file_column), syntax.get_text_type())};
}

void FileReader::prefetch_summaries(std::span<const DataFile> files) {
  try {
    std::vector<std::string> keys;
    for (const DataFile& file : files) {
      keys.push_back(get_summary_key(file, read_file_stamp(file)));
    }
    const std::vector<ParquetSummary> summaries =
        summarize_parquet_files(session_.get_file_reader(), files);
    for (const auto& [key, summary] : std::views::zip(keys, summaries)) {
      prefetched_summaries_[key] = summary;
    }
  } catch (const Error&) {
    return;  // `inspect_file` reports the error for the file that caused it.
  }
}

InspectedFile FileReader::inspect_file(const HashedFile& hashed) {
  const DataFile& file = hashed.file;
  InspectedFile inspected{.hashed = hashed, .is_empty = hashed.stamp.size == 0};
  if (inspected.is_empty || is_in_stage(file.name)) {
    return inspected;
  }
  const FileFormat format = settings_.get_file_format(file.name);
  if (format == FileFormat::Parquet) {
    try {
      const auto found = prefetched_summaries_.find(get_summary_key(file, hashed.stamp));
      inspected.parquet =
          found != prefetched_summaries_.end()
              ? found->second
              : summarize_parquet_files(session_.get_file_reader(), {&file, 1}).front();
    } catch (const Error& error) {
      throw make_unreadable_error(file, error);
    }
    inspected.row_digest = inspected.parquet->row_digest;
    return inspected;
  }
  inspected.surveyed_text =
      survey_file(file, format == FileFormat::Csv ? TextFormat::Csv : TextFormat::Json,
                  settings_.read_settings);
  inspected.row_digest = inspected.surveyed_text->row_digest;
  inspected.is_empty = inspected.surveyed_text->surveys.empty();
  return inspected;
}

/// Case-folds `name` if it is a valid unquoted identifier, so that queries need not quote it, and
/// truncates it to the warehouse's limit.
std::string FileReader::get_stored_name(const std::string& name) const {
  const Dialect& dialect = session_.get_dialect();
  Columns column{{.name = as_identifier(name) == name ? dialect.fold_identifier(name) : name}};
  truncate_column_names(column, dialect.get_capabilities().max_column_name_bytes);
  return column.front().name;
}

std::optional<DataType> FileReader::find_declared_type(const std::string& name,
                                                       const Columns& stored) {
  if (!declared_columns_) {
    std::vector<DeclaredColumn> columns = settings_.declared_columns;
    for (DeclaredColumn& column : columns) {
      column = {.name = get_stored_name(column.name),
                .type = split_type_declaration(column.type).type};
    }
    declared_columns_ = resolve_declared_types(session_, columns, "the source's data_type");
  }
  const Column* declared = find_column(*declared_columns_, name);
  const Column* existing = declared != nullptr ? find_column(stored, name) : nullptr;
  if (declared == nullptr || (existing != nullptr && existing->type != declared->type)) {
    return std::nullopt;
  }
  return declared->type;
}

bool FileReader::choose_text_readings(InspectedFile& file, const Columns& stored) {
  file.notes = file.surveyed_text->rows->notes;
  const auto find_target = [&](const std::string& file_column) -> std::optional<TargetType> {
    const std::string name = get_stored_name(file_column);
    if (const std::optional<DataType> declared = find_declared_type(name, stored)) {
      return TargetType{.type = *declared, .is_declared = true};
    }
    const Column* column = find_column(stored, name);
    if (column == nullptr) {
      return std::nullopt;
    }
    if (const Column* declared = find_column(*declared_columns_, name)) {
      file.notes.emplace_back(fmt::format(
          "{} is stored as {}, so its data_type {} applies only once the column is altered",
          column->name, column->type, declared->type));
    }
    return TargetType{.type = column->type};
  };
  file.readings =
      choose_readings(*file.surveyed_text, session_.get_dialect(), find_target, file.notes);
  return std::ranges::all_of(file.readings, &ColumnReading::is_known_to_fit);
}

FileRows FileReader::read_rows(InspectedFile& inspected, const Columns& stored) {
  const DataFile& file = inspected.hashed.file;
  FileRows rows;
  if (is_in_stage(file.name)) {
    rows = read_stage_rows(file, stored);
  } else if (inspected.surveyed_text) {
    Session& reader = session_.get_file_reader();
    choose_text_readings(inspected, stored);
    CsvSource source = CsvSource::open_copy(*inspected.surveyed_text, inspected.readings);
    validate_readings(reader, *inspected.surveyed_text, source, inspected.readings,
                      inspected.notes);
    rows = describe_readings(session_.get_file_reader().get_dialect(), inspected.readings);
    rows.query = fmt::format(
        "select {}\nfrom {}",
        render_typed_columns(session_.get_file_reader().get_dialect(), inspected.readings),
        source.render_call(reader.get_dialect()));
    rows.source = std::move(source);
  } else {
    rows = read_parquet_rows(file);
  }
  const Dialect& dialect = session_.get_dialect();
  reject_origin_columns(dialect, rows.columns);
  if (!is_in_stage(file.name)) {
    send_to_warehouse(rows, stored);
  }
  rows.query =
      fmt::format("select *, {} as {}, {} as {} from {} as landed",
                  dialect.render_timestamp(inspected.loaded_at),
                  dialect.fold_identifier(loaded_at_column), dialect.render_literal(file.name),
                  dialect.fold_identifier(loaded_file_column), parenthesize_query(rows.query));
  return rows;
}

FileRows FileReader::read_rows(std::span<InspectedFile> files, const Columns& stored) {
  FileRows rows =
      files.front().surveyed_text ? combine_text_rows(files) : combine_parquet_rows(files);
  reject_origin_columns(session_.get_dialect(), rows.columns);
  const std::size_t data_column_count = rows.columns.size();
  const Dialect& reader_dialect = session_.get_file_reader().get_dialect();
  rows.columns.push_back(reader_dialect.make_column(loaded_at_column, "TIMESTAMP"));
  rows.columns.push_back(reader_dialect.make_column(loaded_file_column, "VARCHAR"));
  send_to_warehouse(rows, stored);
  rows.columns.resize(data_column_count);
  return rows;
}

FileRows FileReader::combine_text_rows(std::span<InspectedFile> files) {
  std::vector<ColumnReading> readings = files.front().readings;
  FileRows rows = describe_readings(session_.get_file_reader().get_dialect(), readings);
  for (InspectedFile& file : files) {
    rows.source.append_rows(
        *file.surveyed_text, file.readings,
        std::array{format_sql_timestamp(file.loaded_at), file.hashed.file.name});
    for (std::size_t i = 0; i < readings.size(); ++i) {
      readings[i].may_have_offsets |= file.readings[i].may_have_offsets;
    }
  }
  readings.push_back({.column = {.name = loaded_at_column}, .type = "TIMESTAMP"});
  readings.push_back({.column = {.name = loaded_file_column}, .type = "VARCHAR"});
  rows.query = fmt::format("select {}\nfrom {}",
                           render_typed_columns(session_.get_file_reader().get_dialect(), readings),
                           rows.source.render_call(session_.get_file_reader().get_dialect()));
  return rows;
}

FileRows FileReader::combine_parquet_rows(std::span<const InspectedFile> files) {
  const Dialect& dialect = session_.get_file_reader().get_dialect();
  FileRows rows = read_parquet_rows(files.front().hashed.file);
  std::vector<DataFile> data_files;
  std::vector<std::string> origins;
  for (const InspectedFile& file : files) {
    const DataFile& data_file = data_files.emplace_back(file.hashed.file);
    origins.push_back(fmt::format("({}, {}, {})", dialect.render_literal(data_file.path.string()),
                                  dialect.render_literal(format_sql_timestamp(file.loaded_at)),
                                  dialect.render_literal(data_file.name)));
  }
  const std::string path_column = HelperNames(rows.columns).get_name("path");
  rows.query = fmt::format(
      "select {}, cast(origin.loaded_at as timestamp) as {}, origin.name as {} from {} as "
      "file_rows "
      "left join (values {}) as origin(path, loaded_at, name) on origin.path = file_rows.{}",
      render_column_list(rows.columns, "file_rows"), loaded_at_column, loaded_file_column,
      render_parquet_call(dialect, data_files, path_column), join_strings(origins, ", "),
      path_column);
  return rows;
}

FileRows FileReader::read_stage_rows(const DataFile& file, const Columns& stored) {
  const ReadSettings& read_settings = settings_.read_settings;
  if (read_settings.skip_rows || read_settings.decimal_separator || read_settings.date_format ||
      read_settings.encoding) {
    throw Error(
        "skip_rows, decimal_separator, date_format and encoding are not supported for files in a "
        "stage")
        .with_hint("remove them from `meta.load`, or load local copies of the files");
  }
  const FileFormat format = settings_.get_file_format(file.name);
  const bool has_tabs = to_lower(file.name).contains(".tsv");
  // A column that is declared as text is read verbatim, like one that is stored as text.
  Columns targets = stored;
  for (const DeclaredColumn& column : settings_.declared_columns) {
    const std::string name = get_stored_name(column.name);
    if (find_column(stored, name) == nullptr) {
      targets.push_back(
          session_.get_dialect().make_column(name, *find_declared_type(name, stored)));
    }
  }
  StageRows rows =
      require_stage_reader(session_.get_connection(), file.name)
          .read_stage_file({.name = file.name,
                            .format = format == FileFormat::Csv       ? "csv"
                                      : format == FileFormat::Parquet ? "parquet"
                                                                      : "json",
                            .delimiter = has_tabs ? read_settings.delimiter.value_or("\t")
                                                  : read_settings.delimiter,
                            .target = table_,
                            .stored_columns = std::move(targets)});
  return {.query = std::move(rows.query), .columns = std::move(rows.columns)};
}

FileRows FileReader::read_parquet_rows(const DataFile& file) {
  Session& reader = session_.get_file_reader();
  FileRows rows{.query = "select * from " + render_parquet_call(reader.get_dialect(), {&file, 1})};
  try {
    rows.columns = reader.describe_query(rows.query);
  } catch (const Error& error) {
    throw make_unreadable_error(file, error);
  }
  return rows;
}

/// Transfers `rows` from the file reader's session to the warehouse, and updates their query and
/// column types.
void FileReader::send_to_warehouse(FileRows& rows, const Columns& stored) {
  const Dialect& dialect = session_.get_dialect();
  const Columns source_columns = rows.columns;
  for (Column& column : rows.columns) {
    // A stored or declared JSON type may keep more of the text than the default one does.
    std::optional<DataType> json_type;
    if (column.type.name == "JSON") {
      const std::string name = get_stored_name(column.name);
      const Column* existing = find_column(stored, name);
      json_type = existing != nullptr ? existing->type : find_declared_type(name, stored);
    }
    const bool keeps_json_type = json_type && get_reader_type(dialect, *json_type) == "JSON";
    column = dialect.make_column(
        as_identifier(column.name) == column.name ? dialect.fold_identifier(column.name)
                                                  : column.name,
        keeps_json_type ? json_type->name : dialect.map_file_type(column.type.name));
  }
  truncate_column_names(rows.columns, dialect.get_capabilities().max_column_name_bytes);
  rows.query = transfer_rows(session_, table_,
                             {.query = rows.query, .read = source_columns, .target = rows.columns});
}

}  // namespace drumlin
