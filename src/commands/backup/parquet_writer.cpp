#include "commands/backup/parquet_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "adapter/value_codec.h"
#include "commands/backup/portable.h"
#include "commands/backup/samples.h"
#include "common/open_file.h"
#include "sql/expression.h"
#include "value/json.h"

namespace drumlin {
namespace {

std::int64_t copy_to_parquet(Session& reader, const DataFile& file,
                             const std::vector<std::string>& values, const Columns& columns,
                             const std::string& from_clause) {
  std::vector<std::string> select_items;
  select_items.reserve(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    select_items.push_back(fmt::format("{} as {}", values[i], columns[i].get_quoted_name()));
  }
  return reader
      .execute_sql(fmt::format("copy (select {} from {}) to {} (format parquet, compression zstd)",
                               join_strings(select_items, ", "), from_clause,
                               reader.get_dialect().render_literal(file.path.string())))
      .get_scalar()
      .as_int();
}

/// Returns an order-independent checksum of the expression `value` over the rows of `from_clause`.
Value compute_column_digest(Session& session, const std::string& value, const Column& column,
                            const std::string& from_clause) {
  // The text form does not distinguish a union's members; equal variants may hash differently.
  const bool has_tags = contains_identifier(column.type.name, "union");
  return session
      .execute_sql(fmt::format("select sum(hash(cast({} as varchar), {})) from {}", value,
                               has_tags ? value : "0", from_clause))
      .get_scalar();
}

SavedTable write_local_table(Session& session, const Relation& table, const Columns& columns,
                             const DataFile& file) {
  SavedTable saved;
  std::vector<std::string> values;
  for (const Column& column : columns) {
    saved.columns.push_back(
        {.name = column.name, .type = column.type.name, .portable_type = column.type.name});
    values.push_back(can_store_in_parquet(column.type.name)
                         ? column.get_quoted_name()
                         : fmt::format("cast({} as varchar)", column.get_quoted_name()));
  }
  saved.row_count = copy_to_parquet(session, file, values, columns, table.render_name());

  const std::string rows = render_backup_file_scan(session, file, columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Column& column = columns[i];
    const DataType& type = column.type;
    if (type.is_number() || type.is_date_or_timestamp() || type.category == TypeCategory::Text) {
      continue;
    }
    if (compute_column_digest(session, column.get_quoted_name(), column, table.render_name()) !=
        compute_column_digest(
            session, fmt::format("try_cast({} as {})", get_positional_column_name(i), column.type),
            column, rows)) {
      throw Error(fmt::format("column {} is {}, and Parquet would not keep its values exactly",
                              column.name, column.type));
    }
  }
  return saved;
}

/// A temporary JSON Lines file of text values, so that a table need not fit in memory.
struct Spool {
  DataFile file;
  std::int64_t row_count = 0;
  std::size_t max_line_bytes = 0;
};

void append_row(std::string& lines, const List& row) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    fmt::format_to(std::back_inserter(lines), "{}\"c{}\":", i == 0 ? '{' : ',', i);
    if (row[i].has_value()) {
      append_json_string(lines, row[i].to_str());
    } else {
      lines += "null";
    }
  }
  lines += "}\n";
}

Spool spool_rows(Session& session, const ValueCodec& codec, const std::string& from_clause,
                 const Columns& columns, const DataFile& output_file) {
  std::vector<std::string> texts;
  texts.reserve(columns.size());
  for (const Column& column : columns) {
    texts.push_back(fmt::format("{} as {}",
                                codec.render_exact_text(column.get_quoted_name(), column.type),
                                get_positional_column_name(texts.size())));
  }
  Spool spool{.file = {.path = output_file.path.string() + ".jsonl", .name = output_file.name}};
  OpenFile out = OpenFile::open_for_writing(spool.file.path);
  const std::string query =
      fmt::format("select {} from {}", join_strings(texts, ", "), from_clause);
  codec.read_pages(session, query, [&](std::span<const List> rows) {
    std::string lines;
    for (const List& row : rows) {
      const std::size_t previous_size = lines.size();
      append_row(lines, row);
      spool.max_line_bytes = std::max(spool.max_line_bytes, lines.size() - previous_size);
    }
    out.write_bytes(lines);
    spool.row_count += std::ssize(rows);
  });
  return spool;
}

std::string render_spool_scan(const Session& reader, const Spool& spool, std::size_t column_count) {
  constexpr std::size_t default_max_object_size = std::size_t{1} << 24;
  std::vector<std::string> cells(column_count);
  for (std::size_t i = 0; i < column_count; ++i) {
    cells[i] = get_positional_column_name(i) + ": 'VARCHAR'";
  }
  return fmt::format(
      "read_json({}, format='newline_delimited', columns={{{}}}, maximum_object_size={})",
      render_file_arguments(reader.get_dialect(), spool.file.path), join_strings(cells, ", "),
      std::max(default_max_object_size, 2 * spool.max_line_bytes));
}

