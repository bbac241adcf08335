#include "testing/failing_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "common/csv_writer.h"
#include "common/files.h"
#include "common/log.h"
#include "sql/expression.h"
#include "testing/test_runners.h"

namespace drumlin {
namespace {

constexpr std::size_t max_file_row_count = 100'000;
constexpr std::size_t rows_per_insert = 1000;

/// Null is an empty field. Text is quoted, and prefixed with `'` if a spreadsheet would evaluate it
/// as a formula.
void append_failing_cell(std::string& out, const Value& cell) {
  if (!cell.has_value()) {
    return;
  }
  const std::string text = mask_secrets(cell.to_str());
  if (!cell.is_string() && text.find_first_of(",;\"\r\n") == std::string::npos) {
    out += text;
  } else {
    append_quoted_csv_field(out, is_spreadsheet_formula(text) ? '\'' + text : text);
  }
}

std::string render_values_row(const Dialect& dialect, const List& row) {
  std::vector<std::string> literals(row.size());
  std::ranges::transform(row, literals.begin(), [&](const Value& cell) {
    return cell.has_value() ? dialect.render_literal(cell.to_str()) : "null";
  });
  return fmt::format("({})", join_strings(literals, ", "));
}

/// Selects each of `columns` from `from`, cast to the type that `get_type` returns for it.
std::string render_cast_query(const Columns& columns, const std::string& from,
                              const std::function<DataType(const Column&)>& get_type) {
  std::vector<std::string> values(columns.size());
  std::ranges::transform(columns, values.begin(), [&](const Column& column) {
    return fmt::format("cast({0} as {1}) as {0}", column.get_quoted_name(), get_type(column));
  });
  return fmt::format("select {} from {}", join_strings(values, ", "), from);
}

std::string render_typed_rows(const Dialect& dialect, const Columns& columns,
                              std::span<const List> rows) {
  std::vector<std::string> values(rows.size());
  std::ranges::transform(rows, values.begin(),
                         [&](const List& row) { return render_values_row(dialect, row); });
  return render_cast_query(columns,
                           fmt::format("(values {}) as copied({})", join_strings(values, ",\n"),
                                       render_column_list(columns)),
                           &Column::type);
}

}  // namespace

Node with_stored_failures(Node test, bool should_store) {
  test.config.set_value("store_failures", should_store);
  test.config.set_value("store_failures_as", should_store ? "table" : "ephemeral");
  return test;
}

bool write_failing_rows(Session& session, const std::string& query,
                        const std::filesystem::path& path) {
  const QueryResult result =
      session.execute_sql(fmt::format("select * from {} as failing_rows limit {}",
                                      parenthesize_query(query), max_file_row_count + 1));
  std::string text;
  append_csv_record(text, Value::from_strings(get_column_names(result.columns)).as_list(),
                    append_failing_cell);
  for (const List& row : result.rows | std::views::take(max_file_row_count)) {
    append_csv_record(text, row, append_failing_cell);
  }
  write_file(path, text);
  return result.rows.size() <= max_file_row_count;
}

QueryResult copy_failing_rows(Session& session, const std::string& query) {
  const Columns columns = session.describe_query(query);
  QueryResult copy = session.execute_sql(
      render_cast_query(columns, parenthesize_query(query) + " as failing_rows",
                        [&](const Column&) { return session.get_dialect().get_text_type(); }));
  copy.columns = columns;
  return copy;
}

void store_copied_rows(NodeRun& run, const QueryResult& copy) {
  Session& session = run.session;
  const Relation staged =
      session.get_dialect().make_temporary_relation(run.node.relation, "__dbt_failures");
  session.apply_step(CreateTable{.table = staged,
                                 .definition = {.columns = copy.columns},
                                 .temporary = true,
                                 .replace = true});
  for (std::span<const List> rows = copy.rows; !rows.empty();) {
    const std::span<const List> chunk = rows.first(std::min(rows.size(), rows_per_insert));
    session.apply_step(
        InsertRows{.table = staged,
                   .columns = copy.columns,
                   .query = render_typed_rows(session.get_dialect(), copy.columns, chunk)});
    rows = rows.subspan(chunk.size());
  }
  store_failing_rows(run, "select * from " + staged.render_name());
}

}  // namespace drumlin
