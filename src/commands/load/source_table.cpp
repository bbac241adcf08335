#include "commands/load/source_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "commands/load/input_files.h"
#include "common/log.h"
#include "refresh/table_write.h"
#include "sql/expression.h"
#include "sql/helper_names.h"

namespace drumlin {
namespace {

Columns read_stored_columns(Session& session, const Relation& table) {
  const std::optional<Relation> stored = session.find_relation(table);
  if (stored && stored->kind != RelationKind::Table) {
    throw Error(fmt::format("cannot load into {}: it is a {}", table.get_label(),
                            get_relation_kind_name(stored->kind)));
  }
  return stored ? session.get_columns(table) : Columns();
}

}  // namespace

SourceTable::SourceTable(const RunScope& scope, Session& session, const Relation& relation,
                         const LoadSettings& settings)
    : scope_(scope),
      session_(session),
      table_(relation.with_kind(RelationKind::Table)),
      batch_(session.get_dialect()
                 .make_temporary_relation(relation, "__load_batch")
                 .with_kind(RelationKind::View)),
      settings_(settings),
      columns_(read_stored_columns(session, table_)),
      file_store_(session, table_, has_origin_columns()),
      reader_(session, table_, settings) {
  if (!columns_.empty() && !has_origin_columns() && session_.has_rows(table_)) {
    throw Error(
        fmt::format("{} has rows but not the columns {} and {}, so loading might duplicate rows",
                    table_.get_label(), loaded_at_column, loaded_file_column))
        .with_hint(
            "drop the table to load it from its files, or add the two columns to keep its rows");
  }
}

SourceTable::~SourceTable() {
  try {
    session_.apply_step(DropRelation{batch_});
  } catch (const Error& error) {
    emit_event({.level = Level::Debug,
                .message = error.message});  // The view is dropped when the connection closes.
  }
}

bool SourceTable::has_origin_columns() const {
  return find_column(columns_, loaded_at_column) != nullptr &&
         find_column(columns_, loaded_file_column) != nullptr;
}

const Columns& SourceTable::get_typed_columns() {
  if (!typed_columns_) {
    Columns typed = columns_;
    std::erase_if(typed, [&](const Column& column) {
      return file_store_.is_untyped(column.name) &&
             column.type.name == session_.get_dialect().map_file_type(type_without_values) &&
             session_
                 .execute_sql(fmt::format("select 1 from {} where {} is not null limit 1",
                                          table_.render_name(), column.get_quoted_name()))
                 .rows.empty();
    });
    typed_columns_ = std::move(typed);
  }
  return *typed_columns_;
}

std::string SourceTable::render_file_condition(const std::string& file_name) const {
  return fmt::format("{} = {}", loaded_file_column,
                     session_.get_dialect().render_literal(file_name));
}

/// Creates `batch_` as a view of `rows`, with each declared column cast to its `data_type`.
void SourceTable::create_batch_view(FileRows& rows) {
  const auto create_view = [&](const std::string& query) {
    session_.execute_sql(
        fmt::format("create or replace temporary view {} as {}", batch_.render_name(), query));
  };
  // Some warehouses cannot replace a view with one that has different columns.
  session_.apply_step(DropRelation{batch_});
  create_view(rows.query);
  std::vector<std::string> values;
  bool has_casts = false;
  for (Column& column : rows.columns) {
    const DataType type =
        reader_.find_declared_type(column.name, get_typed_columns()).value_or(column.type);
    if (type == column.type) {
      values.push_back(column.get_quoted_name());
      continue;
    }
    if (const std::optional<std::string> value = find_lossy_value(session_, batch_, column, type)) {
      throw Error(fmt::format("column {} holds '{}', which does not fit its type {}", column.name,
                              *value, type))
          .with_hint("correct the value, or give the column a data_type that holds it")
          .with_code(ErrorCode::LossyCast);
    }
    values.push_back(fmt::format(
        "{} as {}",
        session_.get_dialect().render_exact_cast(column.get_quoted_name(), column.type, type),
        column.get_quoted_name()));
    column.type = type;
    has_casts = true;
  }
  if (has_casts) {
    session_.apply_step(DropRelation{batch_});
    create_view(fmt::format("select {}, {}, {} from {} as uncast", join_strings(values, ", "),
                            loaded_at_column, loaded_file_column, parenthesize_query(rows.query)));
  }
}

/// Adds any missing origin columns to the table, and changes its placeholder column types to those
/// of `rows`. Throws if `rows` lacks a stored column, unless `allows_missing_columns` is set.
void SourceTable::prepare_columns(const FileRows& rows) {
  const Columns origin_columns = get_origin_columns(session_.get_dialect());
  std::vector<Step> steps;
  for (const Column& origin : origin_columns) {
    if (find_column(columns_, origin.name) == nullptr) {
      steps.emplace_back(AddColumn{table_, origin});
    }
  }
  for (const Column& stored : columns_) {
    const Column* incoming = find_column(rows.columns, stored.name);
    if (incoming == nullptr && find_column(origin_columns, stored.name) == nullptr &&
        !settings_.allows_missing_columns) {
      throw Error(fmt::format("it lacks the column {}, which {} has; the file's columns are {}",
                              stored.name, table_.get_label(),
                              join_strings(get_column_names(rows.columns), ", ")))
          .with_hint(
              "add the column, or set `on_schema_change: append_new_columns` under `load` to fill "
              "it with nulls")
          .with_code(ErrorCode::SchemaChanged);
    }
    if (incoming != nullptr && incoming->type != stored.type &&
        !std::ranges::contains(get_typed_columns(), stored)) {
      steps.emplace_back(
          RetypeColumn{table_, session_.get_dialect().make_column(stored.name, incoming->type)});
    }
  }
  session_.get_protocol().change_columns(table_, columns_, steps);
}

EvolvedSchema SourceTable::evolve_schema_for_batch() {
  try {
    return evolve_schema(session_, table_, batch_, settings_.on_schema_change);
  } catch (Error& error) {
    // The original hint applies to models, not to files.
    if (!error.hint.empty()) {
      error.hint = "correct the file, or alter the table to accept its columns and values";
    }
    throw;
  }
}

LoadResult SourceTable::commit_rows(FileRows rows, std::span<InspectedFile> files,
                                    bool should_replace) {
  create_batch_view(rows);
  const auto require_files_unchanged = [&] {
    for (const InspectedFile& file : files) {
      if (!is_in_stage(file.hashed.file.name)) {
        require_unchanged(file.hashed.file, file.hashed.stamp);
      }
    }
  };
  TableWrite write(scope_, session_, table_);
  Transaction transaction(session_);
  write.begin_capture();
  LoadResult result;
  if (columns_.empty()) {
    result.inserted_count = session_.get_protocol().create_table(
        {.table = table_, .query = "select * from " + batch_.render_name()},
        require_files_unchanged);
  } else {
    prepare_columns(rows);
    const EvolvedSchema evolution = evolve_schema_for_batch();
    result.notes = evolution.notes;
    if (should_replace) {
      result.deleted_count = session_.write_rows(DeleteRows{
          .table = table_, .condition = render_file_condition(files.front().hashed.file.name)});
    }
    result.inserted_count = session_.write_rows(
        InsertRows{table_, evolution.shared,
                   fmt::format("select {} from {} as batch", render_column_list(evolution.shared),
                               evolution.rows)});
  }
  require_files_unchanged();

  Columns columns = session_.get_columns(table_);
  std::vector<LoadedFile> records;
  for (const InspectedFile& file : files) {
    records.push_back(file.make_record(file.get_row_count().value_or(result.inserted_count)));
    records.back().loaded_at = file.loaded_at;
    result.notes.append_range(file.notes);
  }
  records.front().created_table = !has_origin_columns();
  std::ranges::copy_if(
      rows.untyped_columns, std::back_inserter(records.front().untyped_columns),
      [&](const std::string& name) { return find_column(columns, name) != nullptr; });
  file_store_.write_records(records);
  write.finish_capture();
  transaction.commit_transaction();
  write.publish_facts();

  std::ranges::for_each(records, std::bind_front(&LoadedFileStore::cache_record, &file_store_));
  columns_ = std::move(columns);
  typed_columns_.reset();
  return result;
}

LoadResult SourceTable::load_file(InspectedFile& file, bool should_replace) {
  file.loaded_at = file_store_.allocate_load_time();
  return commit_rows(reader_.read_rows(file, get_typed_columns()), {&file, 1}, should_replace);
}

LoadResult SourceTable::load_files(std::span<InspectedFile> files) {
  for (InspectedFile& file : files) {
    file.loaded_at = file_store_.allocate_load_time();
  }
  return commit_rows(reader_.read_rows(files, get_typed_columns()), files, false);
}

std::int64_t SourceTable::unload_file(const std::string& name) {
  const LoadedFile* previous_record = file_store_.find_record(name);
  const LoadedFile record{.name = name,
                          .sha256 = previous_record != nullptr ? previous_record->sha256 : "",
                          .stamp = previous_record != nullptr ? previous_record->stamp : "",
                          .is_unloaded = true,
                          .loaded_at = file_store_.allocate_load_time()};
  Transaction transaction(session_);
  const std::int64_t row_count =
      session_.write_rows(DeleteRows{.table = table_, .condition = render_file_condition(name)});
  file_store_.write_records({&record, 1});
  transaction.commit_transaction();
  file_store_.cache_record(record);
  return row_count;
}

std::optional<std::int64_t> SourceTable::match_stored_rows(InspectedFile& file) {
  if (file.is_empty) {
    return std::nullopt;
  }
  const FileRows rows = reader_.read_rows(file, columns_);
  Columns shared_columns = rows.columns;
  std::erase_if(shared_columns, [&](const Column& column) {
    return find_column(columns_, column.name) == nullptr;
  });
  if (shared_columns.empty()) {
    return std::nullopt;
  }
  const std::string query =
      HelperNames(shared_columns)
          .format_sql_template(
              "select coalesce(sum(n), 0)::bigint, count(nullif(surplus, 0)) from ("
              "select sum(_drumlin_side) as surplus, count(*) / 2 as n from ("
              "select {0}, 1 as _drumlin_side from {1} where {2} union all select {0}, -1 from {3} "
              "as "
              "arriving"
              ") as sides group by {0}) as balances",
              render_column_list(shared_columns), table_.render_name(),
              render_file_condition(file.hashed.file.name), parenthesize_query(rows.query));
  const List counts = session_.execute_sql(query).rows.front();
  return counts[1].as_int() == 0 ? std::optional(counts[0].as_int()) : std::nullopt;
}

}  // namespace drumlin
