#include "state/records.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/error.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

constexpr int format_version = 1;
/// Keeps one insert far below any warehouse's limit on the size of a statement.
constexpr std::size_t records_per_insert = 1000;

Columns get_record_columns(const Dialect& dialect) {
  const DataType text = dialect.get_text_type();
  return {
      dialect.make_column(dialect.fold_identifier("format_version"), "integer"),
      dialect.make_column(dialect.fold_identifier("table_name"), text),
      dialect.make_column(dialect.fold_identifier("kind"), text),
      dialect.make_column(dialect.fold_identifier("subject"), text),
      dialect.make_column(dialect.fold_identifier("detail"), text),
      dialect.make_column(dialect.fold_identifier("recorded_at"), dialect.get_timestamp_type())};
}

std::vector<Record> select_records(Session& session, const Relation& sibling_relation,
                                   const std::string& condition) {
  const Relation table = get_records_table(session.get_dialect(), sibling_relation);
  std::vector<Record> records;
  if (!session.find_relation(table)) {
    return records;
  }
  const QueryResult result = session.execute_sql(
      fmt::format("select format_version, table_name, subject, detail, recorded_at from {} "
                  "where {} order by recorded_at",
                  table.render_name(), condition));
  records.reserve(result.rows.size());
  for (const List& row : result.rows) {
    if (row[0].as_float() > format_version) {
      throw Error(
          fmt::format("{} holds records in format {}, and this drumlin reads up to format {}",
                      table.get_label(), row[0].to_str(), format_version))
          .with_hint("upgrade drumlin");
    }
    records.push_back({.subject = row[2].to_str(),
                       .detail = row[3].to_str(),
                       .recorded_at = to_instant(row[4]).value_or(Instant()),
                       .table = row[1].to_str()});
  }
  return records;
}

}  // namespace

Relation get_records_table(const Dialect& dialect, const Relation& sibling_relation) {
  Relation table = sibling_relation.with_identifier(dialect.fold_identifier("_drumlin_records"))
                       .with_kind(RelationKind::Table);
  table.included = {};
  return table;
}

std::string get_recorded_table_name(const Dialect& dialect, const Relation& table) {
  if (!dialect.get_capabilities().case_sensitive_names) {
    return to_lower(table.identifier);
  }
  return table.quoted.identifier ? table.identifier : dialect.fold_identifier(table.identifier);
}

void create_records_table(Session& session, const Relation& schema) {
  const Relation table = get_records_table(session.get_dialect(), schema);
  if (!session.find_relation(table)) {
    session.lock_relation(schema.with_identifier(""));
    session.apply_step(
        CreateTable{.table = table,
                    .definition = {.columns = get_record_columns(session.get_dialect())},
                    .if_not_exists = true});
  }
}

bool has_records_table(Session& session, const Relation& schema) {
  return session.find_relation(get_records_table(session.get_dialect(), schema)).has_value();
}

std::vector<Record> read_records(Session& session, const Relation& table, std::string_view kind) {
  return read_named_records(session, table, get_recorded_table_name(session.get_dialect(), table),
                            kind);
}

std::vector<Record> read_named_records(Session& session, const Relation& schema,
                                       std::string_view recorded_name, std::string_view kind) {
  const Dialect& dialect = session.get_dialect();
  return select_records(
      session, schema,
      fmt::format("table_name = {} and kind = {}", dialect.render_literal(recorded_name),
                  dialect.render_literal(kind)));
}

std::vector<Record> read_schema_records(Session& session, const Relation& schema,
                                        std::string_view kind) {
  return select_records(session, schema, "kind = " + session.get_dialect().render_literal(kind));
}

void add_records(Session& session, const Relation& table, std::string_view kind,
                 std::span<const Record> records) {
  std::vector<Record> named(records.begin(), records.end());
  for (Record& record : named) {
    record.table = get_recorded_table_name(session.get_dialect(), table);
  }
  add_schema_records(session, table, kind, named);
}

void append_records(Session& session, const Relation& table, std::string_view kind,
                    std::vector<Record> records) {
  RecordSequence sequence;
  for (const Record& stored : read_records(session, table, kind)) {
    sequence.observe_time(stored.recorded_at);
  }
  for (Record& record : records) {
    record.recorded_at = sequence.allocate_time();
  }
  add_records(session, table, kind, records);
}

void add_schema_records(Session& session, const Relation& schema, std::string_view kind,
                        std::span<const Record> records) {
  const Dialect& dialect = session.get_dialect();
  while (!records.empty()) {
    std::vector<std::string> rows;
    for (const Record& record : records.first(std::min(records.size(), records_per_insert))) {
      rows.push_back(fmt::format(
          "({}, {}, {}, {}, {}, {})", format_version, dialect.render_literal(record.table),
          dialect.render_literal(kind), dialect.render_literal(record.subject),
          dialect.render_literal(record.detail), dialect.render_timestamp(record.recorded_at)));
    }
    // Not applied as a node step, which would write the insert to the node's SQL file in
    // target/run.
    session.execute_step(
        dialect.render_step(InsertRows{.table = get_records_table(dialect, schema),
                                       .columns = get_record_columns(dialect),
                                       .query = fmt::format("values {}", fmt::join(rows, ",\n"))}));
    records = records.subspan(rows.size());
  }
}

}  // namespace drumlin
