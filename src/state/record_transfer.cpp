#include "state/record_transfer.h"

#include <fmt/format.h>

#include "state/records.h"

namespace drumlin {
namespace {

std::string render_recorded_name(const Dialect& dialect, const Relation& table) {
  return dialect.render_literal(get_recorded_table_name(dialect, table));
}

}  // namespace

void delete_records(Session& session, const Relation& table) {
  const Dialect& dialect = session.get_dialect();
  session.execute_step(dialect.render_step(
      DeleteRows{.table = get_records_table(dialect, table),
                 .condition = "table_name = " + render_recorded_name(dialect, table)}));
}

std::string render_renamed_records_query(Session& session, const Relation& source,
                                         const Relation& table) {
  const Dialect& dialect = session.get_dialect();
  const Relation records = get_records_table(dialect, source);
  std::vector<std::string> values;
  for (const Column& column : session.get_columns(records)) {
    values.push_back(equals_ignoring_case(column.name, "table_name")
                         ? fmt::format("{} as {}", render_recorded_name(dialect, table),
                                       column.get_quoted_name())
                         : column.get_quoted_name());
  }
  return fmt::format("select {} from {} as records where records.table_name = {}",
                     join_strings(values, ", "), records.render_name(),
                     render_recorded_name(dialect, source));
}

void copy_records(Session& session, const Relation& source, const Relation& table) {
  const Relation records = get_records_table(session.get_dialect(), table);
  const InsertRows step{.table = records,
                        .columns = session.get_columns(records),
                        .query = render_renamed_records_query(session, source, table)};
  delete_records(session, table);
  session.execute_step(session.get_dialect().render_step(step));
}

}  // namespace drumlin