/// Returns, for each column, the first portable type that holds all of its values, and whether the
/// file can store them in that type. Scans `rows` once.
std::vector<std::pair<std::string, bool>> choose_types(Session& reader, const ValueCodec& codec,
                                                       const Columns& columns,
                                                       const std::string& rows) {
  std::vector<std::string> checks;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (const std::string& type : codec.get_portable_types(columns[i].type)) {
      checks.push_back(fmt::format(
          "bool_or({})", can_store_in_parquet(type)
                             ? render_lossy_parse_condition(get_positional_column_name(i), type,
                                                            columns[i].type.scale)
                             : "true"));
    }
    // Parquet stores the instant, but not the UTC offset that a warehouse may keep with it.
    checks.push_back(columns[i].type.has_time_zone
                         ? fmt::format("bool_or(regexp_matches({}, '[-+][0-9:]*[1-9][0-9:]*$'))",
                                       get_positional_column_name(i))
                         : "false");
  }
  const List check_results =
      reader
          .execute_sql(fmt::format("select count(*), {} from {}", join_strings(checks, ", "), rows))
          .rows.at(0);
  auto check_result = check_results.begin() + 1;
  std::vector<std::pair<std::string, bool>> chosen(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    auto& [portable_type, is_typed] = chosen[i];
    for (const std::string& type : codec.get_portable_types(columns[i].type)) {
      const bool is_lossy = (check_result++)->is_truthy();
      if (!is_typed) {
        chosen[i] = {type, !is_lossy};
      }
    }
    const bool has_offsets = (check_result++)->is_truthy();
    is_typed = is_typed && !has_offsets;
  }
  return chosen;
}

void add_lossy_column_notes(Session& session, Notes& notes, const ValueCodec& codec,
                            const std::string& from_clause, const Columns& columns) {
  for (const Column& column : columns) {
    const std::string lossy_condition =
        codec.render_lossy_text_condition(column.get_quoted_name(), column.type);
    if (!lossy_condition.empty() &&
        !session
             .execute_sql(
                 fmt::format("select 1 from {} where {} limit 1", from_clause, lossy_condition))
             .rows.empty()) {
      notes.push_back(
          fmt::format("column {} has values with no JSON type, which are restored as JSON values",
                      column.name));
    }
  }
}

SavedTable write_remote_table(const Project& project, Session& session, Notes& notes,
                              const Relation& table, const std::string& from_clause,
                              const Columns& columns, const DataFile& file) {
  const ValueCodec& codec = project.target.adapter->value_codec;
  add_lossy_column_notes(session, notes, codec, from_clause, columns);
  const Spool spool = spool_rows(session, codec, from_clause, columns, file);
  Session& reader = session.get_file_reader();
  const std::string rows = render_spool_scan(reader, spool, columns.size());

  SavedTable saved;
  std::vector<std::string> values;
  for (const auto& [portable_type, is_typed] : choose_types(reader, codec, columns, rows)) {
    const Column& column = columns[values.size()];
    const std::string cell = get_positional_column_name(values.size());
    saved.columns.push_back(
        {.name = column.name, .type = column.type.name, .portable_type = portable_type});
    values.push_back(is_typed ? render_value_from_text(cell, portable_type) : cell);
  }
  saved.row_count = copy_to_parquet(reader, file, values, columns, rows);
  if (saved.row_count != spool.row_count) {
    throw Error(fmt::format("read {} from {} but wrote {} to the backup",
                            format_count(spool.row_count, "row"), table.get_label(),
                            saved.row_count));
  }
  std::filesystem::remove(spool.file.path);
  return saved;
}

}  // namespace

SavedTable write_parquet(const Project& project, Session& session, Notes& notes,
                         const Relation& table, const std::optional<SampleFilter>& sample,
                         const DataFile& file) {
  session.get_protocol().lock_columns(table);
  const Columns columns = session.get_columns(table);
  const std::string rows =
      sample ? render_sampled_rows(session, table, *sample) : table.render_name();
  SavedTable saved;
  if (session.get_dialect().get_capabilities().accesses_local_files) {
    // The rows are read again to verify the file, so a sample must be fixed first.
    saved = write_local_table(
        session,
        sample ? session.stage_query(table, "__sample", "select * from " + rows).relation : table,
        columns, file);
  } else {
    saved = write_remote_table(project, session, notes, table, rows, columns, file);
  }
  StringMap<std::string> collations =
      project.target.adapter->value_codec.read_collations(session, table);
  for (SavedColumn& column : saved.columns) {
    column.collation = collations[column.name];
  }
  return saved;
}

}  // namespace drumlin
