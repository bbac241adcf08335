#include "commands/load/parquet_files.h"

#include <fmt/format.h>

#include <map>

#include "sql/helper_names.h"

namespace drumlin {
namespace {

std::string render_path_list(const Syntax& syntax, std::span<const DataFile> files) {
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const DataFile& file : files) {
    paths.push_back(render_path_literal(syntax, file.path));
  }
  return fmt::format("[{}]", join_strings(paths, ", "));
}

}  // namespace

std::string render_parquet_call(const Syntax& syntax, std::span<const DataFile> files,
                                std::string_view path_column) {
  return fmt::format("read_parquet({}, hive_partitioning=false{})", render_path_list(syntax, files),
                     path_column.empty() ? "" : ", filename=" + syntax.render_literal(path_column));
}

std::vector<ParquetSummary> summarize_parquet_files(Session& reader,
                                                    std::span<const DataFile> files) {
  const Dialect& dialect = reader.get_dialect();
  std::map<std::string, ParquetSummary> by_path;
  const QueryResult schemas = reader.execute_sql(
      fmt::format("select file_name, md5(string_agg(row(name, type, type_length, "
                  "num_children, converted_type, scale, precision, "
                  "logical_type, duckdb_type)::varchar, ',' order by column_id)) "
                  "from parquet_schema({}) group by file_name",
                  render_path_list(dialect, files)));
  for (const List& row : schemas.rows) {
    by_path[row[0].to_str()].schema = row[1].to_str();
  }
  // A read of several files would cast them all to the types of the first.
  std::map<std::string, std::vector<DataFile>> by_schema;
  for (const DataFile& file : files) {
    const auto found = by_path.find(file.path.string());
    if (found == by_path.end()) {
      throw make_file_error(file, 0, fmt::format("DuckDB reported no schema for {}", file.name));
    }
    by_schema[found->second.schema].push_back(file);
  }
  for (const auto& [schema, group] : by_schema) {
    const Columns columns =
        reader.describe_query("from " + render_parquet_call(dialect, {group.data(), 1}));
    const std::string path_column = HelperNames(columns).get_name("path");
    const QueryResult digests = reader.execute_sql(fmt::format(
        "select {0}, count(*), sum(hash({1}))::varchar from {2} group by {0}", path_column,
        render_column_list(columns), render_parquet_call(dialect, group, path_column)));
    for (const List& row : digests.rows) {
      ParquetSummary& summary = by_path.at(row[0].to_str());
      summary.row_count = row[1].as_int();
      summary.row_digest = fmt::format("parquet:{}:{}", summary.row_count, row[2].to_str());
    }
  }
  std::vector<ParquetSummary> summaries;
  summaries.reserve(files.size());
  for (const DataFile& file : files) {
    summaries.push_back(by_path.at(file.path.string()));
  }
  return summaries;
}

}  // namespace drumlin
